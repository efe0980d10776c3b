import tracemalloc
from itertools import product

import numpy as np
import pytest

import sie
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens
from sie.model import from_bytes, to_bytes
from sie.support import store

CUES = ["".join(letters) for letters in product("bdfgklmnpr", "aeiou", "stvz")]


def annotated(texts_and_spans):
    corpus = sie.Corpus.from_texts([text for text, _ in texts_and_spans])
    placed = zip(corpus.offsets, texts_and_spans, strict=False)
    return corpus.with_spans(
        CharSpans.of([(at + a, at + b, label) for at, (_, own) in placed for a, b, label in own])
    )


def cued(cue, number):
    """The word before a name gives its label."""
    text = f"We saw {cue} N{number:03} today."
    return text, [(11, 15, cue)]


@pytest.fixture(scope="module")
def train():
    return annotated([cued(cue, 7 * i + j) for i, cue in enumerate(CUES[:130]) for j in range(6)])


@pytest.fixture(scope="module")
def model(train):
    return sie.train(train)


def test_over_a_hundred_labels_are_told_apart_by_context(model):
    found = model.tag_many([cued(cue, 999)[0] for cue in CUES[:130]])
    assert [[(e.text, e.label) for e in own] for own in found] == [
        [("N999", cue)] for cue in CUES[:130]
    ]


def test_a_label_is_known_by_its_name_alone():
    rows = [(f"We saw {cue.title()}ville today.", [(7, 15, cue)]) for cue in CUES[:40]] * 2
    rows += [(f"In {cue.title()}ville it rained.", [(3, 11, cue)]) for cue in CUES[:40]]
    model = sie.train(annotated(rows))
    assert [e.label for e in model.tag("We saw Besville today. In Dotville it rained.")] == [
        "bes",
        "dot",
    ]


def test_the_model_does_not_grow_with_features_times_labels(model, train):
    few = [(a, b, f"L{CUES.index(label) % 8}") for a, b, label in train.spans]
    assert len(to_bytes(model)) < 3 * len(to_bytes(sie.train(train.with_spans(CharSpans.of(few)))))


def test_it_is_the_same_at_any_thread_count_and_once_saved(model, train):
    assert to_bytes(sie.train(train, threads=1)) == to_bytes(sie.train(train, threads=3))
    texts = [cued(cue, 5)[0] for cue in CUES]
    assert list(from_bytes(to_bytes(model), "m").tag_many(texts)) == list(map(model.tag, texts))


def test_finding_and_listing_likely_spans_agree(model):
    tokens = Tokens.from_lists([cued(cue, 5)[0].split() for cue in CUES] * 8)
    found, likely = model.engine.find(tokens), model.engine.likely(tokens)
    assert len(found) > 1024
    assert list(found) == list(model.engine.decided(likely))
    assert (likely.chances.sum(axis=1) < 1.001).all()


def test_tagging_holds_no_chance_for_every_span_and_label(model):
    tokens = Tokens.from_lists([["bas", "N001"]] * 100_000)
    model.find(Tokens.from_lists([["bas", "N001"]]))
    tracemalloc.start()
    count, peak = len(model.find(tokens, 0.01)), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 100_000
    assert peak < count * len(model.labels) * 4


def test_many_labels_nest():
    rows = [
        (f"We saw {cue} Bank of {town} today.", [(11, 23, cue), (19, 23, "town")])
        for cue in CUES[:30]
        for town in ("Oslo", "Lima", "Bern")
    ]
    found = sie.train(annotated(rows)).tag("We saw bat Bank of Oslo today.")
    assert [(e.text, e.label) for e in found] == [("Bank of Oslo", "bat"), ("Oslo", "town")]


def test_word_vectors_tell_the_labels_of_unseen_names(tmp_path):
    random = np.random.default_rng(0)
    names = ["".join(random.choice(list("abcdefghij"), 7)).title() for _ in range(24 * 30)]
    rows = [f"{name} {' '.join(map(str, np.eye(24)[i % 24]))}" for i, name in enumerate(names)]
    (tmp_path / "v.txt").write_text("\n".join(rows))
    rows = [(f"We saw {name} today.", [(7, 14, f"L{i % 24}")]) for i, name in enumerate(names)]
    model = sie.train(annotated(rows[:-48]), vectors=tmp_path / "v.txt")
    assert model.evaluate(annotated(rows[-48:])).micro.f1 > 90


@pytest.mark.parametrize("name", ["labels", "group", "offsets"])
def test_a_labeller_that_points_outside_its_arrays_is_refused(model, name):
    state = model.state()
    state["engine"]["labeller"][name] = state["engine"]["labeller"][name] + 500
    with pytest.raises(sie.SieError, match="altered"):
        from_bytes(store.dumps(state, "model"), "m")
