"""JIT compilation of numerical kernels with numba, which is imported at the first call."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, cast

from sketchstudio.utils import app_config
from sketchstudio.version import VERSION

IS_BUNDLED = getattr(sys, "frozen", False)

_import_lock = threading.Lock()


class Kernel:
    """A proxy for the numba dispatcher of `function`. Other kernels can call it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    @cached_property
    def dispatcher(self) -> Any:
        with _import_lock:
            import numba

        # Compiled code is cached beside the source if possible, but never inside a bundle, which
        # may be signed.
        is_read_only = IS_BUNDLED or not os.access(Path(__file__).parent, os.W_OK)
        if is_read_only and not numba.config.CACHE_DIR:
            cache_directory = app_config.get_app_directory("cache").absolute()
            numba.config.CACHE_DIR = str(cache_directory / "kernels" / VERSION)
        compiler = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        try:
            return compiler(cache=True)(self._function)
        except RuntimeError:
            # No cache directory is writable.
            return compiler()(self._function)

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_


def compile_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` as a serial kernel that releases the GIL, with on-disk caching.

    numba's `parallel=True` aborts the process when two threads enter a kernel, so use
    `parallel.run_in_chunks` for parallelism.
    """
    if IS_BUNDLED:
        # Bundled code has relative file names, which would key the cache on the working directory.
        function.__code__ = function.__code__.replace(co_filename=function.__globals__["__file__"])
    return cast(Function, Kernel(function))
