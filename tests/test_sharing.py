"""A model among threads, processes and data frames."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import sie
from sie.settings import ENGINES


@pytest.fixture(scope="module")
def texts(demo):
    return sie.read(demo / "test.jsonl").texts()


@pytest.fixture(scope="module")
def models(demo):
    return {engine: sie.train(demo / "train.jsonl", engine=engine) for engine in ENGINES}


@pytest.mark.parametrize("engine", ENGINES)
def test_threads_share_a_model_from_its_first_use(models, texts, engine):
    fresh = sie.Model.restore(models[engine].state())
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(fresh.tag, texts * 10))
    assert any(found) and found == list(models[engine].tag_many(texts)) * 10


def test_models_go_to_worker_processes(models, texts):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        for model in models.values():
            assert list(pool.map(model.tag, texts[:3])) == list(model.tag_many(texts[:3]))


def test_a_data_frame_has_a_row_for_each_entity(models, texts):
    model = models["joint"]
    frame = sie.to_dataframe(model.tag_many(["", *texts]))
    rows = [(n + 1, *entity) for n, text in enumerate(texts) for entity in model.tag(text)]
    assert list(frame.itertuples(index=False, name=None)) == rows
    assert list(sie.to_dataframe(model.tag(texts[0])).text) == list(frame[frame.document == 1].text)


def test_a_data_frame_of_a_corpus_has_its_ids(demo):
    corpus = sie.read(demo / "test.jsonl")
    frame = sie.to_dataframe(corpus)
    assert (len(frame), list(frame.document.unique())) == (142, corpus.ids)


def test_a_data_frame_of_nothing_has_its_columns():
    columns = ["document", "start", "end", "label", "text", "confidence"]
    assert list(sie.to_dataframe([]).columns) == list(sie.to_dataframe([[]]).columns) == columns
