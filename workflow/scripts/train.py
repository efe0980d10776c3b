"""Trains a model as `sie train` does."""

from sie.data.corpus import Corpus
from sie.training import train
from sie.workflow.job import Job


def main(job: Job) -> None:
    corpus = Corpus.load(job.input.corpus) if hasattr(job.input, "corpus") else None
    keywords = job.settings["keywords"] | {"rules": job.settings["rules"]}
    if hasattr(job.input, "dev"):
        keywords["dev"] = Corpus.load(job.input.dev)
    if hasattr(job.input, "source"):
        keywords["pos_corpus"] = Corpus.load(job.input.source).tokenised
    keywords["encodings"] = getattr(job.input, "encodings", ())
    if job.settings["without_pos"] and corpus and corpus.tokens is not None:
        corpus.tokens.columns.pop("pos", None)
    # What is unknown was decided when the files were converted.
    train(corpus, threads=job.threads, missing="negative", **keywords).save(job.output.model)
