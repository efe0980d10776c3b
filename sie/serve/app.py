"""The server's routes."""

from functools import partial
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.middleware import Middleware

from sie import __version__
from sie.serve import openapi, pages
from sie.serve.guard import Guard, read_object
from sie.serve.label_studio import backend
from sie.serve.label_studio.learning import Learner
from sie.serve.tagger import Served, Tagger

PUBLIC = ("/", "/docs", "/openapi.json", "/health")
"""These say nothing of a model's labels or of any text. The pages ask for the token."""


def make_app(tagger: Tagger, learner: Learner | None, token: str | None, max_bytes: int) -> FastAPI:
    app = FastAPI(
        title="sie",
        version=__version__,
        docs_url=None,  # FastAPI's own pages load their scripts from other sites.
        redoc_url=None,
        middleware=[Middleware(Guard, token=token, public=PUBLIC)],
    )
    app.state.max_bytes = max_bytes

    @app.post("/tag", openapi_extra=openapi.TAG)
    async def tag(request: Request) -> Response:
        """Finds the entities of each text. Offsets count code points, and exclude the end."""
        texts = _texts(await read_object(request))
        documents = ", ".join(await tagger.documents(_served(tagger), texts, request.client))
        return Response(f'{{"documents": [{documents}]}}', media_type="application/json")

    @app.get("/health", openapi_extra=openapi.HEALTH, response_model=None)
    async def health() -> dict[str, str]:
        """Answers once the model is loaded and compiled. It needs no token."""
        return {"status": "ready" if tagger.served else "waiting for annotations"}

    @app.post("/highlight", include_in_schema=False, response_model=None)
    async def highlight(request: Request) -> dict[str, str]:
        if not isinstance(text := (await read_object(request)).get("text"), str):
            raise HTTPException(422, "The body has no text. Programs should use /tag.")
        return {"html": await tagger.in_thread(partial(pages.found, _served(tagger), text))}

    backend.add_routes(app, tagger, learner)
    if token:
        openapi.require_token(app.openapi(), PUBLIC)
    shown = {"/": pages.paste(bool(token)), "/docs": pages.docs(bool(token), app.openapi())}
    for path, page in shown.items():
        app.add_route(path, HTMLResponse(page), ["GET"], include_in_schema=False)  # type: ignore[arg-type]
    return app


def _served(tagger: Tagger) -> Served:
    if (served := tagger.served) is None:
        raise HTTPException(503, "There is no model yet. Annotate an entity in Label Studio.")
    return served


def _texts(body: dict[str, Any]) -> list[str]:
    if not isinstance(texts := body.get("texts"), list):
        raise HTTPException(422, 'The body has no list of texts. Send {"texts": ["..."]}.')
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise HTTPException(422, f'texts[{number}] is not a string. For no text, send "".')
    return texts
