# The adaboost engine: a recogniser for each filter, one labeller, the model, and their own scores.

from sie.workflow.plan import TUNING

LABELLING_OPTIONS = ("labelling", "labelling_depth", "labelling_rounds", "other_label", "visible")


def stage_settings(corpus, system, *others):
    """A system's settings, less the options that only the other stage reads."""
    settings = plan.training(corpus, system)
    options = settings["keywords"]["options"]
    settings["keywords"]["options"] = {key: options[key] for key in options if key not in others}
    return settings


def labeller_settings(wildcards):
    return stage_settings(wildcards.corpus, "adaboost", "recognition")


def tuning_splits(wildcards):
    corpus = wildcards.corpus.removesuffix(TUNING) + TUNING
    return {
        "examples": rules.tag_pos.output.examples.format(corpus=corpus),
        "dev": f"{DATA}/test.corpus".format(corpus=corpus),
    }


rule train_recogniser:
    input:
        unpack(dev_split),
        examples=rules.tag_pos.output.examples,
    output:
        stage=f"{SYSTEM}/stages/recogniser",
        curve=f"{SYSTEM}/recogniser_tuning.tsv",
    log:
        f"{SYSTEM}/logs/train_recogniser.log",
    benchmark:
        f"{SYSTEM}/benchmarks/train_recogniser.tsv"
    wildcard_constraints:
        system=systems.ADABOOST,
    threads: 3
    resources:
        **needs(mb_per_mb=200, minutes_per_mb=2),
    params:
        **job("train_recogniser", lambda w: stage_settings(w.corpus, w.system, *LABELLING_OPTIONS)),
    shell:
        RUN


rule train_labeller:
    input:
        unpack(dev_split),
        examples=rules.tag_pos.output.examples,
    output:
        stage=f"{DATA}/labeller",
        curve=f"{DATA}/labeller_tuning.tsv",
    log:
        f"{DATA}/logs/train_labeller.log",
    benchmark:
        f"{DATA}/benchmarks/train_labeller.tsv"
    threads: 1
    resources:
        **needs(mb_per_mb=80, minutes_per_mb=2),
    params:
        **job("train_labeller", labeller_settings),
    shell:
        RUN


rule assemble_adaboost:
    input:
        examples=rules.tag_pos.output.examples,
        recogniser=rules.train_recogniser.output.stage,
        labeller=rules.train_labeller.output.stage,
    output:
        model=f"{SYSTEM}/model.sie",
    log:
        f"{SYSTEM}/logs/assemble_adaboost.log",
    benchmark:
        f"{SYSTEM}/benchmarks/assemble_adaboost.tsv"
    wildcard_constraints:
        system=systems.ADABOOST,
    threads: 1
    resources:
        **needs(),
    params:
        **job("assemble_adaboost", lambda w: plan.model(w.corpus, w.system)),
    shell:
        RUN


rule evaluate_stages:
    input:
        examples=rules.tag_pos.output.examples,
        labeller=rules.train_labeller.output.stage,
        test=f"{DATA}/test.corpus",
        predictions=f"{SYSTEM}/stages/predictions.corpus",
    output:
        scores=f"{SYSTEM}/stage_scores.tsv",
    log:
        f"{SYSTEM}/logs/evaluate_stages.log",
    benchmark:
        f"{DATA}/benchmarks/evaluate_stages_{{system}}.tsv"
    wildcard_constraints:
        system=systems.ADABOOST,
    threads: 1
    resources:
        **needs(),
    params:
        **job("evaluate_stages", labeller_settings),
    shell:
        RUN


rule compare_feature_groups:
    input:
        unpack(tuning_splits),
    output:
        table="results/{corpus}/adaboost/feature_groups.tsv",
    log:
        "results/{corpus}/adaboost/logs/compare_feature_groups.log",
    benchmark:
        f"{DATA}/benchmarks/compare_feature_groups.tsv"
    threads: 4
    resources:
        **needs(mb_per_mb=200, minutes_per_mb=2),
    params:
        **job("compare_feature_groups", labeller_settings),
    shell:
        RUN
