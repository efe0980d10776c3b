"""A stage's result as a file, for the workflow's cache."""

from typing import Any, Self

from numpy.typing import NDArray

from sie.support import store
from sie.support.files import PathLike

Array = NDArray[Any]
"""As in `sie.kernels.jit`, whose import of Numba a job that only fits SVMs should not pay for."""


class Stage:
    """The base of a dataclass of arrays and JSON values."""

    def save(self, path: PathLike) -> None:
        store.save(path, vars(self), type(self).__name__)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return store.load(path, cls.__name__, lambda state: cls(**state))
