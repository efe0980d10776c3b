"""What a tokeniser knows, as it is learnt. A model stores it as `tables.Tables`."""

from dataclasses import dataclass, field

import numpy as np

from sie.kernels.characters import DIGIT, LOWER, UNCASED, UPPER
from sie.kernels.jit import Array

EDGE, LETTER, NUMBER = range(3)
"""What stands on one side of a run of punctuation."""
SIDES = 3
ROWS = 256
"""The marks of Latin-1 have rules of their own."""
BLOCK_BITS = 7
BLOCKS = 0x110000 >> BLOCK_BITS
LETTERS = [UPPER, LOWER, UNCASED]
GAPS = (3, 2)
"""Between sentences: no line break, one or a blank line; without a stop or with one."""
FEW_CAPITALS = 0.002
"""With fewer capitals than this for each small letter, a text counts as all in lower case."""

# Thai, Lao, Tibetan, Myanmar, Khmer, Han, kana and Yi.
_UNSPACED = [
    (0x0E00, 0x1080),
    (0x1780, 0x1800),
    (0x2E80, 0xA500),
    (0xF900, 0xFB00),
    (0xFF00, 0x10000),
    (0x20000, 0x40000),
]
_ABBREVIATIONS = """
    Mr Mrs Ms Dr Dra Prof St Sr Sra Srta Jr Mt Ft Gen Gov Sen Rep Rev Hon Capt Col Lt Sgt Maj Adm
    Mme Mlle Dhr Mevr Hr Fr Inc Ltd Co Corp Bros Dept Univ Ave Rd Blvd No Nos Nr Fig Figs Eq Vol
    Intl Natl Assn Assoc Govt Mgmt Svcs Pty Pte Cie Cia Messrs Esq Supt Inst Hosp
    Agric Amer Assocs Chem Constr Distrib Elec Engr Equip Inds Indus Internatl Pharm Sys Transp
    Ref Art Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec al etc vs cf ca approx fig pp vol sp
    spp dr mr prof dhr mevr nr bzw vgl v A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
"""
_FOLLOWERS = "Co Corp Inc Ltd Bros LLC LLP PLC GmbH Corporation Holdings Incorporated"
_SUFFIXES = """
    Com Org Net Edu Gov COM ORG NET EDU GOV cloud email local museum online store travel
    CSV DOC DOCX JPEG JPG PDF PNG TXT XLS XLSX ZIP
"""
DOMAINS = _SUFFIXES.split()
"""Ends of web addresses and files' names that could pass for a sentence's start: "Amazon.Com"."""
_OPENERS = """
    The This That These Those There It Its He She They We Our His Her Their In On At For But And
    However If When While After As An To Thus Here
"""


def _inside() -> Array:
    inside = np.zeros((ROWS, SIDES, SIDES), bool)
    inside[list(b".,:"), NUMBER, NUMBER] = True
    inside[list(b".'&"), LETTER, LETTER] = True
    inside[ord("_"), LETTER:, LETTER:] = True
    inside[list(b".-"), EDGE, EDGE] = True
    return inside


def _alone() -> Array:
    alone = np.zeros(BLOCKS, bool)
    for first, end in _UNSPACED:
        alone[first >> BLOCK_BITS : end >> BLOCK_BITS] = True
    return alone


@dataclass(eq=False)
class Rules:
    """The defaults cut finely, since an engine can join tokens into an entity but cannot cut one.

    `inside[mark, left, right]`: punctuation stays with the letters or digits beside it. Between
    two edges it means that repeats of the mark make one token.
    `parted[kind, kind]`: a word is cut between characters of these kinds.
    `alone[block]`: each character of this block of Unicode is a token, unless it begins one of the
    `beginnings`.
    `beginnings` and `endings`: how many characters are cut from a word that begins or ends so.
    `abbreviations`: words and initials whose dot ends a sentence only before one of the `openers`.
    `trailing`: abbreviations such as "Inc", whose dot ends a sentence before any capital.
    `followers`: words that begin no sentence after a capitalised word and its dot.
    `first_parts` and `last_parts`: words seen before and after a hyphen that cuts. At a line's
    end, a hyphen between two of them is the word's own.
    `starters`: words that begin a sentence even after a word, as they do after a heading.
    `headings`: words that are a sentence by themselves.
    `keep_dots`: an abbreviation's dot stays with it, unless it ends a sentence.
    `lower_case`: sentences begin in lower case too.
    `crossed[line breaks, after a stop]`: entities run over such ends of sentences.
    `marks_lines`: the engine has learnt from raw text, with a token for each crossed end.
    `hides`: the engine is not shown footnote marks, or the ">" before quoted lines.
    `literal`: a model of format 1, which must find what it found then. Its engine may know only
    curly quotes or decomposed accents, and its hashes cannot tell, so words keep those. Nor are
    there guesses at missing spaces, unlisted abbreviations, double spacing or letter case.
    """

    inside: Array = field(default_factory=_inside)
    parted: Array = field(default_factory=lambda: np.zeros((UNCASED + 1, UNCASED + 1), bool))
    alone: Array = field(default_factory=_alone)
    beginnings: dict[str, int] = field(default_factory=dict)
    endings: dict[str, int] = field(default_factory=lambda: {"'s": 2})
    abbreviations: list[str] = field(default_factory=_ABBREVIATIONS.split)
    openers: list[str] = field(default_factory=_OPENERS.split)
    trailing: list[str] = field(default_factory=list)
    followers: list[str] = field(default_factory=_FOLLOWERS.split)
    first_parts: list[str] = field(default_factory=list)
    last_parts: list[str] = field(default_factory=list)
    starters: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    keep_dots: bool = False
    lower_case: bool = False
    crossed: Array = field(default_factory=lambda: np.zeros(GAPS, bool))
    marks_lines: bool = False
    hides: bool = True
    literal: bool = False

    def part_digits_from_letters(self) -> None:
        self.parted[DIGIT, LETTERS] = self.parted[LETTERS, DIGIT] = True
