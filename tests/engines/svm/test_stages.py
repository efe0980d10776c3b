import csv

import numpy as np
import pytest

import sie
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.svm.auto import Choice, choose_epsilon
from sie.engines.svm.counts import count_words
from sie.engines.svm.features import extract_features
from sie.engines.svm.filtering import filter_new, filter_training
from sie.engines.svm.options import Options
from sie.engines.svm.statistics import rates_table, write_stop_lists
from sie.engines.svm.stop_lists import choose_stop_lists


@pytest.fixture(scope="module")
def data():
    """Each of 20 documents has two stop words, a name, and a word of its own."""
    tokens = Tokens.from_lists([["=the", "Ann", "Lee", f"rare{i}", '"'] for i in range(20)])
    return Examples(tokens, TokenSpans.of((5 * i + 1, 5 * i + 3, "a/b") for i in range(20)))


@pytest.fixture(scope="module")
def counts(data):
    return count_words(data)


@pytest.fixture(scope="module")
def lists(counts):
    return choose_stop_lists(counts, "or", 0.01)


def test_the_table_gives_each_split_s_rates(data, counts, lists):
    splits = {
        "train": filter_new(data, counts, lists),
        "fitted": filter_training(data, counts, lists),
    }
    rows = csv.DictReader(rates_table(counts, lists, splits).splitlines(), delimiter="\t")
    assert [(row["split"], row["psi"], row["psi_positive"], row["omega"]) for row in rows] == [
        ("train", "0.8", "0", "0"),
        ("fitted", "0.6", "0", "1"),
    ] * 2


def test_new_text_keeps_unseen_words_and_other_letter_case(counts, lists):
    new = Examples(Tokens.from_lists([["=the", "=The", "unseen", "Ann", "Lee"]]), TokenSpans.of())
    kept = filter_new(new, counts, lists)
    assert [kept.mask(task).tolist() for task in (0, 1)] == [[0, 1, 1, 1, 0], [0, 1, 1, 0, 1]]


def test_stop_lists_are_readable_and_hold_no_formula(data, counts, lists, tmp_path):
    write_stop_lists(tmp_path, data.tokens, counts, lists)
    rows = list(csv.reader((tmp_path / "0_end.tsv").read_text().splitlines(), "excel-tab"))
    assert rows[0] == ["word", "tokens", "ends a/b"]
    assert rows[1:4] == [["'=the", "20", "0"], ["Ann", "20", "0"], ['"', "20", "0"]]


def test_only_kept_tokens_get_features(data, counts, lists):
    instances = extract_features(data.tokens, filter_training(data, counts, lists))
    assert len(instances.matrix) == 60
    assert instances.of_task(0)[1].tolist() == [True, False] * 20


def test_a_lone_token_is_positive_for_both_boundaries():
    lone = Examples(Tokens.from_lists([["a", "B"]]), TokenSpans.of([(1, 2, "X")]))
    counts = count_words(lone)
    assert [counts.of_task(task).positive.sum(axis=0).tolist() for task in (0, 1)] == [[0, 1]] * 2


def test_auto_takes_the_largest_epsilon_near_the_best():
    assert Choice({0.01: 70.0, 0.02: 69.0, 0.03: 69.6, 0.05: 69.4}, 0.5).epsilon == 0.03


def test_auto_avoids_an_epsilon_that_costs_accuracy(demo):
    corpus = sie.read(demo / "train.conll")
    data = Examples(corpus.tokenised, corpus.token_spans())
    choice = choose_epsilon(data, count_words(data, folds=2), "ic", [0.9, 0.001], 0.5, Options())
    assert choice.epsilon == 0.001
    assert choice.f1[0.9] < choice.f1[0.001] < 90
    assert choice.to_tsv().splitlines()[1].endswith("yes")


def test_auto_filters_least_where_nothing_can_be_held_out():
    data = Examples(Tokens.from_lists([["a", "B"]]), TokenSpans.of([(1, 2, "X")]))
    assert choose_epsilon(data, count_words(data), "or", [0.05, 0.01], 1, Options()).epsilon == 0.01


@pytest.mark.parametrize("metric", ["or", "cc"])
def test_the_filter_removes_most_of_jnlpba_and_few_test_boundaries(corpora, metric):
    read = [sie.read(corpora / f"jnlpba/Genia4ER{name}2.iob2") for name in ("task", "eval")]
    train, test = (Examples(corpus.tokenised, corpus.token_spans()) for corpus in read)
    counts = count_words(train)
    lists = choose_stop_lists(counts, metric, 0.025)
    on_train, on_test = filter_new(train, counts, lists), filter_new(test, counts, lists)
    assert 1 - np.mean([on_train.mask(task) for task in range(10)]) >= 0.78
    kept = [on_test.mask(task)[on_test.positive[task]].mean() for task in range(10)]
    assert 1 - np.mean(kept) <= 1.5 * 0.025
