"""A corpus's training data, ready for the stages of any engine."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines import Engine
from sie.model import Model
from sie.settings import Settings
from sie.support import store
from sie.support.files import PathLike
from sie.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sie.text.pos import PosTagger


@dataclass(eq=False)
class Prepared:
    """The examples, and the states of the tokeniser and POS tagger, which few stages restore."""

    examples: Examples
    tokeniser: store.State
    pos_tagger: store.State | None = None

    @classmethod
    def of(cls, corpus: Corpus) -> "Prepared":
        from sie.training import check_learnable, examples_of

        tokeniser = Tokeniser.learn(corpus)
        examples = examples_of(corpus, tokeniser)
        check_learnable(examples)
        return cls(examples, tokeniser.state())

    def with_pos(self, tokens: Tokens, tagger: "PosTagger | None") -> "Prepared":
        examples = self.examples._replace(tokens=tokens)
        return replace(self, examples=examples, pos_tagger=tagger.state() if tagger else None)

    def held_out(self, corpus: Corpus) -> Examples:
        """Development or test data, with the training data's labels and kind of POS tags."""
        from sie.training import examples_of, with_labels

        examples = examples_of(corpus, Tokeniser.restore(self.tokeniser))
        return with_labels(examples, self.examples.spans.labels)

    def tagged(self, examples: Examples) -> Examples:
        """Held-out examples with the POS tags that a model would give them."""
        from sie.text.pos import with_tags

        tagger = self._tagger()
        tags = tagger.column(examples.tokens) if tagger else None
        return examples._replace(tokens=with_tags(examples.tokens, tags))

    def model(self, engine: Engine, settings: Settings) -> Model:
        from sie.training import about

        tokeniser = Tokeniser.restore(self.tokeniser)
        return Model(engine, tokeniser, self._tagger(), about(self.examples, settings))

    def _tagger(self) -> "PosTagger | None":
        from sie.text.pos import PosTagger

        return None if self.pos_tagger is None else PosTagger.restore(self.pos_tagger)

    def save(self, path: PathLike) -> None:
        examples = [part.state() for part in self.examples]
        store.save(path, {**vars(self), "examples": examples}, "examples")

    @classmethod
    def load(cls, path: PathLike) -> "Prepared":
        def restore(state: dict[str, Any]) -> Prepared:
            tokens = Tokens.restore(state["examples"][0])
            spans = TokenSpans.restore(state["examples"][1], len(tokens))
            return cls(**{**state, "examples": Examples(tokens, spans)})

        return store.load(path, "examples", restore)
