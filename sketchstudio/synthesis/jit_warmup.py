"""Loading and compilation of a method's numba kernels without blocking other threads."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from sketchstudio.progress import ProgressCallback, ignore_progress
from sketchstudio.synthesis.method import Method
from sketchstudio.synthesis.methods import METHODS

LOADING_MESSAGE = "Getting ready"
COMPILING_MESSAGE = "Compiling for this computer (first use only)"
POLL_INTERVAL_SECONDS = 0.05

_locks = {name: threading.Lock() for name in METHODS}
_loaded_method_names: set[str] = set()


class _CacheMissError(Exception):
    """A kernel is missing from numba's cache."""


def load_kernels(
    method_class: type[Method[Any]], progress: ProgressCallback = ignore_progress
) -> None:
    """Load the kernels of `method_class`, compiling them first if numba's cache lacks any."""
    if method_class.name in _loaded_method_names or not method_class.has_kernels:
        return
    progress(LOADING_MESSAGE, 0, 0)
    lock = _locks[method_class.name]
    while not lock.acquire(timeout=POLL_INTERVAL_SECONDS):
        progress(LOADING_MESSAGE, 0, 0)
    try:
        if method_class.name not in _loaded_method_names and not _load_cached_kernels(method_class):
            _compile_in_subprocess(method_class.name, progress)
            # This compiles in-process if the subprocess could not write the cache.
            method_class.warm_up_kernels()
        _loaded_method_names.add(method_class.name)
    finally:
        lock.release()


def _load_cached_kernels(method_class: type[Method[Any]]) -> bool:
    """Load the kernels from numba's cache, and return False at the first cache miss."""
    from numba.core import event

    calling_thread = threading.current_thread()

    class CompilationBlocker(event.Listener):
        def on_start(self, compile_event: Any) -> None:
            if threading.current_thread() is calling_thread:
                raise _CacheMissError

        def on_end(self, compile_event: Any) -> None:
            pass

    with suppress(_CacheMissError), event.install_listener("numba:compile", CompilationBlocker()):
        method_class.warm_up_kernels()
        return True
    return False


def _compile_in_subprocess(name: str, progress: ProgressCallback) -> None:
    """Compile the kernels of the method `name` into numba's cache in a subprocess.

    In this process the compiler would hold the GIL for seconds and could not be cancelled.
    """
    # In a PyInstaller bundle, packaging/launch.py handles these arguments.
    command = [sys.executable, "-Pm", __name__, name]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                progress(COMPILING_MESSAGE, 0, 0)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_INTERVAL_SECONDS)
        finally:
            process.kill()


def compile_method_kernels(name: str) -> None:
    """Compile the kernels of the method `name`. This is the subprocess's entry point."""
    if sys.platform != "win32":
        os.nice(10)  # run at a lower priority than the GUI
    METHODS[name].warm_up_kernels()


if __name__ == "__main__":
    compile_method_kernels(sys.argv[1])
