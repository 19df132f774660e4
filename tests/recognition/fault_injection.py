"""Fault injection for galleries and details tables, shared by tests and stress tests."""

import sqlite3
from contextlib import closing, suppress

import numpy as np
from PIL import Image

from sketchstudio import SketchStudioError, group_people
from sketchstudio.cases.case import Case
from sketchstudio.recognition.enrolment import enrol_gallery
from sketchstudio.recognition.gallery.database import DATABASE_FILE_NAME
from sketchstudio.recognition.matchers.base import Matcher, normalise_vectors
from sketchstudio.recognition.metadata.filters import DetailColumn
from sketchstudio.recognition.metadata.importer import attach_details
from sketchstudio.recognition.removal import count_person_photos
from sketchstudio.recognition.search import Searcher

TABLE = 'file,name,age\np01.png,"Zoë, A",24\np02.png,Seán B,51\n'
TABLE_FRAGMENTS = ["file", "p01", "p02.png", "é", "1", "sep=", "\ufeff", *',;|\t\n\r"\\ \0/']
INVALID_VALUES = [0, -1, 7, 2**62, 1e308, "", "x", "../x", "\0", b"", b"\0", b"\xff\xd8\xff"]
PAGE_BYTES = 4096


class Thumbnails(Matcher):
    """A stub matcher on 20x25 thumbnails, whose pixel order depends on `seed`."""

    name = title = "thumbnails"
    revision, length = 1, 500

    def __init__(self, seed=0):
        self.fingerprint, self.enrol_count = f"seed {seed}", 0
        self._order = np.random.default_rng(seed).permutation(self.length)

    @classmethod
    def fit(cls, training, *, progress=None):
        return cls()

    def enrol(self, face):
        self.enrol_count += 1
        return self.probe(face)

    def probe(self, face):
        thumbnail = np.asarray(Image.fromarray(face.image).convert("L").reduce(10), np.float32)
        return normalise_vectors((thumbnail - thumbnail.mean()).ravel()[self._order])


def write_corrupt_cell(gallery, rng):
    """Write an invalid value, delete rows or rename a column, leaving a valid SQLite file."""
    with closing(sqlite3.connect(gallery.path / DATABASE_FILE_NAME, isolation_level=None)) as db:
        columns = db.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' AND t.name != 'sqlite_sequence'"
        )
        table, column = rng.choice(columns.fetchall())
        value = rng.choice(db.execute(f'SELECT "{column}" FROM {table}').fetchall() or [(0,)])
        condition, invalid_value = f'WHERE "{column}" IS ?', rng.choice(INVALID_VALUES)
        statement = rng.choice(
            [(f'UPDATE {table} SET "{column}" = ? {condition}', (invalid_value, *value))] * 8
            + [(f"DELETE FROM {table} {condition}", value)]
            + [(f'ALTER TABLE {table} RENAME "{column}" TO x',)]
        )
        with suppress(sqlite3.IntegrityError):
            db.execute(*statement)


def write_corrupt_page(gallery, rng):
    """Overwrite bytes near the first page boundaries, where SQLite stores structure."""
    content = bytearray((gallery.path / DATABASE_FILE_NAME).read_bytes())
    for _ in range(6):
        content[rng.randrange(12) * PAGE_BYTES + rng.randrange(-150, 30)] = rng.randrange(256)
    (gallery.path / DATABASE_FILE_NAME).write_bytes(content)


def count_rejected_trials(gallery, query, damage, trial_count, rng):
    """Apply `damage` and make the GUI's calls; return how many trials raise a user error."""
    table = gallery.path.with_name("table.csv")
    table.write_text(TABLE, "utf-8")

    def read_metadata():
        for name in gallery.read_summary().detail_columns:
            column = DetailColumn.load(gallery, name, gallery.read_enrolled_ids()[1])
            assert column.is_numeric in (True, False)
        gallery.notices()

    def search():
        searcher = Searcher(gallery, Thumbnails())
        for match in searcher.search(query, where={"age": "20.."}, keep_unknown=True).matches:
            assert abs(Case().add_lead(match).score) < 1.01

    calls = (
        read_metadata,
        search,
        lambda: enrol_gallery(gallery),
        lambda: attach_details(gallery, table),
        lambda: group_people(gallery, "column", "name"),
        lambda: count_person_photos(gallery, "p01.png"),
    )
    attach_details(gallery, table)
    for call in reversed(calls):
        call()
    intact_contents, rejected_count = (
        {file: file.read_bytes() for file in gallery.path.iterdir()},
        0,
    )
    for _ in range(trial_count):
        damage(gallery, rng)
        rejected_count += any([_is_rejected(call) for call in calls])  # noqa: C419  # no short circuit
        gallery.path.mkdir(exist_ok=True)
        for file, content in intact_contents.items():
            file.write_bytes(content)
    return rejected_count


def _is_rejected(call):
    try:
        call()
    except SketchStudioError:
        return True
    return False


def make_corrupt_table(rng):
    """Return `TABLE` with random edits, in a random encoding and sometimes truncated."""
    text = TABLE
    for _ in range(rng.randint(1, 4)):
        offset = rng.randrange(len(text))
        text = text[:offset] + rng.choice(TABLE_FRAGMENTS) + text[offset + rng.choice([0, 1, 5]) :]
    content = text.encode(rng.choice(["utf-8", "utf-16", "cp1252"]), "replace")
    return content[: rng.choice([None, None, rng.randrange(len(content))])]


def try_attach_table(gallery, path, content):
    """Return whether `content` was attached. An error must name the file and change nothing."""
    path.write_bytes(content)
    revision = gallery.read_revision()
    try:
        assert attach_details(gallery, path).columns == gallery.read_summary().detail_columns
    except SketchStudioError as error:
        assert path.name in str(error) and gallery.read_revision() == revision
        return False
    return True
