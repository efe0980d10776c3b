"""The values of a table's cells as JSON and as text, with every digit that they came with."""

import json
from base64 import b64encode
from decimal import Decimal
from math import isfinite
from typing import Any

import orjson

_INTEGERS = range(-(2**63), 2**63)
_OWN_WAY = orjson.OPT_PASSTHROUGH_SUBCLASS | orjson.OPT_PASSTHROUGH_DATETIME


class Number(str):
    """A JSON number as it was spelt, where Python's own could lose a digit or add one."""

    __slots__ = ()


def _integer(digits: str) -> int | Number:
    short = len(digits) <= len(str(_INTEGERS.start))
    return int(digits) if short and int(digits) in _INTEGERS else Number(digits)


_DECODER = json.JSONDecoder(parse_float=Number, parse_int=_integer, strict=False)


def loads(text: str) -> Any:
    """Slower than orjson, which rounds long numbers."""
    return _DECODER.decode(text.removeprefix("\ufeff"))


def dumps(value: Any) -> bytes:
    try:
        return orjson.dumps(value, _unusual, _OWN_WAY)
    except orjson.JSONEncodeError:  # It refuses half a surrogate pair, which JSON can hold.
        if isinstance(value, dict):
            return b"{%b}" % b",".join([b"%b:%b" % (dumps(k), dumps(v)) for k, v in value.items()])
        if isinstance(value, list):
            return b"[%b]" % b",".join(map(dumps, value))
        return json.dumps(value).encode()


def as_text(value: Any) -> str:
    """For a cell of CSV. Null is empty, and lists and objects are JSON."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, float):
        return "" if value is None or value != value else repr(value)
    return dumps(value).decode() if isinstance(value, int | list | dict) else _spelt(value)


def as_python(value: Any) -> Any:
    """With floats for `Number`s. Raises OverflowError for one that no float equals."""
    if type(value) is Number:
        number = float(value)
        is_whole = value.lstrip("-").isdecimal()
        if is_whole or not isfinite(number) or Decimal(repr(number)) != Decimal(value):
            raise OverflowError(value)
        return number
    if type(value) is dict:
        return {key: as_python(inner) for key, inner in value.items()}
    return list(map(as_python, value)) if type(value) is list else value


def _unusual(value: Any) -> Any:
    return orjson.Fragment(str(value)) if isinstance(value, Number | Decimal) else _spelt(value)


def _spelt(value: Any) -> str:
    """Parquet has bytes, dates and durations too."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
