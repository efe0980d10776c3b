"""Reads column files: a token a row, a blank row after each sentence."""

import re
from collections.abc import Iterator

import numpy as np

from sie.data.corpus import Corpus
from sie.data.splits import RUN
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.formats.columns.layout import EXTRAS, MARK, is_tag, name_columns, sample_rows
from sie.formats.columns.rows import NOTE, TOKEN, Rows
from sie.formats.common.source import BATCH, Source
from sie.formats.common.tags import spans_of
from sie.kernels.jit import Array

LONGEST_DOCUMENT = 4 * BATCH
"""Characters of rows after which a document to tag is cut at a sentence's end."""

_COMMENT = re.compile(r"# ?[\w.:-]+ = ")
_LANGUAGE = re.compile(r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):(?!//)")


def read(source: Source) -> Iterator[Corpus]:
    return _Reader(source).batches()


def read_pos(source: Source) -> Tokens:
    return next(_Reader(source, pos=True).batches()).tokenised


class _Reader:
    def __init__(self, source: Source, pos: bool = False) -> None:
        self.source, self.count = source, 0
        rows, self.tabs = sample_rows(source.head)
        self.names = name_columns(rows, bool(source.labels))
        self.sampled = {row[-1] for row in rows}
        if source.columns:
            self.names = list(source.columns)
            if "word" not in self.names or set(self.names) - {"word", "tag", "_", *EXTRAS}:
                raise SieError(
                    f"The columns {', '.join(self.names)} are not understood. Name each as word, "
                    "lemma, pos, chunk, tag or _ (to skip it); one must be word."
                )
        elif pos:
            self.names = ["_" if name == "tag" else name for name in self.names]
        wanted = "pos" if pos else "tag"
        # Further columns may hold annotations, so they are not passed over unless named.
        unexplained = len(self.names) > 1 and not (source.to_tag or source.columns)
        if (source.annotated or unexplained) and wanted not in self.names:
            # The rows that show this to be wrong then get an error with their line.
            self.names[max(1, len(self.names) - 1) :] = [wanted]

    def batches(self) -> Iterator[Corpus]:
        if not self.source.to_tag:
            yield self._parse(self.source.all_lines(), 1)
            return
        line, held = 1, ""
        for _, block in self.source.blocks():
            held += block
            if cut := _last_cut(held, len(held) - len(block)):
                yield self._parse(held[:cut], line)
                line, held = line + held.count("\n", 0, cut), held[cut:]
        if held:
            yield self._parse(held, line)

    def _parse(self, text: str, first_line: int) -> Corpus:
        # Files that were joined leave their byte-order marks inside.
        rows = Rows.of(text.replace("\n\ufeff", "\n"), self.tabs)
        marks = self._settle_notes(rows)
        filled = rows.kinds == TOKEN
        lines = np.flatnonzero(filled)
        opens = ~np.append(False, filled[:-1])[filled]
        if len(wordless := self._wordless(rows, lines)):
            sentence = np.delete(np.cumsum(opens), wordless)
            lines, opens = np.delete(lines, wordless), np.diff(sentence, prepend=0) > 0
        sentences = np.append(np.flatnonzero(opens), len(lines))
        starts = np.searchsorted(lines[sentences[:-1]], list(marks)).tolist()
        ids = list(marks.values())
        if len(lines) and starts[:1] != [0]:
            starts, ids = [0, *starts], [None, *ids]
        names = [name or self.source.document_id(n) for n, name in enumerate(ids, self.count + 1)]
        self.count += len(names)
        named = self._columns(rows, lines, first_line)
        tags = [column for name, column in named if name == "tag"]
        columns = {name: column for name, column in named if name != "tag"}
        words = _without_language(columns.pop("word"))
        documents = np.array([*starts, len(sentences) - 1], np.int64)
        tokens = Tokens(words, sentences, documents, columns, bool(marks))
        if not tags or self.source.to_tag:
            return Corpus.from_tokens(tokens, None, names)
        spans = spans_of(self.source, tags, sentences, lambda token: first_line + int(lines[token]))
        return Corpus.from_tokens(tokens, spans, names)

    def _wordless(self, rows: Rows, lines: Array) -> Array:
        """Which of `lines` had white space for a token, and so start with their second column."""
        if self.names[0] != "word" or self.names[-1] != "tag":
            return lines[:0]
        short = np.flatnonzero(np.diff(rows.first)[lines] == len(self.names) - 1)
        if not len(short):
            return short
        first = rows.first[lines[short]]
        indented = np.isin(rows.chars[rows.start[first] - 1], (ord(" "), ord("\t")))
        return short[indented & _are_tags(rows, first + len(self.names) - 2)]

    def _settle_notes(self, rows: Rows) -> dict[int, str | None]:
        """Tells tokens from other notes. Gives the lines of document marks, with their ids."""
        notes, marks = np.flatnonzero(rows.kinds == NOTE), {}
        for line, text in zip(notes.tolist(), rows.lines(notes), strict=True):
            if mark := MARK.match(text):
                marks[line] = mark[1] or mark[2]
                continue
            opens = text[0] == "#" and (line == 0 or rows.kinds[line - 1] != TOKEN)
            if not (opens and (_COMMENT.match(text) or self._is_comment(rows.cells(line)))):
                rows.kinds[line] = TOKEN
        return marks

    def _is_comment(self, cells: list[str]) -> bool:
        """Whether a line that opens a sentence with # is no token."""
        if self.names[0] != "word":  # An index or a tag comes first.
            return True
        if len(cells) >= len(self.names) and "tag" in self.names:
            tag = cells[self.names.index("tag")]
            bare = len(cells) == len(self.names) and tag in self.sampled
            return not (is_tag(tag) or bare or (tag.isdecimal() and bool(self.source.labels)))
        hashtag = len(cells) == 1 and cells[0][1:].isalnum()
        return len(cells) != len(self.names) and not hashtag

    def _columns(self, rows: Rows, lines: Array, first_line: int) -> list[tuple[str, Column]]:
        first = after = last = rows.first[lines]
        extra = rows.first[1:][lines] - first - len(self.names)
        if extra.any():
            fits, in_word, in_label = self._spaces(rows, first, extra)
            if not fits.all():
                line = int(lines[np.argmin(fits)])
                raise self.source.error(first_line + line, self._misfit(rows.cells(line)))
            after, last = first + in_word, first + in_word + in_label
        word, final = self.names.index("word"), len(self.names) - 1
        return [
            (name, rows.column(after if at > word else first, last if at == final else after, at))
            for at, name in enumerate(self.names)
            if name != "_"
        ]

    def _spaces(self, rows: Rows, first: Array, extra: Array) -> tuple[Array, Array, Array]:
        """Which rows fit the columns, and how many `extra` cells are in their word and label."""
        fits, wide = extra == 0, np.flatnonzero(extra > 0)
        in_word, in_label = np.zeros((2, len(extra)), np.int64)
        if self.names[-1] == "tag":  # Where the tag stands shows which has the spaces.
            early = _are_tags(rows, first[wide] + len(self.names) - 1)
            late = _are_tags(rows, first[wide] + len(self.names) - 1 + extra[wide])
            fits[wide] = early != late
            # After a tab come further columns, which MultiNERD has only for entities.
            spaced = rows.chars[rows.end[first[wide] + len(self.names) - 1]] != ord("\t")
            in_label[wide], in_word[wide] = extra[wide] * (early & spaced), extra[wide] * late
            fits[wide] &= early | (self.names[0] == "word")
        elif len(self.names) == 1:
            fits[wide], in_word = True, extra
        elif self.names[-1] == "_":  # Spare columns may be empty.
            used = max(i for i, name in enumerate(self.names) if name != "_") + 1
            fits = extra >= used - len(self.names)
        return fits, in_word, in_label

    def _misfit(self, cells: list[str]) -> str:
        row = " ".join(cells)[:60]
        if len(cells) == 1 and self.names[1:] == ["tag"]:
            return f"{row!r} has no tag. Each row needs a word and a tag."
        return (
            f"The row {row!r} has {len(cells)} columns, not {len(self.names)}. "
            f"Each row needs: {', '.join(self.names)}."
        )


def _without_language(words: Column) -> Column:
    """WikiANN puts a language's code before every token, as in en:Paris."""
    edges, chars = words.vocabulary.offsets, words.vocabulary.chars
    if len(edges) < 3 or ord(":") not in chars[: edges[1]]:
        return words
    if not all(map(_LANGUAGE.match, words.vocabulary.strings)):
        return words
    bare = Column.from_strings([word.partition(":")[2] for word in words.vocabulary.strings])
    return Column(bare.ids[words.ids], bare.vocabulary)


def _are_tags(rows: Rows, cells: Array) -> Array:
    column = rows.column(cells, cells)
    sure = [is_tag(cell) and (len(cell) > 1 or cell == "O") for cell in column.vocabulary.strings]
    return np.array(sure, bool)[column.ids]


def _last_cut(text: str, fresh: int) -> int:
    """Where the last document starts, if after `fresh`; else, in too long a text, a sentence."""
    starts = ("\n-DOCSTART-", "\n###MEDLINE:", "\n# newdoc")
    cut = max(text.rfind(start, max(fresh - 1, 0)) for start in starts) + 1
    if cut or len(text) < LONGEST_DOCUMENT:
        return cut
    # Whole runs of sentences, so that they are grouped as if the file had been read at once.
    ends = [blank.end() for blank in re.finditer(r"\n\s*\n", text)]
    return (ends[RUN - 1 :: RUN] or ends or [len(text)])[-1]
