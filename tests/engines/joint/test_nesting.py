import json
import pickle
import random

import pytest

import sie
from sie.cli import execute
from sie.model import from_bytes, to_bytes
from sie.sklearn import EntityTagger
from sie.support import store
from sie.text.tokeniser import pieces

FRAMES = ("We saw that {} was active .", "Then {} rose in all samples .", "Assays for {} failed .")


def record(*parts):
    """A part is a string, or a list of a label and parts."""
    text, entities = "", []

    def add(part):
        nonlocal text
        if isinstance(part, str):
            text += part + " "
            return
        start = len(text)
        for inner in part[1:]:
            add(inner)
        entities.append({"start": start, "end": len(text) - 1, "label": part[0]})

    for part in parts:
        add(part)
    return {"text": text.strip(), "entities": entities}


def biomedical(count, seed):
    """Names nest three deep, and a protein inside a protein. Most symbols are used once."""
    draw = random.Random(seed)
    rows = []
    for _ in range(count):
        symbol = "".join(draw.choices("ABCDEFGHKLMNP", k=3)) + str(draw.randrange(10))
        protein = ["protein", symbol]
        receptor = ["protein", protein, draw.choice(["receptor", "kinase"])]
        gene = ["DNA", draw.choice([protein, receptor]), draw.choice(["gene", "promoter"])]
        cell = ["cell", "human", draw.choice(["T", "B"]), "cells"]
        before, after = draw.choice(FRAMES).split(" {} ")
        rows.append(record(before, draw.choice([protein, receptor, gene, gene, cell]), after))
    return rows


def only(rows, *labels):
    return [
        row | {"entities": [e for e in row["entities"] if e["label"] in labels]} for row in rows
    ]


def flat(rows):
    return [row | {"entities": row["entities"][-1:]} for row in rows]


def found(model, text, **how):
    return [(entity.label, entity.text) for entity in model.tag(text, **how)]


DATA, TEST = biomedical(300, 0), biomedical(100, 1)
TEXT = "Then MAP7 receptor gene rose in all samples ."
THREE_DEEP = [("DNA", "MAP7 receptor gene"), ("protein", "MAP7 receptor"), ("protein", "MAP7")]


@pytest.fixture(scope="module")
def model():
    return sie.train(DATA, threads=1)


def test_names_are_found_three_deep_and_inside_their_own_label(model):
    assert model.nests
    assert found(model, TEXT) == THREE_DEEP
    assert model.evaluate(TEST).micro.f1 > 98


def test_flat_data_gives_a_flat_model():
    model = sie.train(flat(DATA), threads=1)
    assert not model.nests
    assert found(model, TEXT) == THREE_DEEP[:1]


@pytest.mark.parametrize("engine", ["baseline", "svm"])
def test_other_engines_keep_the_longest_and_say_so(engine, caplog):
    model = sie.train(DATA[:40], engine=engine, threads=1)
    assert not model.nests
    assert "overlapping spans: the longest is kept" in caplog.text


def test_nested_data_brings_no_warning(caplog):
    sie.train(DATA[:40], threads=1)
    assert "Set aside" not in caplog.text


def test_a_span_gets_the_further_labels_that_its_context_calls_for():
    def case(role, name):
        person = ["PERSON", name]
        labelled = {"judge": ["JUDGE", person], "defendant": ["PARTY", ["ACCUSED", person]]}
        return record("Today the", role, labelled.get(role, person), "spoke .")

    draw = random.Random(0)
    names = ["".join(draw.choices("aeiklmnorst", k=6)).title() for _ in range(150)]
    roles = ["judge", "defendant", "visitor"] * 50
    model = sie.train(list(map(case, roles, names)), threads=1)
    labels = {
        role: sorted(label for label, _ in found(model, f"Today the {role} Okafor spoke ."))
        for role in roles[:3]
    }
    assert labels == {
        "judge": ["JUDGE", "PERSON"],
        "defendant": ["ACCUSED", "PARTY", "PERSON"],
        "visitor": ["PERSON"],
    }


def test_a_label_that_is_only_ever_inside_is_learnt():
    rows = [
        record("Go to", ["ADDRESS", ["NUMBER", str(n)], "Mill Lane"], "now .") for n in range(60)
    ]
    model = sie.train(rows, threads=1)
    assert found(model, "Go to 77 Mill Lane now .") == [
        ("ADDRESS", "77 Mill Lane"),
        ("NUMBER", "77"),
    ]


def test_one_nested_span_is_enough_to_train_on():
    rows = [record("Then", ["DNA", ["protein", "MAP7"], "gene"], "rose .")]
    assert sie.train(rows, threads=1).nests


