import pickle

import pytest

import sie
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.inspection import inspect
from sie.model import Model, to_bytes
from sie.rules import Rules
from sie.sklearn import EntityTagger
from sie.support.store import DamagedError
from sie.tagging import tag_stream
from sie.text.tokeniser import pieces

RULES = {
    "CUSTOMER": {"names": ["Zyxo", "Kestrel Mills"]},
    "CODE": {"regex": [r"\d{3}"]},
    "PERSON": {"never": ["borrower"]},
}
TEXT = "Ann met Borrower and Zyxo for ab123cd"
EXPECTED = [("Ann", "PERSON"), ("Zyxo", "CUSTOMER"), ("123", "CODE")]
X = [["Ann", "met", name, "and", "Zyxo", "for", "tea"] for name in ("Borrower", "Bo")] * 20
Y = [["B-PERSON", "O", "B-PERSON", "O", "B-PERSON", "O", "O"]] * 40


@pytest.fixture(scope="module")
def plain():
    return EntityTagger("baseline").fit(X, Y).model_


def pairs(entities):
    return [(entity.text, entity.label) for entity in entities]


@pytest.mark.parametrize("engine", ["joint", "baseline"])
def test_stored_rules_win_in_every_way_to_tag(engine, tmp_path):
    tagger = EntityTagger(engine, rules=RULES, threads=1).fit(X, Y)
    tagger.model_.save(tmp_path / "m.sie")
    tags = [["B-PERSON", "O", "O", "O", "B-CUSTOMER", "O", "B-CODE"]]
    assert tagger.predict([TEXT.split()]) == tags
    for model in (sie.load(tmp_path / "m.sie"), pickle.loads(pickle.dumps(tagger.model_))):
        assert model.labels == ("PERSON", "CUSTOMER", "CODE")
        assert pairs(model.tag(TEXT)) == EXPECTED
        assert list(map(pairs, model.tag_many([TEXT, "", TEXT]))) == [EXPECTED, [], EXPECTED]
        assert model.predict([TEXT.split(), []]) == [*tags, []]
        assert [e.confidence for e in model.tag(TEXT, min_confidence=1)][-2:] == [1, 1]
        gold = sie.Corpus.from_texts(["Zyxo"]).with_spans(CharSpans.of([(0, 4, "CUSTOMER")]))
        assert model.evaluate(gold).micro.f1 == 100


def test_later_rules_add_to_stored_ones_and_win_ties(plain):
    model = plain.using(rules=RULES).using(rules={"FIRM": {"names": ["Zyxo"]}})
    assert pairs(model.tag(TEXT)) == [("Ann", "PERSON"), ("Zyxo", "FIRM"), ("123", "CODE")]
    assert plain.labels == ("PERSON",)


def test_the_model_chooses_between_the_labels_of_one_name(plain):
    model = plain.using(rules={"PLACE": {"names": ["Bo", "Cy"]}, "PERSON": {"names": ["Bo", "Cy"]}})
    assert pairs(model.tag("Bo met Cy")) == [("Bo", "PERSON"), ("Cy", "PLACE")]


def test_never_removes_whole_entities_of_its_label_alone():
    names = ["BORROWER", "Borrower’s", '"Borrower"', "Ann Borrower", "Borrowers", "Borrower"]
    corpus = sie.Corpus.from_texts(names)
    labels = ["PERSON"] * 5 + ["ROLE"]
    spans = CharSpans.of(zip(corpus.offsets[:-1], corpus.offsets[1:] - 1, labels, strict=True))
    left = Rules.of(RULES).applied(corpus.with_spans(spans))
    assert [corpus.text[a:b] for a, b, _ in left.spans] == names[3:]


def test_never_overrules_a_pattern(found):
    assert found({"N": {"regex": r"\d+", "never": ["42"]}}, "41 42") == [("41", "N")]


def test_a_model_that_nests_keeps_spans_around_and_inside_a_rules():
    corpus = sie.Corpus.from_texts(["Big Kestrel Mills Ltd"])
    spans = CharSpans.of([(0, 21, "A"), (0, 11, "B"), (4, 17, "C"), (4, 11, "D")])
    left = Rules.of(RULES).applied(corpus.with_spans(spans), nests=True).spans
    assert [label for _, _, label in left] == ["A", "CUSTOMER", "D"]


def test_a_model_file_hides_the_names_and_counts_them(plain):
    model = plain.using(rules=RULES)
    for spelling in ("Kestrel", "kestrel"):
        assert not any(spelling.encode(code) in to_bytes(model) for code in ("utf-8", "utf-32-le"))
    assert "CUSTOMER\t2\t0\t0" in repr(inspect(model))


def test_a_stored_pattern_is_checked(plain):
    state = plain.using(rules=RULES).state()
    state["rules"]["parts"][0]["patterns"] = [(0, "(a+)+b")]
    with pytest.raises(DamagedError):
        Model.restore(state)


@pytest.mark.parametrize("rules", [{"PERSONS": {"never": ["Bo"]}}, {"person": {"names": ["Bo"]}}])
def test_a_misspelt_label_gets_a_message(plain, rules, caplog):
    plain.using(rules=rules)
    assert "Did you mean 'PERSON'?" in caplog.text


@pytest.mark.parametrize("threads", [1, 2])
def test_rules_see_a_long_document_whole(plain, monkeypatch, threads):
    monkeypatch.setattr(pieces, "LONGEST", 32)
    model = plain.using(rules=RULES | {"FIRST": {"regex": r"^\w+"}})
    text, streamed = "so " + "Kestrel\nMills " * 20, []
    assert pairs(model.tag(text)) == [("so", "FIRST")] + [("Kestrel\nMills", "CUSTOMER")] * 20
    batches = [Corpus.from_texts([text])]
    tag_stream(model, batches, lambda c: c.spans, streamed.extend, threads=threads)
    assert streamed == [(e.start, e.end, e.label) for e in model.tag(text)]
