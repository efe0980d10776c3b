"""What the routes take and give, in OpenAPI's terms.

The routes read and write their JSON themselves: FastAPI's models would double the cost of a short
request, and repeat a refused text in their answer.
"""

from collections.abc import Collection
from typing import Any

Schema = dict[str, Any]


def _value(kind: str, description: str) -> Schema:
    return {"type": kind, "description": description}


def _list(items: Schema, description: str) -> Schema:
    return _value("array", description) | {"items": items}


def _object(optional: Collection[str] = (), /, **fields: Schema) -> Schema:
    required = [name for name in fields if name not in optional]
    return {"type": "object", "properties": fields, "required": required}


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


def _operation(takes: Schema, example: Schema, gives: Schema, **more: str) -> Schema:
    refusals = {
        "400": "The body is not JSON.",
        "413": "The body is too large.",
        "422": "The body has the wrong fields.",
        **more,
    }
    refusal = _json(_object(detail=_value("string", "The cause, and what to do.")))
    return {
        "requestBody": {"required": True, **_json(takes | {"examples": [example]})},
        "responses": {"200": _json(gives)}
        | {status: {"description": text, **refusal} for status, text in refusals.items()},
    }


_TEXT = "Maria Lopez moved to Leeds in 2019."
_ENTITY = _object(
    ["confidence"],
    start=_value("integer", "Where it begins in its text."),
    end=_value("integer", "Where the rest of the text begins."),
    label=_value("string", "Its kind."),
    text=_value("string", "The text from start to end."),
    confidence=_value("number", "From 0 to 1, if the engine gives one."),
)
TAG = _operation(
    _object(texts=_list({"type": "string"}, "One for each document.")),
    {"texts": [_TEXT]},
    _object(documents=_list(_object(entities=_list(_ENTITY, "By start.")), "One for each text.")),
    **{"503": "With --learn: nothing is annotated yet."},
)
_STATUS = _value("string", '"ready"; or, with --learn and no model, "waiting for annotations".')
HEALTH = {"responses": {"200": _json(_object(status=_STATUS))}}

_SETUP = _value("string", "The project's labelling setup, in XML.")
_VERSION = _value("string", "With --learn, it changes with the model.")
_EXAMPLE_SETUP = (
    "<View><Labels name='label' toName='text'><Label value='PERSON'/></Labels>"
    "<Text name='text' value='$text'/></View>"
)
_PREDICTION = _object(
    result=_list({"type": "object"}, "Label Studio's regions."),
    score=_value("number", "From 0 to 1. Annotate the lowest first."),
    model_version=_value(
        "string", "The backend's name, which Label Studio needs to sort by score."
    ),
)
SETUP = _operation(
    _object(schema=_SETUP), {"schema": _EXAMPLE_SETUP}, _object(model_version=_VERSION)
)
PREDICT = _operation(
    _object(
        tasks=_list(_object(data=_value("object", "Its fields.")), "Label Studio's tasks."),
        label_config=_SETUP,
    ),
    {"tasks": [{"data": {"text": _TEXT}}], "label_config": _EXAMPLE_SETUP},
    _object(
        results=_list(
            _PREDICTION | {"type": ["object", "array"]},
            "One for each task, or [] if it has no text or there is no model yet.",
        )
    ),
)


def require_token(api: Schema, public: Collection[str]) -> None:
    schemes = {name: {"type": "http", "scheme": name} for name in ("bearer", "basic")}
    api.setdefault("components", {})["securitySchemes"] = schemes
    for path in api["paths"].keys() - public:
        for operation in api["paths"][path].values():
            operation["security"] = [{name: []} for name in schemes]
            operation["responses"]["401"] = {"description": "The token is missing or wrong."}
