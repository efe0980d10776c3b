"""Reduces pretrained embeddings to a small table, once, and keeps it in the user's cache folder."""

import hashlib
import logging
from contextlib import suppress
from pathlib import Path

import numpy as np

from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.features.pretrained import Pretrained, cache_folder
from sie.features.vectors import sources
from sie.features.vectors.table import Vectors
from sie.kernels.hashing import KeyIndex
from sie.support import store

log = logging.getLogger(__name__)

WIDTH = 128
_WHITENING = 0.6


def load_vectors(name: str) -> Vectors:
    """From a word2vec text file, a model's folder, or a Hugging Face name."""
    source, model = Path(name), Pretrained(name, "vectors")
    cached = cached_file(model)
    with suppress(OSError, SieError):
        return store.load(cached, "vectors", Vectors.restore)
    log.info(f"Preparing the vectors of {name}. This is done once.")
    vectors = reduce(
        sources.read_word2vec(source) if source.is_file() else sources.read_pretrained(model)
    )
    with suppress(OSError):
        store.save(cached, vectors.state(), "vectors")
    return vectors


def reduce(embeddings: sources.Embeddings) -> Vectors:
    """Keeps the main principal components, partly whitened, as int8."""
    from threadpoolctl import threadpool_limits

    pieces = Column.from_strings(embeddings.pieces)
    matrix = embeddings.matrix[np.unique(pieces.ids, return_index=True)[1]].astype(np.float32)
    matrix -= matrix.mean(axis=0)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9)
    with threadpool_limits(1):  # BLAS rounds differently at other thread counts.
        variances, axes = np.linalg.eigh(matrix.T @ matrix)
        variances = variances[-WIDTH:].clip(max(variances[-1] * 1e-4, 1e-9))
        matrix = matrix @ (axes[:, -WIDTH:] * variances ** (-_WHITENING / 2))
    rows = np.rint(matrix * (127 / max(abs(matrix).max(), 1e-9))).astype(np.int8)
    return Vectors(KeyIndex(pieces.vocabulary.keys), rows, embeddings.letters, embeddings.split)


def cached_file(model: Pretrained) -> Path:
    """Its name changes with the model, and with the code that reads and reduces it."""
    code = [Path(file).read_text("utf-8") for file in (__file__, sources.__file__)]
    name = hashlib.sha256(repr((model.revision, code)).encode()).hexdigest()[:32]
    return cache_folder("vectors") / name
