# Trains the engines that have one stage; tags and scores the test split with any model.


def filter_rates(wildcards):
    rates = rules.filter_test.output.rates.format(**wildcards)
    return {"rates": rates} if engine_of(wildcards) == "svm" else {}


rule train:
    input:
        corpus=rules.convert_training.output.corpus,
    output:
        model=f"{SYSTEM}/model.sie",
    log:
        f"{SYSTEM}/logs/train.log",
    benchmark:
        f"{SYSTEM}/benchmarks/train.tsv"
    wildcard_constraints:
        system="joint|baseline",
    threads: lambda w: 4 if w.system == "joint" else 1
    resources:
        **needs(mb_per_mb=40),
    params:
        **job("train", lambda w: plan.training(w.corpus, w.system), engine_of),
    shell:
        RUN


rule tag:
    input:
        model=f"{SYSTEM}/model.sie",
        test=f"{DATA}/test.corpus",
    output:
        conll=f"{SYSTEM}/predictions.conll",
        corpus=f"{SYSTEM}/stages/predictions.corpus",
    log:
        f"{SYSTEM}/logs/tag.log",
    benchmark:
        f"{SYSTEM}/benchmarks/tag.tsv"
    threads: 1
    resources:
        **needs(),
    params:
        **job("tag", engine=engine_of),
    shell:
        RUN


rule evaluate:
    input:
        unpack(filter_rates),
        test=f"{DATA}/test.corpus",
        predictions=rules.tag.output.corpus,
    output:
        scores=f"{SYSTEM}/scores.tsv",
    log:
        f"{SYSTEM}/logs/evaluate.log",
    benchmark:
        f"{SYSTEM}/benchmarks/evaluate.tsv"
    threads: 1
    resources:
        **needs(),
    params:
        **job("evaluate"),
    shell:
        RUN
