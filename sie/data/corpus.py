"""A corpus as columns: one text, its documents, its spans and, once split, its tokens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, overload

import numpy as np

from sie.data import inputs, unknown
from sie.data.rows import Rows
from sie.data.spans import CharSpans, TokenSpans
from sie.data.tokens import Tokens
from sie.errors import SieError
from sie.kernels.arrays import offsets_of, ranges, row_of
from sie.kernels.characters import code_points, to_text
from sie.kernels.codes import BLANK, NEWLINE
from sie.kernels.jit import Array, kernel
from sie.support import store
from sie.support.files import PathLike

NO_SPANS = CharSpans.of()
_LAYERS = ("spans", "unknown", "rejected")


def _no_offsets() -> Array:
    return np.empty(0, np.int64)


@dataclass(eq=False, repr=False)
class Corpus:
    """Documents and their entities.

    `text` has a line break after each document: document `d` is `text[offsets[d]:offsets[d+1]-1]`.
    `spans`, `token_start` and `token_end` count characters of `text`. `tokens` is None until the
    text is split. `has_spacing` is false where the input had only tokens, and `text` joins them.
    `ids` are strings, unless a caller gave integers.

    Text outside `spans` holds no entity, except in the stretches `unknown`, which `data.unknown`
    describes. `rejected` spans are known to be wrong even there.

    Documents to tag that came from a table have its `rows`.

    A corpus that was just read has the `path` of its file, or the `files` of its folder.
    """

    text: str
    offsets: Array
    ids: list[Any]
    spans: CharSpans = field(default_factory=CharSpans.of)
    tokens: Tokens | None = None
    token_start: Array = field(default_factory=_no_offsets)
    token_end: Array = field(default_factory=_no_offsets)
    has_spacing: bool = True
    unknown: CharSpans = NO_SPANS
    rejected: CharSpans = NO_SPANS
    rows: Rows | None = None
    path: Path | None = field(default=None, init=False)
    files: Sequence["Corpus"] = field(default=(), init=False)

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each document as the project's JSONL has it, which `sie.train` takes back."""
        from sie.data.entities import entities_of

        rows = zip(self.ids, self.texts(), entities_of(self), unknown.notes(self), strict=True)
        for name, text, entities, notes in rows:
            spans = [{k: v for k, v in e._asdict().items() if v is not None} for e in entities]
            yield {"id": name, "text": text} | (
                {} if notes is None else {"entities": spans} | notes
            )

    @overload
    def __getitem__(self, which: int) -> dict[str, Any]: ...

    @overload
    def __getitem__(self, which: slice) -> "Corpus": ...

    def __getitem__(self, which: int | slice) -> "dict[str, Any] | Corpus":
        """One document, as iterating gives it; or a slice of them, as a corpus."""
        chosen = range(len(self))[which]
        if isinstance(chosen, range):
            return self.take_documents(np.array(chosen, np.int64))
        return next(iter(self.take_documents([chosen])))

    def __repr__(self) -> str:
        return f"<Corpus of {len(self)} documents and {len(self.spans)} entities>"

    def _repr_html_(self) -> str | None:
        from sie.data.entities import preview_of

        return preview_of(self) if len(self) else None

    @classmethod
    def from_texts(cls, texts: Iterable[str], ids: Iterable[str | int] | None = None) -> "Corpus":
        inputs.check_texts(texts)
        rows = list(texts)
        try:
            joined = "\n".join([*rows, ""])
        except TypeError:
            number = next(i for i, text in enumerate(rows) if not isinstance(text, str))
            raise inputs.wrong_text(f"texts[{number}]", rows[number]) from None
        offsets = offsets_of([len(text) + 1 for text in rows])
        return cls(joined, offsets, inputs.document_ids(ids, len(rows)))

    @classmethod
    def from_tokens(
        cls, tokens: Tokens, spans: TokenSpans | None = None, ids: Sequence[str] | None = None
    ) -> "Corpus":
        """Joins tokens with a space and sentences with a line break."""
        words = tokens.words
        chars, start, end, offsets = _join(
            words.ids,
            words.vocabulary.chars,
            words.vocabulary.offsets,
            tokens.sentences,
            tokens.documents,
        )
        names = inputs.document_ids(ids, len(offsets) - 1)
        corpus = cls(to_text(chars), offsets, names, CharSpans.of(), tokens, start, end, False)
        return corpus if spans is None else corpus.with_token_spans(spans)

    @classmethod
    def concatenate(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """Keeps tokens only if every part has them."""
        if len(parts) < 2:
            return parts[0] if parts else cls.from_texts([])
        shifts = offsets_of([len(part.text) for part in parts])
        whole = cls(
            "".join(part.text for part in parts),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            [name for part in parts for name in part.ids],
            CharSpans.concatenate([part.spans for part in parts], shifts),
            has_spacing=all(part.has_spacing for part in parts),
        )
        if any(len(part.unknown) or len(part.rejected) for part in parts):
            whole.unknown = CharSpans.concatenate([part.unknown for part in parts], shifts)
            whole.rejected = CharSpans.concatenate([part.rejected for part in parts], shifts)
        if any(part.rows for part in parts):
            first, *others = (part.rows or Rows.bare(part.ids) for part in parts if len(part))
            whole.rows = first.followed_by(others)
        if all(part.tokens is not None for part in parts):
            whole.tokens = Tokens.concatenate([part.tokenised for part in parts])
            shift = np.repeat(shifts[:-1], [len(part.tokenised) for part in parts])
            whole.token_start = np.concatenate([part.token_start for part in parts]) + shift
            whole.token_end = np.concatenate([part.token_end for part in parts]) + shift
        return whole

    @property
    def tokenised(self) -> Tokens:
        """The tokens of a corpus that is known to have them."""
        if self.tokens is None:
            raise TypeError("this corpus has not been split into tokens")
        return self.tokens

    def texts(self) -> list[str]:
        return [self.text[a : b - 1] for a, b in pairwise(self.offsets.tolist())]

    def span_offsets(self) -> Array:
        """Document `d` has the spans from `span_offsets()[d]` up to `span_offsets()[d + 1]`."""
        return np.searchsorted(self.spans.start, self.offsets)

    def sentence_offsets(self) -> Array:
        """The character at which each sentence begins, and then the text's end."""
        return np.append(self.token_start, len(self.text))[self.tokenised.sentences]

    def token_spans(self) -> TokenSpans:
        """The spans in tokens, for learning and for tags: none overlaps or leaves its sentence.

        A span widens to the tokens it touches and stops at the end of its first sentence. Of
        overlapping spans the longest is kept. Scores use `spans`, which lose nothing.
        """
        return self.in_sentences(self.spans).without_overlaps()

    def in_sentences(self, spans: CharSpans) -> TokenSpans:
        """The tokens that each span touches in its first sentence."""
        sentences, found = self.tokenised.sentences, self.in_tokens(spans)
        found.end = np.minimum(found.end, sentences[row_of(sentences, found.start) + 1])
        return found

    def in_tokens(self, spans: CharSpans) -> TokenSpans:
        """The tokens that each span touches. One that touches none is left out."""
        start = np.searchsorted(self.token_end, spans.start, "right")
        end = np.searchsorted(self.token_start, spans.end)
        return TokenSpans.at(start, end, spans).take(start < end)

    def with_spans(self, spans: CharSpans) -> "Corpus":
        """The same documents with other spans, which leave nothing unknown."""
        return replace(self, spans=spans, unknown=NO_SPANS, rejected=NO_SPANS)

    def with_token_spans(self, spans: TokenSpans) -> "Corpus":
        start, end = self.token_start[spans.start], self.token_end[spans.end - 1]
        return self.with_spans(CharSpans.at(start, end, spans))

    def take_documents(self, numbers: Array | Iterable[int]) -> "Corpus":
        """Those documents, in that order. Numbers may repeat, or count from the end."""
        numbers = inputs.row_choice(numbers, len(self), "documents")
        start, end = self.offsets[numbers], self.offsets[numbers + 1]
        offsets = offsets_of(end - start)

        def contents(row_offsets: Array) -> tuple[Array, Array]:
            """The spans or tokens of those documents, and how far each moves in the text."""
            first, last = row_offsets[numbers], row_offsets[numbers + 1]
            return ranges(first, last), np.repeat(offsets[:-1] - start, last - first)

        def moved(spans: CharSpans) -> CharSpans:
            rows, shift = contents(np.searchsorted(spans.start, self.offsets))
            spans = spans.take(rows)
            return replace(spans, start=spans.start + shift, end=spans.end + shift)

        part = Corpus(
            "".join([self.text[a:b] for a, b in zip(start.tolist(), end.tolist(), strict=True)]),
            offsets,
            [self.ids[number] for number in numbers.tolist()],
            moved(self.spans),
            has_spacing=self.has_spacing,
            unknown=moved(self.unknown),
            rejected=moved(self.rejected),
            rows=self.rows.take(numbers.tolist()) if self.rows and len(numbers) else None,
        )
        if (tokens := self.tokens) is not None:
            rows, shift = contents(tokens.sentences[tokens.documents])
            part.token_start = self.token_start[rows] + shift
            part.token_end = self.token_end[rows] + shift
            first, last = tokens.documents[numbers], tokens.documents[numbers + 1]
            part.tokens = tokens.take_sentences(ranges(first, last))
            part.tokens.documents = offsets_of(last - first)
        return part

    def take_sentences(self, numbers: Array | Iterable[int]) -> "Corpus":
        """Those sentences, each with the spans that lie inside what is taken.

        They stay in their documents, so any order but a rising one is refused.
        """
        if (tokens := self.tokens) is None:
            raise SieError("This corpus is raw text, without sentences yet. Use take_documents.")
        numbers = inputs.row_choice(numbers, len(tokens.sentences) - 1, "sentences")
        if len(falls := np.flatnonzero(np.diff(numbers) <= 0)):
            raise SieError(
                f"numbers[{falls[0] + 1}] does not come after numbers[{falls[0]}]. Sentences stay "
                "in their documents, so give them in rising order, each once."
            )
        numbers = numbers[tokens.sentences[numbers] < tokens.sentences[numbers + 1]]
        documents = row_of(tokens.documents, numbers)
        first, last = tokens.sentences[numbers], tokens.sentences[numbers + 1]
        end = self.token_end[last - 1] + 1
        continued = np.flatnonzero(documents[1:] == documents[:-1])
        end[continued] = self.token_start[last[continued]]
        part = self._cut(self.token_start[first], end, documents)
        part.tokens = tokens.take_sentences(numbers)
        return part

    def _cut(self, start: Array, end: Array, documents: Array) -> "Corpus":
        """The pieces `text[start:end]` of rising `documents`; the caller adds the tokens.

        The last character of each document becomes its line break.
        """
        if not len(start):
            return Corpus("", offsets_of([]), [], self.spans.take(slice(0)))
        closes = np.append(documents[1:] != documents[:-1], True)
        pieces = offsets_of(end - start)
        chars = code_points(self.text)[ranges(start, end)]
        chars[pieces[1:][closes] - 1] = NEWLINE

        def moved(first: Array, last: Array) -> tuple[Array, Array, Array]:
            piece, closing = row_of(start, first), row_of(start, last - 1)
            shift = pieces[:-1] - start
            inside = (
                (piece >= 0) & (last <= (end - closes)[closing]) & (shift[piece] == shift[closing])
            )
            inside &= first < end[piece]
            return inside, (first + shift[piece])[inside], (last + shift[piece])[inside]

        def whole(spans: CharSpans) -> CharSpans:
            inside, first, last = moved(spans.start, spans.end)
            return replace(spans.take(inside), start=first, end=last)

        def kept_before(at: Array) -> Array:
            piece = row_of(start, at).clip(0)
            return pieces[piece] + (at - start[piece]).clip(0, (end - start - closes)[piece])

        first, last = kept_before(self.unknown.start), kept_before(self.unknown.end)
        offsets = np.append(0, pieces[1:][closes])
        first = np.maximum(first, offsets[row_of(offsets, last)])
        _, token_start, token_end = moved(self.token_start, self.token_end)
        return Corpus(
            to_text(chars),
            offsets,
            [self.ids[document] for document in documents[closes].tolist()],
            whole(self.spans),
            None,
            token_start,
            token_end,
            self.has_spacing,
            replace(self.unknown, start=first, end=last).take(first < last),
            whole(self.rejected),
        )

    def save(self, path: PathLike) -> None:
        """Stores the columns as they are, without `rows`, for the workflow's cache."""
        state = {
            **{part.name: getattr(self, part.name) for part in fields(self) if part.init},
            "text": np.frombuffer(self.text.encode(errors="surrogatepass"), np.uint8),
            **{name: getattr(self, name).state() for name in _LAYERS},
            "rows": None,
            "tokens": None if self.tokens is None else self.tokens.state(),
        }
        store.save(path, state, "corpus")

    @classmethod
    def load(cls, path: PathLike) -> "Corpus":
        def restore(state: store.State) -> Corpus:
            store.expect(state, text=np.ndarray, tokens=dict | None, **dict.fromkeys(_LAYERS, dict))
            text = str(state["text"].data, "utf-8", "surrogatepass")
            tokens = state["tokens"] and Tokens.restore(state["tokens"])
            layers = {name: CharSpans.restore(state[name], len(text)) for name in _LAYERS}
            return cls(**{**state, **layers, "text": text, "tokens": tokens})

        return store.load(path, "corpus", restore)


@kernel
def _join(
    ids: Array, letters: Array, word_offsets: Array, sentences: Array, documents: Array
) -> tuple[Array, Array, Array, Array]:
    """The joined text, its tokens' starts and ends, and its documents' offsets.

    Word `w` is `letters[word_offsets[w]:word_offsets[w + 1]]`. The rest is as in `Tokens`.
    """
    size = len(ids) + len(documents)
    for word in ids:
        size += word_offsets[word + 1] - word_offsets[word]
    chars, offsets = np.empty(size, np.uint32), np.empty(len(documents), np.int64)
    start, end = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    offsets[0] = at = 0
    for document in range(len(documents) - 1):
        for sentence in range(documents[document], documents[document + 1]):
            for token in range(sentences[sentence], sentences[sentence + 1]):
                start[token] = at
                for j in range(word_offsets[ids[token]], word_offsets[ids[token] + 1]):
                    chars[at] = letters[j]
                    at += 1
                end[token] = at
                chars[at] = BLANK if token + 1 < sentences[sentence + 1] else NEWLINE
                at += 1
        if at == offsets[document]:  # An empty document has its line break too.
            chars[at] = NEWLINE
            at += 1
        offsets[document + 1] = at
    return chars[:at], start, end, offsets