def test_tags_are_those_of_the_outermost(model):
    tags = ["O", "B-DNA", "I-DNA", "I-DNA", *"OOOOO"]
    assert model.predict([TEXT.split()]) == [tags]
    estimator = EntityTagger(threads=1).fit([TEXT.split()], [tags])
    estimator.model_ = model
    assert estimator.predict([TEXT.split()]) == [tags]


def test_a_higher_least_confidence_only_removes_entities(model):
    texts = [row["text"] for row in TEST[:20]] + ["MAP7 receptor kinase gene", "the XY gene cells"]
    corpus = sie.Corpus.from_texts(texts)
    low = model.annotate(corpus, 0.5).spans
    for least in low.confidence[::4].tolist():
        assert list(model.annotate(corpus, least).spans) == list(low.take(low.confidence >= least))


def test_a_document_is_tagged_alike_alone_and_in_a_batch(model):
    texts = ["", "MAP7 gene", *(row["text"] for row in TEST[:20])]
    assert list(model.tag_many(texts)) == list(map(model.tag, texts))


def test_a_long_document_keeps_its_nesting(model, monkeypatch):
    monkeypatch.setattr(pieces, "LONGEST", 200)
    assert found(model, "\n\n".join([TEXT] * 20)) == THREE_DEEP * 20


def test_the_model_is_the_same_at_any_thread_count_and_from_its_file(model):
    assert to_bytes(sie.train(DATA, threads=2)) == to_bytes(model)
    assert pickle.loads(pickle.dumps(model)).tag(TEXT) == model.tag(TEXT)


@pytest.mark.parametrize("field", ["holds", "shares"])
def test_a_damaged_inner_tagger_is_refused(model, field):
    state = model.state()
    state["engine"]["inner"][field] = state["engine"]["inner"][field][:1]
    with pytest.raises(sie.SieError, match="truncated or altered"):
        from_bytes(store.dumps(state, "model"), "model")


def test_a_model_with_an_encoder_nests_at_any_effort(tiny_encoder):
    model = sie.train(DATA[:100], encoder=tiny_encoder, threads=1)
    assert model.has_encoder
    for effort in ("fast", "full"):
        assert found(pickle.loads(pickle.dumps(model.using(effort))), TEXT) == THREE_DEEP
    texts = ["", "MAP7 gene", *(row["text"] for row in TEST[:20])]
    assert list(model.tag_many(texts)) == list(map(model.tag, texts))


def files(folder, *parts):
    paths = [folder / f"{number}.jsonl" for number in range(len(parts))]
    for path, rows in zip(paths, parts, strict=True):
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return paths


@pytest.mark.parametrize("labels", [("DNA", "cell"), ("protein", "cell")])
def test_a_file_that_lacks_one_level_does_not_unteach_it(tmp_path, labels):
    paths = files(tmp_path, DATA[:80], only(biomedical(600, 2), *labels))
    assert sie.train(paths, missing="unknown", threads=1).evaluate(TEST).micro.f1 > 95
    assert sie.train(paths, missing="negative", threads=1).evaluate(TEST).micro.f1 < 90


@pytest.mark.parametrize("nested", ["teacher", "data", "both"])
def test_a_student_nests_if_either_source_does(model, nested):
    teacher = sie.train(flat(DATA), threads=1) if nested == "data" else model
    data = flat(DATA[:60]) if nested == "teacher" else DATA[:60]
    text = [row["text"] for row in biomedical(600, 3)]
    student = sie.train(data, teacher=teacher, unlabelled=text, threads=1)
    assert student.evaluate(TEST).micro.f1 > 95


def test_cross_validation_scores_every_level(tmp_path, capsys):
    assert execute(["cv", *map(str, files(tmp_path, DATA)), "--folds", "2", "--json"]) == 0
    micro = json.loads(capsys.readouterr().out)["micro"]
    assert micro["support"] == sum({row["text"]: len(row["entities"]) for row in DATA}.values())
    assert micro["recall"] > 95


@pytest.mark.parametrize("format", ["jsonl", "doccano", "prodigy", "label-studio", "brat"])
def test_formats_with_offsets_keep_what_was_found(model, tmp_path, format):
    tagged = model.annotate(sie.Corpus.from_texts([TEXT]))
    tagged.spans.confidence = None  # Label Studio's reader skips predictions.
    sie.write(tagged, tmp_path / "out", format=format)
    assert list(sie.read(tmp_path / "out", format=format).spans) == list(tagged.spans)


@pytest.mark.parametrize("format", ["conll", "huggingface"])
def test_tags_keep_the_longest_and_say_so_once(model, tmp_path, caplog, format):
    sie.write(model.annotate(sie.Corpus.from_texts([TEXT] * 3)), tmp_path / "out", format=format)
    assert caplog.text.count("Left out 6 spans") == 1
    assert [label for *_, label in sie.read(tmp_path / "out", format=format).spans] == ["DNA"] * 3
