"""Removal of the printed lines of ruled and squared paper from a drawing.

A shear is the line's rise in rows per column. Darkness is a fraction of the paper's brightness.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from sketchstudio.imaging.filters import make_thumbnail, to_uint8
from sketchstudio.utils.array_types import FloatArray, UInt8Array

DETECTION_SIDE_PIXELS = 384
MAX_LINE_WIDTH_PIXELS = 5  # at `DETECTION_SIDE_PIXELS`
CANDIDATE_SHEARS = np.linspace(-0.1, 0.1, 41)  # about 6 degrees in each direction
REFINED_SHEAR_COUNT = 21
SHEAR_SEARCH_COLUMN_COUNT = 48
MIN_LINE_COUNT = 6
MIN_LINE_DARKNESS = 0.03  # median along a line
# The early rejection test counts dark pixels in a subset of the columns.
PRECHECK_COLUMN_STRIDE, PRECHECK_PERCENTILE = 11, 20
PRECHECK_MIN_DARKNESS = 1.5 * MIN_LINE_DARKNESS
SPACING_TOLERANCE = 0.15  # fraction of the median spacing
MIN_REGULAR_SPACING_FRACTION = 0.7
MIN_STROKE_DARKNESS_RATIO = 1.6  # a pixel this many times darker than the printed line is a stroke


def remove_ruled_lines(drawing: UInt8Array) -> UInt8Array:
    """Return the grey `drawing` without evenly spaced lines that cross the whole image."""
    thumbnail = make_thumbnail(drawing, DETECTION_SIDE_PIXELS, oversampling=8)
    for _ in range(2):  # horizontal lines, then vertical lines
        if (shear := _detect_ruling_shear(thumbnail)) is not None:
            drawing = _erase_lines(drawing, shear, len(drawing) / len(thumbnail))
        drawing, thumbnail = drawing.T, thumbnail.T
    return np.ascontiguousarray(drawing)


def _detect_ruling_shear(drawing: UInt8Array) -> float | None:
    """Return the shear of the near-horizontal ruling in `drawing`, or None if there is none."""
    sampled, _ = _measure_line_darkness(drawing[:, ::PRECHECK_COLUMN_STRIDE], MAX_LINE_WIDTH_PIXELS)
    crossing_counts = np.count_nonzero(sampled > PRECHECK_MIN_DARKNESS, axis=0)
    # A ruling crosses every column.
    if np.percentile(crossing_counts, PRECHECK_PERCENTILE) < MIN_LINE_COUNT:
        return None
    stride = drawing.shape[1] // SHEAR_SEARCH_COLUMN_COUNT + 1
    darkness, _ = _measure_line_darkness(drawing[:, ::stride], MAX_LINE_WIDTH_PIXELS)
    shear = _find_best_shear(darkness, CANDIDATE_SHEARS * stride) / stride
    profile = _project_lines(darkness, shear * stride)
    line_rows = np.flatnonzero(np.diff((profile > MIN_LINE_DARKNESS).astype(int)) > 0)
    if len(line_rows) < MIN_LINE_COUNT:
        return None
    spacings = np.diff(line_rows)
    is_regular = abs(spacings - np.median(spacings)) <= 1 + SPACING_TOLERANCE * np.median(spacings)
    return shear if is_regular.mean() > MIN_REGULAR_SPACING_FRACTION else None


def _erase_lines(drawing: UInt8Array, shear: float, scale: float) -> UInt8Array:
    """Erase the ruling near `shear`. `scale` is the size of `drawing` over the detection size."""
    darkness, paper = _measure_line_darkness(drawing, round(MAX_LINE_WIDTH_PIXELS * scale) | 1)
    step = CANDIDATE_SHEARS[1] - CANDIDATE_SHEARS[0]
    shear = _find_best_shear(darkness, shear + np.linspace(-step, step, REFINED_SHEAR_COUNT))
    profile = ndimage.maximum_filter1d(_project_lines(darkness, shear), 3)
    ruling = _apply_shear(np.broadcast_to(profile[:, None], darkness.shape), -shear)
    is_ruling = darkness <= MIN_STROKE_DARKNESS_RATIO * ruling
    return to_uint8(paper * (1 - np.where(is_ruling, 0, darkness - ruling / 2)))


def _project_lines(darkness: FloatArray, shear: float) -> FloatArray:
    """Return the median of `darkness` along each line of `shear`, with a tolerance of one row."""
    return np.median(ndimage.maximum_filter1d(_apply_shear(darkness, shear), 3, axis=0), axis=1)


def _measure_line_darkness(drawing: UInt8Array, max_width: int) -> tuple[FloatArray, FloatArray]:
    """Return the darkness of near-horizontal lines, and `drawing` without those lines."""
    paper = ndimage.grey_closing(drawing, (max_width, 1)).astype(np.float32)
    return (paper - drawing) / np.maximum(paper, 1), paper


def _find_best_shear(darkness: FloatArray, shears: np.ndarray) -> float:
    """Return the element of `shears` that maximises the variance of the projection profile."""
    stride = darkness.shape[1] // SHEAR_SEARCH_COLUMN_COUNT + 1
    sheared = _apply_shear(darkness[:, ::stride], shears[:, None] * stride)
    return float(shears[sheared.mean(axis=-1).var(axis=-1).argmax()])


def _apply_shear(plane: FloatArray, shear: float | np.ndarray) -> FloatArray:
    """Roll each column of `plane` by whole pixels, so that lines of `shear` become rows.

    A `shear` of shape (n, 1) gives a stack of n planes.
    """
    height, width = plane.shape
    shifts = np.rint(shear * (np.arange(width) - (width - 1) / 2)).astype(int)
    rotations = sliding_window_view(np.hstack([plane.T, plane.T]), height, axis=1)
    return rotations[np.arange(width), shifts % height].swapaxes(-1, -2)
