"""Draws figures as SVG, in one style, with the same bytes on every run."""

import io
import warnings
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"]

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sie",
    "font.size": 10,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
}


def svg(draw: Callable[[Figure], object], size: tuple[float, float] = (6.4, 4.0)) -> str:
    """What `draw` puts on an empty figure of `size` inches. A `$` in its text is only a `$`."""
    text = io.StringIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The viewer's fonts draw the text.
        figure = Figure(size, layout="constrained")
        draw(figure)
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def data_uri(figure: str) -> str:
    """An SVG figure as the `src` of an `<img>`."""
    return f"data:image/svg+xml;base64,{b64encode(figure.encode()).decode()}"
