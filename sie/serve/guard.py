"""What a request must pass before it is read: who sent it, its size, and that it is JSON."""

import base64
import hmac
import ipaddress
import json
import logging
import traceback
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

log = logging.getLogger(__name__)

TOKEN_VARIABLE = "SIE_TOKEN"
MEGABYTE = 1_000_000


@dataclass
class Guard:
    """Middleware. With a `token`, every path but the `public` ones needs it.

    Without one, the server is on loopback, where the only strangers are web pages in the user's
    browser. Those give themselves away by their Origin, or by the Host that they have rebound.
    """

    app: ASGIApp
    token: str | None
    public: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await (self._refusal(scope) or self.app)(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            log.error(f"A request failed. {without_text(error)}")
            await _answer(500, "The server failed. Its log says where.")(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = dict(scope["headers"])
        if self.token:
            offered = _offered(headers.get(b"authorization", b""))
            if scope["path"] in self.public or hmac.compare_digest(offered, self.token.encode()):
                return None
            problem = "Send the server's token, as in the header Authorization: Bearer TOKEN."
            return _answer(401, problem, {"WWW-Authenticate": "Bearer"})
        host = headers.get(b"host", b"localhost")
        if not _names_loopback(host):
            problem = f"Use localhost, or start the server with {TOKEN_VARIABLE} for other names."
            return _answer(403, problem)
        if b"origin" in headers and headers[b"origin"].partition(b"://")[2] != host:
            return _answer(403, "Pages of other sites may not call this server.")
        return None


def _answer(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)


def _offered(authorization: bytes) -> bytes:
    """A bearer token, or a Basic password: the only kind that Label Studio can send."""
    scheme, _, credentials = authorization.partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return base64.b64decode(credentials).partition(b":")[2]
        except ValueError:
            return b""
    return credentials.strip() if scheme.lower() == b"bearer" else b""


@lru_cache(maxsize=16)
def _names_loopback(host_header: bytes) -> bool:
    try:
        name = urlsplit(f"//{host_header.decode()}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


async def read_object(request: Request) -> dict[str, Any]:
    """The request's JSON, whatever its Content-Type says, if it is within the app's `max_bytes`."""
    limit, body = request.app.state.max_bytes, bytearray()
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise _too_large(limit)
    try:
        value = json.loads(body)  # orjson would refuse half a surrogate pair, which is valid JSON.
    except json.JSONDecodeError as error:
        problem = f"The body is not JSON from line {error.lineno}, column {error.colno}."
        raise HTTPException(400, problem) from None
    except (ValueError, RecursionError):
        raise HTTPException(400, "The body cannot be read. Send plain JSON in UTF-8.") from None
    if not isinstance(value, dict):
        raise HTTPException(422, "The body is not a JSON object. /docs shows what to send.")
    return value


def _too_large(limit: int) -> HTTPException:
    remedy = "Send less at once, or start the server with a higher --max-mb."
    return HTTPException(413, f"The request is over {limit / MEGABYTE:g} MB. {remedy}")


def without_text(error: BaseException) -> str:
    """An error for the log: its kind and place, but not its message, which may quote a text."""
    return f"{type(error).__name__} at:\n{''.join(traceback.format_tb(error.__traceback__))}"
