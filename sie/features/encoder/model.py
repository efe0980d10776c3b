"""An encoder as a model file holds it: a graph and a tokeniser, which run on one window a call."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sie.data.tokens import Tokens
from sie.errors import SieError
from sie.features.encoder.windows import SMALLEST, Window, windows_of
from sie.features.pretrained import needing
from sie.kernels.jit import Array
from sie.support import store

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_FINEST, _STEPS, _ZERO = 0.25, 16, 128
LEVELS = (_FINEST * np.sinh((np.arange(2 * _ZERO) - _ZERO) / _STEPS)).astype(np.float32)
"""What each byte of a token's vector stands for. Steps widen, since a few values are very large."""
_PIECE_INPUTS: dict[str, Callable[[Array], Array]] = {
    "input_ids": np.asarray,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(len(ids)),
}
_opening = threading.Lock()


@dataclass(eq=False)
class Encoder:
    """`graph` is an ONNX model and `pieces` a tokenizer.json, as bytes. `digest` stands for both.

    A window has up to `size` pieces, and a token's vector `width` numbers.
    """

    graph: Array
    pieces: Array
    size: int
    width: int
    digest: str

    def windows(self, tokens: Tokens) -> list[Window]:
        return windows_of(tokens, self._tokeniser, self.size)

    def encode(self, window: Window) -> Array:
        """uint8 [tokens, width] into LEVELS: the mean of the states of each token's pieces."""
        states = self.states(window.ids)
        if states.shape != (len(window.ids), self.width):
            raise _failure("its vectors have the wrong size")
        first, end = window.pieces.T
        vectors = states[first]
        for token in np.flatnonzero(end - first > 1):
            vectors[token] = states[first[token] : end[token]].mean(axis=0)
        levels = np.rint(np.arcsinh(vectors / np.float32(_FINEST)) * _STEPS + _ZERO)
        return np.fmin(np.fmax(levels, 0), len(LEVELS) - 1).astype(np.uint8)

    def states(self, ids: Array) -> Array:
        """float32 [pieces, width].

        Activations are quantised by their range in the call, so windows are never batched.
        """
        with _opening:
            session, inputs = self._session
        feed = {name: _PIECE_INPUTS[name](ids)[None].astype(kind) for name, kind in inputs}
        try:
            return session.run(None, feed)[0][0].astype(np.float32, copy=False)
        except Exception as error:  # ONNX Runtime's errors share no narrower class.
            raise _failure(error) from error

    @cached_property
    def _tokeniser(self) -> "Tokenizer":
        with needing("encoder", "A model with an encoder"):
            from tokenizers import Tokenizer
        try:
            return Tokenizer.from_buffer(self.pieces.tobytes())
        except ValueError as error:
            raise _failure(error) from error

    @cached_property
    def _session(self) -> tuple[Any, list[tuple[str, Any]]]:
        """It is opened on first use, so `--effort fast` needs neither the time nor the package."""
        with needing("encoder", "A model with an encoder"):
            import onnxruntime
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Threads each take a window, so results never differ.
        options.log_severity_level = 4
        # A graph may name files for its weights. It must find none.
        folder = "session.model_external_initializers_file_folder_path"
        options.add_session_config_entry(folder, os.devnull)
        try:
            session = onnxruntime.InferenceSession(
                self.graph.tobytes(), options, ["CPUExecutionProvider"]
            )
        except Exception as error:
            raise _failure(error) from error
        inputs = [(i.name, i.type.removeprefix("tensor(")[:-1]) for i in session.get_inputs()]
        if unknown := [name for name, _ in inputs if name not in _PIECE_INPUTS]:
            raise _failure(f"it asks for {unknown[0]}, not only for {', '.join(_PIECE_INPUTS)}")
        return session, [(name, np.float32 if kind == "float" else kind) for name, kind in inputs]

    def state(self) -> store.State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(cls, state: store.State) -> "Encoder":
        store.expect(state, size=int, width=int, digest=str)
        store.require(state["size"] >= SMALLEST and state["width"] > 0)
        graph, pieces = (store.array(state[name], np.uint8, None) for name in ("graph", "pieces"))
        return cls(graph, pieces, state["size"], state["width"], state["digest"])


def _failure(cause: object) -> SieError:
    return SieError(
        f"The encoder cannot be run ({str(cause).strip().splitlines()[0][:300]}). "
        "Upgrade onnxruntime and tokenizers, or use another encoder."
    )
