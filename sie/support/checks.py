"""Checks the values that users give against their annotations, with one wording for all."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

from sie.errors import SieError

_WANTED = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


@dataclass(frozen=True)
class Range:
    """The limits of a number, as in `Annotated[int, Range(1, 10)]`. An open end is excluded."""

    low: float
    high: float = math.inf
    open_low: bool = False
    open_high: bool = False

    def __contains__(self, value: float) -> bool:
        excluded = [self.low] * self.open_low + [self.high] * self.open_high
        return self.low <= value <= self.high and value not in excluded

    def __str__(self) -> str:
        low = f"{'above' if self.open_low else 'from'} {self.low:,}"
        if self.high == math.inf:
            return low if self.open_low else f"{low} up"
        return f"{low} {'and below' if self.open_high else 'to'} {self.high:,}"


class Checked:
    """Makes a dataclass check each field against its annotation."""

    def __post_init__(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            value = checked(field.name, getattr(self, field.name), field.type)
            object.__setattr__(self, field.name, value)


def checked(name: str, value: Any, annotation: Any) -> Any:
    """The value in Python's own types. The items of a collection are left to the caller."""
    kind, limits = annotation, None
    if get_origin(annotation) is Annotated:
        kind, limits = get_args(annotation)
    kinds = [get_origin(k) or k for k in (get_args(kind) if type(kind) is UnionType else [kind])]
    value = plain(value)
    if value is None and NoneType in kinds:
        return None
    if any(_is(value, kind) for kind in kinds) and (limits is None or value in limits):
        return value
    wanted = _WANTED.get(kinds[0], "a list" if kinds[0] is Sequence else "a mapping")
    raise SieError(f"{name} is {shown(value)}. Give {wanted}{f' {limits}' if limits else ''}.")


def plain(value: Any) -> Any:
    """A NumPy number or array as Python's number or list."""
    return value.tolist() if hasattr(value, "tolist") else value


def is_series(value: Any) -> bool:
    """A DataFrame is none, because it would give the names of its columns."""
    single = isinstance(value, str | bytes) or hasattr(type(value), "columns")
    return isinstance(value, Iterable) and not single


def shown(value: Any) -> str:
    """A value for a message of one line."""
    text = repr(value)
    return text if len(text) <= 60 and "\n" not in text else f"of type {type(value).__name__}"


def suggestion(name: object, known: Iterable[str]) -> str | None:
    """A question about the known name that a wrong one is closest to, if any is close."""
    close = get_close_matches(str(name), list(known), 1)
    return f"Did you mean {close[0]!r}?" if close else None


def _is(value: Any, kind: type) -> bool:
    if kind is bool:
        return value in (True, False) if isinstance(value, int) else False
    return not isinstance(value, bool) and isinstance(value, int | float if kind is float else kind)
