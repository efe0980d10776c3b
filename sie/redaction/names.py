"""The names that were found in one document: where else they stand, and what replaces them."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import chain, compress, pairwise
from operator import attrgetter
from typing import NamedTuple

from sie.redaction.search import index_of, search
from sie.redaction.words import key_of, words

_PERSON = re.compile(r"^per|person|people|name|patient|doctor|customer|client|employee", re.I)
"""Labels whose names have parts that are names in any letter case."""
_HYPHENS = re.compile("[-/\N{HYPHEN}-\N{EM DASH}]")
_WRAPPED = re.compile("[-\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{SOFT HYPHEN}][ \t\r]*\n[\\s>]*")
_SPACED_ANYHOW = 6
"""Letters from which a capitalised name may have spaces inside its words: not "As a" for Asa."""
_TELLING = 4
"""Digits from which a number is sought in other fields."""
_LIKELY, _CREDIBLE = 0.5, 0.2
"""No threshold of `sie tag` is below the second, and a name that likely is never a mere word."""
_SHORT = 4
"""Letters of a name that is easily an ordinary word too."""
_OFTEN, _VERY_OFTEN = 3, 10
"""Uses in lower case that make a common word of a doubtful name that is short, or of any."""
_SHORTEST_PART, _SHORTEST_SURNAME = 3, 2
_PARTICLE = 3
_START, _CONFIDENCE = attrgetter("start"), attrgetter("confidence")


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
        self._ordinary: Set[str] = frozenset()
        self._common: Set[str] = frozenset()
        self._owners: dict[tuple[str, str], list[_Name]] = {}
        self._stand_ins: dict[str, str] = {}
        self._counts: dict[str, int] = {}
        direct = self._learn(finds)
        self._listed, self._index = list(self._names.values()), index_of(self._names)
        self._has_number = any(map(str.isdigit, self._names))
        if others := self._recurrences(text, direct):
            self._note_words(direct, others)
        heads = _heads(text, direct + self._to_hide(text, others))
        for name in {head.name for head in heads if pseudonyms}:
            for part in _parts(name.spelling, name.label):
                self._owners.setdefault((part.key, part.label), []).append(name)
        self._own = [self._edit(text, head) for head in heads]

    def __bool__(self) -> bool:
        return bool(self._names)

    def edits(self, text: str) -> list[Edit]:
        """What to replace in the document's text, or in another of its strings."""
        if not self._names or text == self.text:
            return self._own
        if (text.isdigit() and not self._has_number) or not (places := self._recurrences(text)):
            return []
        places = [p for p in places if len(p.name.key) >= _TELLING or not p.name.key.isdigit()]
        return [self._edit(text, head) for head in _heads(text, self._to_hide(text, places))]

    def hidden(self, text: str) -> str:
        return edited(text, self.edits(text))

    def _learn(self, finds: list[Find]) -> list[_Place]:
        """Notes the names and then their parts. A name has the label of its surest find."""
        places, found, names = [], {}, self._names
        for start, end, label, confidence in sorted(finds, key=_CONFIDENCE, reverse=True):
            spelling = self.text[start:end]
            key, found[spelling, label] = key_of(spelling) or spelling, _parts(spelling, label)
            if key not in names:
                names[key] = _Name(key, spelling, label, confidence)
            places.append(_Place(start, end, label, names[key]))
        for part in chain.from_iterable(found.values()):
            known = names.setdefault(part.key, part)
            if not known.confidence and _is_person(part.label) and not _is_person(known.label):
                names[part.key] = part
        return places

    def _recurrences(self, text: str, direct: Sequence[_Place] = ()) -> list[_Place]:
        """Other than the `direct` places, and than parts that stand in their whole name."""
        if not (matches := search(self._index, text)):
            return []
        places, reach, known = [], 0, {place[:2] for place in direct}
        for start, end, number in matches:
            name = self._listed[number]
            if (start, end) not in known:
                if (end <= reach and not name.confidence) or not _is_alike(text[start:end], name):
                    continue
                places.append(_Place(start, end, name.label, name))
            if name.confidence and end > reach:
                reach = end
        return places

    def _note_words(self, direct: list[_Place], others: list[_Place]) -> None:
        """Tells from the document's own use which doubtful names and parts are words as well."""
        plain = [p.name for p in others if _is_plain_word(self.text, p.start, p.end)]
        # "Bank" of "Acme Bank" names nothing alone, if the document also speaks of a bank.
        self._ordinary = {n.key for n in plain if not n.confidence and not _is_person(n.label)}
        if len(plain) < _OFTEN:
            return
        # Else one "De Smet", or one doubt about a "The", would take every article with it.
        uses, sure = Counter(place.name.key for place in direct + others), self._sure_keys()
        self._common = {
            name.key
            for name, count in Counter(plain).items()
            if count >= (_OFTEN if name.confidence and len(name.key) <= _SHORT else _VERY_OFTEN)
            and 2 * count > uses[name.key]
            and name.spelling.isalpha()
            and name.key not in sure
        }

    def _sure_keys(self) -> set[str]:
        """Those of credible names, and of their parts but for particles, as in "De Smet"."""
        keys: set[str] = set()
        for name in self._listed:
            if name.confidence >= _CREDIBLE:
                parts = [part.key for part in _parts(name.spelling, name.label)]
                keys.update([name.key], parts[-1:], (key for key in parts if len(key) > _PARTICLE))
        return keys

    def _to_hide(self, text: str, places: list[_Place]) -> list[_Place]:
        """A common word is spared only in lower case."""
        places = [
            place
            for place in places
            if place.name.key not in self._ordinary
            and not (place.name.key in self._common and text[place.start : place.end].islower())
        ]
        if self._permitted and places:
            return list(compress(places, self._permitted(text, [place[:3] for place in places])))
        return places

    def _edit(self, text: str, place: _Place) -> Edit:
        if not self._pseudonyms:
            return Edit(place.start, place.end, place.label)
        name = place.name
        if len(owners := self._owners.get((name.key, name.label), [])) == 1:
            name = owners[0]  # A surname alone is that person, if only one has it.
        if name.key not in self._stand_ins:
            self._counts[name.label] = number = self._counts.get(name.label, 0) + 1
            self._stand_ins[name.key] = f"{name.label}_{number}"
        gap = "_" * text[place.end : place.end + 1].isdigit()  # lest Ann2 pass for PER_12
        return Edit(place.start, place.end, self._stand_ins[name.key] + gap)


