"""Scores the predictions."""

import json

from sie.data.corpus import Corpus
from sie.scoring import score
from sie.support import store
from sie.support.files import write_text
from sie.text.seen import Seen
from sie.workflow.job import Job


def main(job: Job) -> None:
    gold, predicted = Corpus.load(job.input.test), Corpus.load(job.input.predictions)
    seen = store.load(job.input.seen, "seen", Seen.restore)
    scores = score(gold, predicted, seen=seen)
    write_text(job.output.scores, scores.to_tsv())
    write_text(job.output.json, json.dumps(scores.as_dict(), indent=2) + "\n")
