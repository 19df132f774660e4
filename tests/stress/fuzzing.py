"""Corrupt sets, ZIP archives, cases, galleries and tables.

Each input must either load or raise `SketchStudioError`. Any other exception is a failure.
"""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from zipfile import ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED

import click

from sketchstudio import SketchStudioError, remove_person
from sketchstudio.cases.case import Case
from sketchstudio.cases.report import write_report
from sketchstudio.imaging.face_loader import load_face
from sketchstudio.recognition.search import open_gallery
from sketchstudio.training import library, starter
from sketchstudio.utils.filesystem import get_resource_path
from tests.benchmarks.harness import use_temporary_home
from tests.benchmarks.markdown import print_table
from tests.cases import fault_injection as case_faults
from tests.cases.examples import build_example_case
from tests.recognition import fault_injection as gallery_faults
from tests.training import fault_injection as set_faults

REPORT_INTERVAL = 25  # write a PDF report for every 25th case that opens
COMPOSITE_CASE_PATH = Path(case_faults.__file__).with_name("version-2.sketchcase")

# Each fuzzer yields (description, number of inputs that raised SketchStudioError).
Rejections = Iterator[tuple[str, int]]


@click.command("fuzz")
@click.option("--trials", "trial_count", type=click.IntRange(1), default=1000, help="Per row.")
@click.option("--seed", type=int, default=1)
def fuzz_files(trial_count: int, seed: int) -> None:
    """Load corrupt sets, ZIP archives, cases, galleries and tables."""
    fuzzers: list[Callable[[Path, int, int], Rejections]]
    fuzzers = [
        load_corrupt_sets,
        load_corrupt_archives,
        load_corrupt_cases,
        render_corrupt_composites,
        load_corrupt_galleries,
    ]
    with use_temporary_home() as directory:
        rows = (
            [description, trial_count, rejected_count, trial_count - rejected_count]
            for fuzzer in fuzzers
            for description, rejected_count in fuzzer(directory, trial_count, seed)
        )
        print_table("Fuzzing", ["Input", "Trials", "Error message", "Loaded"], rows)


def load_corrupt_sets(_directory: Path, trial_count: int, seed: int) -> Rejections:
    for name, corrupt in (
        ("cell", set_faults.write_corrupt_cell),
        ("page", set_faults.write_corrupt_page),
    ):
        stored_set = library.import_set(name, starter.list_file_pairs()[:2], aligned=True).database
        content, rng, rejected_count = stored_set.path.read_bytes(), Random(seed), 0
        for _ in range(trial_count):
            stored_set.path.write_bytes(content)
            corrupt(stored_set.path, rng)
            rejected_count += bool(set_faults.count_rejected_calls(stored_set))
        yield f"sets with a corrupt {name}", rejected_count


def load_corrupt_archives(directory: Path, trial_count: int, seed: int) -> Rejections:
    files = [file for pair in starter.list_file_pairs()[:2] for file in pair.files.values()]
    members = {file.label: file.entry.read_bytes() for file in files}
    compressions = (ZIP_STORED, ZIP_DEFLATED, ZIP_LZMA)
    archives = [case_faults.build_zip(members, compression) for compression in compressions]
    path, rng, rejected_count = directory / "faces.zip", Random(seed), 0
    path.write_bytes(archives[0])
    expected_images = set(set_faults.read_paired_images(path))
    for trial_index in range(trial_count):
        path.write_bytes(case_faults.make_corrupt_bytes(rng.choice(archives), rng))
        images = set(set_faults.read_paired_images(path) or ())
        assert images <= expected_images, f"trial {trial_index} decoded an altered image"
        rejected_count += images != expected_images
    yield "ZIP archives with corrupt bytes", rejected_count


def load_corrupt_cases(directory: Path, trial_count: int, seed: int) -> Rejections:
    path, rng = directory / "fuzzed.sketchcase", Random(seed)
    original: Case = build_example_case()
    original.save(path)
    content, members = path.read_bytes(), case_faults.read_zip_entries(path)
    case: Case | None
    rejected_count = 0
    for trial_index in range(trial_count):
        case = case_faults.try_open_case(path, case_faults.make_corrupt_bytes(content, rng))
        assert case in (None, original), f"trial {trial_index} loaded an altered case"
        rejected_count += case is None
    yield "cases with corrupt bytes", rejected_count

    opened_count = 0
    for _ in range(trial_count):
        case = case_faults.try_open_case(path, case_faults.make_corrupt_index(members, rng))
        if case:
            case.save(path)
            path.with_suffix(".csv").unlink(missing_ok=True)  # its columns can differ
            case.export_shortlist(path.with_suffix(".csv"))
            opened_count += 1
            if opened_count % REPORT_INTERVAL == 0:
                write_report(case, path.with_suffix(".pdf"))
    yield "cases with a corrupt index", trial_count - opened_count


def render_corrupt_composites(directory: Path, trial_count: int, seed: int) -> Rejections:
    path, rng, rejected_count = directory / "composite.sketchcase", Random(seed), 0
    members = case_faults.read_zip_entries(COMPOSITE_CASE_PATH)
    for _ in range(trial_count):
        case = case_faults.try_open_case(path, case_faults.make_corrupt_index(members, rng))
        rejected_count += case is None or not try_render_composite(case)
    yield "composites with a corrupt index", rejected_count


def try_render_composite(case: Case) -> bool:
    """Edit and render the composite of `case`. Return False on `SketchStudioError`."""
    try:
        case.get_composite().set_slider("nose.width", 0.2).render(scale=1)
    except SketchStudioError:
        return False
    return True


def load_corrupt_galleries(directory: Path, trial_count: int, seed: int) -> Rejections:
    photo_directory, rng = directory / "photos", Random(seed)
    photo_directory.mkdir()
    for index, name in ((1, "p01"), (2, "p02"), (3, "removed")):
        shutil.copy(
            get_resource_path(f"samples/photo-{index}.jpg"), photo_directory / f"{name}.png"
        )
    gallery = open_gallery(photo_directory, aligned=True)
    remove_person(gallery, "removed.png")  # adds a tombstone
    query = load_face(photo_directory / "p01.png")
    corruptions = {
        "cell": gallery_faults.write_corrupt_cell,
        "page": gallery_faults.write_corrupt_page,
    }
    for name, corrupt in corruptions.items():
        rejected_count = gallery_faults.count_rejected_trials(
            gallery, query, corrupt, trial_count, rng
        )
        yield f"galleries with a corrupt {name}", rejected_count
    table_path = photo_directory / "details.csv"
    attached_count = sum(
        gallery_faults.try_attach_table(gallery, table_path, gallery_faults.make_corrupt_table(rng))
        for _ in range(trial_count)
    )
    yield "corrupt CSV tables", trial_count - attached_count
