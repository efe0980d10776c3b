"""Fills a page's template. Values are escaped, so users' text stays text."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from sie import __version__


def render(package: str, template: str, **values: Any) -> str:
    """Fills `templates/{template}` of `package`, which extends `base.html`."""
    page = _environment(package).get_template(template).render(version=__version__, **values)
    return page.encode(errors="replace").decode()  # JSON input may hold half a surrogate pair


@cache
def _environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("sie.report")])
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment
