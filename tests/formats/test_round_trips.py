import json
import tempfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.entities import entities_of
from sie.data.spans import CharSpans, TokenSpans
from sie.data.tokens import Tokens

SPACY = pytest.param("spacy", marks=pytest.mark.skipif(not find_spec("spacy"), reason="no spaCy"))
LABELS = st.sampled_from(["PER", "work-of-art", "Größe", 'a"b'])
LETTERS = "abZ19#.-,\"\\'é漢😀"


@st.composite
def documents(draw, letters=LETTERS + "   \n\r\t\u2028\x85\xa0\u0301"):
    """Raw texts whose spans may nest, cross, and end inside words."""
    corpus = sie.Corpus.from_texts(draw(st.lists(st.text(letters), min_size=1, max_size=4)))
    spans = set()
    for text, shift in zip(corpus.texts(), corpus.offsets.tolist(), strict=False):
        solid = [shift + i for i, letter in enumerate(text) if not letter.isspace()]
        if solid:
            edge = st.sampled_from(solid)
            for a, b, label in draw(st.lists(st.tuples(edge, edge, LABELS), max_size=4)):
                spans.add((min(a, b), max(a, b) + 1, label))
    return replace(corpus, spans=CharSpans.of(spans))


@st.composite
def sentences(draw):
    words = st.lists(st.text(LETTERS, min_size=1, max_size=4), min_size=1, max_size=6)
    tokens = Tokens.from_lists(draw(st.lists(words, min_size=1, max_size=4)))
    spans = []
    for at, end in zip(tokens.sentences.tolist(), tokens.sentences[1:].tolist(), strict=False):
        while at < end:
            stop = draw(st.integers(at + 1, end))
            if label := draw(st.none() | LABELS | st.just("Job Title")):
                spans.append((at, stop, label))
            at = stop
    return sie.Corpus.from_tokens(tokens, TokenSpans.of(spans))


def through(corpus, format, name="out"):
    with tempfile.TemporaryDirectory() as folder:
        sie.write(corpus, Path(folder, name), format=format)
        return sie.read(Path(folder, name))


@pytest.mark.parametrize("format", ["jsonl", "doccano", "prodigy", "label-studio", "brat", SPACY])
@given(documents())
def test_formats_with_offsets_keep_every_text_and_span(format, corpus):
    if format == "label-studio" and not len(corpus.spans):
        return  # Such tasks are written to be annotated, and are not read back.
    back = through(corpus, format, "out.spacy" if format == "spacy" else "out")
    assert (back.ids, back.texts()) == (corpus.ids, corpus.texts())
    assert list(back.spans) == list(corpus.spans)


@pytest.mark.parametrize("format", ["iob1", "iob2", "iobe", "bioes", "bilou", "huggingface", SPACY])
@given(sentences())
def test_formats_with_tags_keep_every_token_sentence_and_span(format, corpus):
    back = through(corpus, format, "out.spacy" if format == "spacy" else "out")
    assert back.tokenised.words.strings() == corpus.tokenised.words.strings()
    assert back.tokenised.sentences.tolist() == corpus.tokenised.sentences.tolist()
    assert (back.texts(), list(back.spans)) == (corpus.texts(), list(corpus.spans))


@given(documents())
def test_raw_text_written_as_columns_keeps_each_span_that_overlaps_no_other(corpus):
    corpus.spans = corpus.spans.without_overlaps()

    def letters(corpus):
        return [(e.label, "".join(e.text.split())) for es in entities_of(corpus) for e in es]

    assert letters(through(corpus, "conll", "out.conll")) == letters(corpus)


@given(st.lists(st.text(st.characters()), min_size=1, max_size=3), st.floats(0, 1, width=32))
def test_jsonl_is_what_the_standard_library_reads_back(texts, confidence):
    texts = [f"x{text}\udc80" for text in texts]
    corpus = sie.Corpus.from_texts(texts, texts)
    corpus.spans = CharSpans.of([(0, 1, texts[0])], [confidence])
    with tempfile.TemporaryDirectory() as folder:
        sie.write(corpus, Path(folder, "out.jsonl"))
        records = list(map(json.loads, Path(folder, "out.jsonl").read_text().splitlines()))
    # Two halves of a surrogate pair become one character in JSON.
    expected = [json.loads(json.dumps(text)) for text in texts]
    assert [r["id"] for r in records] == [r["text"] for r in records] == expected
    [entity] = records[0]["entities"]
    assert np.isclose(entity.pop("confidence"), confidence, atol=6e-5)
    assert entity == {"start": 0, "end": 1, "label": expected[0], "text": "x"}
