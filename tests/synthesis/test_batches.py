"""Concurrent conversion of files, and what the default methods load."""

import subprocess
import sys
import threading

import numpy as np
import pytest
from PIL import Image

from sketchstudio import Converter


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "source", "target"),
    [
        ("pencil", "photo", "sketch"),
        ("studio", "photo", "sketch"),
        ("transductive", "photo", "sketch"),
        ("neural", "sketch", "photo"),
    ],
)
def test_batch_equals_single_conversions(
    training, samples, tmp_path, monkeypatch, method, source, target
):
    monkeypatch.setenv("SKETCHSTUDIO_THREADS", "3")
    paths, threads = sorted(samples.glob(f"{source}-*")), set()
    options = {"to": target, "method": method, "aligned": True}
    outcomes = list(
        Converter(training).convert_files(
            paths, tmp_path, progress=lambda *_: threads.add(threading.current_thread()), **options
        )
    )
    assert [outcome.file for outcome in outcomes] == paths
    assert threads == {threading.current_thread()}
    for outcome in outcomes:
        expected = Converter(training).convert(outcome.file, **options).image
        np.testing.assert_array_equal(Image.open(outcome.result), expected)


@pytest.mark.slow
def test_default_methods_do_not_import_numba(samples):
    script = f"""
import sys, sketchstudio
sketchstudio.Converter().convert({str(samples / "photo-1.jpg")!r}, to="sketch")
sketchstudio.Converter().convert({str(samples / "lines-1.png")!r}, to="photo")
print("numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
