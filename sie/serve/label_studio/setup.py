"""A project's labelling setup: which fields of a task are texts, and what labels they take."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

from sie.errors import SieError


class Control(NamedTuple):
    """A `<Labels>` tag. `labels` gives, for each name of a label, what an annotation calls it.

    It is empty if the labels come from each task, and any is then allowed.
    """

    name: str
    labels: Mapping[str, str]


class Field(NamedTuple):
    """A `<Text>` tag: its name, the key of a task's data that it shows, and what labels it."""

    name: str
    key: str
    controls: list[Control]

    def text_of(self, task: Any) -> str | None:
        data = task.get("data") if isinstance(task, dict) else None
        if isinstance(data, dict) and self.key in data:
            data = data[self.key]
        else:
            for step in self.key.split("."):
                data = data.get(step) if isinstance(data, dict) else None
        return data if isinstance(data, str) else None

    def place_of(self, label: str) -> tuple[str, str] | None:
        """The control that has a model's label, and its name for it. Letter case counts last."""
        for spelling in (label, label.casefold()):
            for control in self.controls:
                if spelling in control.labels:
                    return control.name, control.labels[spelling]
        return next(
            ((control.name, label) for control in self.controls if not control.labels), None
        )


def fields_of(setup: Any) -> list[Field]:
    """Text that Label Studio loads from a link is left out: the server fetches no address."""
    try:
        root = ElementTree.fromstring(setup)
    except (ElementTree.ParseError, TypeError, ValueError):
        raise SieError("The labelling setup is missing, or is not XML.") from None
    fields = {
        tag.get("name"): Field(tag.get("name", ""), tag.get("value", "").strip()[1:], [])
        for tag in root.iter("Text")
        if tag.get("value", "").strip().startswith("$") and tag.get("valueType") != "url"
    }
    for tag in root.iter("Labels"):
        for name in fields.keys() & tag.get("toName", "").split(","):
            fields[name].controls.append(Control(tag.get("name", ""), _labels(tag)))
    if not (labelled := [field for field in fields.values() if field.controls]):
        raise SieError(
            "The labelling setup has no <Labels> for a <Text> that tasks hold themselves, not as a "
            "link. Use Label Studio's template Named Entity Recognition."
        )
    return labelled


def _labels(control: ElementTree.Element) -> dict[str, str]:
    """`predicted_values` is Label Studio's way to list what models call a label."""
    labels: dict[str, str] = {}
    for tag in control.iter("Label"):
        if stored := tag.get("alias") or tag.get("value"):
            for name in (tag.get("value", stored), *tag.get("predicted_values", "").split(",")):
                labels.setdefault(name.strip(), stored)
            labels[stored] = stored
    return {name.casefold(): stored for name, stored in labels.items()} | labels
