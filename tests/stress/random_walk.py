"""A long sequence of random user actions in the main window, with small training sets."""

import faulthandler
import signal
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
from PIL import Image

from sketchstudio.imaging.face import Kind
from sketchstudio.training import starter
from tests.benchmarks.datasets import DIRECTORY_NAMES
from tests.benchmarks.event_loop import open_window
from tests.benchmarks.harness import use_temporary_home
from tests.benchmarks.markdown import print_paragraph, print_table
from tests.benchmarks.measurement import get_peak_megabytes
from tests.gui.walk import Walk

FACE_COUNT = 8  # enough for a line-up
PROGRESS_INTERVAL = 250  # actions


@click.command("walk")
@click.option("--actions", "action_count", type=click.IntRange(1), default=5000)
@click.option("--seed", type=int, default=0)
def run_random_walk(action_count: int, seed: int) -> None:
    """Perform random actions in the window. Requires a display.

    A crash prints every thread's stack, and dumps core if the system allows it.
    """
    import resource  # Unix only

    faulthandler.enable()
    _, max_core_bytes = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (max_core_bytes, max_core_bytes))
    starter_pairs = starter.list_file_pairs()[:FACE_COUNT]
    with use_temporary_home() as directory:
        write_test_set(directory / "people")
        create_window = partial(open_window, ["starter"], aligned=True)
        walk = Walk(create_window, directory / "people", directory, seed)
        # Defer KeyboardInterrupt, which must not unwind through Qt's C++ stack frames.
        signal.signal(signal.SIGINT, lambda *_: walk.faults.append(KeyboardInterrupt()))
        try:
            with patch.object(starter, starter.list_file_pairs.__name__, lambda: starter_pairs):
                walk.run(action_count, print_progress)
        finally:
            print_table("Random walk", ["Action", "Count"], walk.counts.most_common())
    print_paragraph(
        f"{action_count:,} actions with seed {seed} raised no error. "
        f"Peak memory: {get_peak_megabytes():,.0f} MB."
    )


def write_test_set(set_directory: Path) -> None:
    """Write starter faces that the truncated starter set does not contain."""
    for kind in (Kind.PHOTO, Kind.SKETCH):
        kind_directory = set_directory / DIRECTORY_NAMES[kind]
        kind_directory.mkdir(parents=True)
        for pair in starter.list_file_pairs()[FACE_COUNT : 2 * FACE_COUNT]:
            Image.open(pair.files[kind].entry).reduce(2).save(kind_directory / f"{pair.name}.png")


def print_progress(completed_count: int) -> None:
    if completed_count % PROGRESS_INTERVAL == 0:
        click.echo(f"{completed_count:,} actions, {get_peak_megabytes():,.0f} MB peak", err=True)
