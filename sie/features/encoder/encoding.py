"""Encodes training data on several threads, with the windows that were seen before from a cache."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from sie.data.tokens import Tokens
from sie.features.encoder.cache import Cache
from sie.features.encoder.model import LEVELS, Encoder
from sie.features.encoder.windows import Window
from sie.kernels.jit import Array
from sie.support import progress
from sie.support.parallel import check_stop, thread_map

log = logging.getLogger(__name__)


def vectors_of(encoder: Encoder, tokens: Tokens, threads: int, shards: Sequence[str] = ()) -> Array:
    """uint8 [tokens, width], as from `Encoder.encode`. `shards` may hold some of them."""
    vectors = np.empty((len(tokens), encoder.width), np.uint8)

    def keep(window: Window, data: bytes) -> None:
        rows = np.frombuffer(data, np.uint8).reshape(len(window.pieces), encoder.width)
        vectors[window.first : window.first + len(rows)] = rows

    encode_all(encoder, encoder.windows(tokens), keep, threads, [Cache(Path(s)) for s in shards])
    return vectors


def write_shard(encoder: Encoder, windows: Sequence[Window], folder: Path, threads: int) -> None:
    """Leaves the windows' vectors in a folder of their own, for `vectors_of` in a later job."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    shard = Cache(folder)
    encode_all(encoder, windows, lambda w, data: shard.write(key_of(encoder, w), data), threads)


def encode_all(
    encoder: Encoder,
    windows: Sequence[Window],
    keep: Callable[[Window, bytes], None],
    threads: int,
    shards: Sequence[Cache] = (),
) -> None:
    """Calls `keep` with each window and its vectors, in any order and from any thread."""
    new: dict[str, list[Window]] = {}
    with Cache.of_user() as cache:
        for window in windows:
            key = key_of(encoder, window)
            if data := next(filter(None, (source.get(key) for source in (*shards, cache))), None):
                keep(window, data)
            else:
                new.setdefault(key, []).append(window)
        if new and cache.cap:
            count = sum(len(copies[0].pieces) for copies in new.values())
            log.info(f"Encoding {count:,} new tokens. Their vectors are kept in {cache.folder}.")
        advance = progress.counter("Encoding", sum(len(same[0].ids) for same in new.values()))

        def work(key: str) -> None:
            check_stop()
            data = encoder.encode(new[key][0]).tobytes()
            cache.put(key, data)
            for window in new[key]:
                keep(window, data)
            advance(len(window.ids))

        thread_map(work, new, threads)


def key_of(encoder: Encoder, window: Window) -> str:
    parts = (LEVELS, np.int64(len(window.ids)), window.ids, window.pieces)
    content = b"".join(part.tobytes() for part in parts)
    return hashlib.sha256(encoder.digest.encode() + content).hexdigest()
