"""Tags one shard as `sie tag` does."""

from sie import formats
from sie.model import load
from sie.tagging import tag_stream
from sie.workflow import shards
from sie.workflow.job import Job


def main(job: Job) -> None:
    model = load(job.input.model[0]).using(job.settings["effort"], rules=job.settings["rules"])
    batches = shards.batches(job.input.shard)
    with formats.writer(job.output.tagged) as writer:
        tag_stream(
            model, batches, writer.render, writer.put, threads=job.threads, keep_tokens=False
        )
