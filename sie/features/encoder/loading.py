"""Turns a pretrained model into an `Encoder`, once: the result is kept in the cache."""

import hashlib
import logging
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from sie.errors import SieError
from sie.features.encoder import windows
from sie.features.encoder.cache import Cache
from sie.features.encoder.model import Encoder
from sie.features.pretrained import Pretrained, needing
from sie.support import store

log = logging.getLogger(__name__)

_EXPORTS = ("model.onnx", "onnx/model.onnx")
_STATES = ("last_hidden_state", "token_embeddings")
_SHALLOW = 6
_TOP_SHARE = 5 / 6
_DEPTHS = (0.4, 0.6, 0.8, 1.0)
_LARGEST_GRAPH = 2**31 - 1  # Protocol Buffers' limit
_RESERVED_POSITIONS = 2  # Some architectures' positions start after the pad's id.


def load_encoder(name: str) -> Encoder:
    """From a folder, or from the Hugging Face model of that name."""
    model, cache = Pretrained(name), Cache.of_user()
    if Path(name).is_file():
        raise model.refusal("This is a file. Give the folder that has it and its tokenizer.json.")
    code = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    key = hashlib.sha256(b"".join([model.revision.encode(), *code])).hexdigest()
    if data := cache.get(key):
        with suppress(SieError):
            return store.loads(data, "encoder", Encoder.restore, name)
    log.info(f"Preparing the encoder {name}. This is done once.")
    with needing("encoder", name):
        encoder = _converted(model)
    with cache:
        cache.put(key, store.dumps(encoder.state(), "encoder"))
    return encoder


def layers_of(depth: int) -> list[int]:
    """The layers whose states are joined. The top of a deep model serves only its own task."""
    top = depth if depth <= _SHALLOW else round(depth * _TOP_SHARE)
    return sorted({max(round(top * share), 1) for share in _DEPTHS})


def _converted(model: Pretrained) -> Encoder:
    from sie.features.encoder.bert import FAMILY, Bert

    config = model.settings("config.json")
    if Bert.describes(config) and (model.has_tensors() or not _export(model)):
        tokeniser, bert = model.tokeniser(), Bert(model, config)
        graph, positions = bert.graph(layers_of(bert.depth)), bert.positions
    elif export := _export(model):
        tokeniser = model.tokeniser()
        with model.reading(export):
            graph = _quantised_export(export)
        positions = config.get("max_position_embeddings", config.get("n_positions", 512))
        positions -= _RESERVED_POSITIONS
    else:
        kind = f"a {config['model_type']} model" if "model_type" in config else "no known model"
        raise model.refusal(
            f"This is {kind}, and sie reads the weights of {', '.join(FAMILY)} only. Give a folder "
            "with its ONNX export, as from `optimum-cli export onnx --task feature-extraction`."
        )
    if sum(tensor.ByteSize() for tensor in graph.graph.initializer) > _LARGEST_GRAPH:
        raise model.refusal("In int8 it is over the limit of 2 GiB. Use a smaller encoder.")
    parts = graph.SerializeToString(), tokeniser.to_str().encode()
    del graph
    size = min(windows.SIZE, positions)
    if size < windows.SMALLEST:
        raise model.refusal(f"It reads only {size} pieces at once. Use another encoder.")
    digest = hashlib.sha256(parts[0])
    digest.update(parts[1])
    data, pieces = (np.frombuffer(part, np.uint8) for part in parts)
    encoder = Encoder(data, pieces, size, 0, digest.hexdigest())
    try:
        states = encoder.states(np.full(size, tokeniser.get_vocab_size(False) - 1))
    except SieError as error:
        raise model.refusal(str(error)) from error
    if states.ndim != 2 or len(states) != size:
        raise model.refusal("It gives no vector for each piece. Export it for feature extraction.")
    encoder.width = states.shape[1]
    return encoder


def _export(model: Pretrained) -> Path | None:
    found = [] if model.on_hub else list(Path(model.name).glob("*.onnx"))
    return found[0] if len(found) == 1 else model.file(*_EXPORTS)


def _quantised_export(path: Path) -> Any:
    """An exported graph in int8, with its last hidden state as its one output."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    graph = onnx.load(path)
    outputs = sorted(graph.graph.output, key=lambda output: output.name not in _STATES)
    for output in outputs[1:]:
        graph.graph.output.remove(output)
    # The quantiser logs advice to the root logger, and would set one up if there were none.
    root, silent = logging.getLogger(), logging.NullHandler()
    root.addHandler(silent)
    try:
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder, "int8.onnx")
            kinds = ["MatMul", "Gather"]
            quantize_dynamic(graph, target, kinds, per_channel=True, reduce_range=True)
            return onnx.load(target)
    finally:
        root.removeHandler(silent)
