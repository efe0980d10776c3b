# From annotated corpora to models and scores. docs/workflow.md lists the targets and settings.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.0")

DEFAULTS = Path(workflow.basedir, "config.yaml")


configfile: DEFAULTS


if Path("config.yaml").exists() and not DEFAULTS.samefile("config.yaml"):

    configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/pos.smk"
include: "workflow/rules/filter.smk"
include: "workflow/rules/svm.smk"
include: "workflow/rules/adaboost.smk"
include: "workflow/rules/encoder.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/collection.smk"
include: "workflow/rules/study.smk"


def default_targets(_):
    corpora, systems = config["default"]["corpora"], config["default"]["systems"]
    scores = [f"results/{corpus}/{system}/scores.tsv" for corpus in corpora for system in systems]
    return or_exit(plan.checked_targets, scores)


rule all:
    default_target: True
    input:
        default_targets,
