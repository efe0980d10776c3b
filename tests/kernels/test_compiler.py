"""The short cuts in compiling must mean what Numba's own compiler means."""

import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest

from sie.kernels.jit import float_kernel, inline, kernel


class Pair(NamedTuple):
    left: np.ndarray
    right: np.ndarray


def numbers(a, b):
    return min(a, b), max(a, b), int(a), a + b, a * b, a / b, a < b, a == b


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (-3, 2),
        (np.uint64(2**63 + 1), np.uint64(1)),
        (np.uint8(200), np.int32(-1)),
        (np.float32(-1.5), 0.0),
        (2.5, np.nan),
        (True, 7),
    ],
)
def test_numbers_have_the_values_and_types_that_numba_gives_them(a, b):
    ours, plain = kernel(numbers), numba.njit(error_model="numpy")(numbers)
    np.testing.assert_equal(ours(a, b), plain(a, b))
    assert ours.nopython_signatures == plain.nopython_signatures


@pytest.mark.parametrize("table", [np.arange(24.0).reshape(2, 3, 4), np.ones((4, 3, 2), bool).T])
def test_indices_count_as_in_numpy(table):
    @kernel
    def move(table, i, j, k):
        table[k, j, i] = table[i, j, k] * 0
        return table[i, j, k], table[-1, -1, -1]

    for index in [(1, 2, 0), (-1, -3, 0), (0, -1, -2)]:
        ours, plain = table.copy("K"), table.copy("K")
        assert move(ours, *index) == move.py_func(plain, *index)
        assert (ours == plain).all()


def test_a_number_is_in_a_tuple_only_if_it_equals_a_member():
    @kernel
    def listed(c):
        return c in (46, 0x2026), c not in (-1, 3)

    for c in map(np.uint32, (46, 0x2026, 3, 2**32 - 1)):
        assert listed(c) == listed.py_func(int(c))


def test_loops_and_their_variables_are_as_in_python():
    @kernel
    def walk(start, stop):
        total = last = 0
        for outer in range(start, stop):
            if outer % 3 == 0:
                last = outer
            doubled = 2 * outer
            for inner in range(outer):
                total += doubled + inner - last
        for back in range(stop, start, -2):
            total += back
        return total, last

    for ends in [(0, 0), (5, 2), (-4, 3), (1, 2), (1, 11)]:
        assert walk(*ends) == walk.py_func(*ends)


@inline
def _room(size):
    return np.zeros(size)


@inline
def _length(size):
    return len(_room(size))


def test_an_error_in_a_step_reaches_the_caller():
    @kernel
    def measure(size):
        return _length(size) + 1

    assert measure(2) == 3
    with pytest.raises(ValueError, match="negative"):
        measure(-1)


@inline
def _half(number):
    return None if number % 2 else number // 2


def test_a_step_that_may_lack_a_result_is_refused():
    with pytest.raises(TypeError, match="_half must return a value"):
        kernel(lambda number: _half(number))(3)


@inline
def _sum(numbers):
    total = np.float32(0)
    for at in range(len(numbers)):
        total += numbers[at]
    return total


def test_a_steps_sums_are_reordered_only_in_a_float_kernel():
    def add(numbers):
        return _sum(numbers)

    numbers = np.array([2**24] + [1] * 4095, np.float32)  # In order, each 1 is rounded away.
    assert float_kernel(add)(numbers) > 2**24
    assert kernel(add)(numbers) == 2**24


def test_new_arrays_have_their_shape_and_type_and_a_negative_size_is_refused():
    @kernel
    def make(size):
        return np.zeros((size, 2), np.int32), np.empty(size)

    zeros, empty = make(3)
    assert (zeros.dtype, zeros.tolist()) == (np.int32, [[0, 0]] * 3)
    assert (empty.dtype, empty.shape) == (np.float64, (3,))
    with pytest.raises(ValueError, match="negative"):
        make(-1)


@inline
def _tail(array):
    return array[1:]


@inline
def _first(pair):
    return pair.left[0]


@kernel
def _choose(pair, fresh):
    left, right = pair
    chosen = left
    for _ in range(fresh):
        chosen = np.zeros(2)
    return chosen, _tail(right), _first(pair)


@pytest.mark.parametrize("fresh", [0, 3])
def test_a_result_keeps_its_arguments_alive_and_nothing_else_does(fresh):
    pair = Pair(np.ones(2), np.ones(3))
    _choose(pair, fresh)

    def references():
        return np.array([sys.getrefcount(array) for array in pair])

    before = references()
    result = _choose(pair, fresh)
    assert (references() - before).tolist() == [not fresh, 1]
    del result
    assert (references() == before).all()
