"""What each job reads and which settings it gets, worked out from the config."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from sie.errors import SieError
from sie.features.pretrained import revision
from sie.rules.reading import files_of
from sie.settings import TAKES
from sie.workflow import HOME, catalogue
from sie.workflow.config import Config, checked, unknown
from sie.workflow.digests import content_digest
from sie.workflow.systems import SYSTEM, System

TUNING = ".dev"
"""The corpus `x.dev` is tested on the development split of `x`, and trained without it."""
CORPUS = r"(?!(?:catalogue|collections|pos|study)/)[\w-]+(?:\.dev)?"
CATALOGUE = "results/catalogue"


class Source(NamedTuple):
    """The files of a split, and the `cuts` to make in them: a share, and whether it is kept."""

    files: list[str]
    cuts: tuple[tuple[float, bool], ...] = ()

    def cut(self, share: float, held_out: bool) -> "Source":
        return self._replace(cuts=(*self.cuts, (share, held_out)))


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = checked(config)

    def entry(self, corpus: str, section: str = "corpora") -> Config:
        name, entries = corpus.removesuffix(TUNING), self.config[section]
        if name not in entries:
            kind = {"corpora": "corpus", "pos_corpora": "POS corpus", "collections": "collection"}
            raise SieError(unknown(kind[section], name, entries))
        return entries[name]

    def checked_targets(self, targets: list[str]) -> list[str]:
        """Names a misspelt corpus or system, and a missing file, before the search for rules."""
        for target in targets:
            if match := re.fullmatch(rf"results/({CORPUS})/([^/]+)/(.+)", target):
                corpus, system, file = match.groups()
                if not self.has_only_rules(corpus):
                    self.source(corpus, "train")
                if file in ("scores.tsv", "scores.json", "model.sie", "predictions.conll"):
                    self.training(corpus, system)
        return targets

    def files(self, corpus: str, split: str, section: str = "corpora") -> list[str]:
        """The files that the entry gives for a split. The user's own must exist."""
        entry = self.entry(corpus, section)
        if entry.get(split):
            return [located(path, entry) for path in listed(entry[split])]
        public = self.downloads(entry["catalogue"]) if entry.get("catalogue") else []
        return [f"{CATALOGUE}/{f.corpus}/{f.file}" for f in public if f.split == split]

    def downloads(self, name: str) -> list[catalogue.File]:
        return catalogue.files(name, self.config["catalogue"])

    def source(self, corpus: str, split: str) -> Source:
        shares, has_dev = self.config["cut"], self.has_dev(corpus.removesuffix(TUNING))
        if split != "train" and (split == "dev" or corpus.endswith(TUNING)):
            whole = corpus.removesuffix(TUNING) if split == "test" else corpus
            if self.has_dev(whole):
                return Source(self.files(whole, "dev"))
            return self.source(whole, "train").cut(shares["dev"], True)
        if split == "test" and (test := self.files(corpus, "test")):
            return Source(test)
        source = Source(self.files(corpus, "train"))
        if not source.files:
            raise SieError(f"config: corpora: {corpus}: needs `train` or `catalogue`.")
        if self.entry(corpus).get("train_on_dev"):
            source = Source(source.files + self.files(corpus, "dev"))
        if not self.files(corpus, "test"):
            source = source.cut(shares["test"], split == "test")
        return (
            source.cut(shares["dev"], False) if corpus.endswith(TUNING) and not has_dev else source
        )

    def has_dev(self, corpus: str) -> bool:
        """Whether engines get a development split. Without one, those that tune cut their own."""
        if corpus.endswith(TUNING) or self.entry(corpus).get("train_on_dev"):
            return False
        return bool(self.files(corpus, "dev"))

    def conversion(self, corpus: str, split: str) -> dict[str, Any]:
        files, cuts = self.source(corpus, split)
        entry = self.entry(corpus)
        return {
            "files": files,
            "content": own_content(files),
            "read": {key: entry.get(key) for key in ("format", "encoding", "labels", "columns")},
            "cuts": cuts,
            "seed": self.config["seed"] if cuts else 0,
            "outermost": entry.get("outermost", False),
            "missing": entry.get("missing", "auto"),
            "rounds": split == "train" or bool(cuts),
        }

    def pos_corpus(self, corpus: str) -> str | None:
        """The POS corpus that the entry names, unless it says `own` or `none`."""
        name = self.entry(corpus).get("pos")
        return None if name in (None, "own", "none") else name

    def without_pos(self, corpus: str) -> bool:
        return self.entry(corpus).get("pos") == "none"

    def pos_file(self, name: str, split: str) -> dict[str, Any]:
        files = self.files(name, split, "pos_corpora")
        if len(files) != 1:
            raise SieError(f"config: pos_corpora: {name}: needs one `{split}` file.")
        encoding = self.entry(name, "pos_corpora").get("encoding")
        return {"files": files, "content": own_content(files), "encoding": encoding}

    def options(self, corpus: str, engine: str, *names: str) -> dict[str, Any]:
        """The engine's options that the config sets: those named, or else all."""
        layers = [self.config.get(engine, {}), self.entry(corpus).get(engine, {})]
        given = {
            key: value for layer in layers for key, value in layer.items() if value is not None
        }
        return {key: given[key] for key in sorted(given) if key in (names or given)}

    def training(self, corpus: str, system: str) -> dict[str, Any]:
        """The keywords of `sie.train` for a system, and the versions of what they name."""
        named, entry = System.named(system), self.entry(corpus)
        takes = TAKES[named.engine]
        lists = {
            kind: {label: located(path, entry) for label, path in entry[kind].items()}
            for kind in ("gazetteers", "triggers")
            if kind in takes and entry.get(kind)
        }
        files = [path for paths in lists.values() for path in paths.values()]
        vectors = entry.get("vectors", self.config["vectors"]) if "vectors" in takes else None
        encoder = self.encoder(corpus) if "encoder" in takes else None
        teaching = self.teaching(corpus) if "teacher" in takes else {}
        files += filter(None, [teaching.get("teacher"), *teaching.get("unlabelled", ())])
        keywords = {
            "engine": named.engine,
            "seed": self.config["seed"],
            "filter": named.filter,
            "epsilon": named.epsilon,
            "cross_fit": named.cross_fit,
            "gazetteer": lists.get("gazetteers"),
            "triggers": lists.get("triggers"),
            "vectors": vectors,
            "encoder": encoder,
            "teacher": None,
            **teaching,
            "options": self.options(corpus, named.engine),
        }
        return {
            "keywords": keywords,
            "content": own_content(files),
            "pretrained": [pretrained_version(name) for name in (vectors, encoder) if name],
        }

    def rules(self, name: str, section: str = "corpora") -> dict[str, Any]:
        """The entry's rules file, and a digest of it with the lists that it names."""
        entry = self.entry(name, section)
        path = located(entry["rules"], entry) if entry.get("rules") else None
        return {"rules": path, "rules_content": path and _rules_content(path)}

    def has_only_rules(self, corpus: str) -> bool:
        """Whether rules stand in for the training data."""
        return bool(self.entry(corpus).get("rules")) and not self.files(corpus, "train")

    def model(self, corpus: str, system: str) -> dict[str, Any]:
        """The settings of the job that writes a model. No earlier stage depends on the rules."""
        return self.training(corpus, system) | self.rules(corpus)

    def encoder(self, corpus: str) -> str | None:
        """A student is a fast model, so the encoder that the config gives all corpora skips it."""
        entry = self.entry(corpus)
        return entry.get("encoder", None if entry.get("teacher") else self.config["encoder"])

    def teaching(self, corpus: str) -> dict[str, Any]:
        """The keywords of `sie.train` for learning from plain text, or none."""
        entry = self.entry(corpus)
        teacher, text = entry.get("teacher"), listed(entry.get("unlabelled") or [])
        if not teacher and not text:
            return {}
        if not text or not (teacher or entry.get("rules")):
            raise SieError(
                f"config: corpora: {corpus}: needs both `teacher` and `unlabelled`. "
                "`rules` can stand in for the teacher."
            )
        return {
            "teacher": teacher if not teacher or is_made(teacher) else located(teacher),
            "unlabelled": [located(path) for path in text],
            "budget": entry.get("budget"),
        }


