# POS tags for the training data: its own, a POS corpus's tagger's, or none.

POS = "results/pos/{name}"


def pos_inputs(wildcards):
    if name := plan.pos_corpus(wildcards.corpus):
        plan.entry(name, "pos_corpora")
        return {key: path.format(name=name) for key, path in rules.train_pos.output.items()}
    return {}


rule train_pos:
    input:
        files=lambda w: own(plan.pos_file(w.name, "train")["files"]),
    output:
        tagger=f"{POS}/tagger",
        source=f"{POS}/train.corpus",
    log:
        f"{POS}/logs/train_pos.log",
    benchmark:
        f"{POS}/benchmarks/train_pos.tsv"
    threads: 1
    resources:
        **needs(mb_per_mb=100),
    params:
        **job("train_pos", lambda w: {**plan.pos_file(w.name, "train"), "seed": config["seed"]}),
    shell:
        RUN


rule evaluate_pos:
    input:
        tagger=rules.train_pos.output.tagger,
        files=lambda w: own(plan.pos_file(w.name, "test")["files"]),
    output:
        accuracy=f"{POS}/accuracy.tsv",
    log:
        f"{POS}/logs/evaluate_pos.log",
    benchmark:
        f"{POS}/benchmarks/evaluate_pos.tsv"
    threads: 1
    resources:
        **needs(),
    params:
        **job("evaluate_pos", lambda w: plan.pos_file(w.name, "test")),
    shell:
        RUN


rule tag_pos:
    input:
        unpack(pos_inputs),
        examples=rules.convert_training.output.examples,
    output:
        examples=f"{DATA}/train.tagged",
    log:
        f"{DATA}/logs/tag_pos.log",
    benchmark:
        f"{DATA}/benchmarks/tag_pos.tsv"
    threads: 2
    resources:
        **needs(),
    params:
        **job("tag_pos", lambda w: {"none": plan.without_pos(w.corpus), "seed": config["seed"]}),
    shell:
        RUN