def _trimmed(text: str, find: Find) -> Find | None:
    """Punctuation names nobody, so it goes only with a likely find."""
    start, end, label, confidence = find
    if confidence >= _LIKELY or (text[start].isalnum() and text[end - 1].isalnum()):
        return find
    inside = words(text[start:end])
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


def _is_alike(found: str, name: _Name) -> bool:
    """Short names turn up by chance."""
    key, spelling = name[:2]
    if found == spelling or (len(key) >= _SPACED_ANYHOW and not found.islower()):
        return True
    if len(key) == 1:
        return found in spelling
    spaces = len(_WRAPPED.sub("", found).split()) - 1
    return not spaces or spaces < len(words(spelling))


def _heads(text: str, places: list[_Place]) -> list[_Place]:
    """Places that do not overlap, and cover every letter and digit that any of `places` does."""
    groups: list[list[_Place]] = []
    reach = 0
    for place in sorted(places, key=_START):
        if place.start >= reach:
            groups.append([place])
        else:
            groups[-1].append(place)
        if place.end > reach:
            reach = place.end
    return [head for group in groups for head in (_shared(text, group) if group[1:] else group)]


def _shared(text: str, group: list[_Place]) -> Iterator[_Place]:
    """The long and sure among overlapping places give their names to the whole stretch."""

    def weight(place: _Place) -> tuple[float, int]:
        return len(place.name.key) * place.name.confidence**0.5, place.end - place.start

    heads: list[_Place] = []
    whole_names = [place for place in group if place.name.confidence]
    for place in sorted(whole_names or group, key=weight, reverse=True):
        at = bisect(heads, place.start, key=_START)
        if all(
            h.end <= place.start or place.end <= h.start for h in heads[max(at - 1, 0) : at + 1]
        ):
            heads.insert(at, place)
    start = group[0].start
    for head, following in pairwise(heads):
        between = [end for _, end in words(text[head.end : following.start])]
        yield head._replace(start=start, end=head.end + max(between, default=0))
        start = following.start
    yield heads[-1]._replace(start=start, end=max(place.end for place in group))
