"""Starts and stops the server."""

import ipaddress
import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import uvicorn

from sie.data import inputs
from sie.errors import SieError
from sie.model import Model, load
from sie.serve.app import make_app
from sie.serve.guard import MEGABYTE, TOKEN_VARIABLE
from sie.serve.label_studio.learning import Learner
from sie.serve.label_studio.project import Project
from sie.serve.tagger import Served, Tagger
from sie.serve.warming import warm_tagging, warm_training
from sie.settings import HOST, MAX_MB, PORT
from sie.support.checks import Range, checked
from sie.support.files import PathLike

if TYPE_CHECKING:
    from sie.rules import Rules
    from sie.rules.reading import Source

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10
_IDLE_SECONDS = 75
"""Longer than the usual proxy keeps a connection, or it would reuse one that is being closed."""


class Server:
    """Serves a model, or its file, at `url`. Port 0 takes any that is free.

    `run` serves until SIGTERM or Ctrl-C, and `with` serves on a thread for the length of a block.
    `learn` is the address of a Label Studio project: `model` is then the file to keep its model
    in, which only with `overwrite` may hold another. The token and Label Studio's key come from
    the environment. `effort`, `min_confidence` and `rules` are as for tagging.
    """

    def __init__(
        self,
        model: Model | PathLike,
        *,
        host: str = HOST,
        port: int = PORT,
        effort: str | None = None,
        min_confidence: float | None = None,
        rules: "Source | Rules | None" = None,
        max_mb: float = MAX_MB,
        learn: str | None = None,
        overwrite: bool = False,
    ) -> None:
        port = checked("port", port, Annotated[int, Range(0, 65535)])
        max_bytes = int(checked("max_mb", max_mb, Annotated[float, Range(0)]) * MEGABYTE)
        min_confidence, token = inputs.confidence(min_confidence), _token()

        if rules is not None:
            from sie.rules import Rules

            rules = Rules.of(rules)  # Once, however many models are learnt.

        def served(model: Model) -> Served:
            return Served(model.using(effort, rules=rules), min_confidence)

        with ExitStack() as undo:
            self._socket = undo.enter_context(_listen(checked("host", host, str), port, token))
            self._tagger, self._learner = Tagger(), None
            if learn is None:
                self._tagger.served = served(model if isinstance(model, Model) else load(model))
                warm_tagging(self._tagger.served)
            elif isinstance(model, Model):
                raise SieError("With learn, give the path to keep the model at, not a Model.")
            else:
                self._learner = Learner(Project(learn), model, overwrite, self._tagger, served)
                with _library_quiet():
                    warm_training(served)
            undo.pop_all()
        name = f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._socket.getsockname()[1]}"
        config = uvicorn.Config(
            make_app(self._tagger, self._learner, token, max_bytes),
            log_config=None,
            access_log=False,  # An address may hold text.
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Requests under way are answered before it ends."""
        with self._socket, closing(self._tagger), ExitStack() as learning:
            log.info(f"Serving at {self.url}")
            if self._learner:
                learning.enter_context(_library_quiet())
                learning.enter_context(self._learner)
            self._uvicorn.run([self._socket])

    def __enter__(self) -> "Server":
        self._thread = threading.Thread(target=self.run, name="sie-server", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._uvicorn.should_exit = True
        self._thread.join()


def _token() -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise SieError(f"{TOKEN_VARIABLE} cannot be sent in a header. Use only printable ASCII.")
    return token or None


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    """Before the slow work of starting, so that a wrong address is refused at once."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found)  # IPv4, if the name has both kinds.
    except (OSError, UnicodeError):
        raise SieError(f"The host {host!r} is unknown. Give an address, such as {HOST}.") from None
    if not token and not ipaddress.ip_address(address[0]).is_loopback:
        raise SieError(
            f"Other machines can reach {host}, so it needs a token. Set {TOKEN_VARIABLE} to a "
            "long random secret, such as `openssl rand -hex 24` prints."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise SieError(
            f"Cannot listen on {host}, port {port}: {cause}. Give another --port or --host."
        ) from None
    # Connections inherit this. Without it, a body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _library_quiet() -> Iterator[None]:
    """Reading and training quote texts in their remarks, so only the server may log."""
    library, own = logging.getLogger("sie"), logging.getLogger(__package__)
    with ExitStack() as undo:
        for logger, level in ((own, own.getEffectiveLevel()), (library, logging.CRITICAL)):
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        yield
