"""Send SIGKILL to a child process while it writes a case or a gallery. Requires `fork`."""

import multiprocessing
import os
import shutil
import signal
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from random import Random
from unittest.mock import patch

import click

from sketchstudio.cases import archive
from sketchstudio.cases.case import Case
from sketchstudio.imaging.face_loader import load_face
from sketchstudio.recognition import enrolment
from sketchstudio.recognition.gallery import gallery_library, vector_store
from sketchstudio.recognition.gallery.database import Gallery
from sketchstudio.recognition.matchers import fit_matcher
from sketchstudio.recognition.matchers.base import Matcher
from sketchstudio.recognition.search import Searcher, open_gallery
from sketchstudio.training.loader import open_set
from sketchstudio.utils.filesystem import TEMPORARY_FILE_PREFIX, get_resource_path, write_atomically
from tests.benchmarks.harness import list_images, use_temporary_home
from tests.benchmarks.markdown import print_table
from tests.cases.examples import build_example_case
from tests.cases.fault_injection import kill_while_saving, try_open_case
from tests.stress.fuzzing import COMPOSITE_CASE_PATH

PHOTO_COUNT = 12
REMOVAL_PROBABILITY = 0.3  # of deleting the gallery before a trial

kill_count_option = click.option("--kills", "kill_count", type=click.IntRange(1), default=100)


@click.command("case-kills")
@kill_count_option
def kill_case_writer(kill_count: int) -> None:
    """Kill a process while it saves a case."""
    with use_temporary_home() as directory:
        atomic_counts = count_corrupt_cases(directory / "atomic", kill_count)
        with patch.object(archive, write_atomically.__name__, lambda path, **_: nullcontext(path)):
            control_counts = count_corrupt_cases(directory / "control", kill_count)
    rows = [
        ["atomic replacement", kill_count, *atomic_counts],
        ["control: overwriting the file", kill_count, *control_counts],
    ]
    print_table("Kills while saving", ["Save", "Kills", "Corrupt cases", "Temporary files"], rows)
    assert atomic_counts[0] == 0, f"{atomic_counts[0]} kills corrupted the case"


def count_corrupt_cases(directory: Path, kill_count: int) -> tuple[int, int]:
    """Return the number of corrupt cases, and of temporary files that remain in `directory`."""
    directory.mkdir()
    path, rng, corrupt_count = directory / "a.sketchcase", Random(0), 0
    case: Case = build_example_case(1)
    case.set_composite(Case.open(COMPOSITE_CASE_PATH).get_composite())
    case.title = case.notes = "initial"
    for _ in range(kill_count):
        path.unlink(missing_ok=True)
        case.save(path)
        kill_while_saving(case, path, rng.uniform(0.02, 0.2))
        loaded: Case | None = try_open_case(directory / "copy.sketchcase", path.read_bytes())
        corrupt_count += not (
            loaded
            and (loaded.title, loaded.pins, loaded.canvas) == (loaded.notes, case.pins, case.canvas)
            and loaded.verify_history().is_verified
        )
    return corrupt_count, len(list(directory.glob(f"{TEMPORARY_FILE_PREFIX}*")))


@click.command("gallery-kills")
@kill_count_option
def kill_gallery_writer(kill_count: int) -> None:
    """Kill a process while it enrols photos."""
    # Commit after every face, and use no worker threads, which do not survive a fork.
    enrolment.COMMIT_INTERVAL_SECONDS = 0
    vector_store.BATCH_SIZE = 1
    with use_temporary_home() as directory, patch.dict(os.environ, SKETCHSTUDIO_THREADS="1"):
        transaction_count = run_gallery_trials(directory / "photos", kill_count)
    row = [kill_count, transaction_count, 0]
    print_table("Kills while enrolling", ["Kills", "In a transaction", "Corrupt galleries"], [row])


def run_gallery_trials(photo_directory: Path, kill_count: int) -> int:
    """Assert that every kill preserves the scores. Return how many interrupted a transaction."""
    matcher, query = fit_matcher(open_set()), load_face(get_resource_path("samples/sketch-1.jpg"))
    photo_directory.mkdir()
    for path in list_images(get_resource_path("starter/photos"))[:PHOTO_COUNT]:
        shutil.copy(path, photo_directory)
    rng, transaction_count = Random(0), 0

    def enrol_and_search() -> dict[str, float]:
        searcher = Searcher(open_gallery(photo_directory, aligned=True), matcher)
        matches = searcher.search(query, top=PHOTO_COUNT).matches
        return {match.file: match.score for match in matches}

    def enrol_repeatedly() -> None:
        while True:
            for path in rng.sample(list_images(photo_directory), 4):
                path.touch()  # a new modification time forces the photo to be enrolled again
            enrol_and_search()

    start_time = time.perf_counter()
    expected_scores = enrol_and_search()
    enrolment_seconds = time.perf_counter() - start_time
    gallery = open_gallery(photo_directory, aligned=True)
    for trial_index in range(kill_count):
        if rng.random() < REMOVAL_PROBABILITY:
            gallery_library.remove_gallery(gallery)
        kill_after_delay(enrol_repeatedly, rng.uniform(0, enrolment_seconds))
        transaction_count += any(gallery.path.glob("*-journal"))
        if gallery.path.exists():
            assert_gallery_intact(gallery, matcher)
        assert enrol_and_search() == expected_scores, f"trial {trial_index} changed the scores"
    return transaction_count


def kill_after_delay(function: Callable[[], None], delay_seconds: float) -> None:
    """Run `function`, which must not return, in a forked process, and kill that process."""
    process = multiprocessing.get_context("fork").Process(target=function)
    process.start()
    time.sleep(delay_seconds)
    process.kill()
    process.join()
    assert process.exitcode == -signal.SIGKILL, f"the child exited with {process.exitcode}"


def assert_gallery_intact(gallery: Gallery, matcher: Matcher) -> None:
    """Check the database, and check that loading the vectors does not rebuild their file."""

    def read_space_ids() -> set[tuple[int]]:
        with gallery.begin_read() as connection:
            assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            return set(connection.execute("SELECT id FROM spaces"))

    space_ids = read_space_ids()
    vector_store.load_vectors(gallery, matcher)
    assert space_ids <= read_space_ids(), "the vector file failed its checksum and was rebuilt"
