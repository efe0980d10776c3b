"""Hands prepared training data from one job to the next."""

from typing import TYPE_CHECKING

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.support import store
from sie.support.files import PathLike

if TYPE_CHECKING:
    from sie.preparing import Prepared

_KIND = "examples"


def save_prepared(prepared: "Prepared", path: PathLike) -> None:
    state = {
        "examples": [part.state() for part in (prepared.examples.tokens, prepared.examples.spans)],
        "tokeniser": prepared.tokeniser.state(),
        "seen": prepared.seen.state(),
        "pos_tagger": prepared.pos_tagger.state() if prepared.pos_tagger else None,
    }
    store.save(path, state, _KIND)


def load_prepared(path: PathLike) -> "Prepared":
    from sie.preparing import Prepared
    from sie.text.pos import PosTagger
    from sie.text.seen import Seen
    from sie.text.tokeniser import Tokeniser

    def restore(state: store.State) -> Prepared:
        tagger = state["pos_tagger"] and PosTagger.restore(state["pos_tagger"])
        tokeniser, seen = Tokeniser.restore(state["tokeniser"]), Seen.restore(state["seen"])
        return Prepared(_examples(state), tokeniser, seen, tagger)

    return store.load(path, _KIND, restore)


def load_examples(path: PathLike) -> Examples:
    """Most stages need no more, and so are spared loading the tokeniser and the tagger."""
    return store.load(path, _KIND, _examples)


def _examples(state: store.State) -> Examples:
    tokens = Tokens.restore(state["examples"][0])
    return Examples(tokens, TokenSpans.restore(state["examples"][1], len(tokens)))
