"""A black-box test of an installed or bundled executable, with an empty home directory."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import click
from PIL import Image
from pypdf import PdfReader

from sketchstudio.cases.case import Case
from sketchstudio.cases.composite.composite import Composite
from sketchstudio.utils.filesystem import get_resource_path
from tests.benchmarks.harness import list_images, use_temporary_home
from tests.benchmarks.markdown import print_table

COMMANDS = (
    "convert ../phone.heic --to sketch -o .",
    "convert ../scan.pdf --to photo --scale 4 -o .",
    "convert ../phone.heic --to sketch --method studio -o studio",
    "search ../sketch.jpg --gallery ../gallery --csv matches.csv",
    "report ../one.sketchcase -o report.pdf",
    "lineup synthetic-001.jpg --gallery ../gallery -o line-up.pdf",
    "poster ../one.sketchcase --reference CR-1 --style sketch -o poster.pdf",
)
CASE_TITLE = "Кража"  # exercises the report's non-Latin font
GALLERY_SIZE = 12


class CommandResult(NamedTuple):
    command: str
    seconds: float
    compiled_kernel_count: int
    cached_kernel_count: int


@click.command("installation")
@click.argument("executable", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def check_installation(executable: Path) -> None:
    """Run EXECUTABLE twice, and check its outputs and its kernel cache."""
    with use_temporary_home() as directory:
        subject_name = write_inputs(directory)
        for run_name in ("first", "second"):
            working_directory = directory / run_name
            working_directory.mkdir()
            results = [run_command(executable, command, working_directory) for command in COMMANDS]
            rows = [
                [f"`{command}`", f"{seconds:.1f} s", *rest] for command, seconds, *rest in results
            ]
            columns = ("Command", "Time", "Kernels compiled", "Kernels loaded")
            print_table(f"The {run_name} run", columns, rows)
            check_outputs(working_directory, subject_name)
    compiled_count = sum(result.compiled_kernel_count for result in results)
    assert compiled_count == 0, f"the second run compiled {compiled_count} kernels"
    assert any(result.cached_kernel_count for result in results), "no kernel was cached"


def write_inputs(directory: Path) -> str:
    """Write the inputs of `COMMANDS`, and return the name of the subject in `sketch.jpg`."""
    (directory / "gallery").mkdir()
    photo_paths = list_images(get_resource_path("starter/photos"))[:GALLERY_SIZE]
    for path in photo_paths:
        shutil.copy(path, directory / "gallery")
    subject_name = photo_paths[-1].stem
    sketch_path = list_images(get_resource_path("starter/sketches"), f"{subject_name}.*")[0]
    Image.open(sketch_path).save(directory / "sketch.jpg")
    case = Case(title=CASE_TITLE, notes="Seen at 21:40.")
    case.add_image(get_resource_path("samples/sketch-1.jpg"))  # also registers Pillow's HEIF plugin
    case.set_composite(Composite.from_description(sex="female", age=30))
    case.save(directory / "one.sketchcase")
    Image.open(get_resource_path("samples/photo-1.jpg")).save(directory / "phone.heic")
    Image.open(get_resource_path("samples/sketch-2.jpg")).save(directory / "scan.pdf")
    return subject_name


def run_command(executable: Path, command: str, working_directory: Path) -> CommandResult:
    variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {
        "HOME": str(working_directory.parent),
        "SKETCHSTUDIO_HOME": str(working_directory.parent / "home"),
        "PATH": "",
        "NUMBA_DEBUG_CACHE": "1",
    }
    start_time = time.perf_counter()
    log = subprocess.check_output(
        [executable.absolute(), *command.split()], cwd=working_directory, env=variables
    )
    seconds = time.perf_counter() - start_time
    return CommandResult(command, seconds, log.count(b"data saved"), log.count(b"data loaded"))


def check_outputs(directory: Path, subject_name: str) -> None:
    assert Image.open(directory / "phone.png").size == (200, 250)
    assert Image.open(directory / "scan.png").size == (800, 1000)
    assert Image.open(directory / "studio/phone.png").size == (200, 250)
    assert sum(len(page.images) for page in PdfReader(directory / "line-up.pdf").pages) == 6
    assert "CR-1" in PdfReader(directory / "poster.pdf").pages[0].extract_text()
    assert subject_name in (directory / "matches.csv").read_text().splitlines()[1]
    assert CASE_TITLE in PdfReader(directory / "report.pdf").pages[0].extract_text()
