import gzip
import json
import shutil

import numpy as np
import pytest
from ml_dtypes import bfloat16
from safetensors.numpy import save_file

import sie
from sie.data.vocabulary import Column
from sie.features.vectors.cache import load_vectors


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SIE_CACHE_DIR", str(tmp_path / "cache"))


def vectors_of(name, *words):
    return load_vectors(str(name)).of(Column.from_strings(words).vocabulary)[:-1]


def word2vec(words, matrix):
    return "".join(
        f"{w} {' '.join(map(str, row))} \n" for w, row in zip(words, matrix, strict=True)
    )


def test_vectors_find_unseen_words_with_their_source_gone(tmp_path):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghij"), 9)) for _ in range(600)]
    matrix = random.normal(0, 1, (600, 20))
    matrix[::2, :4] += 3
    (tmp_path / "v.txt").write_text("600 20\n" + word2vec(words, matrix))
    rows = [f"saw\tO\n{word}\t{'O' if i % 2 else 'B-X'}\n\n" for i, word in enumerate(words)]
    (tmp_path / "train.conll").write_text("".join(rows[:400]))
    (tmp_path / "test.conll").write_text("".join(rows[400:]))
    sie.train(tmp_path / "train.conll", vectors=tmp_path / "v.txt").save(tmp_path / "m.sie")
    (tmp_path / "v.txt").unlink()
    shutil.rmtree(tmp_path / "cache")
    test = sie.read(tmp_path / "test.conll")
    assert sie.load(tmp_path / "m.sie").evaluate(test).micro.f1 > 90
    assert sie.train(tmp_path / "train.conll").evaluate(test).micro.f1 < 75


def test_a_word2vec_file_reads_alike_however_it_was_saved(tmp_path):
    text = word2vec(["paris", "röm", "7"], [[1, 0, 2], [0, 1, 1], [3, 1, 0]])
    forms = {
        "plain.txt": text.encode(),
        "windows.txt": f"\ufeff3 3\n{text}\n".replace("\n", "\r\n").encode(),
        "tabs.vec.gz": gzip.compress(text.replace(" ", "\t").encode()),
    }
    found = []
    for name, data in forms.items():
        (tmp_path / name).write_bytes(data)
        found.append(vectors_of(tmp_path / name, "paris", "Paris", "röm", "parish"))
    np.testing.assert_array_equal(found[1:], [found[0]] * 2)
    np.testing.assert_array_equal(found[0][0], found[0][1])
    np.testing.assert_allclose(np.linalg.norm(found[0], axis=1), [1, 1, 1, 0], atol=1e-5)


