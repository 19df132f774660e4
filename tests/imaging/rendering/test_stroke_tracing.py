"""Tests of stroke tracing and of the direction fields that it follows."""

import numpy as np
import pytest

from sketchstudio.imaging.rendering.segment_raster import Segments, add_segments
from sketchstudio.imaging.rendering.stroke_directions import compute_direction_fields
from sketchstudio.imaging.rendering.stroke_tracing import Brush, trace_brush_strokes

ONES = np.ones((250, 200), np.float32)


def draw_vertical_strokes(scale, probability=ONES):
    canvas = np.zeros((250 * scale, 200 * scale), np.float32)
    brush = Brush(length=15, width=0.5, density=1)
    directions = np.array([0 * ONES, ONES])
    options = {"probability": probability, "pressure": 0.5 * ONES, "canvas_width": canvas.shape[1]}
    add_segments(canvas, trace_brush_strokes(brush, directions, **options))
    return canvas


@pytest.mark.parametrize("scale", [1, 4])
def test_strokes_follow_the_field_and_average_to_the_pressure(scale):
    canvas = draw_vertical_strokes(scale)
    assert canvas.mean() == pytest.approx(0.5, abs=0.05)
    assert abs(np.diff(canvas, axis=1)).mean() > 3 * abs(np.diff(canvas, axis=0)).mean()


def test_probability_is_the_fraction_of_strokes_drawn():
    assert draw_vertical_strokes(2, 0.4 * ONES).mean() == pytest.approx(0.2, abs=0.03)
    assert not draw_vertical_strokes(2, 0 * ONES).any()


def test_strokes_are_independent_of_the_thread_count(monkeypatch):
    canvases = []
    for thread_count in "13":
        monkeypatch.setenv("SKETCHSTUDIO_THREADS", thread_count)
        canvases.append(draw_vertical_strokes(2))
    np.testing.assert_array_equal(*canvases)


def test_hair_field_follows_strands_and_detects_curls():
    y, x = np.indices((500, 400), np.float32)
    fields = compute_direction_fields(0.5 + 0.1 * np.sin(0.8 * (x + y)), ONES)
    np.testing.assert_allclose(abs(fields.hair[:, 125, 100] @ (1, -1)), np.sqrt(2), atol=0.02)
    assert fields.curliness.max() < 0.1
    noise = np.random.default_rng(0).uniform(0.2, 0.8, (500, 400)).astype(np.float32)
    assert compute_direction_fields(noise, ONES).curliness.mean() > 0.7


@pytest.mark.parametrize("angle", [0, 0.4, 0.8, 1.3, np.pi / 2, 2.5, 4])
@pytest.mark.parametrize("is_stroke_steep", [False, True])
def test_segment_covers_its_rectangle(angle, is_stroke_steep):
    start, axis, width, scale = 100 + 120j, 40 * np.exp(1j * angle), 1.5, 4
    points = np.array([[start], [start + axis]], np.complex64)
    values = np.array([[1], [3], [width]], np.float32)
    canvas = np.zeros((250 * scale, 200 * scale), np.float32)
    add_segments(canvas, [Segments(*points, *values, np.array([is_stroke_steep]))])
    y, x = (np.indices(canvas.shape) + 0.5) / scale
    local = (x + 1j * y - start) / axis
    distance = 40 * abs(local.imag) - width / 2
    is_interior = (distance < -0.3) & (abs(local.real - 0.5) < 0.4)
    np.testing.assert_allclose(canvas[is_interior], 1 + 2 * local.real[is_interior], atol=0.1)
    assert abs(canvas[distance > 0.3]).max() < 1e-5
    assert canvas.sum() == pytest.approx(2 * 40 * width * scale**2, rel=0.03)
