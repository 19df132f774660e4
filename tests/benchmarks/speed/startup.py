"""Time from the launch of the window to its first result. This module imports little."""

import gc
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

RUN_COUNT = 5


def measure_startup(home_directory: Path, input_path: Path | None) -> tuple[float, float]:
    """Return the median seconds until the window is shown, and until its first result.

    Every run has an empty home directory and kernel cache. Without `input_path` it opens Draw.
    """
    runs = []
    for index in range(RUN_COUNT):
        directory = home_directory / f"{input_path and input_path.stem}-{index}"
        variables = {"SKETCHSTUDIO_HOME": str(directory), "NUMBA_CACHE_DIR": str(directory / "jit")}
        command = [sys.executable, "-P", __file__, *([input_path] if input_path else [])]
        launch_time = time.time()
        output = subprocess.check_output(command, env=os.environ | variables)
        runs.append([float(value) - launch_time for value in output.split()])
    shown_seconds, result_seconds = map(statistics.median, zip(*runs, strict=True))
    return shown_seconds, result_seconds


def print_startup_times(input_path: Path | None) -> None:
    """Start as `sketchstudio [FILE]` does, and print the two times since the epoch."""
    gc.disable()
    from PySide6.QtWidgets import QApplication

    from sketchstudio.gui.application import show_main_window

    application = QApplication([])
    window = show_main_window(input_path, [], aligned=False)
    print(time.time())
    window.session.run_history.frame_changed.connect(lambda frame: frame and application.exit())
    if input_path is None:
        window.workspaces.switch_to("Draw")
    application.exec()
    window.repaint()
    print(time.time())
    window.close_without_prompt()


if __name__ == "__main__":
    print_startup_times(Path(sys.argv[1]) if sys.argv[1:] else None)
