"""Checks what Python callers give, and names the row that is wrong.

Rows are searched one by one only after the work on all of them at once has failed.
"""

import os
from collections.abc import Iterable, Mapping, Sized
from collections.abc import Set as AbstractSet
from numbers import Integral
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from sie.errors import SieError
from sie.support.checks import Range, checked, is_series, shown

_CONFIDENCE = Annotated[float | None, Range(0, 1)]


def wrong(name: str, value: object, remedy: str) -> SieError:
    """The error for a `value`, which the caller knows as `name`."""
    plain = value.item() if isinstance(value, np.generic) else value
    return SieError(f"{name} is {shown(plain)}. {remedy}")


def check_rows(rows: Any, name: str, remedy: str) -> None:
    """Refuses what has no rows, and what would give letters, keys or column names for them."""
    if type(rows) is list:  # The usual case, spared the slower tests.
        return
    if hasattr(type(rows), "columns"):
        raise wrong(name, rows, 'Give one of its columns, as table["name"].')
    if not is_series(rows) or isinstance(rows, Mapping):
        raise wrong(name, rows, remedy)


def check_texts(texts: Any) -> None:
    check_rows(texts, "texts", "Give a list of strings. For one text, use Model.tag or [text].")


def has_index(rows: object) -> bool:
    """Whether it is a pandas Series, told without importing pandas."""
    return hasattr(type(rows), "iloc") and not hasattr(type(rows), "columns")


def filled(series: Any) -> list[Any]:
    """Its texts, with "" for those that are missing."""
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    return ["" if is_missing else text for text, is_missing in pairs]


def wrong_text(name: str, text: object) -> SieError:
    if isinstance(text, bytes | bytearray):
        return wrong(name, text, "Decode it to a string first.")
    return wrong(name, text, 'A text must be a string; give "" for one that is missing.')


def check_sentences(sentences: Any, name: str) -> None:
    check_rows(sentences, name, "Give a list of tokens a sentence. For raw text, use Model.tag.")


def is_row_type(kind: type) -> bool:
    """Whether it can be a sentence: items in order, which are not letters or keys."""
    if kind is list:
        return True
    unfit = issubclass(kind, str | bytes | Mapping | AbstractSet) or hasattr(kind, "columns")
    return issubclass(kind, Sized) and not unfit


def check_strings(
    rows: Iterable[Any], name: str, first: int, row_remedy: str, item_remedy: str
) -> None:
    """Refuses the first row that is not a list of strings. Rows are numbered from `first`."""
    for number, row in enumerate(rows, first):
        if not is_row_type(type(row)) or not np.iterable(row):
            raise wrong(f"{name}[{number}]", row, row_remedy) from None
        for place, item in enumerate(row):
            if not isinstance(item, str):
                raise wrong(f"{name}[{number}][{place}]", item, item_remedy) from None


def document_ids(ids: Any, count: int) -> list[Any]:
    """Plain strings or integers for `count` documents; by default "1", "2" and so on."""
    if ids is None:
        return [str(number + 1) for number in range(count)]
    check_rows(ids, "ids", "Give a list with an id for each text.")
    given = list(ids)
    if len(given) != count:
        raise SieError(f"There are {count:,} texts and {len(given):,} ids. Give an id for each.")
    if set(map(type, given)) <= {str, int}:
        return given
    for number, name in enumerate(given):
        if not isinstance(name, str) and not _is_integer(name):
            raise wrong(f"ids[{number}]", name, "An id must be a string or an integer.")
    return [str(name) if isinstance(name, str) else int(name) for name in given]


def row_choice(numbers: Any, count: int, unit: str) -> NDArray[np.int64]:
    """Numbers of some of `count` rows. Negative ones count from the end, as in a list."""
    if not (isinstance(numbers, np.ndarray) and numbers.ndim == 1 and numbers.dtype.kind == "i"):
        check_rows(numbers, "numbers", f"Give a list of the {unit}' numbers.")
        numbers = np.fromiter(numbers, object)
        for place, number in enumerate(numbers):
            if not _is_integer(number):
                raise wrong(f"numbers[{place}]", number, f"Give the {unit}' numbers, from 0.")
    if len(outside := np.flatnonzero((numbers < -count) | (numbers >= count))):
        remedy = f"There are {count:,} {unit}, numbered from 0."
        raise wrong(f"numbers[{outside[0]}]", numbers[outside[0]], remedy)
    return numbers.astype(np.int64) % max(count, 1)


def confidence(value: Any) -> float | None:
    """A `min_confidence` as a plain float."""
    return None if value is None else checked("min_confidence", value, _CONFIDENCE)


def check_path(path: Any) -> None:
    if not isinstance(path, str | os.PathLike):
        raise wrong("path", path, "Give a file's name, as a string or a Path.")


def _is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
