import threading
import time

import pytest

import sie
from sie.data.corpus import Corpus
from sie.data.entities import entities_of
from sie.tagging import tag_stream
from sie.text.tokeniser import pieces


@pytest.fixture(scope="module")
def model(demo):
    return sie.train(demo / "train.jsonl")


@pytest.fixture(scope="module")
def texts(demo):
    return sie.read(demo / "test.jsonl").texts()


def tagged(model, batches, **options):
    found = []
    tag_stream(model, map(Corpus.from_texts, batches), entities_of, found.extend, **options)
    return found


@pytest.mark.parametrize("threads", [1, 3])
def test_batches_come_out_in_order_with_each_document_tagged_as_alone(model, texts, threads):
    batches = [texts * 20, [], texts[:1], [""], texts[3:]]
    alone = {text: model.tag(text) for text in [*texts, ""]}
    assert tagged(model, batches, threads=threads) == [alone[t] for b in batches for t in b]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("keep_tokens", [False, True])
def test_a_long_document_gets_the_same_entities_in_any_company(
    model, texts, monkeypatch, threads, keep_tokens
):
    monkeypatch.setattr(pieces, "LONGEST", 2000)
    long = "\n\n".join(texts)
    batch = [texts[0], "", long, long[7:], "北" * 5000, texts[1]]
    found = tagged(model, [batch], threads=threads, keep_tokens=keep_tokens)
    assert found == [model.tag(text) for text in batch]
    assert found[2][-1].start > 4000
    assert all(long[e.start : e.end] == e.text for e in found[2])


def test_pieces_meet_between_sentences(model, texts, monkeypatch):
    corpus = Corpus.from_texts(["", " ".join(texts), "Short."])
    whole = model.tokeniser.split(corpus)
    monkeypatch.setattr(pieces, "LONGEST", 2000)
    joined = pieces.in_pieces(model.tokeniser.split, corpus)
    assert joined.token_start.tolist() == whole.token_start.tolist()
    assert joined.tokenised.words.strings() == whole.tokenised.words.strings()
    assert joined.tokenised.sentences.tolist() == whole.tokenised.sentences.tolist()
    assert joined.tokenised.documents.tolist() == whole.tokenised.documents.tolist()


def test_reading_waits_for_a_slow_writer(model):
    ahead, written = [], []

    def batches():
        for number in range(30):
            ahead.append(number - len(written))
            yield Corpus.from_texts(["Paris"])

    tag_stream(model, batches(), len, lambda n: (time.sleep(0.005), written.append(n)), threads=2)
    assert len(written) == 30
    assert max(ahead) <= 3


def test_a_batch_is_put_while_the_next_is_awaited(model):
    was_put = threading.Event()

    def batches():
        yield Corpus.from_texts(["Paris"])
        assert was_put.wait(30)

    tag_stream(model, batches(), len, lambda _: was_put.set(), threads=2)


def test_nothing_is_put_after_a_failure(model):
    def render(batch):
        return 6 // len(batch)

    put, batches = [], [Corpus.from_texts(["a"] * count) for count in (1, 0, 2, 3)]
    with pytest.raises(ZeroDivisionError):
        tag_stream(model, batches, render, put.append, threads=2)
    assert put == [6]
