import gzip
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import sie
from sie import formats
from sie.formats.common import source
from sie.formats.plain import text


def streamed(*paths, **options):
    corpus = sie.Corpus.concatenate(list(formats.stream(paths, **options)))
    return dict(zip(corpus.ids, corpus.texts(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "One.\r\nTwo 😀\u2028three.\r",
        "",
        "I took the U-Bahn\nto Plan B\n",
        "[1] A footnote\n{braces}\n",
        "Hear, O Israel\nand all the rest\nof it\n",
        "The word, the tag\n",
    ],
)
def test_a_text_file_is_one_document_kept_exactly(content, save):
    assert streamed(save(content, "a.txt")) == {"a.txt": content}


def test_each_line_is_a_document_numbered_as_the_line(save, monkeypatch):
    monkeypatch.setattr(source, "BATCH", 3)
    path = save("\ufeffé one\r\n\r\ntwo\u2028😀\nlast")
    assert streamed(path, format="lines") == {
        "1": "é one",
        "2": "",
        "3": "two\u2028😀",
        "4": "last",
    }


def test_too_long_a_text_is_refused_with_the_way_out(save, monkeypatch):
    monkeypatch.setattr(text, "LONGEST", 10)
    with pytest.raises(sie.SieError, match="--from lines"):
        streamed(save("word\n" * 9, "a.txt"))


def test_a_folder_gives_its_texts_in_order_and_in_one_batch(save, tmp_path, caplog):
    save("B", "b.txt")
    save(gzip.compress(b"A"), "a/deep.txt.gz")
    save("T1\tX 0 1\tB\n", "b.ann")
    save("hidden", ".git/config")
    save(b"\x89PNG\0", "c.png")
    assert list(streamed(tmp_path).items()) == [("a/deep.txt.gz", "A"), ("b.txt", "B")]
    assert "c.png: Skipped" in caplog.text
    assert len(list(formats.stream([tmp_path]))) == 1


@pytest.mark.parametrize("name", ["b", "b.md", "b.txt", "b.pdf", "b.docx", "deep/b.dat"])
def test_a_file_in_a_folder_that_cannot_be_read_fails_the_run(name, save, tmp_path):
    save("Rome B-LOC\nfell O\n", "a.txt")
    save(b"caf\xe9", name)
    for read in (streamed, sie.read):
        with pytest.raises(sie.SieError, match=f"{name}:"):
            read(tmp_path)


def test_links_in_a_folder_are_read_once_or_fail_the_run(save, tmp_path):
    save("A", "in/a/a.txt")
    save("B", "far/b.txt")
    for name, target in {"again": "in/a", "up": ".", "far": "far"}.items():
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    assert streamed(tmp_path / "in") == {"a/a.txt": "A", "far/b.txt": "B"}
    (tmp_path / "in/c.txt").symlink_to("gone")
    with pytest.raises(FileNotFoundError, match="c.txt"):
        streamed(tmp_path / "in")


def test_a_folder_of_annotations_may_mix_formats_and_hold_notes(save, tmp_path, caplog):
    save("Ada", "a.txt")
    save("T1\tPER 0 3\tAda\n", "a.ann")
    save("Rome B-LOC\nfell O\n", "b.txt")
    save("About this data.", "README")
    save("[entities]\nPER\n", "annotation.conf")
    corpus = sie.read(tmp_path)
    assert (corpus.ids, corpus.spans.labels) == (["a", "b.txt:1"], ("LOC", "PER"))
    assert "README: Skipped" in caplog.text


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding_must_be_named(encoding, line, found):
    data = ("in O\n" + ("Zug" if encoding == "utf-16-le" else "Köln") + " B-LOC\n").encode(encoding)
    with pytest.raises(sie.SieError, match=f"input:{line}: .*--encoding"):
        found(data)
    assert found(data, encoding=encoding) in ([("LOC", "Köln")], [("LOC", "Zug")])


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (gzip.compress(b"a O\n" * 99, mtime=0)[:-9], {}, "Damaged gzip"),
        ("a O\n", {"encoding": "hex"}, "--encoding hex is unknown"),
        ("a O\n", {"format": "docx"}, "--from docx is not possible"),
        ("Just some prose.\n", {}, "no annotations"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, options, cause, found):
    with pytest.raises(sie.SieError, match=cause):
        found(content, **options)


def test_a_missing_file_is_refused_before_any_is_read(save, tmp_path):
    with pytest.raises(sie.SieError, match="no such file"):
        formats.stream([save("a"), tmp_path / "gone"])


@pytest.mark.parametrize(("format", "line"), [("lines", b"Ada\n"), (None, b'{"text": "Ada"}\n')])
def test_a_slow_pipe_gives_what_has_come_so_far(format, line, monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe, os.fdopen(writing, "wb", 0) as feed:
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe, isatty=pipe.isatty))
        batches = formats.stream(["-"], format=format)
        for name in ("1", "2"):
            feed.write(line)
            batch = next(batches)
            assert (batch.ids, batch.texts()) == ([name], ["Ada"])


def test_importing_the_formats_does_not_wait_for_numba():
    code = "import sys, sie.formats; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