@pytest.mark.parametrize("line", [b"b 1 2", b"b 1 x 3", b"b 1 nan 3", b"\xff 1 2 3"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "v.txt").write_bytes(b"a 1 2 3\n" + line + b"\nc 3 2 1\n")
    with pytest.raises(sie.SieError, match=r"v\.txt:2:"):
        load_vectors(str(tmp_path / "v.txt"))


@pytest.mark.parametrize("name", ["nope.txt", "data/nope.vec.gz", "./nope", "/no/such/folder"])
def test_a_mistyped_path_is_named_as_missing(name):
    with pytest.raises(sie.SieError, match="no such file"):
        load_vectors(name)


def test_a_changed_file_is_read_again(tmp_path):
    for word in "ab":
        (tmp_path / "v.txt").write_text(word2vec([word, "z"], [[1, 0], [0, 1]]))
        assert vectors_of(tmp_path / "v.txt", word).any()


def test_a_mistyped_folder_is_not_sent_to_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(sie.SieError, match="models/bert: There is no such file"):
        load_vectors("models/bert")


def test_a_word_cut_inside_a_character_is_left_out(tmp_path):
    (tmp_path / "v.txt").write_bytes(b"caf\xc3 3 0 0\ncaf 1 2 3\nb 3 2 1\n")
    assert len(load_vectors(str(tmp_path / "v.txt")).rows) == 2


@pytest.mark.parametrize("size", [0.5, 0.98])
def test_a_truncated_gzip_file_is_named(tmp_path, size):
    data = gzip.compress(word2vec(range(99), np.arange(297).reshape(99, 3)).encode())
    (tmp_path / "v.gz").write_bytes(data[: int(size * len(data))])
    with pytest.raises(sie.SieError, match=r"v\.gz: is truncated"):
        load_vectors(str(tmp_path / "v.gz"))


def test_a_long_file_is_cut_only_if_it_is_not_in_alphabetical_order(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("sie.features.vectors.sources.MAX_PIECES", 20)
    random, words = np.random.default_rng(0), [a + b for a in "abcdef" for b in "uvwxyz"]
    (tmp_path / "sorted.txt").write_text(word2vec(words, random.normal(size=(36, 3))))
    assert vectors_of(tmp_path / "sorted.txt", *words).any(axis=1).all()
    assert "first 20" not in caplog.text
    random.shuffle(words)
    (tmp_path / "v.txt").write_text(word2vec(words, random.normal(size=(36, 3))))
    assert vectors_of(tmp_path / "v.txt", *words).any(axis=1).tolist() == [1] * 20 + [0] * 16
    assert "first 20" in caplog.text


MATRIX = np.random.default_rng(0).integers(-9, 9, (10, 16)).astype(np.float32)


def model_folder(folder, tensors, inside=""):
    pieces = ["[UNK]", "a", "cafe", "caf", "##e", "##s", "s", "-", "c", "e"]
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {"max_input_chars_per_word": 100, "vocab": {p: i for i, p in enumerate(pieces)}}
    flags = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": True}
    description = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", "lowercase": True, **flags},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "model": model,
    }
    (folder / inside).mkdir(parents=True)
    (folder / inside / "tokenizer.json").write_text(json.dumps(description))
    if tensors:
        save_file(tensors, folder / inside / "model.safetensors")
    return str(folder)


@pytest.mark.parametrize(
    ("tensors", "inside"),
    [
        ({"bert.embeddings.word_embeddings.weight": MATRIX.astype(bfloat16)}, ""),
        ({"model.embeddings.tok_embeddings.weight": MATRIX.astype(np.float16)}, ""),
        ({"embedding.weight": MATRIX}, "0_StaticEmbedding"),
        ({"embeddings": MATRIX[::-1].copy(), "mapping": np.arange(10)[::-1].copy()}, ""),
    ],
)
def test_each_kind_of_model_gives_the_same_vectors(tmp_path, tensors, inside):
    plain = model_folder(tmp_path / "plain", {"word_embeddings.weight": MATRIX})
    other = model_folder(tmp_path / "other", tensors, inside)
    np.testing.assert_array_equal(load_vectors(other).rows, load_vectors(plain).rows)


def test_a_model_folder_gives_a_word_the_sum_of_its_pieces(tmp_path):
    with pytest.raises(sie.SieError, match="model.safetensors"):
        load_vectors(model_folder(tmp_path / "empty", {}))
    folder = model_folder(tmp_path / "model", {"embeddings.word_embeddings.weight": MATRIX})
    rows = load_vectors(str(folder)).rows.astype(float)
    for word, parts in {"Café": [2], "cafes": [2, 5], "cafe-s": [2, 7, 6]}.items():
        total = rows[parts].sum(axis=0)
        expected = total / np.linalg.norm(total) / len(parts) ** 0.5
        np.testing.assert_allclose(vectors_of(folder, word)[0], expected, atol=1e-5)


def test_a_hugging_face_model_helps_with_little_data(corpora):
    pytest.importorskip("huggingface_hub")
    train = sie.read(corpora / "ncbi-disease/train.tsv").take_sentences(np.arange(500))
    dev = sie.read(corpora / "ncbi-disease/devel.tsv")
    helped = sie.train(train, vectors="google-bert/bert-base-cased")
    assert helped.evaluate(dev).micro.f1 > sie.train(train).evaluate(dev).micro.f1 + 1
