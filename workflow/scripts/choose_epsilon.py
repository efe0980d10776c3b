"""Chooses ε by cross-validation on the training data."""

from sie.engines.svm.auto import choose_epsilon
from sie.engines.svm.counts import BoundaryCounts
from sie.engines.svm.options import Options
from sie.support.files import write_text
from sie.workflow.job import Job
from sie.workflow.prepared import load_examples


def main(job: Job) -> None:
    examples, counts = load_examples(job.input.examples), BoundaryCounts.load(job.input.counts)
    search = [job.settings[name] for name in ("metric", "epsilons", "within")]
    options = Options(**job.settings["options"])
    choice = choose_epsilon(examples, counts, *search, options, job.settings["seed"])
    write_text(job.output.epsilon, f"{choice.epsilon}\n")
    write_text(job.output.table, choice.to_tsv())
