# Trains the engines that have one stage; tags and scores the test split with any model.


def filter_rates(wildcards):
    rates = rules.filter_test.output.rates.format(**wildcards)
    return {"rates": rates} if System.named(wildcards.system).engine == "svm" else {}


def training_data(wildcards):
    """The annotations, and what else the engine takes."""
    takes = TAKES[wildcards.system]
    if plan.has_only_rules(wildcards.corpus):
        return {"records": own([])}
    return {
        "corpus": rules.convert_training.output.corpus.format(**wildcards),
        **(dev_split(wildcards) if "dev" in takes else {}),
        **(pos_inputs(wildcards) if "pos" in takes else {}),
        **encodings(wildcards),
        **teacher(wildcards),
    }


def teacher(wildcards):
    """A teacher that the workflow makes is trained first."""
    path = plan.training(wildcards.corpus, wildcards.system)["keywords"]["teacher"]
    return {"teacher": path} if path and is_made(path) else {}


def effort(wildcards):
    return {"effort": config["effort"] if uses_encoder(wildcards) else None}


def training_settings(wildcards):
    without_pos = "pos" in TAKES[wildcards.system] and plan.without_pos(wildcards.corpus)
    return {**plan.model(wildcards.corpus, wildcards.system), "without_pos": without_pos}


rule train:
    input:
        unpack(training_data),
    output:
        model=f"{SYSTEM}/model.sie",
    log:
        f"{SYSTEM}/logs/train.log",
    benchmark:
        f"{SYSTEM}/benchmarks/train.tsv"
    wildcard_constraints:
        system=systems.ONE_STAGE,
    threads: lambda w: 1 if w.system == "baseline" else 4
    resources:
        **needs(mb_per_mb=40, encodes=lambda w: uses_encoder(w) or bool(plan.teaching(w.corpus))),
    params:
        **job("train", training_settings),
    shell:
        RUN


rule tag:
    input:
        model=f"{SYSTEM}/model.sie",
        test=f"{DATA}/test.corpus",
    output:
        conll=f"{SYSTEM}/predictions.conll",
        corpus=f"{SYSTEM}/stages/predictions.corpus",
        seen=f"{SYSTEM}/stages/seen",
    log:
        f"{SYSTEM}/logs/tag.log",
    benchmark:
        f"{SYSTEM}/benchmarks/tag.tsv"
    threads: lambda w: 4 if uses_encoder(w) else 1
    resources:
        **needs(encodes=uses_encoder),
    params:
        **job("tag", effort),
    shell:
        RUN


rule evaluate:
    input:
        unpack(filter_rates),
        test=f"{DATA}/test.corpus",
        predictions=rules.tag.output.corpus,
        seen=rules.tag.output.seen,
    output:
        scores=f"{SYSTEM}/scores.tsv",
        json=f"{SYSTEM}/scores.json",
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
