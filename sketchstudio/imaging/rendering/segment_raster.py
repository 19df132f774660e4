"""Antialiased rasterisation of many short line segments whose values add up.

A segment crosses each pixel column in one interval. The interval's two ends are accumulated as
differences, so the cost is independent of the width, and a cumulative sum fills the intervals.
Steep segments are processed by rows instead.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchstudio.imaging.face import WIDTH
from sketchstudio.utils.array_types import FloatArray
from sketchstudio.utils.parallel import run_concurrently

type ComplexArray = NDArray[np.complexfloating]

# Above this slope a segment changes from its stroke's axis to the other. A change leaves a notch.
MAX_SLOPE = 3


class Segments(NamedTuple):
    """Line segments, as one array per property. Points are x + iy in frame pixels."""

    starts: ComplexArray
    ends: ComplexArray
    start_values: FloatArray
    end_values: FloatArray
    widths: FloatArray
    is_stroke_steep: NDArray[np.bool_]  # whether the segment's stroke is closer to vertical

    def select(self, mask: NDArray[np.bool_]) -> Segments:
        indices = np.flatnonzero(mask)
        return Segments._make(column.take(indices) for column in self)


def add_segments(canvas: FloatArray, groups: Sequence[Segments]) -> None:
    """Add the segments of `groups` in place to `canvas`, which covers the frame."""
    if not groups:
        return
    segments = Segments._make(map(np.concatenate, zip(*groups, strict=True)))
    axes = segments.ends - segments.starts
    threshold = np.where(segments.is_stroke_steep, 1 / MAX_SLOPE, MAX_SLOPE)
    is_steep = abs(axes.imag) > threshold * abs(axes.real)
    steep = segments.select(is_steep)
    transposed = steep._replace(starts=1j * steep.starts.conj(), ends=1j * steep.ends.conj())
    scale = canvas.shape[1] / WIDTH
    shallow_sums, steep_sums = run_concurrently(
        partial(_sum_columns, segments.select(~is_steep), scale, canvas.shape),
        partial(_sum_columns, transposed, scale, canvas.shape[::-1]),
    )
    canvas += shallow_sums.T
    canvas += steep_sums


def _sum_columns(segments: Segments, scale: float, shape: tuple[int, ...]) -> FloatArray:
    """Return the image of `segments`, which has `shape`, transposed."""
    height, width = shape
    x0, x1 = scale * segments.starts.real - 0.5, scale * segments.ends.real - 0.5
    first_columns = np.ceil(np.minimum(x0, x1)).clip(0, width).astype(np.int32)
    counts = np.ceil(np.maximum(x0, x1)).clip(0, width).astype(np.int32) - first_columns
    columns = np.repeat(first_columns - (counts.cumsum() - counts), counts)
    columns += np.arange(len(columns))

    run = np.where(counts > 0, x1 - x0, 1)
    slopes = scale * (segments.ends.imag - segments.starts.imag) / run
    offsets = columns.astype(np.float32) - np.repeat(x0, counts)
    centres = np.repeat(scale * segments.starts.imag, counts) + offsets * np.repeat(slopes, counts)
    half_heights = np.repeat(scale / 2 * segments.widths * np.sqrt(1 + slopes**2), counts)
    gradients = np.repeat((segments.end_values - segments.start_values) / run, counts)
    values = np.repeat(segments.start_values, counts) + offsets * gradients

    differences = np.zeros((width, height + 2), np.float32)
    for sign in (1, -1):
        edges = (centres - sign * half_heights).clip(0, height)
        rows = np.floor(edges)
        indices = columns * (height + 2) + rows.astype(np.intp)
        next_row_values = sign * values * (edges - rows)
        np.add.at(differences.ravel(), indices, sign * values - next_row_values)
        np.add.at(differences.ravel(), indices + 1, next_row_values)
    return differences.cumsum(axis=1, out=differences)[:, :height]
