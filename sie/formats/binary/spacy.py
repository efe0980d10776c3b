"""spaCy's DocBin files, read and written as the arrays that they hold, with no Doc made.

Through DocBin itself, converting would take four fifths of the time of `spacy convert`, not half.
Entities are `doc.ents`, and the span group "sc" or, in a file without it, every span group.
"""

import struct
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans, TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.formats.common.fields import Changes
from sie.formats.common.source import Source
from sie.formats.common.strings import place
from sie.kernels.arrays import offsets_of, ranges, row_numbers
from sie.kernels.characters import code_points, to_text
from sie.kernels.hashing import KeyIndex
from sie.kernels.jit import Array

try:
    import srsly.msgpack
    from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH, SENT_START, TAG
    from spacy.strings import get_string_id
except ImportError:
    raise SieError(".spacy files need spaCy. Install sie with its `spacy` extra.") from None

LARGEST = 1 << 32
"""Bytes of an unpacked file."""

_GROUP = "sc"
_SPAN = struct.Struct(">QQQllll")  # id, kb_id, label, start, end, start_char, end_char
_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)
_ATTRS = [ORTH, TAG, ENT_IOB, ENT_TYPE, SENT_START]


def _unpack(data: bytes) -> Any:
    """The hook keeps out the decoders of plug-ins, which srsly would look up for each message."""
    return srsly.msgpack.unpackb(data, object_pairs_hook=dict, raw=False, use_list=False)


def _packer() -> Callable[[Any], bytes]:
    return srsly.msgpack.Packer(use_bin_type=True).pack


def read(source: Source) -> Iterator[Corpus]:
    unpacker = zlib.decompressobj()
    data = source.data()
    try:
        data = unpacker.decompress(data, LARGEST)
        corpus = _corpus(source, _unpack(data)) if unpacker.eof else None
    except (zlib.error, struct.error, ValueError, LookupError, TypeError, AttributeError):
        corpus = None
    if corpus is None:
        raise source.error(
            None, f"This is no whole DocBin of under {LARGEST >> 30} GiB. Save it again from spaCy."
        )
    yield corpus


def _corpus(source: Source, saved: dict[str, Any]) -> Corpus:
    lengths = np.frombuffer(saved["lengths"], np.int32)
    table = np.frombuffer(saved["tokens"], np.uint64).reshape(-1, len(saved["attrs"]))
    if lengths.sum() != len(table) or (lengths < 0).any() or len(saved["spaces"]) != len(table):
        raise ValueError
    runs, ids = offsets_of(lengths), _ids(source, saved, len(lengths))
    names = dict(zip(map(get_string_id, saved["strings"]), saved["strings"], strict=True))

    def values(attribute: int) -> Array:
        if attribute not in saved["attrs"]:
            return np.zeros(len(table), np.uint64)
        return table[:, saved["attrs"].index(attribute)].copy()

    def strings(keys: Array) -> Column:
        if not keys.all():
            raise ValueError
        index = KeyIndex()
        numbers = index.add(keys)
        distinct = Column.from_strings([names[key] for key in index.keys.tolist()])
        return Column(distinct.ids[numbers], distinct.vocabulary)

    # White space is a token to spaCy, but none here.
    words = strings(values(ORTH))
    real = np.array([not word.isspace() for word in words.vocabulary.strings], bool)[words.ids]
    number, kept, tags = offsets_of(real), np.flatnonzero(real), values(TAG)[real]
    found = _entities(values(ENT_IOB), values(ENT_TYPE), runs)
    groups: dict[str, list[tuple[int, int, int]]] = {}
    for name, span in _grouped(saved, runs):
        groups.setdefault(name, []).append(span)
    if _GROUP in groups and len(groups) > 1:
        source.warn(
            f'Read the span group "{_GROUP}", and left out {", ".join(groups.keys() - {_GROUP})}.'
        )
    grouped = groups.get(_GROUP) or [span for spans in groups.values() for span in spans]
    if not len(found) and not any(label for _, _, label in grouped):  # Then the groups name them.
        names |= {get_string_id(name): name for name in groups}
        grouped = [(a, b, get_string_id(name)) for name in groups for a, b, _ in groups[name]]
    if grouped:
        found = np.unique(np.vstack([found, np.array(grouped, np.uint64)]), axis=0)
    first, last, kinds = found[found[:, 2] != 0].T
    labels = strings(kinds.copy())
    spans = TokenSpans(number[first], number[last], labels.ids, tuple(labels.vocabulary.strings))
    spans = spans.take(spans.start < spans.end).relabelled(tuple(sorted(spans.labels))).sorted()
    opens = np.zeros(len(kept) + 1, bool)
    opens[number[:-1][values(SENT_START) == 1]] = True
    opens[ranges(spans.start + 1, spans.end)] = False
    opens[number[runs]] = True
    sentences = np.flatnonzero(opens)
    tokens = Tokens(
        words if real.all() else words.take(kept),
        sentences,
        np.searchsorted(sentences, number[runs]),
        {"pos": strings(tags)} if len(tags) and tags.all() else {},
    )
    if saved.get("flags") and all(flag.get("has_unknown_spaces") for flag in saved["flags"]):
        corpus = Corpus.from_tokens(tokens, spans, ids)
    else:
        corpus, start, end = _text(words, np.frombuffer(saved["spaces"], bool), runs, ids)
        corpus = replace(corpus, tokens=tokens, token_start=start[kept], token_end=end[kept])
        corpus = corpus.with_token_spans(spans)
    missing = values(ENT_IOB) == _MISSING
    if grouped and missing.all():  # Span groups leave the tags unset.
        missing = np.repeat([len(data) <= 1 for data in saved["span_groups"]], lengths)
    return corpus if source.to_tag else _with_unknown(corpus, missing[real], number[runs])


