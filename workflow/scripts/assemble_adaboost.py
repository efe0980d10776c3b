"""Joins the recogniser and the labeller into a model."""

from sie.engines import adaboost
from sie.workflow.adaboost import load_stage, settings_of
from sie.workflow.job import Job
from sie.workflow.prepared import load_prepared


def main(job: Job) -> None:
    settings = settings_of(job)
    gazetteer = adaboost.gazetteer_of(settings)
    engine = adaboost.restore(
        {
            "recogniser": load_stage(job.input.recogniser),
            "labeller": load_stage(job.input.labeller),
            "gazetteer": gazetteer and gazetteer.state(),
        }
    )
    load_prepared(job.input.examples).model(engine, settings).using(
        rules=job.settings["rules"]
    ).save(job.output.model)
