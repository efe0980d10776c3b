# Encodes the training data in shards, which a cluster can spread.


def encoding_settings(wildcards):
    encoder, shards = plan.encoder(wildcards.corpus), config["encoder_shards"]
    return {"encoder": encoder, "version": pretrained_version(encoder), "shards": shards}


def encodings(wildcards):
    """The shards that training reads, by number."""
    if not uses_encoder(wildcards):
        return {}
    folder = rules.encode.output.encodings
    shards = range(config["encoder_shards"])
    return {"encodings": expand(folder, corpus=wildcards.corpus, shard=shards)}


def uses_encoder(wildcards):
    return "encoder" in TAKES.get(wildcards.system, ()) and bool(plan.encoder(wildcards.corpus))


rule encode:
    input:
        examples=rules.convert_training.output.examples,
    output:
        encodings=directory(f"{DATA}/encodings/{{shard,\\d+}}"),
    log:
        f"{DATA}/logs/encode_{{shard}}.log",
    benchmark:
        f"{DATA}/benchmarks/encode_{{shard}}.tsv"
    threads: 2
    resources:
        **needs(encodes=lambda w: True),
    params:
        **job("encode", lambda w: {**encoding_settings(w), "shard": int(w.shard)}),
    shell:
        RUN
