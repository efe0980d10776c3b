from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data import schemes
from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.engines.joint.screen import NEVER
from sie.support import store


def corpus_of(rows):
    """From sentences of (word, tag)."""
    tokens = Tokens.from_lists([[word for word, _ in row] for row in rows])
    tags = Column.from_strings([tag for row in rows for _, tag in row])
    return Corpus.from_tokens(tokens, schemes.decode(tags, tokens.sentences))


def share_kept(model, corpus):
    engine = model.engine.tagger
    kept = engine.proposer.kept(engine.extractor.read(corpus.tokenised))
    return len(kept) / len(corpus.tokenised)


@pytest.fixture(scope="module")
def model(train):
    return sie.train(train)


def test_it_is_the_default_and_beats_looking_names_up(model, train, held_out):
    looked_up = sie.train(train, engine="baseline").evaluate(held_out).micro.f1
    assert model.about["settings"]["engine"] == "joint"
    assert model.evaluate(held_out).micro.f1 > max(looked_up + 20, 90)


def test_the_model_depends_on_the_seed_and_not_on_the_threads(train):
    runs = [{"threads": 1}, {"threads": 3}, {"seed": 1}]
    one, three, other = (store.dumps(sie.train(train, **run).engine.state(), "x") for run in runs)
    assert one == three != other


def test_a_development_set_takes_nothing_from_training(model, train, held_out):
    tuned = sie.train(train, dev=held_out)
    assert store.dumps(tuned.state(), "x") == store.dumps(model.state(), "x")


def test_a_saved_model_gives_the_same_entities_and_confidences(model, held_out, tmp_path):
    model.save(tmp_path / "m.sie")
    found = list(sie.load(tmp_path / "m.sie").tag_many(held_out.texts()))
    assert found == list(model.tag_many(held_out.texts()))
    assert all(0 < entity.confidence <= 1 for entities in found for entity in entities)


@given(st.lists(st.lists(st.text(max_size=4) | st.sampled_from(["Leeds", "(", ")", "LD", "May"]))))
def test_any_tokens_get_well_formed_tags_and_each_sentence_stands_alone(model, sentences):
    predicted = model.predict(sentences)
    assert predicted == [model.predict([sentence])[0] for sentence in sentences]
    assert list(map(len, predicted)) == list(map(len, sentences))
    for tags in predicted:
        for before, tag in zip(["O", *tags], tags, strict=False):
            assert not tag.startswith("I-") or before[2:] == tag[2:]


def test_one_sentence_is_enough_to_learn_it():
    words, tags = ["Ada", "Quill", "left", "Leeds", "."], ["B-PER", "I-PER", "O", "B-LOC", "O"]
    model = sie.train(corpus_of([list(zip(words, tags, strict=True))]))
    assert model.predict([words]) == [tags]


def test_a_corpus_that_is_all_entities_is_learnt():
    model = sie.train(corpus_of([[(f"w{i % 7}", f"B-L{i % 7}")] for i in range(140)]))
    assert model.predict([["w3"], ["w5"]]) == [["B-L3"], ["B-L5"]]


def test_a_corpus_without_entities_gets_a_message():
    with pytest.raises(sie.SieError, match="no entities"):
        sie.train(corpus_of([[("It", "O"), ("rained", "O")]]))


def test_an_entity_can_be_longer_than_any_in_training():
    def quoted(size):
        inside = [("<", "B-Q"), *[("la", "I-Q")] * size, (">", "I-Q")]
        return [("she", "O"), ("sang", "O"), *inside, ("twice", "O")]

    model = sie.train(corpus_of([quoted(size % 12) for size in range(300)]))
    words, tags = map(list, zip(*quoted(500), strict=True))
    assert model.predict([words]) == [tags]


def test_a_sentence_of_100000_tokens_is_learnt_and_tagged():
    row = [("Ada", "B-PER"), ("Quill", "I-PER"), ("saw", "O"), ("Leeds", "B-LOC")] * 25_000
    words, tags = map(list, zip(*row, strict=True))
    assert sie.train(corpus_of([row])).predict([words]) == [tags]


