"""Where a name that was found once is hidden, and what stands in for it."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sie.redaction.names import Find, Names


def hidden(text, *found, pseudonyms=False):
    """Each find is a name at its last place, and perhaps a label and a confidence."""
    finds = []
    for find in found:
        name, label, confidence = (find, "PER", 0.9) if isinstance(find, str) else find
        finds.append(Find(start := text.rindex(name), start + len(name), label, confidence))
    return Names(text, finds, pseudonyms).hidden(text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ZOË GRIFFIN, zoë griffin", "PER, PER"),
        ("Zoe Griffin's and Griffin’s", "PER's and PER’s"),
        ("Zoë\r\n> Griffin", "PER"),
        ("Grif-\nfin, Grif\xadfin, Gri\u200bffin, Griﬃn", "PER, PER, PER, PER"),
        (unicodedata.normalize("NFD", "Zoë!"), "PER!"),
        ("zoe.griffin2@x.org #ZoeGriffin a_griffin_b", "PER2@x.org #PER a_PER_b"),
        ("Griffin, Zoë; the Griffins", "PER, PER; the PERs"),
        ("Griffinton, a zoetrope", "Griffinton, a zoetrope"),
    ],
)
def test_a_name_is_hidden_however_it_is_written_and_before_its_find(before, after):
    assert hidden(f"{before} met Zoë Griffin.", "Zoë Griffin") == f"{after} met PER."


@pytest.mark.parametrize(
    ("text", "find", "expected"),
    [
        ("Lee left. Ask Lee's", "Lee's", "PER left. Ask PER"),
        ("as a rule, ASA is Asa", "Asa", "as a rule, PER is PER"),
        ("我见了王小明和王小明的猫", "王小明", "我见了PER和PER的猫"),
        (
            "A van. O'Dell or Berg. Jo van O'Dell-Berg",
            "Jo van O'Dell-Berg",
            "A van. PER or PER. PER",
        ),
        ("STRASSE, IŞIK: Işık Straße", "Işık Straße", "PER, PER: PER"),
        ("(Ann) left", ("(Ann)", "X", 0.1), "(X) left"),
        ("Ann (left)", ("(", "X", 0.1), "Ann (left)"),
        ("a plan A", ("A", "X", 1), "a plan X"),
        (
            "Acme, acme.com, a bank, Bank: Acme Bank",
            ("Acme Bank", "ORG", 1),
            "ORG, ORG.com, a bank, Bank: ORG",
        ),
    ],
)
def test_only_what_may_be_the_name_is_hidden(text, find, expected):
    assert hidden(text, find) == expected


def test_a_common_word_is_spared_only_in_lower_case():
    prose = "Ziet de kat de hond? " * 6
    assert hidden(f"{prose}Jo De Smet, smet", "Jo De Smet") == f"{prose}PER, PER"
    assert hidden("in, in, in, in. In Oslo. In", ("In", "X", 0.1)) == "in, in, in, in. X Oslo. X"
    talk = "we mark it. " * 20
    assert hidden(f"{talk}Mark left. MARK", ("MARK", "PER", 0.1)) == f"{talk}PER left. PER"


@pytest.mark.parametrize("confidence", [0.2, 0.4, 1])
@pytest.mark.parametrize(
    ("name", "later"),
    [("Zyxo", "zyxo"), ("ann", "ann"), ("Jo Lee", "lee"), ("Anna Berg", "anna")],
)
def test_a_name_that_tagging_would_give_is_never_a_common_word(name, later, confidence):
    result = hidden(f"ask {later} now " * 20 + name, (name, "PER", confidence))
    assert result == "ask PER now " * 20 + "PER"


def test_a_whole_name_in_lower_case_makes_no_ordinary_words_of_its_parts():
    text = "Kestrel rang. kestrel mills pays. Kestrel Mills"
    assert hidden(text, ("Kestrel Mills", "ORG", 0.9)) == "ORG rang. ORG pays. ORG"


def test_a_long_name_and_one_without_letters_are_hidden():
    name = " ".join(["Abcdefg"] * 30)
    assert hidden(f"{name.upper()}; !\n? and {name}", ("!\n?", "X", 1), name) == "PER; X and PER"


def test_overlapping_and_nested_finds_are_all_covered():
    found = ("Ann Lee", "PER", 0.9), ("Lee Moss", "ORG", 0.1), ("Oslo", "LOC", 0.8)
    text = "Oslo. Ann Lee Moss of Bank of Oslo"
    assert hidden(text, *found, ("Bank of Oslo", "ORG", 0.9)) == "LOC. PER of ORG"


def test_each_name_has_one_stand_in_and_a_surname_that_of_its_only_bearer():
    text = "Moss, BO LEE and Lee saw Ann Moss, Cy Lee, Oslo and Bo Lee. Dear Ann Moss"
    found = "Ann Moss", "Cy Lee", "Bo Lee", ("Oslo", "LOC", 0.9), ("Dear Ann Moss", "PER", 0.03)
    assert hidden(text, *found, pseudonyms=True) == (
        "PER_1, PER_2 and PER_3 saw PER_1, PER_4, LOC_1 and PER_2. PER_1"
    )


def test_a_stand_in_does_not_run_into_a_number():
    assert hidden("ann2 is Ann", "Ann", pseudonyms=True) == "PER_1_2 is PER_1"


def test_two_people_stay_two_under_an_unlikely_span_over_both():
    found = "Ann", "Bob", ("Ann, Bob", "PER", 0.02)
    assert hidden("Ann, Bob", *found, pseudonyms=True) == "PER_1, PER_2"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(["ab", "abcde", "Abcde", "ABCDE", "Éfghi", "12"]), min_size=1),
    st.data(),
)
def test_no_word_that_was_found_alone_is_left_and_the_ends_are_kept(words, data):
    text, starts = f"<{' '.join(words)}>", [1]
    for word in words:
        starts.append(starts[-1] + len(word) + 1)
    edges = st.integers(0, len(words) - 1)
    spans = list(map(sorted, data.draw(st.lists(st.tuples(edges, edges), min_size=1))))
    finds = [Find(starts[a], starts[b + 1] - 1, "#", 0.5 + 0.5 / (1 + a)) for a, b in spans]
    result = Names(text, finds).hidden(text)
    assert (result[0], result[-1]) == ("<", ">")
    for first, last in spans:
        assert f" {' '.join(words[first : last + 1]).lower()} " not in f" {result[1:-1].lower()} "
