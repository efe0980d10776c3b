# The filtering study: every system of the config's `study` on each of its corpora, and the report.

from sie.workflow.study.design import Design


def study_inputs(wildcards):
    design = Design(**config["study"])
    runs = {"corpus": design.corpora, "system": design.systems}
    return {
        "scores": or_exit(plan.checked_targets, expand(rules.evaluate.output.scores, **runs)),
        "predictions": expand(rules.tag.output.corpus, **runs),
    }


def study_settings(wildcards):
    corpora = config["study"]["corpora"]
    return {"design": config["study"], "pos": {name: plan.pos_corpus(name) for name in corpora}}


rule study:
    input:
        unpack(study_inputs),
    output:
        page="results/report.html",
        folder=directory("results/study"),
    log:
        "results/study.log",
    localrule: True
    threads: 1
    resources:
        **needs(mb_per_mb=4),
    params:
        **job("study", study_settings),
    shell:
        RUN
