"""Thread-based parallelism with results that are independent of the thread count."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack
from functools import cache
from importlib import import_module
from itertools import pairwise

from threadpoolctl import ThreadpoolController

from sketchstudio.errors import SketchStudioError

# With more threads, the chunks of a 200x250 image are too small to amortise the overhead.
MAX_THREAD_COUNT = 8

# The identifiers of the threads that are processing an item of `map_with_prefetch`.
_mapping_threads: set[int] = set()


def get_thread_count() -> int:
    """Return `SKETCHSTUDIO_THREADS` if set, else the usable CPU count up to `MAX_THREAD_COUNT`."""
    requested_count = os.environ.get("SKETCHSTUDIO_THREADS")
    if not requested_count:
        return min(os.process_cpu_count() or 1, MAX_THREAD_COUNT)
    if not requested_count.isdecimal() or int(requested_count) < 1:
        raise SketchStudioError(f"SKETCHSTUDIO_THREADS must be 1 or more, not {requested_count!r}.")
    return int(requested_count)


def is_mapping_concurrently() -> bool:
    """Return whether this thread is one of several that process items of `map_with_prefetch`.

    Such a thread does not split its item, because the other items occupy the cores.
    """
    return len(_mapping_threads) > 1 and threading.get_ident() in _mapping_threads


@cache
def _get_chunk_pool(process_id: int) -> ThreadPoolExecutor:
    """Return one pool per `process_id`: a forked child inherits a pool without its threads."""
    return ThreadPoolExecutor(MAX_THREAD_COUNT, thread_name_prefix="sketchstudio-chunk")


def run_in_chunks(function: Callable[..., None], item_count: int, *arguments: object) -> None:
    """Call `function(start, stop, *arguments)` concurrently on chunks of `range(item_count)`.

    An item's result must not depend on the chunk boundaries, so that it is the same for any thread
    count.
    """
    chunk_count = 1 if is_mapping_concurrently() else max(1, min(get_thread_count(), item_count))
    first_chunk, *other_chunks = pairwise(
        item_count * chunk // chunk_count for chunk in range(chunk_count + 1)
    )
    futures = [
        _get_chunk_pool(os.getpid()).submit(function, *chunk, *arguments) for chunk in other_chunks
    ]
    function(*first_chunk, *arguments)
    for future in futures:
        future.result()


def run_concurrently[Result](*calls: Callable[[], Result]) -> list[Result]:
    """Run `calls` concurrently and return their results in order.

    The calls must not use `run_in_chunks` themselves, because they occupy its pool.
    """
    results: dict[int, Result] = {}

    def run_chunk(start: int, stop: int) -> None:
        results.update((index, calls[index]()) for index in range(start, stop))

    run_in_chunks(run_chunk, len(calls))
    return [results[index] for index in range(len(calls))]


@cache
def _get_blas_controller() -> ThreadpoolController:
    # threadpoolctl detects only libraries that are already loaded.
    import_module("numpy")
    return ThreadpoolController().select(user_api="blas")


class _SingleThreadedBlas(ContextDecorator):
    """A re-entrant context manager that limits BLAS to one thread while any thread is inside.

    Idle BLAS threads would spin and compete with the application's threads, and their count would
    affect floating-point rounding.
    """

    def __init__(self) -> None:
        self._lock, self._entry_count, self._limits = threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            self._entry_count += 1
            if self._entry_count == 1:
                self._limits.enter_context(_get_blas_controller().limit(limits=1))

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._entry_count -= 1
            if not self._entry_count:
                self._limits.close()


single_threaded_blas = _SingleThreadedBlas()


def map_with_prefetch[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items` in order, computed on a thread pool.

    Only one item per thread is prefetched, which bounds memory use and cancellation latency. If
    `function` or `items` raises, running calls finish before the exception propagates.
    """

    def process_item(item: Item) -> Result:
        _mapping_threads.add(threading.get_ident())
        try:
            return function(item)
        finally:
            _mapping_threads.remove(threading.get_ident())

    thread_count = get_thread_count()
    pool = ThreadPoolExecutor(thread_count, thread_name_prefix="sketchstudio-map")
    try:
        with single_threaded_blas:
            yield from pool.map(process_item, items, buffersize=thread_count)
    except Exception:
        pool.shutdown(wait=True, cancel_futures=True)
        raise
    finally:
        # An abandoned generator may be finalised on a pool thread, where waiting would deadlock.
        pool.shutdown(wait=False, cancel_futures=True)
