"""Keeps a model in step with a project's annotations.

Label Studio holds the annotations, so a restart loses nothing. It is asked for changes, because its
webhooks carry no password, and one that is missed is never sent again.
"""

import hashlib
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sie.data import inputs
from sie.data.corpus import Corpus
from sie.errors import SieError
from sie.formats.records.parsing import from_python
from sie.model import Model, load, to_bytes
from sie.serve.guard import without_text
from sie.serve.label_studio.project import Project, Stamps, Task
from sie.serve.label_studio.setup import Field, fields_of
from sie.serve.tagger import Served, Tagger
from sie.support.files import PathLike
from sie.training import train

log = logging.getLogger(__name__)

BUSY_SECONDS, IDLE_SECONDS, IDLE_AFTER = 1, 10, 600
"""The pause between two looks, and the longer one once nothing has happened for a while."""
_GRACE_SECONDS = 5
_OWNER = "label_studio_project"
"""The key of a model's `about` that marks it as a learner's."""


class Learner:
    """Within `with`, a thread gives `tagger` a new model whenever the annotations have changed.

    What changes during one training is learnt by the next, while the last model serves.
    """

    def __init__(
        self,
        project: Project,
        path: PathLike,
        overwrite: bool,
        tagger: Tagger,
        served: Callable[[Model], Served],
    ) -> None:
        self._project, self._tagger, self._served = project, tagger, served
        self._owner, setup, _ = project.describe()
        self._fields = fields_of(setup)
        self._file = _ModelFile(path, self._owner, overwrite)
        self._serve(self._file.model)
        self._source: str | None = None
        self.backend_name: str | None = None
        self._stamps: Stamps = {}
        self._documents: dict[int, Corpus] = {}
        self._is_stale, self._problem, self._heard = True, "", time.monotonic()
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="sie-learner", daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._woken.set()
        self._thread.join(_GRACE_SECONDS)

    def wake(self) -> None:
        self._heard = time.monotonic()
        self._woken.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            self._woken.clear()
            self._report(self._step())
            is_idle = time.monotonic() - self._heard > IDLE_AFTER
            self._woken.wait(IDLE_SECONDS if is_idle else BUSY_SECONDS)

    def _step(self) -> str:
        """One look, and any training. Gives what went wrong, in words that quote no text."""
        try:
            self._read_changes()
            if self._is_stale and not self._stopped.is_set():
                self._is_stale, self._heard = False, time.monotonic()
                self._learn()
            self._file.save()
        except (SieError, OSError) as error:
            return str(error)
        except Exception as error:
            return f"Learning failed. {without_text(error)}"
        return ""

    def _report(self, problem: str) -> None:
        if problem and problem != self._problem:
            log.warning(problem)
        self._problem = problem

    def _read_changes(self) -> None:
        owner, setup, source = self._project.describe()
        if owner != self._owner:
            raise SieError(f"{self._project}: This is now another project. Start the server anew.")
        if source != self._source:
            self.backend_name = source if source in self._project.backend_names() else None
            self._source = source
        if (fields := fields_of(setup)) != self._fields:
            self._fields, self._stamps = fields, {}
        stamps = self._project.stamps(self._stamps)
        changed = [number for number, stamp in stamps.items() if stamp != self._stamps.get(number)]
        for task in self._project.tasks(changed):
            self._keep(task["id"], _documents(task, fields))
        for number in self._documents.keys() - stamps.keys():
            self._keep(number, None)
        self._stamps = stamps

    def _keep(self, number: int, documents: Corpus | None) -> None:
        """A task also changes when it is skipped or gets a prediction, which teaches nothing."""
        self._is_stale |= list(self._documents.pop(number, ())) != list(documents or ())
        if documents:
            self._documents[number] = documents

    def _serve(self, model: Model | None) -> None:
        self._tagger.served = self._served(model) if model else None
        self.version = hashlib.sha256(to_bytes(model)).hexdigest()[:12] if model else "untrained"

    def _learn(self) -> None:
        corpus = Corpus.concatenate([self._documents[n] for n in sorted(self._documents)])
        if not len(corpus.spans):
            self._serve(None)
            log.info(f"Waiting for the first entity in {self._project}.")
            return
        # A task that was submitted without entities has none.
        model = train(corpus, missing="negative")
        model.about[_OWNER] = self._owner
        self._serve(model)
        self._file.unsaved = model
        log.info(f"Learnt from {len(corpus.spans):,} entities in {len(corpus):,} documents.")


def _documents(task: Task, fields: list[Field]) -> Corpus | None:
    """A document for each of a task's texts, as `sie train` would read them from an export."""
    records = []
    for field in fields:
        if (text := field.text_of(task)) is not None:
            annotations = [
                annotation | {"result": _spans(annotation, field)}
                for annotation in task["annotations"]
            ]
            records.append({"id": task["id"], "data": {"text": text}, "annotations": annotations})
    try:
        return from_python(records) if records else None
    except SieError:  # Its message quotes the text.
        log.warning(f"Left out task {task['id']}: its text is a link, or its spans do not fit it.")
        return None


def _spans(annotation: Task, field: Field) -> list[Task]:
    controls = [control.name for control in field.controls]
    return [
        result | {"to_name": "text"}
        for result in annotation.get("result") or ()
        if result.get("to_name") == field.name and result.get("from_name") in controls
    ]


class _ModelFile:
    """Where the model is kept. It is replaced only while it holds what this learner last saw."""

    def __init__(self, path: PathLike, owner: str, overwrite: bool) -> None:
        inputs.check_path(path)
        self._path = Path(path)
        self._seen = self._identity()
        self.model: Model | None = None
        self.unsaved: Model | None = None
        if self._seen:
            with suppress(SieError):
                model = load(path)
                self.model = model if model.about.get(_OWNER) == owner else None
            if not self.model and not overwrite:
                raise SieError(
                    f"{path}: This was not learnt from that project, and --learn would replace it. "
                    "Name a new file, or add --overwrite."
                )

    def _identity(self) -> tuple[int, int, int] | None:
        with suppress(FileNotFoundError):
            status = self._path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns
        return None

    def save(self) -> None:
        if self.unsaved is None:
            return
        if self._identity() not in (None, self._seen):
            raise SieError(
                f"{self._path}: Something else has written this, so new models are served but not "
                "saved. Move it away."
            )
        self.unsaved.save(self._path)
        self._seen, self.unsaved = self._identity(), None
