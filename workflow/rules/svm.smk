# The svm engine: features of the kept tokens, two SVMs a label, and the model.


def label_weights(wildcards):
    """Labels may hold any character, so paths have their numbers."""
    labels = checkpoints.convert_training.get(corpus=wildcards.corpus).output.labels
    count = len(json.loads(Path(labels).read_bytes()))
    return expand(rules.fit_label.output.weights, label=range(count), **wildcards)


def fit_settings(wildcards):
    return {"label": int(wildcards.label), **seeded_options("cost", "tolerance")(wildcards)}


rule extract_features:
    input:
        examples=rules.tag_pos.output.examples,
        kept=rules.filter_training.output.kept,
    output:
        instances=f"{SYSTEM}/stages/instances",
    log:
        f"{SYSTEM}/logs/extract_features.log",
    benchmark:
        f"{SYSTEM}/benchmarks/extract_features.tsv"
    wildcard_constraints:
        system=systems.SVM,
    threads: 1
    resources:
        **needs(mb_per_mb=50),
    params:
        **job("extract_features"),
    shell:
        RUN


rule fit_label:
    input:
        instances=rules.extract_features.output.instances,
    output:
        weights=f"{SYSTEM}/stages/weights_{{label,[0-9]+}}",
    log:
        f"{SYSTEM}/logs/fit_label_{{label}}.log",
    benchmark:
        f"{SYSTEM}/benchmarks/fit_label_{{label}}.tsv"
    wildcard_constraints:
        system=systems.SVM,
    threads: 1
    resources:
        **needs(mb_per_mb=10),
    params:
        **job("fit_label", fit_settings),
    shell:
        RUN


rule assemble_svm:
    input:
        examples=rules.tag_pos.output.examples,
        lists=rules.choose_stop_lists.output.lists,
        instances=rules.extract_features.output.instances,
        weights=label_weights,
    output:
        model=f"{SYSTEM}/model.sie",
    log:
        f"{SYSTEM}/logs/assemble_svm.log",
    benchmark:
        f"{SYSTEM}/benchmarks/assemble_svm.tsv"
    wildcard_constraints:
        system=systems.SVM,
    threads: 1
    resources:
        **needs(mb_per_mb=4),
    params:
        **job("assemble_svm", lambda w: plan.model(w.corpus, w.system)),
    shell:
        RUN
