# Tags a large collection: splits it into shards, tags each as a job, and joins the results.

from sie.workflow.plan import listed, located, own_content

COLLECTION = "results/collections/{name}"
READING = ("format", "encoding", "text_column", "id_column")


def collection(wildcards):
    return plan.entry(wildcards.name, "collections")


def collection_files(wildcards):
    return [located(path) for path in listed(collection(wildcards)["input"])]


def split_settings(wildcards):
    files, entry = collection_files(wildcards), collection(wildcards)
    return {
        "files": files,
        "content": own_content(files),
        "read": {key: entry.get(key) for key in READING},
        "reader": code_digest(SCRIPTS / "split_collection.py"),
        "size": int(config["shard_mb"] * 2**20),
    }


def collection_model(wildcards):
    """A model that this workflow makes need not exist yet."""
    path = collection(wildcards)["model"]
    return [str(Path(path)) if is_made(path) else located(path)]


def shard_settings(wildcards):
    model = own_content(collection_model(wildcards))
    return {"model": model, "effort": config["effort"], **plan.rules(wildcards.name, "collections")}


def tagged_shards(wildcards):
    order = checkpoints.split_collection.get(**wildcards).output.order
    shards = dict.fromkeys(run[0] for run in json.loads(Path(order).read_bytes()))
    return expand(rules.tag_shard.output.tagged, shard=shards, **wildcards)


# The shards are not declared as outputs, because Snakemake would delete them before each rerun.
checkpoint split_collection:
    input:
        files=lambda w: own(collection_files(w)),
        marker=lambda w: renewed_if_missing(f"{COLLECTION}/shards/order.json".format(**w)),
    output:
        order=f"{COLLECTION}/shards/order.json",
    log:
        f"{COLLECTION}/logs/split_collection.log",
    benchmark:
        f"{COLLECTION}/benchmarks/split_collection.tsv"
    threads: 1
    resources:
        **needs(mb_per_mb=0.02, minutes_per_mb=0.005),
    params:
        **job("split_collection", split_settings),
    shell:
        RUN


rule tag_shard:
    input:
        model=lambda w: own(collection_model(w)),
        shard=ancient(f"{COLLECTION}/shards/{{shard}}"),
    output:
        tagged=f"{COLLECTION}/tagged/{{shard,[0-9a-f]+}}.jsonl",
    log:
        f"{COLLECTION}/logs/tag_shard_{{shard}}.log",
    benchmark:
        f"{COLLECTION}/benchmarks/tag_shard_{{shard}}.tsv"
    threads: 1
    resources:
        **needs(mb_per_mb=10),
    params:
        **job("tag_shard", shard_settings),
    shell:
        RUN


rule join_shards:
    input:
        order=rules.split_collection.output.order,
        tagged=tagged_shards,
    output:
        joined=f"{COLLECTION}.jsonl",
    log:
        f"{COLLECTION}/logs/join_shards.log",
    benchmark:
        f"{COLLECTION}/benchmarks/join_shards.tsv"
    threads: 1
    resources:
        **needs(mb_per_mb=0.1, minutes_per_mb=0.002),
    params:
        **job("join_shards"),
    shell:
        RUN
