"""Reads a pretrained model in Hugging Face's layout, from a folder or from the hub."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sie.errors import SieError

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from tokenizers import Tokenizer

_HUB_NAME = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_FILE_SUFFIXES = (".txt", ".vec", ".gz", ".bin", ".onnx", ".safetensors", ".json")
_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"


def is_on_hub(name: str) -> bool:
    """Whether this names no local file or folder. A mistyped path must not be sent to the hub."""
    path = Path(name)
    if path.exists():
        return False
    in_a_folder = len(path.parts) > 1 and path.parent.exists()
    if in_a_folder or path.suffix.lower() in _FILE_SUFFIXES or not _HUB_NAME.fullmatch(name):
        raise SieError(f"{name}: There is no such file or folder. Check the path.")
    return True


def cache_folder(kind: str) -> Path:
    """Where what is made from pretrained models is kept."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SIE_CACHE_DIR") or user_cache_path("sie"), kind).expanduser()


def revision(name: str) -> str:
    """What changes when the model does: its commit on the hub, or a digest of its files' states.

    Without a network, it is the commit that was last downloaded.
    """
    return Pretrained(name).revision


@contextmanager
def needing(extra: str, name: str) -> Iterator[None]:
    """Turns a missing package into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SieError(
            f"{name}: This needs the package {error.name}. Install sie with its `{extra}` extra."
        ) from None


class Pretrained:
    """A model's files. Those on the hub are downloaded when first needed, all from one commit."""

    def __init__(self, name: str, extra: str = "encoder") -> None:
        """`extra` is the one to install, should a package be missing."""
        self.name, self.extra, self.on_hub = name, extra, is_on_hub(name)

    @cached_property
    def revision(self) -> str:
        if self.on_hub:
            try:
                return self._download("config.json", None).parent.name
            except SieError as error:
                with suppress(SieError):  # A static sentence-transformers model has only this.
                    return self._download("modules.json", None).parent.name
                raise error from None
        path = Path(self.name).resolve()
        found = [*path.glob("*"), *path.glob("*/*")] if path.is_dir() else [path]
        states = [(str(file), file.stat()) for file in sorted(found) if file.is_file()]
        stamps = [(file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in states]
        return hashlib.sha256(repr(stamps).encode()).hexdigest()

    def _download(self, file: str, commit: str | None) -> Path:
        with needing(self.extra, self.name):
            from huggingface_hub import errors, hf_hub_download
        try:
            return Path(hf_hub_download(self.name, file, revision=commit))
        except (OSError, ValueError, errors.EntryNotFoundError) as error:
            if commit and isinstance(error, errors.EntryNotFoundError):
                raise FileNotFoundError(file) from error
            raise self.refusal(
                f"It is no folder here, and the Hugging Face hub did not give its {file} "
                f"({_first_line(error)}). Check the name and the network."
            ) from None

    def refusal(self, problem: str) -> SieError:
        return SieError(f"{self.name}: {problem}")

    def file(self, *names: str) -> Path | None:
        """The first of these files that the model has."""
        for name in names:
            try:
                path = self._download(name, self.revision) if self.on_hub else Path(self.name, name)
            except FileNotFoundError:
                continue
            if path.is_file():
                return path
        return None

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Names the file that a library cannot read. `tokenizers` raises a bare Exception."""
        try:
            yield
        except (SieError, ImportError, MemoryError):
            raise
        except Exception as error:
            raise SieError(
                f"{path}: This cannot be read ({_first_line(error)}). Download or save it again."
            ) from error

    def settings(self, name: str) -> dict[str, Any]:
        """A JSON file's content, or nothing if the model lacks it."""
        if not (path := self.file(name)):
            return {}
        with self.reading(path):
            return dict(json.loads(path.read_bytes()))

    def tokeniser(self, folder: str = "") -> "Tokenizer":
        """From tokenizer.json, or else from the vocabulary files of an older BERT or RoBERTa."""
        import tokenizers
        from tokenizers import implementations, processors

        names = (folder + name for name in ("tokenizer.json", "vocab.txt", "vocab.json"))
        if not (path := self.file(*names)):
            raise self.refusal("It has no tokenizer.json. Save its tokeniser there too.")
        with self.reading(path):
            if path.name == "tokenizer.json":
                tokeniser = tokenizers.Tokenizer.from_file(str(path))
            elif path.name == "vocab.txt":
                lower = self.settings("tokenizer_config.json").get("do_lower_case")
                if lower is None:  # Many cased models do not say so.
                    lower = not re.search(r"(?m)^[A-Z][a-z]", path.read_text("utf-8"))
                older = implementations.BertWordPieceTokenizer(str(path), lowercase=lower)
                tokeniser = tokenizers.Tokenizer.from_str(older.to_str())
            else:
                merges = str(self.file(folder + "merges.txt") or "merges.txt")
                pairs = implementations.ByteLevelBPETokenizer(str(path), merges)
                tokeniser = tokenizers.Tokenizer.from_str(pairs.to_str())
                last, first = ((mark, tokeniser.get_vocab()[mark]) for mark in ("</s>", "<s>"))
                tokeniser.post_processor = processors.RobertaProcessing(last, first)
        tokeniser.no_padding()
        tokeniser.no_truncation()
        return tokeniser

    def has_tensors(self) -> bool:
        return self.file(_WEIGHTS, _SHARDS) is not None

    def tensors(self, folder: str = "") -> "Tensors":
        if whole := self.file(folder + _WEIGHTS):
            with self.reading(whole), _opened(whole) as file:
                return Tensors(self, dict.fromkeys(file.keys(), folder + _WEIGHTS))
        if shards := self.settings(folder + _SHARDS).get("weight_map"):
            return Tensors(self, {name: folder + shard for name, shard in shards.items()})
        raise self.refusal(
            f"It has no {_WEIGHTS}. PyTorch's .bin files can run code, so they are not read: "
            "load the model with `transformers`, and give the folder that save_pretrained writes."
        )


class Tensors:
    """A model's weights by name, each read when it is asked for. `homes` names each one's file."""

    def __init__(self, model: Pretrained, homes: dict[str, str]) -> None:
        self.model, self.homes = model, homes

    def named(self, *endings: str) -> str | None:
        """The shortest name that ends in one of `endings`, which are tried in order."""
        for ending in endings:
            if found := [name for name in self.homes if f".{name}".endswith(f".{ending}")]:
                return min(sorted(found), key=len)
        return None

    def read(self, name: str) -> "NDArray[Any]":
        """Floats of any type become float32."""
        if not (path := self.model.file(self.homes[name])):
            raise self.model.refusal(f"It lacks {self.homes[name]}. Download or save it again.")
        with self.model.reading(path), _opened(path) as file:
            tensor = file.get_tensor(name)
        return tensor if tensor.dtype.kind in "iu" else tensor.astype("float32", copy=False)


def _opened(path: Path) -> Any:
    import ml_dtypes  # noqa: F401 (it gives NumPy bfloat16)
    from safetensors import safe_open

    return safe_open(path, "np")


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
