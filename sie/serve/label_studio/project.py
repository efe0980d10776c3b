"""Reads a project through Label Studio's API. This is the only address that the server calls."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

import requests

from sie.errors import SieError

KEY_VARIABLE = "LABEL_STUDIO_API_KEY"

Task = dict[str, Any]
Stamps = dict[int, str]
"""When each task was last changed, by its id. A change to an annotation changes its task."""

_ADDRESS = re.compile(r"(https?://[^/?#@\s]+(?:/[^?#\s]*?)??)(?:/api)?/projects/(\d+)(?:[/?#]\S*)?")
_HAS_ANNOTATIONS = {"filter": "filter:tasks:total_annotations", "operator": "greater", "value": 0}
_ANNOTATED = {"conjunction": "and", "items": [_HAS_ANNOTATIONS | {"type": "Number"}]}
_WANTED = "id,data,annotations,result,was_cancelled,ground_truth,updated_at"
"""The fields of a task, and of its annotations."""
_LATEST, _STAMPS_A_PAGE, _TASKS_A_PAGE = 10, 1000, 100
_TIMEOUTS = (5, 120)
"""Seconds to connect, and to wait for an answer."""


class Description(NamedTuple):
    """`identity` tells a project from every other, at any address.

    `source` names the backend, or the imported predictions, that it pre-annotates with.
    """

    identity: str
    setup: str
    source: str | None


class Project:
    """`address` is what a browser shows for any page of the project."""

    def __init__(self, address: str) -> None:
        if not (match := _ADDRESS.fullmatch(str(address))):
            raise SieError(
                "--learn needs a Label Studio project's address, without a password, such as "
                "http://localhost:8080/projects/1."
            )
        self._site, self._id = match[1], int(match[2])
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", self._key):
            raise SieError(
                f"--learn needs a key. Set {KEY_VARIABLE} to an access token from "
                "Label Studio's Account & Settings."
            )
        # A personal access token is a JWT, which buys short-lived ones. A legacy token is sent.
        self._is_personal = self._key.count(".") == 2
        self._authorization = "" if self._is_personal else f"Token {self._key}"
        self._session = requests.Session()

    def __str__(self) -> str:
        return f"{self._site}/projects/{self._id}"

    def describe(self) -> Description:
        wanted = ("created_at", "label_config", "model_version")
        project = self._get(f"projects/{self._id}/", *wanted, include=",".join(wanted))
        created, setup, source = project.values()
        return Description(f"{self._id} {created}", setup, source)

    def backend_names(self) -> list[str]:
        return [backend["title"] for backend in self._get("ml/", project=self._id)]

    def stamps(self, known: Mapping[int, str]) -> Stamps:
        """Those of the annotated tasks. The latest few are enough, if `known` has all the rest."""
        query = {"filters": _ANNOTATED, "ordering": ["-tasks:updated_at"]}
        latest = self._page(query, _LATEST, 1, include="id,updated_at", review=1)
        stamps = {task["id"]: task["updated_at"] for task in latest["tasks"]}
        if stamps.items() & known.items() and len({*known, *stamps}) == latest["total"]:
            return {**known, **stamps}
        if len(stamps) == latest["total"]:
            return stamps
        query["ordering"] = ["tasks:id"]
        tasks = self._tasks(query, _STAMPS_A_PAGE, include="id,updated_at", review=1)
        return {task["id"]: task["updated_at"] for task in tasks}

    def tasks(self, ids: list[int]) -> Iterator[Task]:
        """With their data and annotations. An export would leave a file in Label Studio."""
        for first in range(0, len(ids), _TASKS_A_PAGE):
            chosen = {"all": False, "included": ids[first : first + _TASKS_A_PAGE]}
            query = {"selectedItems": chosen, "ordering": ["tasks:id"]}
            wanted = {"fields": "all", "include": _WANTED, "resolve_uri": 0}
            yield from self._tasks(query, _TASKS_A_PAGE, **wanted)

    def _tasks(self, query: dict[str, Any], size: int, **more: Any) -> Iterator[Task]:
        seen = 0
        for number in count(1):
            page = self._page(query, size, number, **more)
            yield from page["tasks"]
            seen += len(page["tasks"])
            if seen >= page["total"] or not page["tasks"]:
                return

    def _page(self, query: dict[str, Any], size: int, number: int, **more: Any) -> Any:
        which = {"project": self._id, "query": json.dumps(query), "page": number, "page_size": size}
        return self._get("tasks/", "tasks", "total", **which, **more)

    def _get(self, path: str, *expected: str, **params: Any) -> Any:
        response = self._send("GET", path, params=params)
        if response.status_code == requests.codes.unauthorized and self._is_personal:
            self._authorization = ""
            bought = self._send("POST", "token/refresh/", json={"refresh": self._key})
            self._authorization = f"Bearer {self._json(bought, 'access')['access']}"
            response = self._send("GET", path, params=params)
        return self._json(response, *expected)

    def _send(self, method: str, path: str, **content: Any) -> requests.Response:
        url = f"{self._site}/api/{path}"
        try:
            return self._session.request(
                method, url, auth=self._sign, timeout=_TIMEOUTS, allow_redirects=False, **content
            )
        except requests.RequestException as error:
            raise SieError(
                f"{self}: Label Studio does not answer ({type(error).__name__}). "
                "Check the address, and that it runs."
            ) from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._authorization:
            request.headers["Authorization"] = self._authorization
        return request

    def _json(self, response: requests.Response, *expected: str) -> Any:
        status = response.status_code
        if status in (requests.codes.unauthorized, requests.codes.forbidden):
            raise SieError(
                f"{self}: Label Studio refuses the key. Set {KEY_VARIABLE} to a new personal "
                "access token from its Account & Settings."
            )
        with suppress(ValueError, KeyError, TypeError):
            if status == requests.codes.ok:
                answer = response.json()
                return {name: answer[name] for name in expected} if expected else answer
        raise SieError(
            f"{self}: No Label Studio project answers there (HTTP {status}). "
            "Copy the address from the browser."
        )
