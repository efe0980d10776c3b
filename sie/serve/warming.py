"""Runs the kernels once before the server answers, so that no request waits for the compiler."""

from collections.abc import Callable
from itertools import product

from sie.data.corpus import Corpus
from sie.model import Model
from sie.serve.tagger import Served
from sie.training import train
from sie.uncertainty import FLOOR, doubt_of

# Some kernels run only once there is a candidate entity, so these are of many kinds.
_NAMES = ("Ann Lee", "New York", "Acme Ltd", "IL-2 gene", "breast cancer", "5 May 2019", "Zoë’s")
_SENTENCES = ("{} didn't see {} (NY).", "In {}, Dr. {} paid $3.50.", "The {} of\n{} was 12%.")
_ROWS = list(product(_SENTENCES, _NAMES, _NAMES))


def warm_tagging(served: Served) -> None:
    text = " ".join(sentence.format(*names) for sentence, *names in _ROWS[::5])
    texts = [text, text.lower(), text.upper()]
    served.entities(texts)
    doubt_of(served.model.annotate(Corpus.from_texts(texts), FLOOR))


def warm_training(served: Callable[[Model], Served]) -> None:
    records = []
    for sentence, name, other in _ROWS:
        text, start = sentence.format(name, other), sentence.index("{")
        records.append((text, [(start, start + len(name), "NAME")]))
    warm_tagging(served(train(records, missing="negative")))
