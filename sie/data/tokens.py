"""Tokens in sentences in documents: what the engines learn from and tag."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain

import numpy as np

from sie.data import inputs, splits
from sie.data.vocabulary import Column
from sie.kernels.arrays import join_offsets, offsets_of, ranges, row_of
from sie.kernels.jit import Array
from sie.support import store

NO_TAG = "_"
"""The POS tag of a token whose file has none, where other files do."""


@dataclass(eq=False)
class Tokens:
    """`sentences` are int64 offsets into the tokens, and `documents` into the sentences.

    A sentence or a document may be empty. `columns` may hold "pos", "lemma" and "chunk".
    `marked` is false for a file without document marks, which counts as one long document.
    """

    words: Column
    sentences: Array
    documents: Array
    columns: dict[str, Column] = field(default_factory=dict)
    marked: bool = True

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def from_lists(
        cls, sentences: Sequence[Sequence[str]], name: str = "sentences", first: int = 0
    ) -> "Tokens":
        """Each sentence is a document of its own. An error calls the first one `name[first]`."""
        try:
            if not all(map(inputs.is_row_type, set(map(type, sentences)))):
                raise TypeError("a sentence is not a list")
            lines = "\n".join(map("\n".join, filter(len, sentences)))
        except TypeError:
            inputs.check_strings(
                sentences,
                name,
                first,
                "Each sentence must be a list of tokens. For raw text, use Model.tag.",
                "Each token must be a string, the word itself: sie makes its own features.",
            )
            raise
        offsets = np.fromiter(accumulate(map(len, sentences), initial=0), np.int64)
        if (words := Column.from_lines(lines, offsets.item(-1))) is None:
            words = Column.from_strings(list(chain.from_iterable(sentences)))
        return cls(words, offsets, np.arange(len(offsets)))

    @classmethod
    def concatenate(cls, parts: Sequence["Tokens"]) -> "Tokens":
        """Keeps the columns that every part has."""
        names = [name for name in parts[0].columns if all(name in p.columns for p in parts)]
        return cls(
            Column.concatenate([part.words for part in parts]),
            join_offsets([part.sentences for part in parts]),
            join_offsets([part.documents for part in parts]),
            {name: Column.concatenate([part.columns[name] for part in parts]) for name in names},
            all(part.marked for part in parts),
        )

    def groups(self, at_least: int = 1) -> Array:
        """Sentence offsets of the documents or, if they are unmarked or too few, of runs."""
        return splits.stretches(self.documents, self.marked, at_least)

    def folds(self, count: int, seed: int = 0) -> Array:
        """Each sentence's fold, from 0 to `count - 1`. A document and its copies share one."""
        return splits.folds(self, count, seed)

    def blocks(self, count: int) -> Array:
        """Like `folds`, but unbroken, so that an unmarked document seldom lies in two."""
        return splits.blocks(self, count)

    def per_token(self, per_sentence: Array) -> Array:
        return np.repeat(per_sentence, np.diff(self.sentences))

    def take_sentences(self, numbers: Array) -> "Tokens":
        """Those sentences, in that order. Neighbours from one document make a document."""
        numbers = inputs.row_choice(numbers, len(self.sentences) - 1, "sentences")
        opens_document = np.diff(row_of(self.documents, numbers), prepend=-1) != 0
        start, end = self.sentences[numbers], self.sentences[numbers + 1]
        positions = ranges(start, end)
        return Tokens(
            self.words.take(positions),
            offsets_of(end - start),
            np.append(np.flatnonzero(opens_document), len(numbers)),
            {name: column.take(positions) for name, column in self.columns.items()},
            self.marked,
        )

    def state(self) -> store.State:
        columns = {name: column.state() for name, column in self.columns.items()}
        return {**vars(self), "words": self.words.state(), "columns": columns}

    @classmethod
    def restore(cls, state: store.State) -> "Tokens":
        store.expect(state, words=dict, columns=dict[str, dict], marked=bool)
        words = Column.restore(state["words"])
        sentences = store.offsets(state["sentences"], len(words))
        documents = store.offsets(state["documents"], len(sentences) - 1)
        columns = {name: Column.restore(column) for name, column in state["columns"].items()}
        store.require(all(len(column) == len(words) for column in columns.values()))
        return cls(words, sentences, documents, columns, state["marked"])