def _with_unknown(corpus: Corpus, missing: Array, runs: Array) -> Corpus:
    """`missing` is a mask over the tokens, and `runs` are the documents' offsets into them."""
    if not missing.any():
        return corpus
    blank = unknown.count_in(missing, runs) == np.diff(runs)
    missing = missing & ~np.repeat(blank, np.diff(runs))
    cut = np.diff(missing, prepend=False, append=False)
    cut[runs] = True
    start, end = corpus.token_start[missing & cut[:-1]], corpus.token_end[missing & cut[1:]]
    return unknown.in_documents(unknown.marked(corpus, start, end), np.flatnonzero(blank))


def _ids(source: Source, saved: dict[str, Any], count: int) -> list[str]:
    ids = source.document_ids(range(1, count + 1))
    for number, data in enumerate(saved.get("user_data") or ()):
        if data:
            ids[number] = str(_unpack(data).get("id", ids[number]))
    return ids


def _text(words: Column, spaces: Array, runs: Array, ids: list[str]) -> tuple[Corpus, Array, Array]:
    """The documents' text, and each token's start and end in it."""
    edges = words.vocabulary.offsets
    sizes = np.diff(edges)[words.ids]
    position = offsets_of(sizes + spaces)
    start, offsets = position[:-1] + row_numbers(runs), position[runs] + np.arange(len(runs))
    chars = np.full(offsets[-1], ord(" "), np.uint32)
    chars[offsets[1:] - 1] = ord("\n")
    place(chars, start.copy(), words.vocabulary.chars, edges[words.ids], edges[words.ids + 1])
    return Corpus(to_text(chars), offsets, ids), start, start + sizes


def _entities(iob: Array, types: Array, runs: Array) -> Array:
    """A uint64 row an entity: its first token, the one after its last, and its label's key."""
    inside = (iob == _INSIDE) | (iob == _BEGIN)
    cut = np.ones(len(iob) + 1, bool)
    cut[1:-1] = (iob[1:] != _INSIDE) | ~inside[:-1]
    cut[runs] = True
    start, end = np.flatnonzero(cut[:-1] & inside), np.flatnonzero(cut[1:] & inside) + 1
    return np.column_stack([start.astype(np.uint64), end.astype(np.uint64), types[start]])


def _grouped(saved: dict[str, Any], runs: Array) -> Iterator[tuple[str, tuple[int, int, int]]]:
    for document, data in enumerate(saved.get("span_groups") or ()):
        groups = _unpack(data) if len(data) > 1 else ()
        for packed in groups:  # A list in old files; now each group maps to its keys.
            group = _unpack(packed)
            for name in groups[packed] if isinstance(groups, dict) else [group["name"]]:
                first, last = runs[document : document + 2].tolist()
                for _, _, label, start, end, _, _ in map(_SPAN.unpack, group["spans"]):
                    if not 0 <= start <= end <= last - first:
                        raise ValueError
                    yield name, (first + start, first + end, label)


class _Piece(NamedTuple):
    tokens: bytes
    spaces: bytes
    lengths: bytes
    strings: list[str]
    flags: list[dict[str, bool]]
    span_groups: list[bytes]
    user_data: list[bytes]


