"""The `convert`, `align` and `methods` commands, and the root command."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from sketchstudio import Converter
from sketchstudio.imaging.io.writer import read_record


def list_file_names(directory):
    return sorted(file.name for file in Path(directory).iterdir())


def test_convert_output_equals_api_output(cli, samples, set_directory, training):
    photo = samples / "photo-1.jpg"
    options = ["--set", set_directory, "--aligned", "--param", "K=3", "--param", "stitch=blend"]
    cli("convert", photo, "--to", "sketch", "--method", "transductive", "-o", "out/new", *options)
    expected = Converter(training).convert(
        photo, to="sketch", aligned=True, method="transductive", K=3, stitch="blend"
    )
    np.testing.assert_array_equal(Image.open("out/new/photo-1.png"), expected.image)


@pytest.mark.slow
def test_invalid_files_are_reported_and_others_are_converted(cli, samples, blank):
    Path("in").mkdir()
    shutil.copy(samples / "photo-1.jpg", "in/good.JPG")
    shutil.copy(blank, "in")
    for name in ("empty.png", "._good.JPG", ".DS_Store", "notes.txt"):
        Path("in", name).touch()
    output = cli("convert", "in", "gone.png", "--to", "sketch", "-o", "out", status=1)
    assert list_file_names("out") == ["good.png"]
    assert output.count("Error:") == 3
    for message in ("empty.png is empty", "No face was found in wall.png", "gone.png cannot be"):
        assert message in output


@pytest.mark.slow
def test_convert_never_overwrites_inputs_or_unrelated_files(cli, samples):
    for name, sample in (("a.png", "photo-1"), ("a.jpg", "photo-2"), ("a-2.jpg", "photo-3")):
        Image.open(samples / f"{sample}.jpg").save(name)
    Path("a-3.png").write_text("the user's own")
    original_contents = {name: Path(name).read_bytes() for name in list_file_names(".")}
    for _ in range(2):
        output = cli("convert", "a.png", "a.jpg", "a-2.jpg", "--to", "sketch", "-o", ".")
    assert {name: Path(name).read_bytes() for name in original_contents} == original_contents
    results = set(list_file_names(".")) - {*original_contents, "home"}
    assert results == {"a-2.png", "a-4.png", "a-5.png"}
    assert len({Path(name).read_bytes() for name in results}) == 3
    assert "a.png was written as a-4.png" in output
    assert "replaced: 3" in output


@pytest.mark.slow
def test_outputs_contain_no_source_metadata(cli, samples):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "secret"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    Image.open(samples / "photo-1.jpg").save("secret.jpg", exif=exif, comment="secret")
    cli("convert", "secret.jpg", "--to", "sketch", "-o", "made")
    cli("align", "secret.jpg", "-o", "aligned")
    for directory in ("made", "aligned"):
        assert b"secret" not in Path(directory, "secret.png").read_bytes()
        assert not Image.open(f"{directory}/secret.png").getexif().get_ifd(ExifTags.IFD.GPSInfo)
    assert read_record(Path("made/secret.png"))["method"] == "pencil"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["photo-2.jpg", "sketch-1.jpg"])
def test_align_output_equals_convert_input(cli, samples, name):
    Image.open(samples / name).rotate(12, Image.Resampling.BICUBIC, fillcolor="white").save("a.png")
    target = "sketch" if name.startswith("photo") else "photo"
    cli("align", "a.png", "-o", "aligned")
    cli("convert", "a.png", "--to", target, "-o", "direct")
    cli("convert", "aligned", "--aligned", "--to", target, "-o", "later")
    assert Path("direct/a.png").read_bytes() == Path("later/a.png").read_bytes()


def test_align_csv_lists_eyes_and_escapes_formula_names(cli, two_faces):
    shutil.copy(two_faces, "=1+1,x.png")
    assert "largest was taken" in cli("align", "=1+1,x.png", "-o", "out", "--csv", "eyes.csv")
    with Path("eyes.csv").open(newline="") as table:
        (row,) = csv.DictReader(table)
    assert row.pop("file") == "./=1+1,x.png"
    expected = {"left_x": 500.5, "left_y": 254.5, "right_x": 600.5, "right_y": 254.5}
    assert {key: float(value) for key, value in row.items()} == pytest.approx(expected, abs=8)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--param", "patch"], "NAME=VALUE"),
        (["--param", "patch=0"], "Use --method transductive"),
        (["--method", "transductive", "--param", "patch=0"], "patch must be"),
        (["--param", "size=3"], "no parameter 'size'"),
        (["--method", "magic"], "no method 'magic'"),
        (["-o", "result.png"], "expected a directory"),
        (["--from", "sketch"], "must differ"),
        (["--set", "nowhere"], "nowhere is neither a folder nor a set"),
    ],
)
def test_usage_error_exits_with_status_2_and_writes_nothing(cli, samples, arguments, message):
    photo = samples / "photo-1.jpg"
    assert message in cli("convert", photo, "--to", "sketch", "-o", "out", *arguments, status=2)
    assert not Path("out").exists()


@pytest.mark.slow
def test_unexpected_error_is_logged_without_traceback(cli, samples, home, monkeypatch):
    monkeypatch.setattr(Converter, "run", lambda *arguments, **options: 1 / 0)
    assert "unexpected" in cli("convert", samples, "--to", "sketch", "-o", "out", status=1)
    assert "ZeroDivisionError" in (home / "log/sketchstudio.log").read_text()


def test_mistyped_command_is_not_treated_as_file(cli):
    assert "No such command" in cli("covnert", status=2)


def test_methods_lists_parameters(cli):
    assert "neighbours=10" in cli("methods")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_missing_display_is_reported(cli, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in cli("--set", "starter", status=1)


def test_console_does_not_spawn_resource_tracker():
    script = "from sketchstudio.cli.console import Console; Console().print_message('Done')"
    command = [sys.executable, "-X", "importtime", "-c", script]
    stderr = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "Done" in stderr and "resource_tracker" not in stderr


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "sketchstudio", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "convert" in process.stdout
    assert not any(name in process.stderr for name in ("numpy", "numba", "PySide6"))
