# Instance filtering: word counts, thresholds and stop lists, and the tokens that they keep.


def svm_options(wildcards, *names):
    return {"options": plan.options(wildcards.corpus, "svm", *names)}


def seeded_options(*names):
    return lambda wildcards: {**svm_options(wildcards, *names), "seed": config["seed"]}


def filter_settings(wildcards):
    system = System.named(wildcards.system)
    return {
        "metric": system.filter,
        "epsilon": system.epsilon,
        **svm_options(wildcards, "smoothing"),
    }


def auto_settings(wildcards):
    metric = System.named(wildcards.system).filter
    return {"metric": metric, **config["auto"], **seeded_options()(wildcards)}


def chosen_epsilon(wildcards):
    chosen = rules.choose_epsilon.output.epsilon.format(**wildcards)
    return {"epsilon": chosen} if System.named(wildcards.system).auto else {}


rule count_words:
    input:
        examples=rules.convert_training.output.examples,
    output:
        counts=f"{DATA}/counts",
    log:
        f"{DATA}/logs/count_words.log",
    benchmark:
        f"{DATA}/benchmarks/count_words.tsv"
    threads: 1
    resources:
        **needs(),
    params:
        **job("count_words", seeded_options("folds")),
    shell:
        RUN


rule choose_epsilon:
    input:
        examples=rules.tag_pos.output.examples,
        counts=rules.count_words.output.counts,
    output:
        epsilon=f"{SYSTEM}/epsilon.txt",
        table=f"{SYSTEM}/epsilon.tsv",
    log:
        f"{SYSTEM}/logs/choose_epsilon.log",
    benchmark:
        f"{SYSTEM}/benchmarks/choose_epsilon.tsv"
    wildcard_constraints:
        system=systems.SVM,
    threads: 1
    resources:
        **needs(mb_per_mb=100, minutes_per_mb=2),
    params:
        **job("choose_epsilon", auto_settings),
    shell:
        RUN


rule choose_stop_lists:
    input:
        unpack(chosen_epsilon),
        examples=rules.convert_training.output.examples,
        counts=rules.count_words.output.counts,
    output:
        lists=f"{SYSTEM}/stages/lists",
        readable=directory(f"{SYSTEM}/stop_lists"),
    log:
        f"{SYSTEM}/logs/choose_stop_lists.log",
    benchmark:
        f"{SYSTEM}/benchmarks/choose_stop_lists.tsv"
    wildcard_constraints:
        system=systems.SVM,
    threads: 1
    resources:
        **needs(),
    params:
        **job("choose_stop_lists", filter_settings),
    shell:
        RUN


rule filter_training:
    input:
        examples=rules.convert_training.output.examples,
        counts=rules.count_words.output.counts,
        lists=rules.choose_stop_lists.output.lists,
    output:
        kept=f"{SYSTEM}/stages/kept",
    log:
        f"{SYSTEM}/logs/filter_training.log",
    benchmark:
        f"{SYSTEM}/benchmarks/filter_training.tsv"
    wildcard_constraints:
        system=systems.SVM,
    threads: 1
    resources:
        **needs(),
    params:
        **job("filter_training", lambda w: {"cross_fit": System.named(w.system).cross_fit}),
    shell:
        RUN


rule filter_test:
    input:
        examples=rules.convert_training.output.examples,
        test=f"{DATA}/test.corpus",
        counts=rules.count_words.output.counts,
        lists=rules.choose_stop_lists.output.lists,
        kept=rules.filter_training.output.kept,
    output:
        rates=f"{SYSTEM}/filter.tsv",
    log:
        f"{SYSTEM}/logs/filter_test.log",
    benchmark:
        f"{SYSTEM}/benchmarks/filter_test.tsv"
    wildcard_constraints:
        system=systems.SVM,
    threads: 1
    resources:
        **needs(),
    params:
        **job("filter_test"),
    shell:
        RUN