def test_fifty_labels_are_told_apart():
    cues = [a + b for a in "bcdfghjklm" for b in "aeiou"]
    rows = [[(cue, "O"), (f"N{i}", f"B-{cue}")] for i in range(10) for cue in cues]
    predicted = sie.train(corpus_of(rows)).predict([[cue, "N77"] for cue in cues])
    assert predicted == [["O", f"B-{cue}"] for cue in cues]


def test_a_list_of_names_is_stored_and_finds_names_that_training_lacks(tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghij"), 8)) for _ in range(1600)]
    names = [f"{a} {b}" for a, b in zip(words[0:800:2], words[1:800:2], strict=True)]

    def row(i):
        name = list(zip(names[i].split(), ["B-X", "I-X"], strict=True))
        others = [(words[800 + 2 * i], "O"), (words[801 + 2 * i], "O")]
        return others[: i % 3] + name + others[i % 3 :]

    (tmp_path / "names.txt").write_text("\n".join(names))
    train, test = (
        corpus_of([row(i) for i in range(300)]),
        corpus_of([row(i) for i in range(300, 400)]),
    )
    sie.train(train, gazetteer={"X": tmp_path / "names.txt"}).save(tmp_path / "m.sie")
    (tmp_path / "names.txt").unlink()
    assert sie.load(tmp_path / "m.sie").evaluate(test).micro.f1 > 98
    assert sie.train(train).evaluate(test).micro.f1 < 60


def test_each_filter_drops_tokens_and_none_turns_both_off(model, train, held_out):
    listed = share_kept(sie.train(train, options={"screen": 0}), held_out)
    assert share_kept(model, held_out) < listed < 1
    assert share_kept(sie.train(train, filter="none"), held_out) == 1


def test_entities_that_a_filter_removes_count_as_missed(train, held_out):
    model = sie.train(train)
    tagger = model.engine.tagger
    closed = tagger.proposer.screen._replace(threshold=1e9)
    tagger.proposer = replace(tagger.proposer, screen=closed)
    scores = model.evaluate(held_out).micro
    assert (scores.support, scores.recall) == (len(held_out.spans), 0)


def test_sparing_hopeless_tokens_their_other_features_changes_no_entity(model, held_out):
    tagger = model.engine.tagger
    screen = tagger.proposer.screen._replace(hopeless=NEVER)
    thorough = replace(tagger, proposer=replace(tagger.proposer, screen=screen))
    assert list(tagger.find(held_out.tokenised)) == list(thorough.find(held_out.tokenised))


def test_a_lower_confidence_only_adds_entities(model, held_out):
    high, usual, low = (set(model.annotate(held_out, c).spans) for c in (0.9, None, 0.03))
    assert high < usual < low


@pytest.mark.parametrize(
    "options", [{"epochs": 0}, {"epochs": "x"}, {"dropout": 1}, {"threshold": "a"}, {"epoch": 3}]
)
def test_a_bad_option_is_named(train, options):
    with pytest.raises(sie.SieError, match=next(iter(options))):
        sie.train(train, options=options)


@pytest.mark.parametrize(
    ("train_file", "dev_file", "least"),
    [
        ("conll2002-nl/ned.train", "conll2002-nl/ned.testa", 82),
        ("conll2002-es/esp.train", "conll2002-es/esp.testa", 80),
        ("ncbi-disease/train.tsv", "ncbi-disease/devel.tsv", 83),
    ],
)
def test_real_development_data_is_tagged_well_and_calibrated(corpora, train_file, dev_file, least):
    model, dev = sie.train(corpora / train_file), sie.read(corpora / dev_file)
    assert model.evaluate(dev).micro.f1 > least
    assert share_kept(model, dev) < 0.7
    found, gold = model.annotate(dev).spans, set(dev.spans)
    surplus = found.confidence - [span in gold for span in found]
    assert abs(np.bincount((found.confidence * 10).astype(int), surplus)).sum() / len(found) < 0.05
