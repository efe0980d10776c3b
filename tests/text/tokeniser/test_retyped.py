"""The same text, typed or laid out another way."""

import random
import re
import textwrap
import tracemalloc
import unicodedata
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sie
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.data.tokens import Tokens
from sie.text.normalising import normal
from sie.text.tokeniser import Tokeniser

PROSE = (
    "Dr. Zoë O'Neill of Acme Inc. flew to the first office in São Paulo. "
    '"The long-term figures from Sheffield are fine," said Mrs. Siddiqui\'s staff on Friday. '
    "Helen Marwood chairs the Fellside Reading Trust in Kendal, and Gareth Pryce left Cardiff."
)
DEFAULT = Tokeniser()


@pytest.fixture(scope="module")
def model(demo):
    return sie.train(demo / "train.conll", threads=1)


def seen(text, tokeniser=DEFAULT):
    """The sentences that an engine is given."""
    tokens = tokeniser.normalised(tokeniser.read(Corpus.from_texts([text])).tokenised)
    words = tokens.words.strings()
    return [" ".join(words[a:b]) for a, b in pairwise(tokens.sentences)]


def from_tokens(*sentences):
    return Tokeniser.learn(Corpus.from_tokens(Tokens.from_lists([s.split() for s in sentences])))


def respelt(text, chance):
    """The text with some characters typed another way, and where each character now begins."""
    others = {"'": "’‘", '"': "“”„", "-": "\u2010\u2011", "fi": "ﬁ", "ff": "ﬀ", "fl": "ﬂ"}
    new, places = "", {}
    for part in re.finditer(r"(?s)f[ifl]|.", text):
        places[part.start()] = len(new)
        new += chance.choice([*others.get(part[0], ()), unicodedata.normalize("NFD", part[0])])
        if text[part.end() - 1 : part.end() + 1].isalpha() and part.end() < len(text):
            new += chance.choice(["", "", "", *"\xad\u200b\u200c\u200d\u2060\ufeff\u034f\u180e"])
    return new, places | {len(text): len(new)}


@given(st.integers(0, 10**6), st.integers(30, 300))
def test_respellings_give_the_same_entities_at_the_users_offsets(model, seed, width):
    text = textwrap.fill(PROSE, width, break_on_hyphens=False)
    typed, places = respelt(text, random.Random(seed))
    expected = [(places[e.start], places[e.end], e.label, e.confidence) for e in model.tag(text)]
    found = model.tag(typed)
    assert len(expected) > 4
    assert [(e.start, e.end, e.label, e.confidence) for e in found] == expected
    assert all(e.text == typed[e.start : e.end] for e in found)


@given(st.integers(0, 10**6))
def test_respelt_training_text_teaches_the_same_cuts(seed):
    text = "A fine café: an Orvanian and a Belmorian took 250mg in l'Europe."
    typed, places = respelt(text, random.Random(seed))
    found = re.finditer("Orvania|Belmoria|250|Europe", text)
    spans = CharSpans.of((places[name.start()], places[name.end()], "X") for name in found)
    tokeniser = Tokeniser.learn(replace(Corpus.from_texts([typed]), spans=spans))
    assert seen("A Tavian took 4ml d'eau", tokeniser) == ["A Tavia n took 4 ml d ' eau"]


def test_a_zero_width_space_parts_words_only_in_a_script_without_spaces():
    tokeniser = from_tokens(*["北京 大学 北京大学"] * 3)
    assert seen("北京\u200b大学 Ber\u200blin", tokeniser) == ["北京 大学 Berlin"]


@pytest.mark.parametrize("recase", [str.lower, str.upper, str.title])
def test_a_line_in_one_case_is_split_as_it_is_in_normal_case(recase):
    tokeniser = from_tokens(*["Mr. Li is n't here .", "Late goal", "The team 's won ."] * 25)
    line = "Dr. J. Fox of Acme Inc. didn't see the U.S. team's goal. The fans left. Prof. Wu sang."
    expected = [sentence.lower() for sentence in seen(line, tokeniser)]
    found = seen(f"We waited.\n{recase(line)}\nIt rained.", tokeniser)
    assert len(expected) == 3
    assert [sentence.lower() for sentence in found[1:-1]] == expected


