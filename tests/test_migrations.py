import json
from dataclasses import replace
from pathlib import Path

import pytest

import sie
from sie.data import schemes
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens
from sie.model import from_bytes, to_bytes
from sie.settings import ENGINES
from sie.support import store
from sie.text.tokeniser.rules import Rules

STORED = Path(__file__).parent / "stored"
SECRETS = ["Zyxqa", "Kwélt", "Vrondek", "Quillby", "Ørvania", "欧阳娜娜", "Jaxworth"]


def readable(data):
    """The secrets that the bytes hold, forwards or backwards, in any case and stored encoding."""
    found = set()
    for word in SECRETS:
        for form in (word, word.lower(), word[::-1]):
            encodings = form.encode(), form.encode("utf-32-le"), json.dumps(form)[1:-1].encode()
            found |= {word for encoded in encodings if encoded in data}
    return found


def with_tokens():
    """Teaches an abbreviation, an opener, a heading, a starter and a word without spaces."""
    lines = ["Vrondek", "Late goal", "Quillby met Zyxqa. Kwélt .", "We saw 欧阳娜娜 .", "We left ."]
    tokens = Tokens.from_lists([line.split() for line in lines * 25])
    tags = ["B-X" if word in ("Kwélt", "欧阳娜娜") else "O" for word in tokens.words.strings()]
    spans = schemes.decode(Tokens.from_lists([tags]).words, tokens.sentences)
    return sie.Corpus.from_tokens(tokens, spans)


def raw():
    """Teaches an abbreviation, and a cut that only one word needs."""
    corpus = sie.Corpus.from_texts(["An Ørvanian met Zyxqa. Jaxworth today."] * 20)
    places = [(at + a, at + b, "X") for at in corpus.offsets[:-1] for a, b in ((3, 10), (16, 31))]
    return replace(corpus, spans=CharSpans.of(places))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("corpus", [with_tokens, raw])
def test_no_training_word_can_be_read_in_a_model_file(engine, corpus):
    lists = {"gazetteer": {"X": SECRETS}} if engine in ("joint", "adaboost") else {}
    assert not readable(to_bytes(sie.train(corpus(), engine=engine, threads=1, **lists)))


def test_format_1_rules_split_as_they_did_and_are_hashed_when_saved_again(monkeypatch):
    state = sie.load(STORED / "1-baseline.sie").state()
    rules = Rules(beginnings={"欧阳娜娜": 4}, endings={" Ørvanian": 1}, abbreviations=["Zyxqa"])
    rules.openers, rules.starters, rules.headings = ["Kwélt"], ["Quillby"], ["Vrondek"]
    with monkeypatch.context() as past:
        past.setattr(store, "FORMAT_VERSION", 1)
        old = store.dumps(state | {"tokeniser": vars(rules)}, "model")
    assert len(readable(old)) == 6
    new = to_bytes(from_bytes(old, "file"))
    assert not readable(new)
    text = "Vrondek 欧阳娜娜 an Ørvanian Quillby Zyxqa. Bo Zyxqa. Kwélt"
    tokens = from_bytes(new, "file").tokeniser.split(sie.Corpus.from_texts([text])).tokenised
    words = "Vrondek 欧阳娜娜 an Ørvania n Quillby Zyxqa . Bo Zyxqa . Kwélt"
    assert tokens.words.strings() == words.split()
    assert tokens.sentences.tolist() == [0, 5, 11, 12]


def test_the_copy_in_a_spacy_pipeline_is_migrated():
    component = pytest.importorskip("sie.spacy").Component(None, False, "auto")
    component.from_bytes((STORED / "1-baseline.sie").read_bytes())
    assert component.to_bytes() == to_bytes(sie.load(STORED / "1-baseline.sie"))
