"""The routes that Label Studio calls.

Before it shows a task, it calls /health and /setup, and then /predict unless the task has a
prediction of the version that /setup gave. But it sorts and samples tasks only by predictions whose
version is the name that the user gave the backend. So predictions bear that name, which /setup
never gives, and each is made afresh.

Its calls also hold its own address and a key, which are never used.
"""

import json
import logging
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response

from sie import __version__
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

NAME = "sie"
"""What users are told to call the backend. Only a learner can ask its project for the real name."""


def add_routes(app: FastAPI, tagger: Tagger, learner: Learner | None) -> None:
    @app.post("/setup", openapi_extra=openapi.SETUP, response_model=None)
    async def setup(request: Request) -> dict[str, str]:
        """For Label Studio: checks a project's setup, and names the model's version."""
        fields = _fields((await read_object(request)).get("schema"))
        if learner:
            learner.wake()
            return {"model_version": f"sie {learner.version}"}
        if served := tagger.served:
            labels = served.model.labels
            if lost := [name for name in labels if not any(f.place_of(name) for f in fields)]:
                _warn_once(
                    f"A Label Studio project has no label {', '.join(lost)}, so those entities "
                    "are left out. Add it, or name it in a <Label>'s predicted_values."
                )
        return {"model_version": f"sie {__version__}"}

    @app.post("/predict", openapi_extra=openapi.PREDICT)
    async def predict(request: Request) -> Response:
        """For Label Studio: pre-annotates tasks."""
        body = await read_object(request)
        fields, tasks, served = _fields(body.get("label_config")), body.get("tasks"), tagger.served
        if not isinstance(tasks, list):
            raise HTTPException(422, "The body has no list of tasks. /docs shows what to send.")
        name = (learner and learner.backend_name) or NAME
        results = await tagger.in_thread(lambda: ", ".join(_results(served, name, fields, tasks)))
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


def _results(
    served: Served | None, name: str, fields: list[Field], tasks: list[Any]
) -> Iterator[str]:
    """The JSON of each task's prediction, or an empty list.

    Without a model there is none. One without regions would be kept, and a task that is opened
    from the list gets no other once it has one.
    """
    if served is None:
        yield from ["[]"] * len(tasks)
        return
    found = [_weighed(served, [field.text_of(task) or "" for task in tasks]) for field in fields]
    for task, *own in zip(tasks, *found, strict=True):
        regions = [
            region
            for field, (entities, _) in zip(fields, own, strict=True)
            for region in _regions(field, entities)
        ]
        score = round(1 / (1 + sum(doubt for _, doubt in own)), 4)
        prediction = {"result": regions, "score": score, "model_version": name}
        has_text = any(field.text_of(task) is not None for field in fields)
        yield json.dumps(prediction if has_text else [])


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
