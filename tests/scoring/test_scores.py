import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from seqeval.metrics import classification_report

from sie import Corpus, SieError, read, write
from sie.data import schemes
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.scoring import compare, score, score_spans

TAGS = st.sampled_from(["O", "O", "B-A", "I-A", "B-B", "I-B", "I-C"])
SPANS = st.lists(
    st.tuples(st.integers(0, 12), st.integers(1, 5), st.sampled_from("AB")).map(
        lambda span: (span[0], span[0] + span[1], span[2])
    )
)


def raw(text, *spans):
    return replace(Corpus.from_texts([text]), spans=CharSpans.of(spans))


def tagged(tags, words=None):
    tokens = Tokens.from_lists(words or [["w"] * len(sentence) for sentence in tags])
    column = Column.from_strings([tag for sentence in tags for tag in sentence])
    return Corpus.from_tokens(tokens, schemes.decode(column, tokens.sentences))


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=6))
def test_agrees_with_seqeval_on_any_iob_tags(pairs):
    pairs = [*pairs, [("B-A", "O")]]  # seqeval cannot average over no label at all
    gold, predicted = ([[pair[side] for pair in row] for row in pairs] for side in (0, 1))
    expected = classification_report(gold, predicted, output_dict=True, zero_division=0)
    scores = score(tagged(gold), tagged(predicted))
    assert set(scores.labels) == {label for label in expected if not label.endswith(" avg")}
    for label, row in scores.rows():
        *shares, support = expected[label.replace("micro", "micro avg")].values()
        assert row[:4] == pytest.approx((*(100 * share for share in shares), support))


@given(SPANS, SPANS)
def test_nested_and_repeated_spans_score_as_sets_do(gold, predicted):
    def share(spans, others, matches):
        hits = sum(any(matches(a, b) for b in others) for a in set(spans))
        return pytest.approx(100 * hits / max(len(set(spans)), 1))

    def overlap(a, b):
        return a[2] == b[2] and a[0] < b[1] and b[0] < a[1]

    scores = score(raw("x" * 20, *gold), raw("x" * 20, *predicted))
    for table, matches in (scores, tuple.__eq__), (scores.overlap, overlap):
        assert table.micro.precision == share(predicted, gold, matches)
        assert table.micro.recall == share(gold, predicted, matches)
    assert score_spans(CharSpans.of(gold), CharSpans.of(predicted)).micro == scores.micro


def test_a_label_that_was_only_predicted_has_a_row():
    scores = score(raw("Ada met Bo", (0, 3, "PER")), raw("Ada met Bo", (8, 10, "ORG")))
    assert scores["ORG"] == (0, 0, 0, 0, 1)


def test_empty_corpora_score_zero():
    nothing = Corpus.from_texts([])
    found = score(nothing, nothing).as_dict()
    assert (found["micro"]["f1"], found["interval"]) == (0, {"low": 0, "high": 0})


def test_any_label_survives_the_table_and_micro_comes_last():
    labels = ["micro", "a\tb", 'say "x"', "two\nlines", "a\rb", "=1+1", "基因"]
    gold = raw("x" * 9, *((i, i + 1, label) for i, label in enumerate(labels)))
    scores = score(gold, raw("x" * 9, (0, 1, "micro")))
    rows = list(csv.reader(io.StringIO(scores.to_tsv(), newline=""), "excel-tab"))
    assert rows[0] == ["label", "precision", "recall", "f1", "support"]
    assert [row[0] for row in rows[1:-1]] == ["'=1+1", *sorted(labels)[1:]]
    assert rows[-1] == ["micro", "100.00", "14.29", "25.00", "7"]
    found = json.loads(json.dumps(scores.as_dict()))
    assert (found["labels"]["micro"]["f1"], found["micro"]["support"]) == (100, 7)


def test_tokens_line_up_with_running_text_whatever_the_documents():
    gold = tagged([["B-P", "O", "O"], ["O", "B-L", "I-L"]], [["Ada", "'s", "."], ["In", "A", "B"]])
    predicted = raw(" Ada's.\r\n\r\nIn  A\xa0B", (1, 4, "P"), (15, 18, "L"))
    assert score(gold, predicted).micro.f1 == score(predicted, gold).micro.f1 == 100


@given(st.text(max_size=30))
@example("\u200b a\ufeffb \x00")
def test_any_text_lines_up_with_its_own_column_file(tmp_path_factory, text):
    gold, path = raw(f"Ada {text} Bo", (0, 3, "P")), tmp_path_factory.mktemp("lines") / "a.conll"
    write(gold, path)
    assert score(gold, read(path)).micro.f1 == 100


def test_white_space_at_the_edge_of_a_span_is_ignored():
    assert score(raw("in Paris now", (2, 9, "L")), raw("in Paris now", (3, 8, "L"))).micro.f1 == 100


def test_documents_in_another_order_are_paired_by_id():
    gold = Corpus.from_texts(["Ada", "met Bo", "x"], list("abc"))
    predicted = Corpus.from_texts(["met Bo", "x", "Ada"], list("bca"))
    gold.spans = CharSpans.of([(0, 3, "P"), (8, 10, "Q")])
    predicted.spans = CharSpans.of([(4, 6, "Q"), (9, 12, "P")])
    assert score(gold, predicted).micro.f1 == 100


def test_a_difference_is_shown_with_its_place_on_both_sides():
    gold = tagged([["O"], ["O", "O"]], [["Hello"], ["in", "Paris"]])
    with pytest.raises(SieError) as error:
        score(gold, raw("Hello in Rome"), ("a.conll", "b.jsonl"))
    assert "a.conll has 'in Paris' (document 2, sentence 1, token 2)" in str(error.value)
    assert "b.jsonl has 'Hello in Rome' (document '1', character 9)" in str(error.value)
    with pytest.raises(SieError, match="the prediction ends after 'Hello in'"):
        score(gold, raw("Hello in"))


def system(right):
    """A document for each flag, with one entity, whose label is right or wrong."""
    return score(tagged([["B-A"]] * len(right)), tagged([["B-A" if r else "B-B"] for r in right]))


def test_the_interval_is_that_of_a_binomial_share():
    scores = system(np.arange(400) < 320)
    assert scores.interval(samples=4000) == pytest.approx((80 - 3.92, 80 + 3.92), abs=0.4)
    assert scores.interval() == scores.interval() != scores.interval(seed=1)


def test_documents_are_resampled_whole():
    gold = tagged([["B-A"] * 20] * 20)
    low, high = score(gold, tagged([["B-A"] * 20] * 16 + [["B-B"] * 20] * 4)).interval()
    assert high - low > 25  # 400 independent entities would give 8


def test_one_long_document_is_resampled_by_runs_of_sentences():
    text = "Ada came home. " * 200
    spans = [(start, start + 3, "P") for start in range(0, len(text), 15)]
    scores = score(raw(text, *spans), raw(text, *spans[:100]))
    low, high = scores.interval()
    assert low + 5 < scores.micro.f1 < high - 5


def test_the_paired_test_sees_a_small_steady_gain_but_not_a_trade():
    position = np.arange(400)
    base, better = system(position < 200), system(position < 212)
    gain = compare(better, base)
    assert gain.difference == pytest.approx(3) and gain.low > 0 and gain.p_value < 0.01
    assert compare(system(position >= 188), base).p_value > 0.3
    assert compare(base, base) == (0, 0, 0, 1)
    with pytest.raises(SieError, match="same gold"):
        compare(base, system([True]))
