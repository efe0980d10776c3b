"""Encodes every nth window of the training data."""

from pathlib import Path

from sie.features.encoder.encoding import write_shard
from sie.features.encoder.loading import load_encoder
from sie.workflow.job import Job
from sie.workflow.prepared import load_examples


def main(job: Job) -> None:
    encoder = load_encoder(job.settings["encoder"])
    windows = encoder.windows(load_examples(job.input.examples).tokens)
    own = windows[job.settings["shard"] :: job.settings["shards"]]
    write_shard(encoder, own, Path(job.output.encodings), job.threads)
