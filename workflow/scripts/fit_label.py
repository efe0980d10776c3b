"""Fits one label's SVMs for first and for last tokens."""

import sklearn.svm  # noqa: F401 (here, so that forked jobs share the import)

from sie.engines.svm.classifiers import fit_label
from sie.engines.svm.instances import Instances
from sie.engines.svm.options import Options
from sie.workflow.job import Job


def main(job: Job) -> None:
    instances, options = Instances.load(job.input.instances), Options(**job.settings["options"])
    label, seed = job.settings["label"], job.settings["seed"]
    fit_label(instances, label, options.cost, options.tolerance, seed).save(job.output.weights)
