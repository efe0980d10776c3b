"""The paper's table of labelling accuracy by feature group.

P is pos, C chunk, g training_gazetteer, G gazetteer and T triggers. "basic" is the corpus's other
groups, less document, and "all" is its whole list. A row needs its columns and lists.
"""

from dataclasses import replace

from sie.data.examples import Examples
from sie.engines.adaboost import gazetteer_of, labelling
from sie.engines.adaboost.learning import learn
from sie.engines.adaboost.options import groups_of
from sie.settings import Settings
from sie.support.parallel import thread_map

LETTERS = {"P": "pos", "C": "chunk", "g": "training_gazetteer", "G": "gazetteer", "T": "triggers"}


def accuracy_by_group(data: Examples, settings: Settings, dev: Examples) -> dict[str, float]:
    """Accuracy on the gold entities of `dev`, for each row whose columns and lists are at hand.

    The lists go on top of the POS and chunk tags that the settings use. "all" is the settings' own.
    """
    own = groups_of("labelling", settings, data.tokens)
    basic = [group for group in own if group not in (*LETTERS.values(), "document")]
    tags = "".join(letter for letter in "PC" if LETTERS[letter] in own)
    at_hand = {letter for letter in "PC" if LETTERS[letter] in data.tokens.columns}
    at_hand |= {"g", *"G" * bool(settings.gazetteers), *"T" * bool(settings.triggers)}
    rows = {
        f"basic+{letters}".rstrip("+"): [*basic, *map(LETTERS.get, letters)]
        for letters in ("", "P", "C", "PC", f"{tags}g", f"{tags}G", f"{tags}GT")
        if at_hand.issuperset(letters)
    }
    rows["all"] = list(own)
    gazetteer = gazetteer_of(settings)

    def accuracy(name: str) -> float:
        options = {**settings.options, "labelling": rows[name], "without": ()}
        task = labelling.prepare(data, replace(settings, options=options), gazetteer)
        return learn([task], 1)[0].score(dev)

    return dict(zip(rows, thread_map(accuracy, rows, settings.threads), strict=True))
