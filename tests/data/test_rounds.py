from dataclasses import replace

import numpy as np

from sie.data.corpus import Corpus
from sie.data.entities import entities_of
from sie.data.spans import CharSpans, TokenSpans
from sie.data.tokens import Tokens
from sie.gathering import gather as merge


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


def test_equal_ids_and_a_stock_phrase_within_a_file_stay(caplog):
    merged = merge([raw("A", "Ann ran", "Cat hid" + " well" * 20, "Ann ran"), raw("B", "Bob sat")])
    assert found(merged) == ["Ann/A", "Cat/A", "Ann/A", "Bob/B"]
    assert not caplog.text


def test_sentences_stand_for_documents_where_none_are_marked(caplog):
    merged = merge([unmarked("A", "Ann ran", "Bob sat", "Cat hid"), unmarked("B", "Bob sat")])
    assert found(merged) == ["Ann/A", "Cat/A", "Bob/B"]
    assert merged.tokenised.words.strings() == ["Ann", "ran", "Cat", "hid", "Bob", "sat"]
    assert "1 sentence comes again" in caplog.text


def test_raw_text_replaces_its_tokenised_form():
    merged = merge([unmarked("A", "Ann ran .", "Bob sat ."), raw("B", "Ann ran.")])
    assert found(merged) == ["Bob/A", "Ann/B"]


def test_a_file_that_is_wholly_replaced_leaves_the_later_tokens_alone():
    merged = merge([raw("A", "Ann ran."), unmarked("B", "Ann ran .")])
    assert merged.tokenised.words.strings() == ["Ann", "ran", "."]


def test_one_corpus_is_returned_as_it_is():
    corpus = raw("A", "Ann ran")
    assert merge([corpus]) is corpus


def record(text, **names):
    spans = [(text.index(name), text.index(name) + len(name), k) for k, name in names.items()]
    return {"text": text, "entities": spans}


def file(*records):
    return merge(list(records), missing="negative")


def test_a_file_that_repeats_itself_counts_each_document_once():
    assert found(merge(raw("A", *["Ann ran", "Bob sat"] * 3))) == ["Ann/A", "Bob/A"]
    assert found(merge(unmarked("A", *["Ann ran", "Bob sat"] * 3))) == ["Ann/A", "Bob/A"]


def test_gold_data_keeps_its_repeats():
    assert found(merge(raw("A", "Ann ran", "Ann ran"), gold=True)) == ["Ann/A", "Ann/A"]


def test_an_empty_copy_never_beats_an_annotated_one():
    first = file(record("Ann ran", PER="Ann"), record("Bob sat"), record("It rained"))
    second = file(record("Ann ran"), record("Bob sat", PER="Bob"), record("It rained"))
    for members in ([first, second], [second, first]):
        merged = merge(members)
        assert (sorted(found(merged)), len(merged)) == (["Ann/PER", "Bob/PER"], 3)


def test_a_later_copy_keeps_the_labels_that_its_file_lacks(caplog):
    places = file(record("Ann  left Rome", LOC="Rome"))
    people = file(record("Ann left Rome", PER="Ann"), record("Bob left Oslo", PER="Bob"))
    merged = merge([places, people])
    assert found(merged) == ["Ann/PER", "Rome/LOC", "Bob/PER"]
    assert [(merged.text[a:b], label) for a, b, label in merged.unknown] == [
        ("Bob left Oslo", "LOC")
    ]
    assert "Kept 1 spans of LOC" in caplog.text
    assert found(merge([places, people], missing="negative")) == ["Ann/PER", "Bob/PER"]


def test_a_correction_may_take_away_a_label_s_last_span():
    first = file(record("Ann left Monday", PER="Ann", LOC="Monday"))
    assert found(merge([first, file(record("Ann left Monday", PER="Ann"))])) == ["Ann/PER"]


def test_many_spans_of_a_label_are_not_taken_for_corrections():
    texts = [f"Ann left Rome on day {day}" for day in range(5)]
    first = file(*(record(text, PER="Ann", LOC="Rome") for text in texts))
    second = file(*(record(text, PER="Ann") for text in texts))
    assert found(merge([first, second])) == ["Ann/PER", "Rome/LOC"] * 5


def test_stock_phrases_stay_when_a_corpus_is_cut_into_files():
    files = [raw("A", f"Ann ran {'far ' * 20}{day}", "Bob sat") for day in range(3)]
    assert found(merge(files)) == ["Ann/A", "Bob/A"] * 3
    assert (
        found(merge([*files, raw("B", f"Cat hid {'well ' * 20}", "Bob sat")])).count("Bob/A") == 0
    )
