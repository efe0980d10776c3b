"""The options that several commands share, in groups."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from sie.errors import SieError
from sie.settings import BUDGET, ENGINES, TAKES

if TYPE_CHECKING:
    from sie.data.corpus import Corpus


def option(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False, **settings)


def argument(metavar: str, help: str) -> Any:
    return Argument(metavar=metavar, help=help, show_default=False)


ModelFile = Annotated[Path, argument("MODEL", "A model file from sie train.")]
Gold = Annotated[Path, argument("GOLD", "A file or folder with the right annotations.")]
Data = Annotated[
    list[Path],
    argument("DATA", "Annotated files or folders. Of a repeated document, the later counts."),
]
To = Annotated[str | None, option("FORMAT", "The output's format [by its name].", "--to")]
Effort = Annotated[
    str | None,
    option(
        "fast|auto|full", "When a model's encoder runs: never, where in doubt, or always [auto]."
    ),
]
RulesFile = Annotated[
    Path | None, option("FILE", "YAML with each label's names, regex and never. They always apply.")
]
Json = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Report = Annotated[Path | None, option("FILE.html", "Write a page of the scores and the errors.")]
Missing = Annotated[
    str,
    option(
        "AS",
        "What rows without entities, and labels that a file lacks, are: unknown or negative "
        "[auto: by their text].",
    ),
]
_TUNED = " and ".join(engine for engine in ENGINES if "dev" in TAKES[engine])


@dataclass
class Reading:
    format: Annotated[
        str | None, option("FORMAT", "The input's format [by its name and content].", "--from")
    ] = None
    encoding: Annotated[str | None, option("NAME", "The input's encoding [utf-8].")] = None
    labels: Annotated[
        str | None, option("O,B-PER,...", "The tags that a data set's integers stand for.")
    ] = None
    columns: Annotated[
        str | None, option("word,pos,tag", "What each column of a column file holds.")
    ] = None

    def read(self, path: Path, **more: Any) -> "Corpus":
        from sie.formats import read

        return read(path, **vars(self), **more)


@dataclass
class Training:
    engine: Annotated[str, option("NAME", f"One of {', '.join(ENGINES)} [joint].")] = "joint"
    dev: Annotated[Path | None, option("DATA", f"Annotated data to tune on, for {_TUNED}.")] = None
    seed: Annotated[int, option("N", "Seeds every random choice [0].", min=0)] = 0
    threads: Annotated[int | None, option("N", "Threads to use [every core].", min=1)] = None
    filter: Annotated[
        str | None, option("NAME", "How to pick words to skip: none, ic, cc or or [by engine].")
    ] = None
    epsilon: Annotated[
        float | None, option("E", "The share of entity tokens that the filter may lose.")
    ] = None
    pos_corpus: Annotated[
        Path | None, option("DATA", "A column file of words and POS tags, to learn a tagger from.")
    ] = None
    gazetteer: Annotated[
        list[str] | None, option("LABEL=FILE", "Known names, one a line. Can be repeated.")
    ] = None
    triggers: Annotated[
        list[str] | None, option("LABEL=FILE", "Words that signal an entity. Can be repeated.")
    ] = None
    vectors: Annotated[
        str | None, option("NAME_OR_FOLDER", "Pretrained word vectors to draw on.")
    ] = None
    encoder: Annotated[
        str | None,
        option("NAME_OR_FOLDER", "A pretrained transformer: far more accurate, and slower."),
    ] = None
    rules: RulesFile = None
    teacher: Annotated[
        Path | None, option("MODEL", "A model that labels --unlabelled, to learn from that too.")
    ] = None
    unlabelled: Annotated[
        list[Path] | None,
        option("TEXT", "Plain text for the teacher or the rules. Can be repeated."),
    ] = None
    budget: Annotated[
        int | None, option("TOKENS", f"The most of that text to learn from [{BUDGET}].", min=1)
    ] = None
    missing: Missing = "auto"
    options: Annotated[
        list[str] | None,
        option("KEY=VALUE", "One of the engine's own options. Can be repeated.", "--option"),
    ] = None

    def files(self) -> list[Path]:
        """The inputs that these options name."""
        lists = _pairs(self.gazetteer, "--gazetteer") + _pairs(self.triggers, "--triggers")
        named = [self.dev, self.pos_corpus, self.teacher, *(self.unlabelled or ())]
        named += [_path(file) for _, file in lists]
        if self.rules:
            from sie.rules.reading import files_of

            named += files_of(self.rules)
        return [path for path in named if path]

    def keywords(self, reading: Reading) -> dict[str, Any]:
        """As `sie.train` takes them."""
        from sie.formats.unlabelled import TextFiles

        return {
            **vars(self),
            "dev": reading.read(self.dev) if self.dev else None,
            "unlabelled": TextFiles(self.unlabelled, reading.encoding) if self.unlabelled else None,
            "gazetteer": _names(self.gazetteer, "--gazetteer"),
            "triggers": _names(self.triggers, "--triggers"),
            "options": {key: _value(text) for key, text in _pairs(self.options, "--option")},
        }


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each dataclass parameter as options of the command."""
    own = inspect.signature(command).parameters.values()
    groups = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}  # type: ignore[arg-type]
    flat = [field for p in own for field in (fields[p.name].values() if p.name in groups else [p])]

    @wraps(command)
    def call(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*(given.pop(field) for field in fields[name]))  # type: ignore[operator]
        command(**given)

    call.__annotations__ = {p.name: p.annotation for p in flat}
    call.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    return call


def _pairs(given: list[str] | None, name: str) -> list[tuple[str, str]]:
    pairs = [text.partition("=") for text in given or []]
    for key, sign, value in pairs:
        if not key or not value:
            form = "KEY=VALUE" if name == "--option" else "LABEL=FILE"
            raise SieError(f"{name} {key}{sign}{value} is not of the form {form}.")
    return [(key, value) for key, _, value in pairs]


def _path(text: str) -> Path:
    """A shell leaves the ~ in LABEL=~/names.txt as it is."""
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def _names(given: list[str] | None, name: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for label, file in _pairs(given, name):
        from sie.features.gazetteer import read_names

        names.setdefault(label, []).extend(read_names(_path(file)))
    return names


def _value(text: str) -> Any:
    """A number, true, false or a list where JSON reads one, and else the text itself."""
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text
