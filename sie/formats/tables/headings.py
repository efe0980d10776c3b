"""Which columns hold a table's texts and ids, and what its other columns are called in output."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)

TEXT_KEYS = ("text", "data", "content", "source_text", "full_text", "sentence")
TEXT_HEADINGS = frozenset(TEXT_KEYS) | {
    *("body", "comment", "description", "document", "message", "note", "notes", "review"),
    *("contents", "sentences", "texts", "tweet"),
}
OF_DOCUMENTS = ("id", "text", "entities")
OF_ENTITIES = ("document", "start", "end", "label", "text", "confidence")
ROWS = ("documents", "entities")
"""What a row of output can stand for."""
KEPT = "input_"
"""Goes before the name of a field that would be taken for one of the output's own."""
_SHOWN = 12


def plain(name: object) -> str:
    return str(name).strip().casefold().replace(" ", "_")


def named(names: Collection[Name], wanted: Hashable) -> Name | None:
    """The column of that name or, if there is none, the first that differs only in case."""
    exact = (name for name in names if name == wanted)
    return next(exact, next((name for name in names if plain(name) == plain(wanted)), None))


def text_column(names: Collection[Name], given: Hashable | None) -> Name | None:
    """The one that was `given`, or "text", or the only one that is named as texts often are."""
    if (found := named(names, "text" if given is None else given)) is not None or given is not None:
        return found
    likely = [name for name in names if plain(name) in TEXT_HEADINGS]
    return likely[0] if len(likely) == 1 else None


def not_found(kind: str, given: object, names: Iterable[object], option: str = "") -> str:
    """The message for a table without its `kind` of column, which is "text" or "id"."""
    shown = [f"{name!s:.40}" for name in names]
    listed = f" It has {', '.join(shown[:_SHOWN])}{', ...' * (len(shown) > _SHOWN)}." * bool(shown)
    problem = "Its names do not tell which column has the text."
    if given is not None:
        problem = f"It has no column {given!r}."
    return f"{problem}{listed} Name the {kind}'s column with {option or f'--{kind}-column'}."


def apart(names: Sequence[Name], taken: Collection[str]) -> dict[Name, str]:
    """New names for those that are `taken`."""
    used, renamed = {*names, *taken}, {}
    for name in filter(taken.__contains__, names):
        new = f"{KEPT}{name}"
        while new in used:
            new = KEPT + new
        used.add(new)
        renamed[name] = new
    return renamed
