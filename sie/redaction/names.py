"""The names that were found in one document: where else they stand, and what replaces them."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from math import inf
from typing import NamedTuple

from sie.redaction.words import folded, key_of, words

_PERSON = re.compile(r"^per|person|people|name|patient|doctor|customer|client|employee", re.I)
"""Labels whose names have parts that are names in any letter case."""
_HYPHENS = re.compile("[-/\N{HYPHEN}-\N{EM DASH}]")
_WRAPPED = re.compile("[-\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{SOFT HYPHEN}][ \t\r]*\n[\\s>]*")
_PREFIX = 40
"""Letters of a name that are looked up as they come. The rest are only counted."""
_SPACED_ANYHOW = 6
"""Letters from which a capitalised name may have spaces inside its words: not "As a" for Asa."""
_TELLING = 4
"""Letters from which a name may take an s, and digits from which a number is sought in fields."""
_LIKELY = 0.5
_OFTEN, _VERY_OFTEN = 3, 10
"""Uses in lower case that make a common word of a name that is unlikely and short, or either."""
_SHORTEST_PART, _SHORTEST_SURNAME = 3, 2


class Find(NamedTuple):
    start: int
    end: int
    label: str
    confidence: float


class Edit(NamedTuple):
    start: int
    end: int
    new: str


class _Name(NamedTuple):
    """A `confidence` of 0 marks a word that was only part of a find."""

    key: str
    spelling: str
    label: str
    confidence: float


class _Place(NamedTuple):
    start: int
    end: int
    label: str
    name: _Name


Permitted = Callable[[str, list[tuple[int, int, str]]], Iterable[bool]]
"""Says which of a text's labelled spans may be hidden."""


