import threading
from itertools import count

import pytest

from judge_hook.core.threads import Job, run_all


@pytest.mark.parametrize("width", [None, 1, 3, 50])
def test_results_keep_the_order_of_the_items(width):
    assert run_all(lambda number: -number, range(9), width) == [-number for number in range(9)]
    assert run_all(str, [], width) == []


def test_no_more_run_at_once_than_the_width():
    together, threads = threading.Barrier(3, timeout=30), set()

    def work(_):
        threads.add(threading.current_thread())
        together.wait()

    run_all(work, range(12), 3)
    assert (len(threads), all(thread.daemon for thread in threads)) == (3, True)


def test_items_are_read_as_needed_until_the_stop():
    stop = threading.Event()
    results = run_all(lambda number: stop.set() if number == 20 else number, count(), 2, stop=stop)
    assert results[:20] == list(range(20))


@pytest.mark.parametrize("width", [1, 4])
def test_an_error_ends_the_work_and_is_raised(width):
    with pytest.raises(ZeroDivisionError):
        run_all(lambda number: 1 / (number - 5), count(), width)


def test_a_job_that_is_late_can_still_be_waited_for():
    go = threading.Event()
    job = Job(go.wait)
    with pytest.raises(TimeoutError):
        job.result(0.01)
    go.set()
    assert job.result() is True
