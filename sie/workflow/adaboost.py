"""What the scripts of the adaboost engine's rules share."""

from typing import Any

from sie.data.corpus import Corpus
from sie.engines import adaboost
from sie.engines.adaboost.learning import learn
from sie.features.list_evidence import with_useful_lists
from sie.settings import Settings
from sie.support import store
from sie.support.files import write_text
from sie.support.tsv import to_tsv
from sie.training import name_lists
from sie.workflow.job import Job
from sie.workflow.prepared import load_examples, load_prepared


def settings_of(job: Job) -> Settings:
    """From the keywords of `sie.train`."""
    given = {key: value for key, value in job.settings["keywords"].items() if value is not None}
    gazetteers, triggers = (name_lists(given.pop(k, None), k) for k in ("gazetteer", "triggers"))
    settings = Settings(**given, threads=job.threads, gazetteers=gazetteers, triggers=triggers)
    return (
        with_useful_lists(settings, load_examples(job.input.examples)) if gazetteers else settings
    )


def train_stage(job: Job, stage: str) -> None:
    """Writes the stage, and the development scores by which its size was chosen."""
    prepared, settings = load_prepared(job.input.examples), settings_of(job)
    dev = prepared.held_out(Corpus.load(job.input.dev)) if hasattr(job.input, "dev") else None
    task = adaboost.prepare(
        stage, prepared.examples, settings, dev, adaboost.gazetteer_of(settings)
    )
    store.save(job.output.stage, learn([task], job.threads)[0].state(), "stage")
    rows = [(*size, f"{score:.2f}", int(size == task.size)) for size, score in task.curve.items()]
    write_text(job.output.curve, to_tsv([("depth", "rounds", "score", "chosen"), *rows]))


def load_stage(path: str) -> dict[str, Any]:
    return store.load(path, "stage", dict)
