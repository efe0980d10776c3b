from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.entities import entities_of
from sie.data.rounds import merge
from sie.data.spans import CharSpans, TokenSpans
from sie.data.tokens import Tokens


def raw(label, *texts):
    corpus = Corpus.from_texts(texts)
    return replace(corpus, spans=CharSpans.of((a, a + 3, label) for a in corpus.offsets[:-1]))


def unmarked(label, *sentences):
    tokens = Tokens.from_lists([sentence.split() for sentence in sentences])
    tokens = replace(tokens, documents=np.array([0, len(sentences)]), marked=False)
    return Corpus.from_tokens(
        tokens, TokenSpans.of((a, a + 1, label) for a in tokens.sentences[:-1])
    )


def found(corpus):
    return [f"{e.text}/{e.label}" for entities in entities_of(corpus) for e in entities]


def test_the_later_annotation_of_a_text_wins_and_is_counted(caplog):
    merged = merge(
        [raw("A", "Ann ran", "Bob sat", "Cat hid"), raw("B", "Bob sat"), raw("C", "Ann ran")]
    )
    assert found(merged) == ["Cat/A", "Bob/B", "Ann/C"]
    assert "2 documents come again" in caplog.text


def test_equal_ids_and_repeats_within_a_file_stay(caplog):
    merged = merge([raw("A", "Ann ran", "Ann ran"), raw("B", "Bob sat")])
    assert found(merged) == ["Ann/A", "Ann/A", "Bob/B"]
    assert not caplog.text


def test_sentences_stand_for_documents_where_none_are_marked(caplog):
    merged = merge([unmarked("A", "Ann ran", "Bob sat", "Cat hid"), unmarked("B", "Bob sat")])
    assert found(merged) == ["Ann/A", "Cat/A", "Bob/B"]
    assert merged.split.words.strings() == ["Ann", "ran", "Cat", "hid", "Bob", "sat"]
    assert "1 sentence comes again" in caplog.text


def test_raw_text_replaces_its_tokenised_form():
    merged = merge([unmarked("A", "Ann ran .", "Bob sat ."), raw("B", "Ann ran.")])
    assert found(merged) == ["Bob/A", "Ann/B"]


def test_a_file_that_is_wholly_replaced_leaves_the_later_tokens_alone():
    merged = merge([raw("A", "Ann ran."), unmarked("B", "Ann ran .")])
    assert merged.split.words.strings() == ["Ann", "ran", "."]


def test_one_corpus_is_returned_as_it_is():
    corpus = raw("A", "Ann ran")
    assert merge([corpus]) is corpus
