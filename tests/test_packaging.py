"""The wheel's contents and the scripts in packaging/."""

import runpy
import shutil
import subprocess
import sys
import tomllib
from configparser import ConfigParser
from pathlib import Path

import pytest

from sketchstudio.utils.filesystem import CASE_SUFFIX

ROOT = Path(__file__).parents[1]
PACKAGING = ROOT / "packaging"
SETUPTOOLS_CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]

KERNEL_SOURCE = """
from sketchstudio.utils.jit import compile_kernel
@compile_kernel
def double_value(x): return 2 * x
"""
# As in a bundle, `__file__` is absolute but the code object's file name is relative.
FROZEN_IMPORT_SCRIPT = """
import sys, types
sys.frozen = True
loop = sys.modules["loop"] = types.ModuleType("loop")
loop.__file__ = sys.argv[1]
exec(compile(open(loop.__file__).read(), "loop.py", "exec"), vars(loop))
print(loop.double_value(21), sum(loop.double_value.dispatcher.stats.cache_hits.values()))
"""


def test_wheel_lists_every_package():
    directories = {file.parent.relative_to(ROOT) for file in ROOT.glob("sketchstudio/**/*.py")}
    packages = {".".join(directory.parts) for directory in directories}
    assert set(SETUPTOOLS_CONFIG["packages"]) == packages | {"sketchstudio.resources"}


def test_wheel_includes_every_data_file():
    def select_data_files(files):
        code_suffixes = (".py", ".pyc", ".nbi", ".nbc")
        return {
            f for f in files if f.is_file() and f.suffix not in code_suffixes and f.name[0] != "."
        }

    package_directories = {"sketchstudio": "sketchstudio", "sketchstudio.resources": "resources"}
    shipped = select_data_files(
        file
        for package, patterns in SETUPTOOLS_CONFIG["package-data"].items()
        for pattern in patterns
        for file in (ROOT / package_directories[package]).glob(pattern)
    )
    # The Python packages in resources/ train the networks, and are not part of the wheel.
    resources = [
        file
        for file in ROOT.glob("resources/**/*")
        if file.parent == ROOT / "resources" or not (file.parent / "__init__.py").exists()
    ]
    assert shipped == select_data_files([*resources, *ROOT.glob("sketchstudio/**/*")])


@pytest.mark.slow
def test_bundled_kernel_is_compiled_once_for_any_working_directory(tmp_path, home, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle/loop.py").write_text(KERNEL_SOURCE)
    command = [sys.executable, "-c", FROZEN_IMPORT_SCRIPT, tmp_path / "bundle/loop.py"]
    outputs = [subprocess.check_output(command, cwd=cwd, text=True) for cwd in (tmp_path, ROOT)]
    assert outputs == ["42 0\n", "42 1\n"]
    assert len(list(home.glob("cache/kernels/**/*.nbc"))) == 1
    assert not (tmp_path / "bundle/__pycache__").exists()


def test_notices_cover_transitive_dependencies_but_not_development_tools(tmp_path, monkeypatch):
    (tmp_path / "sketchstudio-1.dist-info").mkdir()
    requirements = ["numba", "pillow-heif", "quadprog", 'pytest; extra == "dev"']
    lines = [
        "Name: sketchstudio",
        "Version: 1",
        *(f"Requires-Dist: {requirement}" for requirement in requirements),
    ]
    (tmp_path / "sketchstudio-1.dist-info/METADATA").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)
    write_notices = runpy.run_path(str(PACKAGING / "notices.py"))["write_notices"]
    text = write_notices(tmp_path / "NOTICES.txt", []).read_text(encoding="utf-8")
    for heading in ("quadprog", "llvmlite", "GPL-3.0", "Python"):
        assert f"=\n{heading}" in text
    assert "Name: x265" in text
    assert "=\npytest" not in text


@pytest.mark.skipif(sys.platform == "win32", reason="the other Python is a shell script")
@pytest.mark.parametrize(
    ("version", "expected_message"),
    [("9.9.1", "took over --version"), ("3.1.0", "needs Python 9.9")],
)
def test_start_script_switches_to_required_python_or_reports_it(
    tmp_path, version, expected_message
):
    script = shutil.copytree(PACKAGING, tmp_path / "packaging") / "start.py"
    (tmp_path / ".python-version").write_text("9.9\n")
    fake_python = tmp_path / "python9.9"
    fake_python.write_text(
        f'#!/bin/sh\n[ "$1" = -V ] && echo Python {version} || echo took over "$2"'
    )
    fake_python.chmod(0o755)
    command = [sys.executable, script, "--version"]
    run = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert expected_message in run.stdout + run.stderr
    assert not (tmp_path / ".venv").exists()


def test_start_script_checks_qt_libraries_without_site_packages():
    script = "import runpy, sys; runpy.run_path(sys.argv[1])['install_qt_libraries']()"
    command = [sys.executable, "-I", "-S", "-c", script, PACKAGING / "start.py"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries exist only on Linux")
def test_desktop_entry_is_added_and_removed(tmp_path, monkeypatch):
    bundle = shutil.copytree(PACKAGING / "linux", tmp_path / "My $5 apps")
    shutil.copy(ROOT / "resources/sketchstudio.svg", bundle)
    data = tmp_path / "data"
    monkeypatch.setenv("XDG_DATA_HOME", str(data))
    subprocess.run(["sh", bundle / "add-to-desktop.sh"], check=True)
    parser = ConfigParser(interpolation=None)
    parser.read(data / "applications/sketchstudio.desktop")
    entry = parser["Desktop Entry"]
    assert entry["Exec"] == rf'"{tmp_path}/My \\$5 apps/sketchstudio" %f'
    assert (data / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg").exists()
    declared = (data / "mime/packages/sketchstudio.xml").read_text()
    assert f'type="{entry["MimeType"].rstrip(";")}"' in declared
    assert f'"*{CASE_SUFFIX}"' in declared
    subprocess.run(["sh", bundle / "add-to-desktop.sh", "--remove"], check=True)
    assert not list(data.rglob("sketchstudio.*"))
