"""The page for pasting text and the page of the API. Neither needs any other file."""

import json
from typing import Any

from sie.report.page import render
from sie.serve.tagger import Served
from sie.support import highlight


def paste(needs_token: bool) -> str:
    return render(
        __package__, "paste.html", needs_token=needs_token, highlight_style=highlight.STYLE
    )


def docs(needs_token: bool, api: dict[str, Any]) -> str:
    return render(__package__, "docs.html", needs_token=needs_token, api=api, as_json=json.dumps)


def found(served: Served, text: str) -> str:
    """What the paste page shows under its text."""
    (entities,) = served.entities([text])
    html = highlight.highlighted(text, entities, highlight.colours(served.model.labels))
    return render(__package__, "found.html", html=html, entities=entities)
