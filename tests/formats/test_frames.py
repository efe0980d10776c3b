"""Tagging a DataFrame or a Series."""

import pandas as pd
import pytest

import sie

TEXTS = ["We met Ada today", None, "We met Ada and Ada today"]


@pytest.fixture(scope="module")
def model():
    return sie.train([(TEXTS[0], {"entities": [(7, 10, "PER")]})] * 5, engine="baseline")


@pytest.fixture(
    params=[
        [30, 10, 20],
        ["a", "a", "b"],
        pd.MultiIndex.from_tuples([(1, "x"), (1, "y"), (0, "x")]),
    ],
    ids=["shuffled", "repeated", "levels"],
)
def table(request):
    return pd.DataFrame({"Body": TEXTS, "label": ["007", "008", "009"]}, request.param)


def test_a_table_gains_a_column_and_is_itself_unchanged(model, table):
    found = model.tag_table(table)
    pd.testing.assert_frame_equal(found.drop(columns="entities"), table)
    assert [[e.start for e in row] for row in found.entities] == [[7], [], [7, 15]]
    assert list(model.tag_table(table.Body)) == ["Body", "entities"]


def test_each_entity_has_the_index_and_fields_of_its_row(model, table):
    found = model.tag_table(table, rows="entities", id_column="label")
    assert found.index.equals(table.index[[0, 2, 2]])
    assert list(found.input_label) == list(found.document) == ["007", "009", "009"]
    assert list(found.label) == ["PER"] * 3


@pytest.mark.parametrize("collect", [iter, list])
def test_to_dataframe_keeps_the_index_of_a_series(collect, model, table):
    found = sie.to_dataframe(collect(model.tag_many(table.Body)))
    assert list(found.index) == list(found.document) == list(table.index[[0, 2, 2]])
    assert found.equals(sie.to_dataframe(table.Body.fillna("").map(model.tag)))


@pytest.mark.parametrize("rows", ["documents", "entities"])
def test_an_empty_table_gives_an_empty_one(rows, model):
    found = model.tag_table(pd.DataFrame({"text": [], "n": []}), rows=rows)
    assert (len(found), "n" in found) == (0, True)


def test_an_unclear_column_is_asked_for(model):
    with pytest.raises(sie.SieError, match="It has a, b. Name the text's column with text_column="):
        model.tag_table(pd.DataFrame({"a": TEXTS, "b": TEXTS}))
