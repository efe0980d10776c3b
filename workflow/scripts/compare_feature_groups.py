"""Tabulates labelling accuracy on gold development entities, by feature group."""

from sie.data.corpus import Corpus
from sie.engines.adaboost.ablation import accuracy_by_group
from sie.support.files import write_text
from sie.support.tsv import to_tsv
from sie.workflow.adaboost import settings_of
from sie.workflow.job import Job
from sie.workflow.prepared import load_prepared


def main(job: Job) -> None:
    prepared = load_prepared(job.input.examples)
    dev = prepared.held_out(Corpus.load(job.input.dev))
    table = accuracy_by_group(prepared.examples, settings_of(job), dev)
    rows = [(name, f"{accuracy:.2f}") for name, accuracy in table.items()]
    write_text(job.output.table, to_tsv([("features", "accuracy"), *rows]))
