"""Text with its entities highlighted, as HTML for a notebook, a page or the report.

Users' text, labels and ids are escaped here. The style draws the labels, so copying or searching
a page gives only the text.
"""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

HUES = (205, 28, 140, 310, 52, 262, 0, 178, 88, 335, 232, 112)
"""Neighbours in this list lie far apart on the colour wheel."""
DEEPEST = 16
"""An entity inside so many others shows only its label, at its start. That bounds how often
crossing entities are cut into pieces."""
PREVIEW_DOCUMENTS, PREVIEW_CHARACTERS = 20, 20_000

# Tints are translucent and the text inherits its colour, so both light and dark themes serve.
STYLE = """\
.sie-text { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext;
  text-align: start; line-height: 2; }
.sie-text mark { color: inherit; background: hsl(var(--hue) 85% 55% / 0.28); padding: 0.15em 0.2em;
  border-radius: 0.25em; }
.sie-text mark:has(mark) { padding-block: 0.3em; }
.sie-text mark[data-label]::after { content: attr(data-label); unicode-bidi: isolate;
  margin-inline: 0.4em; font: 700 0.68em system-ui, sans-serif; opacity: 0.8; }
.sie-document { margin-block: 0.9em; }
.sie-document + .sie-document { border-top: 1px solid rgb(128 128 128 / 0.3); padding-top: 0.9em; }
.sie-note { font-size: 0.85em; opacity: 0.7; overflow-wrap: anywhere; }
""" + "".join(f".sie-{number} {{ --hue: {hue}; }}\n" for number, hue in enumerate(HUES))

# Jupyter would typeset whatever stands between two dollar signs.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"

Span = tuple[int, int, str, str, float | None]
"""As an Entity: start, end, label, its text (which is not used) and confidence."""
Classes = Mapping[str, str]
"""Each label's CSS class."""


class _Piece(NamedTuple):
    """What is left to draw of the span of that `number`. Longer ones sort first."""

    start: int
    negative_end: int
    number: int


def colours(labels: Iterable[str]) -> Classes:
    """The same labels give the same colours."""
    return {label: f"sie-{at % len(HUES)}" for at, label in enumerate(sorted(labels))}


def highlighted(text: str, spans: Sequence[Span], classes: Classes) -> str:
    """An element that needs STYLE. Spans may nest, and may cross: then the later is in pieces."""
    waiting = sorted(_Piece(span[0], -span[1], number) for number, span in enumerate(spans))
    ends: list[int] = []  # Of the marks that are open, the innermost last.
    parts, at = ['<div class="sie-text">'], 0

    def advance(to: int) -> None:
        nonlocal at
        while ends and ends[-1] <= to:
            parts.append(f"{escape(text[at : ends[-1]], False)}</mark>")
            at = ends.pop()
        parts.append(escape(text[at:to], False))
        at = to

    while waiting:
        start, _, number = heapq.heappop(waiting)
        _, end, label, _, confidence = spans[number]
        advance(start)
        name = escape(label)
        shown = f' data-label="{name}"'
        if len(ends) >= DEEPEST:
            end = start
        elif ends and end > ends[-1]:
            heapq.heappush(waiting, _Piece(ends[-1], -end, number))
            end, shown = ends[-1], ""
        title = name if confidence is None else f"{name} {confidence:.2f}"
        parts.append(f'<mark class="{classes.get(label, "sie-0")}" title="{title}"{shown}>')
        ends.append(end)
    advance(max([len(text), *ends[:1]]))
    return _encodable("".join(parts) + "</div>")


def document(name: object, text: str, spans: Sequence[Span], classes: Classes) -> str:
    """The text under its `name`, unless that is None."""
    heading = "" if name is None else _note(str(name))
    return f'<div class="sie-document">{heading}{highlighted(text, spans, classes)}</div>\n'


def preview(
    documents: Iterable[tuple[object, str, Sequence[Span]]], labels: Iterable[str], count: int = 1
) -> str:
    """For a notebook: the beginning of `count` documents, each a name, a text and its spans."""
    parts: list[str] = []
    classes, room = colours(labels), PREVIEW_CHARACTERS
    for name, text, spans in documents:
        inside = [(a, min(b, room), *rest) for a, b, *rest in spans if a < room]
        parts.append(document(name, text[:room], inside, classes))  # type: ignore[arg-type]
        room -= len(text)
        if room <= 0:
            break
    if room < 0 or len(parts) < count:
        of = f" of {count:,} documents" if count > 1 else ""
        parts.append(_note(f"This is only the beginning{of}. An .html output shows it all."))
    return f'<style>{STYLE}</style><div class="{_NO_MATHS}">{"".join(parts)}</div>'


def _note(text: str) -> str:
    return _encodable(f'<div class="sie-note"><bdi>{escape(text)}</bdi></div>')


def _encodable(html: str) -> str:
    return html.encode(errors="replace").decode()  # JSON input may hold half a surrogate pair.