def located(path: str, entry: Config | None = None) -> str:
    """One of the user's files. If it is missing, the error names all that its entry lacks."""
    entry = entry or {}
    if (found := _resolved(path, entry)).exists():
        return str(found)
    splits = [file for split in ("train", "dev", "test") for file in listed(entry.get(split) or [])]
    wanted = dict.fromkeys(_resolved(file, entry) for file in [*splits, path])
    missing = [str(file.absolute()) for file in wanted if not file.exists()]
    hint = entry.get("hint") or "Or correct the config."
    raise SieError(f"{path}: is missing. Put your data at {', '.join(missing)}. {hint}")


def _resolved(path: str, entry: Config) -> Path:
    """A file under resources/ may also lie in `SIE_CORPORA`."""
    found = HOME / path if entry.get("bundled") else Path(path).expanduser()
    corpora = os.environ.get("SIE_CORPORA")
    if corpora and not found.exists() and found.parts[0] == "resources":
        offered = Path(corpora, *found.parts[1:])
        return offered if offered.exists() else found
    return found


def listed(paths: str | list[str]) -> list[str]:
    return [paths] if isinstance(paths, str) else paths


def is_made(path: str) -> bool:
    """Whether the workflow makes this input itself: a download, or a model."""
    return bool(re.fullmatch(rf"{CATALOGUE}/.+|results/{CORPUS}/({SYSTEM})/model\.sie", path))


def own_content(files: list[str]) -> str:
    """A digest of the user's own files among these, as they were when the run first looked."""
    return _content(tuple(file for file in files if not is_made(file)))


_content = cache(content_digest)


@cache
def _rules_content(path: str) -> str:
    return own_content(list(map(str, files_of(path))))


@cache
def pretrained_version(name: str) -> str | None:
    """The content of a local model, or the commit of one on the hub, which is asked once a run.

    It is None if the model cannot be found, which the job that needs it will report.
    """
    if Path(name).exists():
        return own_content([name])
    try:
        return revision(name)
    except SieError:
        return None
