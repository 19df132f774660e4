"""Send SIGKILL to a process that migrates a gallery or removes a person. Requires `fork`."""

import os
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path
from random import Random
from unittest.mock import patch

import click

from sketchstudio import Searcher, group_people, load_face, open_gallery, remove_person
from sketchstudio.recognition.gallery.database import DATABASE_FILE_NAME, Gallery
from sketchstudio.utils.filesystem import get_resource_path
from tests.benchmarks.harness import list_images, use_temporary_home
from tests.benchmarks.markdown import print_table
from tests.recognition import fault_injection
from tests.stress.kills import kill_after_delay, kill_count_option

VERSION_1_PATH = Path(fault_injection.__file__).with_name("version-1.sketchgallery")
PERSON_COUNT, PHOTOS_PER_PERSON = 4, 3
DELAY_RANGE_SECONDS = (0.05, 0.15)


@click.command("people-kills")
@kill_count_option
def kill_people_writer(kill_count: int) -> None:
    """Kill a process while it migrates a gallery, and while it removes a person."""
    with use_temporary_home() as directory, patch.dict(os.environ, SKETCHSTUDIO_THREADS="1"):
        trials = {
            "migration to format 2": (
                Gallery("old", VERSION_1_PATH),
                lambda gallery: group_people(gallery, "directory"),
            ),
            "removal of a person": (
                create_grouped_gallery(directory / "photos"),
                lambda gallery: remove_person(gallery, "0/0.jpg"),
            ),
        }
        rows = [
            [name, kill_count, run_trials(*trial, directory / "copies", kill_count), 0]
            for name, trial in trials.items()
        ]
    print_table("Kills while editing", ["Edit", "Kills", "In a transaction", "Partial edits"], rows)


def create_grouped_gallery(photo_directory: Path) -> Gallery:
    paths = iter(list_images(get_resource_path("starter/photos")))
    for person_index in range(PERSON_COUNT):
        (photo_directory / str(person_index)).mkdir(parents=True)
        for photo_index in range(PHOTOS_PER_PERSON):
            shutil.copy(next(paths), photo_directory / f"{person_index}/{photo_index}.jpg")
    gallery = open_gallery(photo_directory, aligned=True)
    group_people(gallery, "directory")
    query = load_face(get_resource_path("samples/sketch-1.jpg"))
    Searcher(gallery, fault_injection.Thumbnails()).search(query)  # stores the vectors
    return gallery


def run_trials(original: Gallery, edit, directory: Path, kill_count: int) -> int:
    """Assert that every kill leaves a copy of `original` as it was before or after `edit`.

    Return the number of kills that interrupted a transaction.
    """
    query = load_face(get_resource_path("samples/sketch-1.jpg"))

    def copy_gallery(name: str) -> Gallery:
        shutil.copytree(original.path, directory / "partial")
        return Gallery(name, (directory / "partial").rename(directory / name))

    def read_state(gallery: Gallery) -> object:
        with closing(sqlite3.connect(gallery.path / DATABASE_FILE_NAME)) as db:
            assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            statements = list(db.iterdump()), db.execute("PRAGMA user_version").fetchone()
        matches = Searcher(gallery, fault_injection.Thumbnails()).search(query).matches
        return statements, [(match.file, match.score, match.photo_count) for match in matches]

    def edit_copies() -> None:
        for index in count():
            edit(copy_gallery(f"{index:06}"))

    edit(edited := copy_gallery("after"))
    expected_states = [read_state(copy_gallery("before")), read_state(edited)]
    assert expected_states[0] != expected_states[1]
    rng, transaction_count = Random(0), 0
    for trial_index in range(kill_count):
        shutil.rmtree(directory)
        copy_gallery("0")
        kill_after_delay(edit_copies, rng.uniform(*DELAY_RANGE_SECONDS))
        path = max(directory.glob("0*"))
        transaction_count += any(path.glob("*-journal"))
        state = read_state(Gallery(path.name, path))
        assert state in expected_states, f"trial {trial_index} left a partial edit"
    shutil.rmtree(directory)
    return transaction_count