def test_another_case_of_an_abbreviation_is_an_ordinary_word_in_normal_text():
    assert len(seen("Most had MS. Doctors said no. Patients left.")) == 3


def test_short_messages_in_lower_case_are_not_one_wrapped_sentence():
    assert len(seen("See you\nann lee is coming tonight\nok\nbring food")) == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("to Brus-\nsels", "to Brussels"),
        ("to Brus\xad\r\nsels", "to Brussels"),
        ("> to Brus-\n> sels", "to Brussels"),
        ("TO BRUS-\n\nSELS", "TO BRUSSELS"),
        ("An X-\nlinked gene", "An X - linked gene"),
        ("An early-\nonset form", "An early - onset form"),
    ],
)
def test_a_word_that_is_hyphenated_at_a_lines_end_is_closed_up(text, words):
    assert seen(text, from_tokens("An early - onset form .")) == [words]


def test_a_names_own_hyphen_stays_at_a_lines_end():
    assert seen("in Noord-\nHolland", from_tokens("in Zuid-Afrika")) == ["in Noord-Holland"]


def test_a_hyphen_at_the_end_of_a_short_line_keeps_the_sentence_going():
    assert seen("in Noord-\r\nHolland\nPrice -\nNone") == ["in Noord - Holland", "Price -", "None"]


def test_no_word_runs_into_the_next_document():
    words = DEFAULT.split(Corpus.from_texts(["Brus-", "sels"])).tokenised.words.strings()
    assert words == ["Brus", "-", "sels"]


@pytest.mark.parametrize(
    ("before", "between"), [("", "\n\n"), ("> ", "\n"), (">> ", "\r\n"), ("  > > ", "\n")]
)
@pytest.mark.parametrize("width", [45, 60, 72])
def test_double_spaced_and_quoted_lines_read_as_wrapped_ones(before, between, width):
    lines = textwrap.wrap(PROSE, width, break_on_hyphens=False)
    assert seen(between.join(before + line for line in lines)) == seen(PROSE)


def test_a_long_title_stays_apart_from_the_next_paragraph():
    assert len(seen("Annual report of Kestrel Mills Limited\n\nAnn Lee, chair")) == 2


def test_the_user_keeps_the_marks_that_the_engine_is_not_shown(model):
    text = "> The trust is chaired by a retired nurse, Helen\n> Marwood¹, of Kendal.²"
    tagged = model.annotate(Corpus.from_texts([text]))
    assert "".join(tagged.tokenised.words.strings()) == "".join(text.split())
    assert [text[a:b] for a, b, _ in tagged.spans] == ["Helen\n> Marwood", "Kendal"]
    assert len(tagged.token_spans()) == 2 and tagged.tokenised.sentences.tolist() == [0, 19]


def test_a_name_of_two_letters_loses_its_footnote_mark():
    assert seen("Jan Li¹ and Bo Wu² on Fe²+") == ["Jan Li and Bo Wu on Fe² +"]


def test_powers_and_charges_are_no_footnote_marks():
    assert seen("5 km² of ¹⁴C and Ca²⁺ in the EU¹,² .") == ["5 km² of ¹⁴C and Ca² ⁺ in the EU ."]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "In Gent.Jan left!Why?Nobody knows.",
            ["In Gent .", "Jan left !", "Why ?", "Nobody knows ."],
        ),
        ('He left."Go," we said.EU staff', ["He left .", '" Go , " we said .', "EU staff"]),
        ('"Go."We went', ['" Go . "', "We went"]),
        ("IN GENT.PEETERS LEFT", ["IN GENT .", "PEETERS LEFT"]),
        ("To Brussels.tuesday", ["To Brussels .", "tuesday"]),
        ("Ask Dr.Smith now", ["Ask Dr . Smith now"]),
        ("Acme Mfg. Group and Zyxo Intl. Bank", ["Acme Mfg . Group and Zyxo Intl . Bank"]),
        (
            "Baz Constr. Group and Orvan Tech. Holdings",
            ["Baz Constr . Group and Orvan Tech . Holdings"],
        ),
        ("Brown Elec. Co. fell", ["Brown Elec . Co . fell"]),
    ],
)
def test_stops_are_read_without_a_space_or_a_list(text, sentences):
    assert seen(text) == sentences


