# Downloads corpora, and converts each split to columns and to IOBE.


rule download:
    output:
        folder=directory(f"{CATALOGUE}/{{name}}"),
    log:
        f"{CATALOGUE}/{{name}}.log",
    benchmark:
        f"{CATALOGUE}/{{name}}.benchmark.tsv"
    localrule: True
    threads: 1
    resources:
        **needs(),
    params:
        **job("download", lambda w: {"files": plan.downloads(w.name)}),
    shell:
        RUN


# A checkpoint, because the labels are known only once the training data has been read.
checkpoint convert_training:
    input:
        files=lambda w: own(plan.source(w.corpus, "train").files),
        marker=lambda w: renewed_if_missing(f"{DATA}/labels.json".format(**w)),
    output:
        corpus=f"{DATA}/train.corpus",
        iobe=f"{DATA}/train.iobe",
        examples=f"{DATA}/train.examples",
        labels=f"{DATA}/labels.json",
    log:
        f"{DATA}/logs/convert_train.log",
    benchmark:
        f"{DATA}/benchmarks/convert_train.tsv"
    threads: 1
    resources:
        **needs(mb_per_mb=60),
    params:
        **job("convert_training", lambda w: plan.conversion(w.corpus, "train")),
    shell:
        RUN


rule convert:
    input:
        files=lambda w: own(plan.source(w.corpus, w.split).files),
    output:
        corpus=f"{DATA}/{{split,dev|test}}.corpus",
        iobe=f"{DATA}/{{split,dev|test}}.iobe",
    log:
        f"{DATA}/logs/convert_{{split}}.log",
    benchmark:
        f"{DATA}/benchmarks/convert_{{split}}.tsv"
    threads: 1
    resources:
        **needs(mb_per_mb=60),
    params:
        **job("convert", lambda w: plan.conversion(w.corpus, w.split)),
    shell:
        RUN


rule export:
    input:
        corpus=f"{DATA}/{{split}}.corpus",
    output:
        jsonl=f"{DATA}/{{split,train|dev|test}}.jsonl",
    log:
        f"{DATA}/logs/export_{{split}}.log",
    benchmark:
        f"{DATA}/benchmarks/export_{{split}}.tsv"
    threads: 1
    resources:
        **needs(),
    params:
        **job("export"),
    shell:
        RUN
