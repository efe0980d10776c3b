"""Checks the workflow's settings, and names what is misspelt."""

import re
from collections.abc import Iterable
from typing import Any

import yaml
from jsonschema import Draft202012Validator

from sie.engines.svm.options import Options
from sie.errors import SieError
from sie.settings import ENGINES, Settings
from sie.support.checks import suggestion
from sie.workflow import HOME

Config = dict[str, Any]


def schema() -> Config:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    rules = yaml.load((HOME / "workflow" / "schema.yaml").read_bytes(), loader)
    for section in (rules, rules["properties"]["corpora"]["additionalProperties"]):
        section["properties"] |= {engine: {"type": "object"} for engine in ENGINES}
    return rules


def checked(config: Config) -> Config:
    """The settings with their proper types. The first mistake raises an error that names it."""
    rules = schema()
    config = _typed(config, rules)
    for error in Draft202012Validator(rules).iter_errors(config):
        where = "".join(f"{key}: " for key in error.absolute_path)
        if error.validator == "additionalProperties":
            known = error.schema["properties"]
            key = next(key for key in error.instance if key not in known)
            raise SieError(f"config: {where}{unknown('setting', key, known)}")
        if "propertyNames" in error.schema_path:
            raise SieError(
                f"config: {where}{error.instance!r} is not {error.schema['description']}."
            )
        raise SieError(f"config: {where}{error.message}.")
    _check_svm(config, "")
    for name, entry in config["corpora"].items():
        _check_svm(entry, f"corpora: {name}: ")
    return config


def _check_svm(section: Config, where: str) -> None:
    """Other engines check their options as they train. No stage of this one sees them all."""
    given = {key: value for key, value in section.get("svm", {}).items() if value is not None}
    try:
        Settings("svm", options=given).applied_to(Options())
    except SieError as error:
        raise SieError(f"config: {where}svm: {error}") from None


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """A message about a name that is not one of `known`."""
    known = list(known)
    hint = suggestion(name, known) or f"The config has {', '.join(known) or 'none'}."
    return f"There is no {kind} {name!r}. {hint}"


def _typed(value: Any, rules: Any) -> Any:
    """YAML's `1e-4`, and every nested value of `--config`, arrive as strings."""
    rules = rules if isinstance(rules, dict) else {}
    if isinstance(value, dict):
        known, other = rules.get("properties", {}), rules.get("additionalProperties")
        return {key: _typed(item, known.get(key, other)) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item, rules.get("items")) for item in value]
    if value is None and rules.get("type") == "object":
        return {}
    if not isinstance(value, str):
        return value
    if value in ("", "null"):
        return None
    if "string" in rules.get("type", ()):
        return value
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return {"true": True, "false": False}.get(value.lower(), value)
