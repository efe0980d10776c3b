"""The routes that Label Studio calls.

Before it shows a task, it calls /health and /setup, and then /predict unless the task has a
prediction of the version that /setup gave. Its calls also hold its own address and a key, which are
never used. Every route works from its request alone, so projects can share a server.
"""

import hashlib
import json
import logging
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response

from sie.data.corpus import Corpus
from sie.data.entities import Entity
from sie.errors import SieError
from sie.serve import openapi
from sie.serve.guard import read_object
from sie.serve.label_studio.learning import Learner
from sie.serve.label_studio.setup import Field, fields_of
from sie.serve.tagger import Served, Tagger, batches
from sie.uncertainty import FLOOR, doubt_of

log = logging.getLogger(__name__)


def add_routes(app: FastAPI, tagger: Tagger, learner: Learner | None) -> None:
    @app.post("/setup", openapi_extra=openapi.SETUP, response_model=None)
    async def setup(request: Request) -> dict[str, str]:
        """For Label Studio: checks a project's setup, and names the model's version."""
        fields = _fields((await read_object(request)).get("schema"))
        if learner:
            learner.wake()
        elif served := tagger.served:
            labels = served.model.labels
            if lost := [name for name in labels if not any(f.place_of(name) for f in fields)]:
                _warn_once(
                    f"A Label Studio project has no label {', '.join(lost)}, so those entities "
                    "are left out. Add it, or name it in a <Label>'s predicted_values."
                )
        return {"model_version": _version(tagger.served, fields)}

    @app.post("/predict", openapi_extra=openapi.PREDICT)
    async def predict(request: Request) -> Response:
        """For Label Studio: pre-annotates tasks."""
        body = await read_object(request)
        fields, tasks, served = _fields(body.get("label_config")), body.get("tasks"), tagger.served
        if not isinstance(tasks, list):
            raise HTTPException(422, "The body has no list of tasks. /docs shows what to send.")
        results = await tagger.in_thread(lambda: ", ".join(_results(served, fields, tasks)))
        return Response(f'{{"results": [{results}]}}', media_type="application/json")

    @app.post("/webhook", response_model=None)
    async def webhook() -> dict[str, str]:
        """For Label Studio: with --learn, looks for new annotations at once. It reads no body."""
        if learner:
            learner.wake()
        return {}


def _fields(setup: Any) -> list[Field]:
    try:
        return fields_of(setup)
    except SieError as error:
        _warn_once(str(error))  # Label Studio shows its user only the status.
        raise HTTPException(422, str(error)) from None


@lru_cache(maxsize=16)
def _warn_once(message: str) -> None:
    log.warning(message)


def _version(served: Served | None, fields: list[Field]) -> str:
    if served is None:
        return "sie-untrained"
    return f"sie-{hashlib.sha256(ascii((served.version, fields)).encode()).hexdigest()[:12]}"


def _results(served: Served | None, fields: list[Field], tasks: list[Any]) -> Iterator[str]:
    """The JSON of each task's predictions.

    Without a model there are none. An empty one would be kept, and a task that is opened from the
    list gets no other once it has one.
    """
    if served is None:
        yield from ["[]"] * len(tasks)
        return
    version = _version(served, fields)
    found = [_weighed(served, [field.text_of(task) or "" for task in tasks]) for field in fields]
    for task, *own in zip(tasks, *found, strict=True):
        regions = [
            region
            for field, (entities, _) in zip(fields, own, strict=True)
            for region in _regions(field, entities)
        ]
        score = round(1 / (1 + sum(doubt for _, doubt in own)), 4)
        prediction = {"result": regions, "score": score, "model_version": version}
        has_text = any(field.text_of(task) is not None for field in fields)
        yield json.dumps([prediction] * has_text)


def _weighed(served: Served, texts: list[str]) -> Iterator[tuple[list[Entity], float]]:
    """Each text's entities, and the doubt by which `sie tag --most-uncertain` would choose it."""
    for batch in batches(texts):
        doubts = doubt_of(served.model.annotate(Corpus.from_texts(batch), FLOOR)).clip(0)
        yield from zip(served.entities(batch), doubts.tolist(), strict=True)


def _regions(field: Field, entities: list[Entity]) -> Iterator[dict[str, Any]]:
    for number, entity in enumerate(entities):
        if place := field.place_of(entity.label):
            control, label = place
            value = {"start": entity.start, "end": entity.end, "text": entity.text}
            yield {
                "id": f"{field.name}-{number}",
                "from_name": control,
                "to_name": field.name,
                "type": "labels",
                "value": value | {"labels": [label]},
            } | ({} if entity.confidence is None else {"score": entity.confidence})