def render(corpus: Corpus, changes: Changes) -> _Piece:
    tokens, chars = corpus.tokenised, code_points(corpus.text)
    start, end, spaces, own = _with_white_space(corpus, chars)
    words = Column.from_slices(chars, start, end)
    runs = np.searchsorted(start, corpus.offsets)
    strings, pack = [*corpus.spans.labels], _packer()

    def keys(column: Column) -> Array:
        names = [name.encode(errors="replace").decode() for name in column.vocabulary.strings]
        strings.extend(names)
        return np.array(list(map(get_string_id, names)), np.uint64)[column.ids]

    table = np.zeros((len(start), len(_ATTRS)), np.uint64)
    orth, tag, iob, kind, opens = table.T
    orth[:] = keys(words)
    if "pos" in tokens.columns:
        tag[own] = keys(tokens.columns["pos"])
    opens.view(np.int64)[:] = -1
    opens[own[tokens.sentences[:-1][np.diff(tokens.sentences) > 0]]] = 1
    labels = np.array(list(map(get_string_id, corpus.spans.labels)), np.uint64)
    first = np.searchsorted(end, corpus.spans.start, "right")
    spans = replace(corpus.spans, start=first, end=np.searchsorted(start, corpus.spans.end))
    spans = spans.take(spans.start < spans.end)
    flat = spans.without_overlaps()
    inside = ranges(flat.start, flat.end)
    iob[:] = _OUTSIDE
    if len(gaps := unknown.of_label(corpus.unknown, unknown.ANY)):
        iob[ranges(np.searchsorted(end, gaps.start, "right"), np.searchsorted(start, gaps.end))] = (
            _MISSING
        )
    iob[inside], iob[flat.start] = _INSIDE, _BEGIN
    kind[inside] = np.repeat(labels[flat.label], flat.end - flat.start)
    groups = [pack([])] * len(corpus)
    if len(flat) < len(spans):
        changes[
            f'Put {{}} overlapping spans only in doc.spans["{_GROUP}"], which has all spans.'
        ] += len(spans) - len(flat)
        groups = list(_groups(spans, labels, runs, offsets_of(end - start + spaces), end - start))
    return _Piece(
        table.tobytes(),
        spaces.tobytes(),
        np.diff(runs).astype(np.int32).tobytes(),
        strings,
        [{"has_unknown_spaces": not corpus.has_spacing}] * len(corpus),
        groups,
        [pack({"id": name.encode(errors="replace").decode()}) for name in corpus.ids],
    )


def _with_white_space(corpus: Corpus, chars: Array) -> tuple[Array, Array, Array, Array]:
    """spaCy's tokens: starts, ends, whether a space follows, and where our own tokens are.

    Whatever lies between our tokens, other than one space after a token, is a token too.
    """
    start, end = corpus.token_start, corpus.token_end
    if not corpus.has_spacing:
        return start, end, np.ones(len(start), bool), np.arange(len(start))
    spaces = chars[end] == ord(" ")
    gap_start = np.sort(np.concatenate([corpus.offsets[:-1], end + spaces]), kind="stable")
    gap_end = np.sort(np.concatenate([start, corpus.offsets[1:] - 1]), kind="stable")
    gap_start, gap_end = gap_start[gap_start < gap_end], gap_end[gap_start < gap_end]
    at = np.searchsorted(start, gap_start)
    own = np.arange(len(start)) + np.searchsorted(gap_start, start)
    return (
        np.insert(start, at, gap_start),
        np.insert(end, at, gap_end),
        np.insert(spaces, at, 0),
        own,
    )


def _groups(
    spans: CharSpans, labels: Array, runs: Array, position: Array, sizes: Array
) -> Iterator[bytes]:
    """Each document's packed span groups. `position` is a token's first character."""
    edges, pack = np.searchsorted(spans.start, runs), _packer()
    first = np.repeat(runs[:-1], np.diff(edges))
    start, last = position[spans.start] - position[first], spans.end - 1
    end = position[last] + sizes[last] - position[first]
    columns = (labels[spans.label], spans.start - first, spans.end - first, start, end)
    packed = [_SPAN.pack(0, 0, *row) for row in zip(*(c.tolist() for c in columns), strict=True)]
    for a, b in zip(edges.tolist(), edges[1:].tolist(), strict=False):
        group = pack({"name": _GROUP, "attrs": {}, "spans": packed[a:b]})
        yield pack({group: [_GROUP]})


def join(pieces: list[_Piece]) -> bytes:
    saved: dict[str, Any] = {"version": "0.1", "attrs": list(map(int, _ATTRS))}
    for name in ("tokens", "spaces", "lengths"):
        saved[name] = b"".join(getattr(piece, name) for piece in pieces)
    for name in ("strings", "flags", "span_groups", "user_data"):
        saved[name] = [item for piece in pieces for item in getattr(piece, name)]
    saved.update(strings=sorted(set(saved["strings"])), cats=[{}] * len(saved["flags"]))
    return zlib.compress(_packer()(saved), 1)
