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
include: "workflow/rules/model.smk"
include: "workflow/rules/collection.smk"
include: "workflow/rules/study.smk"


rule all:
    default_target: True
    input:
        lambda _: expand(
            rules.evaluate.output.scores,
            corpus=config["default"]["corpora"],
            system=config["default"]["systems"],
        ),
