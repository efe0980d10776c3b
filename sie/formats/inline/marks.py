"""Tells marks of entities within a text from the slashes and brackets of prose."""

import re
from collections import Counter
from typing import NamedTuple

from sie.formats.columns.layout import holds_labels, is_tag


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


CARRIERS = _names("enamex numex timex timex2 timex3 ne ent entity namedentity cons rs phi category")
"""Elements that have their label in an attribute."""

NAMED = _names(
    "per pers person loc location org organization organisation gpe misc "
    "persname placename orgname geogname"
)
"""Elements that are named for a usual label."""

LAYOUT = _names(
    """a abbr article b big blockquote body br button caption center cite code dd del div dl dt em
    font footer form h1 h2 h3 h4 h5 h6 head header html i ins kbd label li mark nav ol option p pre
    q s samp script section select small span strike strong style sub sup table tbody td textarea
    th thead title tr tt u ul var
    abstract bold doc document headline hi italic note post quote ref sentence speaker text turn
    w xref"""
)
"""Elements of HTML and of documents' structure, which are no entities."""

_PAIR = re.compile(r"<([A-Za-z][\w.:-]{0,40}+)([ =][^<>]{0,300}+)?>[^<>]{1,200}+(?=<)(</\1>)?")
_SAMPLE = 5000
_SPARSEST = 1000
"""Characters for each mark, at most, in a text whose elements have unknown names."""


class Joint(NamedTuple):
    """How a word is joined to its tag: by `sign`, as the first of so many `parts`."""

    sign: str
    parts: int
    a_token_a_line: bool = False


def joint_of(text: str) -> Joint | None:
    """None unless nearly every token has a tag."""
    lines = [line for line in text[:_SAMPLE].splitlines() if line.strip()]
    halves = [[half.split() for half in line.strip().split("\t")] for line in lines]
    paired = [half[1] for half in halves if len(half) == 2 and len(half[0]) == len(half[1]) > 1]
    if 2 * len(paired) > len(lines) and _are_tags([tag for tags in paired for tag in tags]):
        return Joint("\t", 2)
    items = " ".join(lines).split()[: -1 if len(text) > _SAMPLE else None]
    for sign in "|/_\\":
        joined = [item for item in items if sign in item[1:]]
        if len(joined) > max(0.9 * len(items), 2) and _are_tags(
            [item.rpartition(sign)[2] for item in joined]
        ):
            [(signs, _)] = Counter(item.count(sign) for item in joined).most_common(1)
            return Joint(sign, signs + 1, len(items) <= len(lines))
    return None


def _are_tags(cells: list[str]) -> bool:
    return 2 * sum(map(is_tag, cells)) > len(cells) or holds_labels(cells)


def has_entity_elements(text: str) -> bool:
    """Whether XML or SGML elements mark entities in running text."""
    sample, unknown = text[: 20 * _SAMPLE], 0
    for pair in _PAIR.finditer(sample):
        name = pair[1].lower()
        if name in CARRIERS and (pair[2] or pair[3]):
            return True
        if name in LAYOUT or not pair[3]:
            continue
        if _in_text(sample, pair):
            if name in NAMED:
                return True
            unknown += 1
    return unknown > max(1, len(sample) / _SPARSEST)


def _in_text(text: str, element: re.Match[str]) -> bool:
    """Whether an element has words beside it on its line, as a field of a record has not."""
    before = text[max(element.start() - 3, 0) : element.start()].rpartition("\n")[2].strip()
    after = text[element.end() : element.end() + 3].partition("\n")[0].strip()
    return before[-1:] not in ("", ">", "`") or after[:1] not in ("", "<", "`")
