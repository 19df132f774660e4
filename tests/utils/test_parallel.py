"""Ordering, prefetching and shutdown of `map_with_prefetch`."""

import threading
import time
from itertools import count

import pytest

from sketchstudio.utils.parallel import map_with_prefetch, run_in_chunks


@pytest.fixture(autouse=True)
def use_two_threads(monkeypatch):
    monkeypatch.setenv("SKETCHSTUDIO_THREADS", "2")


def test_results_are_ordered_and_prefetch_is_bounded():
    items = count()
    results = map_with_prefetch(str, items)
    assert [next(results) for _ in range(3)] == ["0", "1", "2"]
    results.close()
    assert next(items) <= 3 + 2


def test_exception_propagates_after_running_calls_finish():
    barrier, finished = threading.Barrier(2, timeout=10), threading.Event()

    def process_item(index):
        barrier.wait()
        if index == 0:
            raise KeyError(index)
        time.sleep(0.05)
        finished.set()

    with pytest.raises(KeyError):
        list(map_with_prefetch(process_item, range(2)))
    assert finished.is_set()


def test_concurrent_items_are_not_split_into_chunks(monkeypatch):
    monkeypatch.setenv("SKETCHSTUDIO_THREADS", "2")
    barrier = threading.Barrier(2)

    def list_chunks(should_wait):
        chunks = []
        for action in ("wait", "run", "wait") if should_wait else ("run",):
            if action == "wait":
                barrier.wait(10)
            else:
                run_in_chunks(lambda *chunk: chunks.append(chunk), 4)
        return sorted(chunks)

    assert list(map_with_prefetch(list_chunks, [True, True])) == [[(0, 4)]] * 2
    assert list(map_with_prefetch(list_chunks, [False])) == [[(0, 2), (2, 4)]]
