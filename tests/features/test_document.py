from dataclasses import replace

import numpy as np
import pytest

from sie.data.tokens import Tokens
from sie.engines.adaboost.document import casing
from sie.engines.adaboost.lexicon import Lexicon
from sie.engines.joint.features import Extractor
from sie.features import document
from sie.features.document import CAPITALISED, EXPANSION, IN_LOWER_CASE, MENTIONS, REACH, ROLE
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import kernel

casing_of, other_mention = kernel(document.casing_of), kernel(document.other_mention)


def tokens_of(text):
    """Sentences are parted by | and documents by ||."""
    documents = [[part.split() for part in document.split("|")] for document in text.split("||")]
    tokens = Tokens.from_lists([sentence for document in documents for sentence in document])
    return replace(tokens, documents=np.cumsum([0, *map(len, documents)]))


def read(text):
    return Extractor().read(tokens_of(text))


def joint_casing(text):
    """The bits for the second token."""
    own, alone = (casing_of(one.mentions, one.written, 1) for one in (read(text), read("a Bush")))
    return own - alone


def adaboost_casing(text):
    tokens = tokens_of(text)
    value = casing(tokens, Lexicon(KeyIndex()).table(tokens.words.vocabulary))[1]
    return int(value) & (IN_LOWER_CASE | CAPITALISED)


@pytest.mark.parametrize(
    ("rest", "for_joint", "for_adaboost"),
    [
        ("| the bush", IN_LOWER_CASE, IN_LOWER_CASE),
        ("| bush fires", IN_LOWER_CASE, IN_LOWER_CASE),
        ("| met Bush", CAPITALISED, CAPITALISED),
        ("| met Bush in the bush", IN_LOWER_CASE | CAPITALISED, IN_LOWER_CASE | CAPITALISED),
        ("| Bush came", 0, 0),
        ("|| the bush", 0, 0),
        ("| met BUSH", CAPITALISED, 0),
        ("x " * (REACH - 1) + "bush", IN_LOWER_CASE, IN_LOWER_CASE),
        ("x " * REACH + "bush", 0, IN_LOWER_CASE),
        ("x " * 999 + "bush", 0, IN_LOWER_CASE),
        ("x " * 500 + "| Bush " + "x " * 499 + "bush", IN_LOWER_CASE, 0),
        ("| Bush " * (MENTIONS - 1) + "bush", IN_LOWER_CASE, IN_LOWER_CASE),
        ("| Bush " * MENTIONS + "bush", 0, IN_LOWER_CASE),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_capitalisation_elsewhere_counts_within_each_engines_reach(rest, for_joint, for_adaboost):
    text = f"a Bush {rest}"
    assert (joint_casing(text), adaboost_casing(text)) == (for_joint, for_adaboost)


def test_a_name_sees_its_first_mention_and_that_sees_the_next():
    linked = read("mr Lee said | Lee left | ask Lee || so Lee did").mentions.linked
    assert [other_mention(linked, token) for token in (1, 3, 6, 8)] == [3, 1, 1, -1]


def test_a_short_form_carries_its_long_forms_last_word_through_the_document():
    text = "NF is nuclear factor ( NF ) | NF binds || NF"
    words = [0, *tokens_of(text).words.vocabulary.strings]
    found = [words[word] for word in read(text).roles[:, EXPANSION]]
    assert found == [0, 0, 0, 0, 0, "factor", 0, "factor", 0, 0]


def test_each_part_of_a_definition_has_the_role_that_stored_models_know():
    found = read("the tumour necrosis factor ( TNF ) gene").roles[:, ROLE].tolist()
    assert found == [0, 5, 4, 6, 8, 12, 16, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the tumour necrosis factor ( TNF ) gene", [[1, 4, 6]]),
        ("of ataxia - telangiectasia ( A - T ; 12 cases )", [[1, 4, 8]]),
        ("a rise in prices ( TNF )", []),
        ("some small words ( sw )", []),
        ("tumour necrosis factor ( TNF", []),
    ],
)
def test_abbreviations_are_tied_to_their_long_forms(text, expected):
    assert read(text).defined.tolist() == expected
