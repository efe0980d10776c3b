import gc

import pytest

from sie.cli import collector


@pytest.fixture(autouse=True)
def restored():
    before = gc.get_threshold()
    yield
    gc.set_threshold(*before)
    gc.unfreeze()


def test_a_long_stream_gets_its_collections_back():
    collector.postpone()
    first, *later = (gc.get_threshold()[0] for _ in collector.resuming("abc"))
    assert first > 10 * later[0] and later[0] == later[1]


def test_a_program_that_runs_a_command_itself_keeps_its_own_settings():
    gc.set_threshold(1234)
    assert list(collector.resuming("abc")) == ["a", "b", "c"]
    assert gc.get_threshold()[0] == 1234 and gc.get_freeze_count() == 0
