import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import sie
from sie.settings import ENGINES


@pytest.fixture(scope="module", params=ENGINES)
def model(request, demo):
    options = {"rounds": 40} if request.param == "adaboost" else {}
    return sie.train(demo / "train.conll", engine=request.param, options=options)


@pytest.fixture(scope="module")
def texts(demo):
    """Whole documents, and ones that end in an entity, where the next document is closest."""
    corpus = sie.read(demo / "train.jsonl").take_documents(range(5))
    cut = [corpus.text[: end.item()] for end in corpus.spans.end[:5]]
    names = [corpus.text[start:end] for start, end, _ in corpus.spans][:10]
    return [*corpus.texts(), *cut, *names, ""]


@given(st.lists(st.integers(0, 20), max_size=6))
@example(list(range(21)))
def test_a_document_gets_the_same_entities_and_confidences_in_any_batch(model, texts, numbers):
    batch = [texts[number] for number in numbers]
    together = sie.data.entities.entities_of(model.annotate(sie.Corpus.from_texts(batch)))
    assert together == [model.tag(text) for text in batch]
