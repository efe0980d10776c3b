"""Turns the state of a model in an older format into today's, one version at a time.

So `restore` code knows only today's format. A step changes the state in place, and checks what it
reads with `store`, as `restore` does.
"""

from collections.abc import Callable

from sie.support import store
from sie.text.normalising import plain
from sie.text.tokeniser.rules import Rules
from sie.text.tokeniser.tables import Tables

_NO_SCORE_IS_SO_LOW = -1024.0


def migrate(state: store.State, version: int) -> None:
    for older in range(version, store.FORMAT_VERSION):
        for step in _STEPS[older]:
            step(state)


def _hash_tokeniser_rules(model: store.State) -> None:
    """Format 1 had the tokeniser's affixes and words as plain text."""
    store.expect(model, tokeniser=dict)
    rules = model["tokeniser"]
    lists = ("abbreviations", "openers", "starters", "headings")
    store.expect(rules, **dict.fromkeys(lists, list[str]))
    store.expect(rules, beginnings=dict[str, int], endings=dict[str, int])
    store.expect(rules, keep_dots=bool, lower_case=bool)
    old = Rules(rules["inside"], rules["parted"], rules["alone"], followers=[], literal=True)
    old.keep_dots, old.lower_case = rules["keep_dots"], rules["lower_case"]
    # Text is now split in its normal spelling.
    for name in lists:
        setattr(old, name, list(map(plain, rules[name])))
    for name in ("beginnings", "endings"):
        store.require(all(0 < cut <= len(affix) for affix, cut in rules[name].items()))
    old.beginnings = {plain(a): len(plain(a[:cut])) or 1 for a, cut in rules["beginnings"].items()}
    old.endings = {plain(a): len(plain(a[-cut:])) or 1 for a, cut in rules["endings"].items()}
    model["tokeniser"] = Tables.of(old).state()


def _update_joint(model: store.State) -> None:
    """Format 1 had another name for the shared weights, and scored every token in full."""
    store.expect(model, engine=dict)
    if "ties" in (engine := model["engine"]):
        store.expect(engine, screen=dict)
        engine["shared"], engine["screen"]["hopeless"] = engine.pop("ties"), _NO_SCORE_IS_SO_LOW


def _note_nothing_seen(model: store.State) -> None:
    model["seen"] = None


_STEPS: dict[int, list[Callable[[store.State], None]]] = {
    1: [_hash_tokeniser_rules, _update_joint, _note_nothing_seen]
}
"""What takes a model from each version to the next."""
