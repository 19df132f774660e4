"""Startup time of the main window, and the longest stall of its event loop."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QApplication

from sketchstudio.gui.main_window import MainWindow
from tests.benchmarks.datasets import import_training_set, write_shifted_copies
from tests.benchmarks.event_loop import open_window, select_method, wait_until
from tests.benchmarks.harness import Environment, list_images, register_benchmark
from tests.benchmarks.markdown import format_milliseconds, print_table
from tests.benchmarks.measurement import run_in_process
from tests.benchmarks.speed.startup import measure_startup


class PhaseTiming(NamedTuple):
    seconds_per_action: float
    max_stall_seconds: float


@register_benchmark("window")
def benchmark_window(environment: Environment) -> None:
    """Startup time and event-loop stalls. Requires a display."""
    photo_path = list_images(environment.faces_directory / "london/photos")[0]
    directory = environment.temporary_directory
    rows = [
        [label, *(f"{value:.1f} s" for value in measure_startup(directory, path))]
        for label, path in (("a photo on the canvas", None), ("a sketch of a photo", photo_path))
    ]
    print_table("An empty home directory", ("", "Window shown", "First result"), rows)
    columns = ("Set", "Window shown", "First result", "Another file", "Longest stall")
    print_table("The window", columns, iterate_rows(environment))
    environment.print_reference_time()


def iterate_rows(environment: Environment) -> Iterator[list[str]]:
    directory = environment.faces_directory / "cufs/cuhk"
    paths = list_images(directory / "test/photos")[:11]
    yield ["none", *run_in_process(measure_window, time.time(), paths, [])]
    for count in sorted({environment.apply_limit(88), environment.apply_limit(880)}):
        set_name = f"shifted-{count}"
        set_directory = environment.temporary_directory / set_name
        write_shifted_copies(directory / "train", set_directory, count)
        import_training_set(set_name, set_directory, aligned=True)
        label = f"{count:,} faces, prepared on first use"
        yield [label, *run_in_process(measure_window, time.time(), paths, [set_name])]


def measure_window(launch_time: float, paths: list[Path], set_names: list[str]) -> list[str]:
    """Return one row's cells. `launch_time` is the `time.time()` before this process started."""
    window = open_window(set_names)
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    startup_seconds = time.time() - launch_time

    open_actions = [partial(window.session.document.open_file, path) for path in paths]
    phases = [measure_phase(window, open_actions[:1]), measure_phase(window, open_actions[1:])]
    scroll_bar = window.training_set_panel.list_view.verticalScrollBar()
    scroll_step = max(scroll_bar.maximum() // 50, scroll_bar.pageStep())
    positions = range(0, scroll_bar.maximum() + 1, scroll_step)
    phases.append(measure_phase(window, [partial(scroll_bar.setValue, y) for y in positions]))
    phases.append(measure_phase(window, [partial(select_method, window, "transductive")]))
    editors = window.session.parameter_panel.editors
    window.session.convert_page.result_view.clicked.emit(75, 127)
    phases.append(measure_phase(window, [editors["beta"].stepUp] * 10))
    editors["tolerance"].setValue(0)
    phases.append(measure_phase(window, [partial(editors["sweeps"].setValue, 200)]))
    window.close_without_prompt()
    return [
        f"{startup_seconds:.1f} s",
        f"{phases[0].seconds_per_action:.1f} s",
        format_milliseconds(phases[1].seconds_per_action),
        format_milliseconds(max(phase.max_stall_seconds for phase in phases)),
    ]


def measure_phase(window: MainWindow, actions: Sequence[Callable[[], object]]) -> PhaseTiming:
    """Run `actions` in turn, waiting for `window` to become idle, and time the 1 ms ticks."""
    tick_times, pending = [time.perf_counter()], deque(actions)

    def handle_tick() -> bool:
        tick_times.append(time.perf_counter())
        if window.is_idle or len(pending) == len(actions):
            if not pending:
                return True
            pending.popleft()()
        return False

    wait_until(handle_tick)
    return PhaseTiming((tick_times[-1] - tick_times[0]) / len(actions), np.diff(tick_times).max())
