import pytest

from sie import Corpus
from sie.rules import Rules


@pytest.fixture(scope="session")
def found():
    """The text and label of what rules find in some documents."""

    def find(rules, *texts):
        corpus = Corpus.from_texts(texts)
        return [(corpus.text[a:b], label) for a, b, label in Rules.of(rules).found(corpus)]

    return find
