"""Reads a rules file, or the mapping that stands for one, and names what is wrong by its line."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sie.errors import SieError
from sie.support.checks import is_series, shown, suggestion
from sie.support.files import PathLike, read_utf8

Source = PathLike | Mapping[str, Mapping[str, Any]]
KEYS = ("names", "regex", "never")
_EXAMPLE = "as in `CUSTOMER: {names: [Zyxo]}`"
_LIST_FILE = re.compile(r"[^\0]{1,200}\.(txt|csv|tsv|lst)")


class Item(NamedTuple):
    """A value, and its place for a message."""

    value: Any
    place: str

    def error(self, problem: str) -> SieError:
        return SieError(f"{self.place}: {problem}")


@dataclass
class Entry:
    """The rules of a label. `names` and `never` are the names, or the file that has them."""

    place: str
    names: list[str] | Path = field(default_factory=list)
    regex: list[Item] = field(default_factory=list)
    never: list[str] | Path = field(default_factory=list)


def entries_of(source: Source) -> dict[str, Entry]:
    """Each label's entry, in the order given. The lists that they name exist, and are not read."""
    if isinstance(source, Mapping):
        top, folder = Item(source, "rules"), Path()
    elif isinstance(source, str | os.PathLike):
        top, folder = _parsed(source), Path(source).parent
    else:
        raise SieError(f"rules is {shown(source)}. Give the path of a YAML file, or a mapping.")
    entries = {}
    for label, rules in _pairs(top, f"Rules need an entry a label, {_EXAMPLE}."):
        if not isinstance(label.value, str) or not label.value.strip():
            raise label.error(f"{shown(label.value)} is no label. Give one, {_EXAMPLE}.")
        entry = entries[label.value] = Entry(label.place)
        remedy = f"{label.value} needs names, regex or never under it, {_EXAMPLE}."
        for key, given in _pairs(rules, remedy):
            if key.value not in KEYS:
                hint = suggestion(key.value, KEYS) or f"Use {', '.join(KEYS)}."
                raise key.error(f"There is no rule {key.value!r}. {hint}")
            read = _patterns(given) if key.value == "regex" else _names(given, folder)
            setattr(entry, key.value, read)
    return entries


def files_of(source: Source, entries: Mapping[str, Entry] | None = None) -> list[Path]:
    """The rules file, and the lists that it names."""
    given = (entries or entries_of(source)).values()
    lists = [names for entry in given for names in (entry.names, entry.never)]
    own = [] if isinstance(source, Mapping) else [Path(source)]
    return own + [path for path in lists if isinstance(path, Path)]


def _parsed(path: PathLike) -> Item:
    """YAML's nodes hold text as it was typed, so NO and 007 stay names, and repeated keys show."""
    try:
        import yaml
    except ImportError:  # as in the lean install
        raise SieError(
            f"{path}: Reading a rules file needs the package pyyaml. Install it, or store the "
            "rules in the model with `sie train --rules`."
        ) from None

    text = read_utf8(path, "Save it as UTF-8.")
    try:
        node = yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "flow" in str(error.context) else error.problem_mark
        line = min(mark.line + 1, len(text.splitlines())) if mark else 1
        raise SieError(
            f"{path}:{line}: is not YAML: {error.problem}. Indent with spaces, and put a pattern, "
            "or a name with signs in it, in 'single quotes'."
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1  # type: ignore[arg-type]
        raise SieError(f"{path}:{line}: has a control character. Remove it.") from None
    return _item(node, str(path)) if node else Item(None, str(path))


class _Node(NamedTuple):
    """A list or mapping of a YAML file."""

    node: Any
    path: str


def _item(node: Any, path: str) -> Item:
    place = f"{path}:{node.start_mark.line + 1}"
    if node.id == "scalar" and node.tag.startswith("!"):
        raise SieError(f"{place}: YAML takes {node.tag} for a tag. Put it in 'single quotes'.")
    return Item(node.value if node.id == "scalar" else _Node(node, path), place)


def _pairs(item: Item, remedy: str) -> Iterator[tuple[Item, Item]]:
    value, pairs = item.value, []
    if isinstance(value, _Node) and value.node.id == "mapping":
        pairs = [(_item(k, value.path), _item(v, value.path)) for k, v in value.node.value]
    elif isinstance(value, Mapping):
        pairs = [(Item(k, item.place), Item(v, f"{item.place}[{k!r}]")) for k, v in value.items()]
    if not pairs or any(isinstance(key.value, _Node) for key, _ in pairs):
        raise item.error(remedy)
    seen = set()
    for key, given in pairs:
        if key.value in seen:
            raise key.error(f"{key.value} is there twice. Join the two.")
        seen.add(key.value)
        yield key, given


def _items(item: Item, remedy: str) -> Iterator[Item]:
    value = item.value
    if isinstance(value, _Node) and value.node.id == "sequence":
        return (_item(node, value.path) for node in value.node.value)
    if isinstance(value, _Node | Mapping) or not is_series(value):
        raise item.error(remedy)
    return (Item(one, f"{item.place}[{number}]") for number, one in enumerate(value))


def _patterns(item: Item) -> list[Item]:
    remedy = "Give a pattern in 'single quotes', or a list of them."
    patterns = []
    for one in [item] if isinstance(item.value, str) else _items(item, remedy):
        if isinstance(one.value, re.Pattern) and isinstance(one.value.pattern, str):
            flags = [name for name in "AIMSX" if one.value.flags & getattr(re, name)]
            one = Item(
                f"(?u{''.join(flags).lower()})".replace("ua", "a") + one.value.pattern, one.place
            )
        if not isinstance(one.value, str):
            raise one.error(remedy)
        if "\b" in one.value:
            raise one.error(
                r"This \b has become a backspace. Put the pattern in 'single quotes' in YAML, "
                "and in a raw string in Python."
            )
        patterns.append(one)
    return patterns


def _names(item: Item, folder: Path) -> list[str] | Path:
    remedy = "Give a list of names, as in [Zyxo, Kestrel Mills], or a file with a name a line."
    if isinstance(item.value, str | os.PathLike):
        path = folder / os.path.expanduser(item.value)  # noqa: PTH111 (Path's raises for ~nobody)
        if not os.path.isfile(path):  # noqa: PTH113 (Path's raises for a long name)
            raise item.error(
                f"There is no file {str(path)[:200]}. {remedy}" if item.value else remedy
            )
        return path
    names = []
    for name in _items(item, remedy):
        if not isinstance(name.value, str):
            raise name.error("A name must be text. Put it in quotes.")
        if _LIST_FILE.fullmatch(name.value) and (folder / name.value).is_file():
            raise name.error(f"{name.value} is a file, in a list of names. Give it alone, no list.")
        names.append(name.value)
    return names
