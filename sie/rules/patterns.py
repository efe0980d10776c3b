"""Regular expressions, as Python reads them, but spared the commonest ways to take for ever.

Those show only in a pattern's tree, so this uses the parser and compiler inside `re`.
"""

import re
import warnings
from collections.abc import Iterator
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

Item = tuple[Any, Any]
"""An operation of the tree, and its argument."""

LONG_RUN = 40
_CHARACTER = (_parser.LITERAL, _parser.NOT_LITERAL, _parser.IN, _parser.ANY)
_BACKTRACKING = (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
_REPEATS = (*_BACKTRACKING, _parser.POSSESSIVE_REPEAT)
_ZERO_WIDTH = (_parser.AT, _parser.ASSERT, _parser.ASSERT_NOT)
_REFERS_BACK = re.compile(r"\\[1-9]|\(\?P=|\(\?\(")


class Pattern:
    """Raises `re.error`, with the reason, for a `source` that cannot serve."""

    def __init__(self, source: str) -> None:
        try:
            with warnings.catch_warnings(action="error", category=FutureWarning):
                re.compile(source)
                tree = _parser.parse(source)
        except FutureWarning as warning:  # as for [[:alpha:]], which Python misreads
            raise re.error(f"{warning}. Put a backslash before that sign") from None
        except (OverflowError, RecursionError, ValueError) as error:
            raise re.error(str(error)) from None
        if not tree.getwidth()[1]:
            raise re.error("it matches no character")
        items = list(_ungrouped(tree))
        if any(map(_is_ambiguous, items[:-1])):
            raise re.error(
                "it repeats a repeat, which can take for ever. Require something between the "
                r"repeats, as in \w+(\s\w+)*"
            )
        self.source, self._skip = source, None
        signs = (chr(code) for operation, code in items if operation is _parser.LITERAL)
        self._needed = [sign for sign in signs if sign.lower() == sign.upper()]
        if not _REFERS_BACK.search(source) and (guarded := _guarded(items, tree.state)):
            tree, self._skip = guarded
        self._compiled: re.Pattern[str] = _compiler.compile(tree)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The matches, less the white space at their edges. Empty ones are left out."""
        if not all(map(text.__contains__, self._needed)):
            return
        for match in self._compiled.finditer(text):
            found = match[0]
            if (size := len(found.strip())) and not (self._skip and match.start(self._skip) >= 0):
                start = match.end() - len(found.lstrip())
                yield start, start + size


def _ungrouped(tree: Any) -> Iterator[Item]:
    for operation, argument in tree:
        if operation is _parser.SUBPATTERN and not any(argument[1:3]):  # It sets no flags.
            yield from _ungrouped(argument[-1])
        else:
            yield operation, argument


def _is_endless(item: Item, repeats: tuple[Any, ...] = _BACKTRACKING) -> bool:
    return item[0] in repeats and item[1][1] is _parser.MAXREPEAT


def _is_ambiguous(item: Item) -> bool:
    r"""Whether it is like (\w+\s?)+, which can share out a word in exponentially many ways."""
    if not _is_endless(item):
        return False
    body = list(_ungrouped(item[1][-1]))
    needed = [part for part in body if not (part[0] in _REPEATS and part[1][0] == 0)]
    return len(needed) < 2 and any(map(_is_endless, needed or body))


def _guarded(items: list[Item], state: Any) -> tuple[Any, int] | None:
    r"""A tree with the same matches, and the number of a group that marks those to be ignored.

    A search tries [\w.]+@ at each character of a run, and reads the rest of the run each time. But
    what fails at a run's start fails further in too, so the tree matches a long run instead.
    """

    def tree(*parts: Item) -> Any:
        return _parser.SubPattern(state, list(parts))

    lead = 0
    while lead < len(items) and items[lead][0] in _CHARACTER + _ZERO_WIDTH:
        lead += 1
    if lead >= len(items) - 1 or not _is_endless(items[lead], _REPEATS):
        return None
    body = list(_ungrouped(items[lead][1][-1]))
    if len(body) != 1 or body[0][0] not in _CHARACTER:
        return None
    # The run's last characters may be the lead of a match whose own run lies beyond.
    spared = tree(*items[:lead]).getwidth()[0] + 1
    group = state.opengroup()
    state.closegroup(group, tree())
    skip = tree(
        (_parser.MAX_REPEAT, (LONG_RUN, _parser.MAXREPEAT, tree(*body))),
        (_parser.ASSERT, (1, tree(*body * spared))),
        (_parser.SUBPATTERN, (group, 0, 0, tree())),
    )
    return tree(*items[:lead], (_parser.BRANCH, (None, [tree(*items[lead:]), skip]))), group
