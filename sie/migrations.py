"""Turns the state of a model in an older format into today's, one version at a time.

So `restore` code knows only today's format. A step changes the state in place, and checks what it
reads with `store`, as `restore` does.
"""

from collections.abc import Callable

from sie.support import store
from sie.text.tokeniser.lexicon import Lexicon
from sie.text.tokeniser.tables import word_roles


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
    for name in ("beginnings", "endings"):
        store.require(all(0 < cut <= len(affix) for affix, cut in rules[name].items()))
        rules[name] = Lexicon.of(rules[name], backwards=name == "endings").state()
    rules["words"] = word_roles(*(rules.pop(name) for name in lists)).state()
    rules["literal"] = True


def _rename_shared_weights(model: store.State) -> None:
    store.expect(model, engine=dict)
    if "ties" in model["engine"]:
        model["engine"]["shared"] = model["engine"].pop("ties")


def _note_nothing_seen(model: store.State) -> None:
    model["seen"] = None


_STEPS: dict[int, list[Callable[[store.State], None]]] = {
    1: [_hash_tokeniser_rules, _rename_shared_weights, _note_nothing_seen]
}
"""What takes a model from each version to the next."""
