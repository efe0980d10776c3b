import signal
import threading

import numpy as np
import pytest

import sie
from sie.engines.joint import learner
from sie.support.parallel import in_steps


def test_steps_cover_the_items_in_order():
    assert np.concatenate(list(in_steps(np.arange(9999)))).tolist() == list(range(9999))


@pytest.fixture
def interruptible():
    """A test run in the background starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_training_at_the_next_step(demo, monkeypatch, threads):
    steps, learn_runs, once = [], learner.learn_runs, threading.Lock()

    def interrupted(*arguments):
        steps.append(learn_runs(*arguments))
        if len(steps) >= 5 and once.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(learner, "learn_runs", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sie.train(demo / "train.conll", threads=threads, options={"epochs": 1000})
    assert len(steps) < 1000  # of the 3,000 or more that it would take
