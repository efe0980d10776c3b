"""Filters the test data, and tabulates θ, ψ, ψ⁺ and ω for both splits."""

from sie.data.corpus import Corpus
from sie.engines.svm.counts import BoundaryCounts
from sie.engines.svm.filtering import Kept, filter_new
from sie.engines.svm.statistics import rates_table
from sie.engines.svm.stop_lists import StopLists
from sie.support.files import write_text
from sie.workflow.job import Job
from sie.workflow.prepared import load_prepared


def main(job: Job) -> None:
    prepared = load_prepared(job.input.examples)
    counts, lists = BoundaryCounts.load(job.input.counts), StopLists.load(job.input.lists)
    kept = {
        "train": filter_new(prepared.examples, counts, lists),
        "fitted": Kept.load(job.input.kept),
        "test": filter_new(prepared.held_out(Corpus.load(job.input.test)), counts, lists),
    }
    write_text(job.output.rates, rates_table(counts, lists, kept))
