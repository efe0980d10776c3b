"""Finds each label's and boundary's threshold, and writes its stop list."""

from pathlib import Path

from sie.engines.svm.counts import BoundaryCounts
from sie.engines.svm.options import Options
from sie.engines.svm.statistics import write_stop_lists
from sie.engines.svm.stop_lists import choose_stop_lists
from sie.workflow.job import Job
from sie.workflow.prepared import load_examples


def main(job: Job) -> None:
    counts, options = BoundaryCounts.load(job.input.counts), Options(**job.settings["options"])
    epsilon = job.settings["epsilon"] or 0.0
    if hasattr(job.input, "epsilon"):
        epsilon = float(Path(job.input.epsilon).read_text())
    lists = choose_stop_lists(counts, job.settings["metric"], epsilon, options.smoothing)
    lists.save(job.output.lists)
    tokens = load_examples(job.input.examples).tokens
    write_stop_lists(job.output.readable, tokens, counts, lists)
