import signal
import threading
import time

import numpy as np
import pytest

import sie
from sie.engines.joint import learner
from sie.support.parallel import in_steps, thread_map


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


@pytest.mark.parametrize("threads", [2, 3])
def test_nested_work_keeps_its_order_and_uses_no_more_threads_than_asked(threads):
    used = set()

    def inner(number):
        used.add(threading.get_ident())
        time.sleep(0.002)
        return number

    found = thread_map(lambda n: thread_map(inner, range(n), threads), range(8), threads)
    assert found == [list(range(n)) for n in range(8)]
    assert 1 < len(used) <= threads


def test_an_error_on_any_thread_ends_the_rest_of_the_work():
    done, caller = [], threading.get_ident()

    def work(number):
        time.sleep(0.002)
        if threading.get_ident() != caller:
            raise ValueError("elsewhere")
        done.append(number)

    with pytest.raises(ValueError, match="elsewhere"):
        thread_map(work, range(2000), 2)
    assert len(done) < 500
