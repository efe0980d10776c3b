"""Joins the stop lists, the SVMs and the tag matcher into a model."""

from sie.engines.svm.classifiers import LabelWeights
from sie.engines.svm.engine import assemble
from sie.engines.svm.instances import Instances
from sie.engines.svm.options import Options
from sie.engines.svm.stop_lists import StopLists
from sie.settings import Settings
from sie.workflow.job import Job
from sie.workflow.prepared import load_prepared


def main(job: Job) -> None:
    prepared, lists = load_prepared(job.input.examples), StopLists.load(job.input.lists)
    given = {key: value for key, value in job.settings["keywords"].items() if value is not None}
    settings = Settings(**{"epsilon": lists.epsilon or None, **given})
    instances = Instances.load(job.input.instances)
    weights = [LabelWeights.load(path) for path in job.input.weights]
    margin = Options(**settings.options).margin
    engine = assemble(prepared.examples.spans, lists, instances, weights, margin)
    prepared.model(engine, settings).using(rules=job.settings["rules"]).save(job.output.model)
