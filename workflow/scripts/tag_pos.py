"""Gives the training data the POS tags to learn from."""

from sie.data.corpus import Corpus
from sie.settings import Settings
from sie.text import pos
from sie.workflow.job import Job
from sie.workflow.prepared import Prepared


def main(job: Job) -> None:
    prepared, seed = Prepared.load(job.input.examples), job.settings["seed"]
    tokens, tagger = prepared.examples.tokens, None
    if job.settings["none"]:
        tokens = pos.with_tags(tokens, None)
    elif hasattr(job.input, "tagger"):
        tagger, source = pos.PosTagger.load(job.input.tagger), Corpus.load(job.input.source).split
        tags = pos.tag_for_training(tokens, tagger, source, seed, job.threads)
        tokens = pos.with_tags(tokens, tags)
    else:
        settings = Settings(seed=seed, threads=job.threads)
        (tokens, _), _, tagger = pos.prepare(prepared.examples, None, None, settings)
    prepared.with_pos(tokens, tagger).save(job.output.examples)
