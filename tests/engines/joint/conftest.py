import pytest

import sie


@pytest.fixture(scope="module")
def train(demo):
    return sie.read(demo / "train.conll")


@pytest.fixture(scope="module")
def held_out(demo):
    return sie.read(demo / "test.conll")