@pytest.mark.parametrize(
    "name",
    [
        "example.org",
        "Amazon.Com",
        "ASP.NET",
        "Ph.D",
        "Report.docx",
        "Image.JPG",
        "Mysite.online",
        "java.lang.String",
        "www.Acme.be",
    ],
)
def test_a_dot_inside_a_name_is_no_stop(name):
    assert seen(f"See {name} now") == [f"See {name} now"]


def test_an_abbreviation_that_trails_names_may_end_a_sentence():
    tokeniser = from_tokens(*["Acme Inc. met Mr. Li .", "Mr. Li left Acme Inc ."] * 5)
    found = seen("We left Zyxo Inc. Mr. Wu is in the U.S.", tokeniser)
    assert found == ["We left Zyxo Inc .", "Mr. Wu is in the U.S."]


def test_a_tab_parts_cells_as_a_bar_does(model):
    rows = [["Mrs Helen Marwood", "lives in Kendal"], ["Mr Gareth Pryce", "lives in Cardiff"]]
    bars, tabs = ("\n".join(border.join(row) for row in rows) for border in (" | ", "\t"))
    assert seen(tabs) == seen(bars) == bars.splitlines()
    assert [e.text for e in model.tag(tabs)] == [e.text.strip("| ") for e in model.tag(bars)] != []
    assert "|" not in model.annotate(Corpus.from_texts([tabs])).tokenised.words.strings()


def letter(chance):
    """An address of three lines, with a name on the line straight after it."""
    a, b, c, d = ("".join(chance.choices("aeklmort", k=6)).title() for _ in range(4))
    before = chance.choice(["Send it to:\n", "Invoice\n\n", "Your address is "])
    address = f"{a} House\n{chance.randint(1, 99)} {b} Road\n{c} {chance.randint(1000, 9999)}"
    end = len(before + address)
    spans = [(len(before), end, "ADDRESS"), (end + 1, end + 1 + len(d), "NAME")]
    return f"{before}{address}\n{d}\nThank you.", {"entities": spans}


@pytest.mark.parametrize("has_tokens", [False, True])
def test_entities_run_over_lines_where_training_shows_that(has_tokens, tmp_path):
    chance = random.Random(0)
    texts, notes = zip(*(letter(chance) for _ in range(60)), strict=True)
    corpus = Corpus.from_texts(texts)
    shifted = zip(corpus.offsets.tolist(), notes, strict=False)
    corpus.spans = CharSpans.of(
        (at + a, at + b, x) for at, n in shifted for a, b, x in n["entities"]
    )
    if has_tokens:  # As spaCy's files have them.
        corpus = DEFAULT.split(corpus)
        corpus.tokens.sentences = corpus.tokens.sentences[corpus.tokens.documents]
        corpus.tokens.documents = np.arange(len(corpus) + 1)
    sie.train(corpus, threads=1).save(tmp_path / "model.sie")
    text, gold = letter(chance)
    tagged = sie.load(tmp_path / "model.sie").annotate(Corpus.from_texts([text]))
    assert list(tagged.with_token_spans(tagged.token_spans()).spans) == gold["entities"]
    assert "".join(tagged.tokenised.words.strings()) == "".join(text.split())


def test_lines_stay_apart_where_no_entity_crosses_one():
    corpus = Corpus.from_texts(["Ann Lee\nLeeds"] * 5)
    corpus.spans = CharSpans.of((at, at + 7, "NAME") for at in corpus.offsets[:-1])
    assert seen("Bo Li\nYork", Tokeniser.learn(corpus)) == ["Bo Li", "York"]


def test_nested_spans_take_room_in_step_with_their_number():
    corpus = Corpus.from_texts(["Go. " * 4000])
    DEFAULT.split(corpus, annotated=True)  # Compiling is not to be counted.
    corpus.spans = CharSpans.of((4 * at, 16000 - 4 * at - 1, "X") for at in range(2000))
    tracemalloc.start()
    sentences = DEFAULT.split(corpus, annotated=True).tokenised.sentences
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sentences.tolist() == [0, 8000] and peak < 300 * len(corpus.text)


def test_a_pile_of_accents_loses_none():
    assert len(normal("x" + "\u0301\u0316" * 50_000)) == 100_001
