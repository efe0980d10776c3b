import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.tokens import Tokens
from sie.features.encoder.encoding import vectors_of
from sie.features.encoder.loading import load_encoder
from sie.features.encoder.model import Encoder

WORDS = st.text(max_size=50) | st.sampled_from(
    ["Leeds", ",", "(", "-", "\u200b", "\ud800", "[SEP]"]
)


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return load_encoder(str(tiny_encoder))


@pytest.fixture(scope="module")
def tokens(demo):
    return sie.read(demo / "test.conll").tokens


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIE_CACHE_DIR", str(tmp_path))
    return tmp_path / "encodings"


@pytest.fixture
def encoded(monkeypatch):
    """The number of tokens in each window that the encoder was run on."""
    sizes, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda e, w: sizes.append(len(w.pieces)) or encode(e, w))
    return sizes


def one_document(sentences):
    tokens = Tokens.from_lists(sentences)
    tokens.documents = np.array([0, len(sentences)])
    return tokens


@given(st.lists(st.lists(WORDS, max_size=30), max_size=5))
def test_each_token_has_pieces_in_exactly_one_window(encoder, sentences):
    tokens = one_document(sentences)
    windows = encoder.windows(tokens)
    places = [window.first + i for window in windows for i in range(len(window.pieces))]
    assert places == list(range(len(tokens)))
    for window in windows:
        first, end = window.pieces.T
        assert (first < end).all() and first.min() >= 1 and end.max() < len(window.ids) <= 62


def test_a_sentence_longer_than_the_window_keeps_each_word_and_its_neighbours(encoder, tokens):
    words = [word for word in tokens.words.strings() if word.isalpha()][:300]
    alone = [
        window.ids[1:-1].tolist()
        for window in encoder.windows(Tokens.from_lists([[w] for w in words]))
    ]
    windows = encoder.windows(Tokens.from_lists([words]))
    assert [w.ids[a:b].tolist() for w in windows for a, b in w.pieces] == alone
    assert all(window.pieces[0, 0] > 5 for window in windows[1:])


def test_the_next_round_encodes_only_its_new_text(encoder, tokens, cache, encoded):
    first = tokens.take_sentences(np.arange(tokens.documents[6]))
    before = vectors_of(encoder, first, 2)
    after = vectors_of(encoder, tokens, 1)
    assert sum(encoded) == len(tokens)
    np.testing.assert_array_equal(after[: len(first)], before)
    assert cache.stat().st_mode & 0o077 == 0


def test_a_new_first_sentence_leaves_most_of_a_long_document_cached(encoder, cache, encoded):
    sentences = [list(f"{number:03}") for number in range(999)]
    vectors_of(encoder, one_document(sentences[1:]), 1)
    encoded.clear()
    vectors_of(encoder, one_document(sentences), 1)
    assert 0 < sum(encoded) < 3 * 999 / 2


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9] + bytes(9)])
def test_a_damaged_entry_is_made_again(encoder, tokens, cache, damage):
    sound = vectors_of(encoder, tokens, 1)
    for file in cache.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    np.testing.assert_array_equal(vectors_of(encoder, tokens, 1), sound)


def test_the_cache_stays_under_its_cap_and_keeps_the_latest(
    encoder, tokens, cache, encoded, monkeypatch
):
    monkeypatch.setenv("SIE_CACHE_GB", "0.00005")
    cache.mkdir()
    (cache / "notes.txt").write_text("mine")
    latest = Tokens.from_lists([["Ada", "left"] * 20])
    vectors_of(encoder, tokens, 1), vectors_of(encoder, latest, 1)
    assert 30_000 < sum(file.stat().st_size for file in cache.iterdir()) <= 50_004
    encoded.clear()
    vectors_of(encoder, latest, 1)
    assert not encoded and (cache / "notes.txt").exists()


def test_turning_the_cache_off_for_a_run_does_not_empty_it(encoder, tokens, cache, monkeypatch):
    vectors_of(encoder, tokens, 1)
    before = sorted(cache.iterdir())
    monkeypatch.setenv("SIE_CACHE_GB", "0")
    vectors_of(encoder, Tokens.from_lists([["new"]]), 1)
    assert sorted(cache.iterdir()) == before


def test_a_cache_that_is_off_or_cannot_be_written_is_no_error(encoder, tokens, cache, monkeypatch):
    monkeypatch.setenv("SIE_CACHE_GB", "0")
    uncached = vectors_of(encoder, tokens, 1)
    assert not cache.exists()
    monkeypatch.delenv("SIE_CACHE_GB")
    cache.write_text("a file in the way")
    np.testing.assert_array_equal(vectors_of(encoder, tokens, 1), uncached)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "no model.safetensors"),
        ("model.safetensors", "cut", r"model.safetensors: This cannot be read"),
        ("vocab.txt", None, "no tokenizer.json"),
        ("config.json", "{", "config.json: This cannot be read"),
        ("config.json", json.dumps({"model_type": "t5"}), "t5 model.*ONNX"),
        ("config.json", json.dumps({"model_type": "bert"}), "lacks the number of layers"),
    ],
)
def test_a_folder_that_is_no_encoder_is_refused(tiny_encoder, tmp_path, file, content, message):
    folder = shutil.copytree(tiny_encoder, tmp_path / "bert")
    load_encoder(str(folder))
    (folder / file).write_text(content) if content else (folder / file).unlink()
    with pytest.raises(sie.SieError, match=message):
        load_encoder(str(folder))


def test_a_graph_in_a_model_file_reads_no_other_file(encoder, tmp_path, monkeypatch):
    import onnx

    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load_from_string(encoder.graph.tobytes()), "g.onnx", save_as_external_data=True)
    graph = np.frombuffer((tmp_path / "g.onnx").read_bytes(), np.uint8)
    with pytest.raises(sie.SieError, match="cannot be run"):
        Encoder.restore({**encoder.state(), "graph": graph}).states(np.arange(5))
