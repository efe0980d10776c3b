"""The names of formats, and the file suffixes that stand for them."""

from collections.abc import Sequence

from sie.errors import SieError

SCHEME_NAMES = ("iob1", "iob2", "iobe", "bioes", "bilou")
JSON_FORMATS = ("jsonl", "doccano", "prodigy", "label-studio", "huggingface")

SUFFIXES = {
    **dict.fromkeys((".conll", ".conll03", ".conll2003", ".iob", ".bio", ".tsv"), "conll"),
    **{f".{scheme}": scheme for scheme in SCHEME_NAMES},
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "label-studio",
    ".ann": "brat",
    ".csv": "csv",
    ".spacy": "spacy",
    ".pubtator": "pubtator",
    ".tml": "timeml",
    ".parquet": "parquet",
    ".arrow": "arrow",
    ".txt": "text",
}

_ALIASES = {
    "bio": "iob2",
    "iob": "iob2",
    "iobes": "bioes",
    "biluo": "bilou",
    "hf": "huggingface",
    "hugging-face": "huggingface",
    "labelstudio": "label-studio",
    "conll-u": "conllu",
    "inception": "webanno",
    "tern": "timex2",
    "tsv": "csv",
    "txt": "text",
}


def checked_name(format: str | None, known: Sequence[str], option: str) -> str | None:
    if format is None:
        return None
    name = format.lower().replace("_", "-").replace(" ", "-")
    name = _ALIASES.get(name, name)
    if name not in known:
        raise SieError(f"{option} {format} is not possible. Choose from {', '.join(known)}.")
    return name
