"""Tags the test split."""

from sie import formats
from sie.data.corpus import Corpus
from sie.model import load
from sie.support import store
from sie.workflow.job import Job


def main(job: Job) -> None:
    model = load(job.input.model).using(job.settings["effort"], job.threads)
    predictions = model.annotate(Corpus.load(job.input.test))
    predictions.save(job.output.corpus)
    formats.write(predictions, job.output.conll)
    store.save(job.output.seen, model.seen.state(), "seen")  # Spares the scoring a large model.
