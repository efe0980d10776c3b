"""Tabulates labelling accuracy on gold development entities, by feature group."""

from sie.engines.adaboost.ablation import accuracy_by_group
from sie.support.files import write_text
from sie.support.tsv import to_tsv
from sie.workflow.adaboost import held_out, settings_of
from sie.workflow.job import Job
from sie.workflow.prepared import Prepared


def main(job: Job) -> None:
    prepared = Prepared.load(job.input.examples)
    dev = held_out(prepared, job.input.dev)
    table = accuracy_by_group(prepared.examples, settings_of(job), dev)
    rows = [(name, f"{accuracy:.2f}") for name, accuracy in table.items()]
    write_text(job.output.table, to_tsv([("features", "accuracy"), *rows]))
