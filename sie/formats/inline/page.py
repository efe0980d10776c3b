"""A page of highlighted text, which runs no script and needs no other file."""

from sie.data.corpus import Corpus
from sie.data.entities import entities_of
from sie.formats.common.fields import Changes
from sie.support import highlight

HEADER = f"""\
<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Entities</title>
<link rel="icon" href="data:,">
<style>
body {{ max-width: 52rem; margin: auto; padding: 0 1.25rem; font: 16px system-ui, sans-serif; }}
/* A long page opens quickly if only what is in view is laid out. */
.sie-document {{ content-visibility: auto; contain-intrinsic-size: auto 8rem; }}
{highlight.STYLE}</style>
</head>
<body>
""".encode()
FOOTER = b"</body>\n</html>\n"


def render(corpus: Corpus, changes: Changes) -> bytes:
    classes = highlight.colours(corpus.spans.labels)
    rows = zip(corpus.ids, corpus.texts(), entities_of(corpus), strict=True)
    return "".join(highlight.document(*row, classes) for row in rows).encode()