def edited(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    at = 0
    for start, end, new in edits:
        parts += text[at:start], new
        at = end
    return "".join([*parts, text[at:]]) if parts else text


class Names:
    """`finds` may overlap. Other strings that belong to the document share its stand-ins."""

    def __init__(
        self,
        text: str,
        finds: list[Find],
        pseudonyms: bool = False,
        permitted: Permitted | None = None,
    ) -> None:
        self.text, self._pseudonyms, self._permitted = text, pseudonyms, permitted
        self._names: dict[str, _Name] = {}
        self._own: list[Edit] = []
        if not (finds := [find for own in finds if (find := _trimmed(text, own))]):
            return
        self._ordinary: set[str] = set()
        self._common: set[str] = set()
        self._sure: set[str] = set()
        self._owners: dict[tuple[str, str], list[_Name]] = {}
        self._numbers: dict[str, int] = {}
        self._counts: Counter[str] = Counter()
        places = self._learn(finds)
        self._longest = max(map(len, self._names)) + len("s")
        self._prefixes = {
            key[:size] for key in self._names for size in range(1, min(len(key), _PREFIX) + 1)
        }
        direct = {place[:2] for place in places}
        places += [place for place in self._recurrences(text) if place[:2] not in direct]
        heads = list(_heads(text, places))
        for name in {head.name for head in heads if pseudonyms}:
            for part in _parts(name.spelling, name.label):
                self._owners.setdefault((part.key, part.label), []).append(name)
        self._own = list(map(self._edit, heads))

    def __bool__(self) -> bool:
        return bool(self._names)

    def edits(self, text: str) -> list[Edit]:
        """What to replace in the document's text, or in another of its strings."""
        if not self._names or text == self.text:
            return self._own
        if not (places := self._recurrences(text)):
            return []
        places = [p for p in places if len(p.name.key) >= _TELLING or not p.name.key.isdigit()]
        return list(map(self._edit, _heads(text, places)))

    def hidden(self, text: str) -> str:
        return edited(text, self.edits(text))

    def _learn(self, finds: list[Find]) -> list[_Place]:
        """Notes the names and then their parts. A name has the label of its surest find."""
        places, found = [], {}
        for start, end, label, confidence in sorted(finds, key=lambda find: -find.confidence):
            spelling = self.text[start:end]
            name = _Name(key_of(spelling) or spelling, spelling, label, confidence)
            places.append(_Place(start, end, label, self._names.setdefault(name.key, name)))
            found[spelling, label] = parts = _parts(spelling, label)
            if confidence >= _LIKELY:
                self._sure.update([name.key], (part.key for part in parts))
        for part in chain.from_iterable(found.values()):
            known = self._names.setdefault(part.key, part)
            if not known.confidence and _is_person(part.label) and not _is_person(known.label):
                self._names[part.key] = part
        return places

    def _recurrences(self, text: str) -> list[_Place]:
        if not (places := [place for place in self._candidates(text) if _is_alike(text, place)]):
            return []
        if text is self.text:
            self._note_words(places)
        places = [place for place in places if not self._is_mere_word(text, place)]
        if self._permitted and places:
            allowed = self._permitted(text, [place[:3] for place in places])
            return [place for place, is_allowed in zip(places, allowed, strict=True) if is_allowed]
        return places

    def _note_words(self, places: list[_Place]) -> None:
        """Tells from the document's own use which names and parts are words as well."""
        plain = [place for place in places if _is_plain_word(self.text, place.start, place.end)]
        # "Bank" of "Acme Bank" names nothing alone, if the document also speaks of a bank.
        self._ordinary = {
            p.name.key for p in plain if not p.name.confidence and not _is_person(p.label)
        }
        # Else one "De Smet", or one doubt about a "The", would take every article with it.
        uses = Counter(place.name.key for place in places) if len(plain) >= _OFTEN else Counter()
        for key, count in Counter(place.name.key for place in plain if uses).items():
            spelling = self._names[key].spelling
            doubts = (key not in self._sure) + (len(key) <= _TELLING and not spelling.islower())
            if (
                count >= (inf, _VERY_OFTEN, _OFTEN)[doubts]
                and 2 * count > uses[key]
                and spelling.isalpha()
            ):
                self._common.add(key)

    def _is_mere_word(self, text: str, place: _Place) -> bool:
        if place.name.key not in self._common:
            return place.name.key in self._ordinary
        if place.name.key in self._ordinary or text[place.start : place.end].islower():
            return True
        opens = text[max(place.start - _TELLING, 0) : place.start].rstrip(' "')[-1:] in ".!?\n"
        return opens and place.name.confidence < _LIKELY

    def _candidates(self, text: str) -> Iterator[_Place]:
        """Runs of words that spell a name, whatever parts them."""
        names, prefixes = self._names, self._prefixes
        begun: list[tuple[int, str]] = []
        for start, end in words(text):
            word = folded(text[start:end])
            if not begun and word[:_TELLING] not in prefixes:
                continue
            runs = [(first, letters + word) for first, letters in (*begun, (start, ""))]
            begun = [r for r in runs if r[1][:_PREFIX] in prefixes and len(r[1]) < self._longest]
            has_s = len(word) > 1 and text[end - 1] in "sS"  # As in "Annas Buch" and "the Smiths".
            for first, letters in runs:
                may_take_s = has_s and len(letters) > _TELLING and text[first].isupper()
                if name := names.get(letters):
                    yield _Place(first, end, name.label, name)
                elif may_take_s and (name := names.get(letters[:-1])):
                    yield _Place(first, end - 1, name.label, name)

    def _edit(self, place: _Place) -> Edit:
        if not self._pseudonyms:
            return Edit(place.start, place.end, place.label)
        name = place.name
        if len(owners := self._owners.get((name.key, name.label), [])) == 1:
            name = owners[0]  # A surname alone is that person, if only one has it.
        if name.key not in self._numbers:
            self._counts[name.label] += 1
            self._numbers[name.key] = self._counts[name.label]
        return Edit(place.start, place.end, f"{name.label}_{self._numbers[name.key]}")


def _trimmed(text: str, find: Find) -> Find | None:
    """Punctuation names nobody, so it goes only with a likely find."""
    start, end, label, confidence = find
    if confidence >= _LIKELY or (text[start].isalnum() and text[end - 1].isalnum()):
        return find
    inside = list(words(text[start:end]))
    return Find(start + inside[0][0], start + inside[-1][1], label, confidence) if inside else None


@lru_cache(256)
def _is_person(label: str) -> bool:
    return bool(_PERSON.search(label))


def _is_plain_word(text: str, start: int, end: int) -> bool:
    """In lower case, and no part of an address such as acme.com or ann@acme."""
    before, after = text[max(start - 1, 0) : start], text[end : end + 2]
    is_joined = before.strip(' \n("') or (after[:1].strip() and after[1:].isalnum())
    return text[start:end].islower() and not is_joined


@lru_cache(1 << 16)
def _parts(spelling: str, label: str) -> tuple[_Name, ...]:
    """The words of a name that may stand for it alone: not its initials, nor "van" or "of"."""
    is_person, spelling = _is_person(label), _WRAPPED.sub("", spelling)
    whole, parts = spelling.replace(",", " ").split(), {}
    pieces = [piece for word in whole for piece in _HYPHENS.split(word)]
    shortest = _SHORTEST_SURNAME if is_person else _SHORTEST_PART
    for part in dict.fromkeys(whole + pieces):
        is_marked = part != part.lower() or (is_person and (spelling == spelling.lower()))
        key = key_of(part) if is_marked or (is_person and part == whole[-1]) else ""
        if len(key) >= shortest and key != key_of(spelling) and not key.isdigit():
            parts[key] = _Name(key, part, label, 0)
    return tuple(parts.values())


def _is_alike(text: str, place: _Place) -> bool:
    """Short names turn up by chance."""
    key, spelling = place.name[:2]
    found = text[place.start : place.end]
    if len(key) >= _SPACED_ANYHOW and not found.islower():
        return True
    if len(key) == 1:
        return found in spelling
    spaces = len(_WRAPPED.sub("", found).split()) - 1
    return not spaces or spaces < len(list(words(spelling)))


def _heads(text: str, places: list[_Place]) -> Iterator[_Place]:
    """Places that do not overlap, and cover every letter and digit that any of `places` does."""
    group: list[_Place] = []
    reach = 0
    for place in sorted(places, key=lambda place: place.start):
        if group and place.start >= reach:
            yield from _shared(text, group, reach) if len(group) > 1 else group
            group = []
        group.append(place)
        reach = max(reach, place.end)
    if group:
        yield from _shared(text, group, reach) if len(group) > 1 else group


def _shared(text: str, group: list[_Place], reach: int) -> Iterator[_Place]:
    """The long and sure among overlapping places give their names to the whole stretch."""

    def weight(place: _Place) -> tuple[float, int]:
        return len(place.name.key) * place.name.confidence**0.5, place.end - place.start

    heads: list[_Place] = []
    whole_names = [place for place in group if place.name.confidence]
    for place in sorted(whole_names or group, key=weight, reverse=True):
        at = bisect(heads, place.start, key=lambda head: head.start)
        if all(
            h.end <= place.start or place.end <= h.start for h in heads[max(at - 1, 0) : at + 1]
        ):
            heads.insert(at, place)
    start = group[0].start
    for head, following in pairwise(heads):
        between = [end for _, end in words(text[head.end : following.start])]
        yield head._replace(start=start, end=head.end + max(between, default=0))
        start = following.start
    yield heads[-1]._replace(start=start, end=reach)
