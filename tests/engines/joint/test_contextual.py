import logging
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sie
from sie.cli import execute
from sie.crossval import cross_validate
from sie.data.entities import entities_of
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines.joint.contextual import gate
from sie.engines.joint.lattice import Proposals
from sie.features.encoder.model import Encoder
from sie.model import to_bytes
from sie.support import store


@pytest.fixture(scope="module")
def model(train, tiny_encoder):
    """With a threshold that parts the text, which random weights would not earn."""
    model = sie.train(train, encoder=tiny_encoder, threads=1)
    return replace(model, engine=replace(model.engine, threshold=0.1))


@pytest.fixture
def encoded(monkeypatch):
    sizes, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda e, w: sizes.append(len(w.pieces)) or encode(e, w))
    return sizes


def test_effort_decides_how_much_the_encoder_reads(model, train, held_out, encoded):
    def read(effort):
        encoded.clear()
        assert model.evaluate(held_out, effort=effort).micro.f1 > 70
        return sum(encoded)

    assert 0 == read("fast") < read("auto") == read(None) < read("full") == len(held_out.tokens)
    text = held_out.texts()[0]
    assert model.tag(text, effort="fast") == sie.train(train).tag(text) != model.tag(text)
    with pytest.raises(sie.SieError, match="effort is 'most'"):
        model.tag(text, effort="most")


def test_the_model_is_the_same_at_any_thread_count_and_from_the_cache(train, tiny_encoder):
    models = [sie.train(train[:15], encoder=tiny_encoder, threads=count) for count in (3, 1)]
    assert to_bytes(models[0]) == to_bytes(models[1])


@settings(max_examples=12)
@given(st.lists(st.integers(0, 9), max_size=4), st.sampled_from(["auto", "full"]))
def test_a_document_gets_the_same_result_in_any_batch(model, held_out, numbers, effort):
    texts = ["", *(held_out.texts()[number] for number in numbers), " \u200b"]
    together = model.using(effort, threads=3).annotate(sie.Corpus.from_texts(texts))
    assert entities_of(together) == [model.using(effort, threads=1).tag(text) for text in texts]


def test_the_file_needs_neither_the_encoder_nor_the_cache(train, tiny_encoder, held_out, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "bert")
    model = sie.train(train[:15], encoder=folder, gazetteer={"PLACE": ["Leeds"]}).using("full")
    model.save(tmp_path / "m.sie")
    shutil.rmtree(folder)
    found = list(model.tag_many(held_out.texts()))
    assert found == list(sie.load(tmp_path / "m.sie").tag_many(held_out.texts(), effort="full"))
    assert found == list(pickle.loads(pickle.dumps(model)).tag_many(held_out.texts()))


@pytest.mark.parametrize("name", ["mean", "factor", "weights", "bias"])
def test_a_head_that_does_not_fit_is_refused(model, tmp_path, name):
    state = model.state()
    state["engine"]["head"][name] = state["engine"]["head"][name][:-1]
    store.save(tmp_path / "m.sie", state, "model")
    with pytest.raises(sie.SieError, match="truncated or altered"):
        sie.load(tmp_path / "m.sie")


def test_every_name_in_a_sentence_longer_than_the_window_is_found(model):
    words = ["Dr", "Maren", "Holt", "said", "that", "and"] * 200
    assert model.predict([words], effort="full")[0].count("B-PERSON") == 200


def test_one_sentence_is_enough_to_learn_it(tiny_encoder):
    model = sie.train([("Ada left Leeds.", {"entities": [(0, 3, "PER")]})], encoder=tiny_encoder)
    assert [entity.text for entity in model.tag("Ada left Leeds.")] == ["Ada"]


def test_a_doubtful_span_is_sent_with_its_context_and_cuts_no_name():
    tokens, start, end = Tokens.from_lists([["a"] * 30] * 2), [2, 12, 20, 31], [3, 15, 21, 32]
    spans = Proposals(np.array(start), np.array(end), np.array([[0.6], [0.99], [0.99], [0.3]]))
    assert np.flatnonzero(gate.sent(tokens, spans, 0.1)).tolist() == [*range(15), *range(30, 42)]


def test_the_threshold_sends_the_spans_that_the_encoder_mends():
    tokens, at = Tokens.from_lists([["a"]] * 3000), np.arange(3000)
    likely = Proposals(at, at + 1, np.linspace(0.5, 0, 3000)[:, None])

    def spans(first):
        return TokenSpans.of((i, i + 1, "X") for i in range(first, 3000))

    assert gate.threshold(tokens, likely, spans(0), spans(2300), spans(0)) == 0.1
    likely = likely.take(at < 1000)
    assert gate.threshold(tokens, likely, spans(0), spans(2300), spans(0)) == gate.ALWAYS


def test_the_commands_take_an_encoder_and_an_effort(demo, tiny_encoder, tmp_path, encoded, capsys):
    file, data = str(tmp_path / "m.sie"), str(demo / "test.jsonl")
    assert execute(["train", data, "-o", file, "--encoder", str(tiny_encoder)]) == 0
    for command in (["tag", file, str(demo / "texts")], ["evaluate", file, data]):
        for effort in ("fast", "full"):
            encoded.clear()
            assert execute([*command, "--effort", effort]) == 0
            assert bool(encoded) == (effort == "full")
    assert execute(["inspect", file]) == 0
    assert str(tiny_encoder) in capsys.readouterr().out
    assert execute(["train", data, "-o", file, "--engine", "svm", "--encoder", "x"]) == 1


def test_cross_validation_the_estimator_and_spacy_take_it(
    model, train, tiny_encoder, tmp_path, encoded
):
    import spacy

    from sie.sklearn import EntityTagger

    assert cross_validate(train, 2, encoder=tiny_encoder).scores.micro.f1 > 50
    rows, tags = [["Ada", "left"], ["saw", "Ada"]], [["B-P", "O"], ["O", "B-P"]]
    assert EntityTagger(encoder=tiny_encoder, effort="full").fit(rows, tags).predict(rows) == tags
    model.save(tmp_path / "m.sie")
    for effort in ("fast", "full"):
        nlp = spacy.blank("en")
        nlp.add_pipe("sie", config={"model": str(tmp_path / "m.sie"), "effort": effort})
        encoded.clear()
        assert nlp("Dr Maren Holt said so.").ents[0].text == "Maren Holt"
        assert bool(encoded) == (effort == "full")


def test_plain_training_on_little_data_mentions_the_encoder_once(train, caplog):
    with caplog.at_level(logging.INFO, "sie"):
        sie.train(train)
        assert caplog.text.count("--encoder") == 1
        cross_validate(train, 3)
        assert caplog.text.count("--encoder") <= 2


def test_a_real_encoder_finds_far_more_from_little_data(corpora):
    train = sie.read(corpora / "crossner-ai/train.txt")
    dev = sie.read(corpora / "crossner-ai/dev.txt").take_sentences(np.arange(120))
    model = sie.train(train, encoder="FacebookAI/roberta-base")
    assert model.evaluate(dev).micro.f1 > model.evaluate(dev, effort="fast").micro.f1 + 10
