"""Tracing of tapered strokes along a direction field.

Positions and lengths are in frame pixels, so a set of strokes can be drawn at any resolution.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sketchstudio.imaging.face import HEIGHT, WIDTH
from sketchstudio.imaging.rendering.segment_raster import ComplexArray, Segments
from sketchstudio.imaging.vector.polylines import sample_plane
from sketchstudio.utils.array_types import FloatArray

STEP_PIXELS = 1.4
MIN_WIDTH_OUTPUT_PIXELS = 0.45
HATCHING_ANGLE = 0.85  # radians anticlockwise from the horizontal, as a right-handed artist's
BAND_SPACING = 0.6  # between bands of parallel strokes, as a fraction of the stroke length
BAND_DRIFT_SIGMA = 3  # in strokes across a band
HATCHING_JITTER = 0.15  # the standard deviation of a position, in lattice spacings
SIZE_FACTOR_RANGE = (0.72, 1.28)  # of a stroke's length and width
MEAN_TAPER = 2 / 3  # of the parabolic pressure profile along a stroke
MIN_VISIBLE_AMOUNT = 1e-3
MAX_CACHED_PATTERNS = 64


@dataclass(frozen=True, kw_only=True)
class Brush:
    """The statistics of one layer of strokes."""

    length: float
    width: float
    # The total length of all strokes per square frame pixel.
    density: float
    # Whether the strokes lie side by side in bands, for a field near `HATCHING_ANGLE`.
    is_hatching: bool = False
    # The anticlockwise rotation from the field, and its standard deviation, in radians.
    rotation: float = 0
    rotation_sigma: float = 0.05
    # The standard deviation of the logarithm of the pressure.
    pressure_sigma: float = 0.35
    # The fraction by which a stroke turns towards the field in each step.
    flexibility: float = 0.5


class _Pattern(NamedTuple):
    """The strokes of a `Brush` over the whole frame, as one array per property."""

    x: FloatArray
    y: FloatArray
    length: FloatArray
    width: FloatArray
    gain: FloatArray
    rotation: FloatArray
    # A stroke is drawn if the probability at (x, y) exceeds this value in 0..1.
    threshold: FloatArray


def trace_brush_strokes(
    brush: Brush,
    directions: FloatArray,
    *,
    probability: FloatArray,
    pressure: FloatArray,
    canvas_width: int,
) -> list[Segments]:
    """Return strokes whose local mean, when rasterised, is about `probability * pressure`.

    `directions` is (2, height, width): unit vectors (x, y) of arbitrary sign. `probability` is the
    fraction of the strokes that is drawn, and `pressure` is sampled along each of them. Each array
    covers the frame at its own resolution. The result is deterministic.
    """
    # Fewer and wider strokes replace those that the canvas would not resolve.
    widening = max(MIN_WIDTH_OUTPUT_PIXELS * WIDTH / (brush.width * canvas_width), 1)
    pattern = _create_pattern(
        replace(brush, width=brush.width * widening, density=brush.density / widening)
    )
    factor = probability.shape[1] / WIDTH
    rows, columns = (
        (factor * values).astype(np.intp).clip(0, length - 1)
        for values, length in zip((pattern.y, pattern.x), probability.shape, strict=True)
    )
    is_drawn = probability[rows, columns] > pattern.threshold
    strokes = _Pattern(*(column[is_drawn] for column in pattern))
    return list(_trace_segments(strokes, brush.flexibility, directions, pressure))


@lru_cache(MAX_CACHED_PATTERNS)
def _create_pattern(brush: Brush) -> _Pattern:
    """Place the strokes of `brush` on a jittered lattice, from a fixed seed."""
    rng = np.random.default_rng(0)
    area = brush.length / brush.density
    spacing = BAND_SPACING * brush.length if brush.is_hatching else math.sqrt(area)
    radius = math.hypot(WIDTH, HEIGHT) / 2
    along, across = np.mgrid[-radius:radius:spacing, -radius : radius : area / spacing]
    if brush.is_hatching:
        # The bands undulate, so that their seams do not form straight lines.
        drift = ndimage.gaussian_filter1d(rng.normal(0, 1, along.shape[1]), BAND_DRIFT_SIGMA)
        along += spacing * (drift + rng.normal(0, HATCHING_JITTER, along.shape))
        across += area / spacing * rng.normal(0, HATCHING_JITTER, along.shape)
    else:
        along += rng.uniform(0, spacing, along.shape)
        across += rng.uniform(0, spacing, along.shape)
    points = (along + 1j * across) * np.exp(-1j * (HATCHING_ANGLE + brush.rotation))
    points = points[(abs(points.real) < WIDTH / 2) & (abs(points.imag) < HEIGHT / 2)]
    count = len(points)
    gain = rng.lognormal(0, brush.pressure_sigma, count)
    columns = (
        points.real + WIDTH / 2,
        points.imag + HEIGHT / 2,
        brush.length * rng.uniform(*SIZE_FACTOR_RANGE, count),
        brush.width * rng.uniform(*SIZE_FACTOR_RANGE, count),
        gain / (gain.mean() * MEAN_TAPER * brush.density * brush.width),
        rng.normal(brush.rotation, brush.rotation_sigma, count),
        # A low-discrepancy sequence thins the strokes evenly.
        np.arange(count) * (math.sqrt(5) - 1) / 2 % 1,
    )
    return _Pattern(*(column.astype(np.float32) for column in columns))


def _trace_segments(
    strokes: _Pattern, flexibility: float, directions: FloatArray, pressure: FloatArray
) -> Iterator[Segments]:
    """Trace all `strokes` both ways from their centres, and yield the visible part of each step."""
    gain: np.ndarray
    signs = np.repeat(np.array([-1, 1], np.float32), len(strokes.x))
    x, y, length, width, gain, rotation, _ = (np.tile(column, 2) for column in strokes)
    step_counts = np.maximum(np.floor(length / (2 * STEP_PIXELS) + 0.5), 1)
    turn, points = np.cos(rotation) - 1j * np.sin(rotation), x + 1j * y
    headings = signs * turn * _sample_directions(directions, points)
    is_steep = abs(headings.imag) > abs(headings.real)
    amounts = gain * _sample_bilinear(pressure, points)
    for step in range(1, int(step_counts.max(initial=0)) + 1):
        targets = turn * _sample_directions(directions, points + STEP_PIXELS / 2 * headings)
        targets *= np.copysign(1, (targets * headings.conj()).real)
        headings += flexibility * (targets - headings)
        headings *= 1 / (abs(headings) + 1e-6)
        ends = points + STEP_PIXELS * headings
        taper = np.maximum(1 - (step / step_counts) ** 2, 0)
        end_amounts = gain * taper * _sample_bilinear(pressure, ends)
        # Half of the taper narrows the stroke, and the rest lightens it.
        narrowing = 0.5 + 0.5 * taper
        segments = Segments(
            points, ends, amounts / narrowing, end_amounts / narrowing, width * narrowing, is_steep
        )
        yield segments.select(amounts + end_amounts > MIN_VISIBLE_AMOUNT)
        points, amounts = ends, end_amounts


def _sample_directions(directions: FloatArray, points: ComplexArray) -> ComplexArray:
    """Return the vectors of `directions` nearest to `points`, as complex numbers."""
    _, height, width = directions.shape
    rows = (points.imag * (width / WIDTH)).astype(np.intp).clip(0, height - 1)
    columns = (points.real * (width / WIDTH)).astype(np.intp).clip(0, width - 1)
    x, y = directions.reshape(2, -1).take(rows * width + columns, axis=1)
    return x + 1j * y


def _sample_bilinear(plane: FloatArray, points: ComplexArray) -> FloatArray:
    return sample_plane(plane, np.column_stack([points.real, points.imag]))
