"""A trained model: everything that tagging raw text needs, in one object and one file."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from sie.data import inputs, schemes
from sie.data.corpus import Corpus
from sie.data.entities import Entity, OfRow, Tagged, entities_of
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines import Engine, engine_module
from sie.errors import SieError
from sie.migrations import migrate
from sie.settings import EFFORTS
from sie.support import store
from sie.support.checks import Range, checked
from sie.support.files import PathLike
from sie.text.seen import Seen
from sie.text.tokeniser import Tokeniser
from sie.text.tokeniser.pieces import has_long_document, in_pieces

if TYPE_CHECKING:
    import pandas as pd

    from sie.gathering import Data
    from sie.rules import Rules
    from sie.rules.reading import Source
    from sie.scoring import Scores
    from sie.text.pos import PosTagger

BATCH_CHARACTERS = 1 << 20
BATCH_SENTENCES = 6000


@dataclass(eq=False, repr=False)
class Model:
    """Made by `sie.train` or `sie.load`. Threads can share one, and it can go to other processes.

    `about` holds the version of sie, the settings and the size of the training data.
    """

    engine: Engine
    tokeniser: Tokeniser
    pos_tagger: "PosTagger | None"
    about: dict[str, Any]
    rules: "Rules | None" = None
    seen: Seen | None = None

    def __repr__(self) -> str:
        return f"<Model {self.about['settings']['engine']} for {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        if self.rules is None:
            return self.engine.labels
        return tuple(dict.fromkeys(self.engine.labels + self.rules.labels))

    @property
    def has_encoder(self) -> bool:
        return hasattr(self.engine, "using")

    @property
    def nests(self) -> bool:
        """Whether it finds entities inside entities, or several labels on one span."""
        return getattr(self.engine, "nests", False)

    def using(
        self,
        effort: str | None = None,
        threads: int | None = None,
        *,
        rules: "Source | Rules | None" = None,
    ) -> "Model":
        """This model with another `effort`, that many `threads` for its encoder, or more `rules`.

        With "fast" the encoder never runs, with "full" always, and with "auto" on the text
        that the fast tagger is unsure of. A model without an encoder has only one way to tag.
        """
        if effort is not None and effort not in EFFORTS:
            raise inputs.wrong("effort", effort, f"Use {', '.join(EFFORTS)}.")
        if threads is not None:
            threads = checked("threads", threads, Annotated[int, Range(1)])
        if rules is not None:
            from sie.rules import Rules

            added = Rules.of(rules)
            added.check_labels(self.labels)
            both = added if self.rules is None else self.rules + added
            return replace(self, rules=both).using(effort, threads)
        if (effort or threads) and (using := getattr(self.engine, "using", None)):
            return replace(self, engine=using(effort, threads))
        return self

    def tag(
        self, text: str, *, min_confidence: float | None = None, effort: str | None = None
    ) -> list[Entity]:
        """The entities of one document. The keywords are as for `annotate` and `using`."""
        if not isinstance(text, str):
            if inputs.is_row_type(type(text)):
                raise inputs.wrong("text", text, "Give one string, or use Model.tag_many.")
            raise inputs.wrong_text("text", text)
        found = self.annotate(Corpus.from_texts([text]), min_confidence, effort=effort)
        return Tagged.of(entities_of(found)[0], text, found.spans.labels)

    def tag_many(
        self,
        texts: Iterable[str],
        *,
        min_confidence: float | None = None,
        effort: str | None = None,
    ) -> Iterator[list[Entity]]:
        """A list of entities a text, lazily: texts are read ahead in batches that grow."""
        inputs.check_texts(texts)
        tag = partial(self.using(effort)._tag_batches, least=inputs.confidence(min_confidence))
        if inputs.has_index(series := texts):
            return OfRow.each(tag(inputs.filled(series)), series.index)  # type: ignore[attr-defined]
        return tag(texts)

    def tag_table(
        self,
        table: "pd.DataFrame | pd.Series",
        *,
        text_column: Hashable | None = None,
        id_column: Hashable | None = None,
        rows: str = "documents",
        min_confidence: float | None = None,
        effort: str | None = None,
    ) -> "pd.DataFrame":
        """The table with a column of `entities` or, if `rows` is "entities", with a row for each.

        Either way, rows keep their index and other columns. A missing text has no entities.
        """
        from sie.formats.tables import frames

        tag_many = partial(self.tag_many, min_confidence=min_confidence, effort=effort)
        return frames.tagged(tag_many, table, text_column, id_column, rows)

    def _tag_batches(self, texts: Iterable[str], least: float | None) -> Iterator[list[Entity]]:
        batch: list[str] = []
        size, limit = 0, 1
        for number, text in enumerate(texts):
            if not isinstance(text, str):
                raise inputs.wrong_text(f"texts[{number}]", text)
            batch.append(text)
            size += len(text) + 1
            if size >= limit:
                yield from entities_of(self.annotate(Corpus.from_texts(batch), least))
                batch, size, limit = [], 0, min(4 * size, BATCH_CHARACTERS)
        if batch:
            yield from entities_of(self.annotate(Corpus.from_texts(batch), least))

    def predict(
        self, sentences: Iterable[Sequence[str]], *, effort: str | None = None
    ) -> list[list[str]]:
        """IOB2 tags for lists of tokens. Each sentence stands alone, and tags are outermost."""
        inputs.check_sentences(sentences, "sentences")
        found: list[list[str]] = []
        model, rest = self.using(effort), iter(sentences)
        while batch := list(islice(rest, BATCH_SENTENCES)):
            tokens = Tokens.from_lists(batch, first=len(found))
            found += schemes.iob2_lists(model.find(tokens).without_overlaps(), tokens.sentences)
        return found

    def annotate(
        self, corpus: Corpus, min_confidence: float | None = None, *, effort: str | None = None
    ) -> Corpus:
        """The corpus with predicted spans for its own. Text is split if it has no tokens yet.

        `min_confidence` replaces the engine's own threshold; only `joint` can go below it.
        """
        if not isinstance(corpus, Corpus):
            raise inputs.wrong("corpus", corpus, "Make one with sie.read or Corpus.from_texts.")
        return self.using(effort).annotated(corpus, min_confidence)

    def annotated(self, corpus: Corpus, min_confidence: float | None, **pieces: Any) -> Corpus:
        """`pieces` are for `in_pieces`. Rules see each document whole, so no seam cuts a match."""
        find = partial(self._engines_spans, min_confidence=min_confidence)
        if has_long_document(corpus):
            found = in_pieces(partial(self.tokeniser.tagged, find=find), corpus, **pieces)
        elif corpus.tokens is None:
            found = self.tokeniser.tagged(corpus, find)
        else:
            found = corpus.with_token_spans(find(corpus.tokens))
        return found if self.rules is None else self.rules.applied(found, self.nests)

    def find(self, tokens: Tokens, min_confidence: float | None = None) -> TokenSpans:
        """Token spans. POS tags come from the model's own tagger if the tokens have none."""
        if self.rules is None:
            return self._engines_spans(tokens, min_confidence)
        found = self.annotate(Corpus.from_tokens(tokens), min_confidence)
        spans = found.in_sentences(found.spans) if self.nests else found.token_spans()
        return spans.relabelled(self.labels)

    def _engines_spans(self, tokens: Tokens, min_confidence: float | None) -> TokenSpans:
        min_confidence = inputs.confidence(min_confidence)
        tokens = self.tokeniser.normalised(tokens)
        if self.pos_tagger is not None and "pos" in self.engine.columns:
            pos = self.pos_tagger.column(tokens)
            tokens = replace(tokens, columns={**tokens.columns, "pos": pos})
        for name in self.engine.columns:
            if name not in tokens.columns:
                raise SieError(
                    f"This model needs a {name} column, which the input lacks. "
                    f"Give it a column file that has one, or train without {name} features."
                )
        spans = self.engine.find(tokens, min_confidence)
        if min_confidence and spans.confidence is not None:
            return spans.take(spans.confidence >= min_confidence)
        return spans

    def evaluate(
        self, gold: "Data", *, effort: str | None = None, missing: str = "auto"
    ) -> "Scores":
        """Scores by label against the entities of a corpus, a file, or several of them.

        What nobody has annotated is left out. `missing` is as for `sie.train`.
        """
        from sie.gathering import gather
        from sie.scoring import score

        corpus = gather(gold, "gold", missing, gold=True)
        return score(corpus, self.annotate(corpus, effort=effort), seen=self.seen)

    def save(self, path: PathLike) -> None:
        inputs.check_path(path)
        store.save(path, self.state(), "model")

    def state(self) -> store.State:
        return {
            "about": self.about,
            "seen": self.seen and self.seen.state(),
            "engine": self.engine.state(),
            "tokeniser": self.tokeniser.state(),
            "pos_tagger": None if self.pos_tagger is None else self.pos_tagger.state(),
        } | ({} if self.rules is None else {"rules": self.rules.state()})

    @classmethod
    def restore(cls, state: store.State) -> "Model":
        store.expect(state, about=dict, engine=dict, tokeniser=dict, pos_tagger=dict | None)
        store.expect(state, seen=dict | None)
        store.expect(state["about"], settings=dict)
        store.expect(state["about"]["settings"], engine=str)
        pos_tagger = None
        if state["pos_tagger"] is not None:
            from sie.text.pos import PosTagger

            pos_tagger = PosTagger.restore(state["pos_tagger"])
        engine = engine_module(state["about"]["settings"]["engine"]).restore(state["engine"])
        model = cls(engine, Tokeniser.restore(state["tokeniser"]), pos_tagger, state["about"])
        model.seen = None if state["seen"] is None else Seen.restore(state["seen"])
        if "rules" in state:
            from sie.rules import Rules

            store.expect(state, rules=dict)
            model.rules = Rules.restore(state["rules"])
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        effort = getattr(self.engine, "effort", None)
        return from_bytes, (to_bytes(self), "The pickled model", effort)


def load(path: PathLike) -> Model:
    """Opens a model file. It holds only data, and is checked before any of it is used."""
    inputs.check_path(path)
    return store.load(path, "model", Model.restore, migrate)


def to_bytes(model: Model) -> bytes:
    """What its file would hold. The format's version goes with it, so later releases open it."""
    return store.dumps(model.state(), "model")


def from_bytes(data: bytes, source: str, effort: str | None = None) -> Model:
    return store.loads(data, "model", Model.restore, source, migrate).using(effort)
