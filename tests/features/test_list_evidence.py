import pytest

import sie
from sie.data.examples import Examples
from sie.features.list_evidence import with_useful_lists
from sie.model import to_bytes
from sie.settings import Settings


@pytest.fixture(scope="module")
def corpus(demo):
    return sie.read(demo / "train.conll")


@pytest.mark.parametrize("engine", ["joint", "adaboost"])
def test_a_list_that_matches_only_by_accident_changes_nothing(corpus, engine, caplog):
    listed = sie.train(corpus[:8], engine=engine, gazetteer={"PERSON": ["The", "Zyxo Quux"]})
    assert to_bytes(listed) == to_bytes(sie.train(corpus[:8], engine=engine))
    assert "gazetteer PERSON shares no names" in caplog.text


def test_whole_names_and_parts_of_names_are_kept_and_an_unknown_label_is_named(corpus, caplog):
    people = [corpus.text[a:b] for a, b, label in corpus.spans if label == "PERSON"]
    first = [name.split()[0] for name in people if " " in name and name.split()[0] not in people]
    lists = {"PERSON": people[:1], "persons": first}
    data = Examples(corpus.tokenised, corpus.token_spans())
    assert with_useful_lists(Settings(gazetteers=lists), data).gazetteers == lists
    assert "no label 'persons'" in caplog.text
    assert "Did you mean 'PERSON'?" in caplog.text


@pytest.mark.parametrize(("shared", "is_kept"), [(1, False), (2, False), (3, True)])
def test_a_name_or_two_in_common_is_chance(corpus, shared, is_kept):
    people = sorted({corpus.text[a:b] for a, b, label in corpus.spans if label == "PERSON"})
    lists = {"PERSON": people[:shared] + [f"Zyxo {number}" for number in range(20)]}
    data = Examples(corpus.tokenised, corpus.token_spans())
    assert bool(with_useful_lists(Settings(gazetteers=lists), data).gazetteers) is is_kept
