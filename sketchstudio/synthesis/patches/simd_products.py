"""The SIMD implementation of the inner products of candidate patches."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchstudio.synthesis.patches.grid import PatchGrid
from sketchstudio.synthesis.patches.simd import (
    LANE_COUNT,
    load_bytes,
    load_vector,
    multiply_add_pairs,
    multiply_pairs,
    store_vector,
    subtract_pairs,
    sum_lanes,
)
from sketchstudio.utils.array_types import IndexArray, Int32Array, UInt8Array
from sketchstudio.utils.jit import compile_kernel

# One flattened patch per row, padded so that vector loads and stores may pass its end.
PatchRows = NDArray[np.int16]
VALUES_PER_VECTOR = 2 * LANE_COUNT


class OverlapMasks(NamedTuple):
    """Binary masks of a flattened patch: all of it, and its overlaps by grid column or row."""

    whole: PatchRows
    left: PatchRows
    right: PatchRows
    top: PatchRows
    bottom: PatchRows


@lru_cache(maxsize=4)
def build_masks(grid: PatchGrid, channel_count: int) -> OverlapMasks:
    y, x, _ = np.indices((grid.patch_size, grid.patch_size, channel_count)).reshape(3, -1)
    masks = [np.ones((1, len(x)), bool)]
    for coordinates, starts in ((x, grid.lefts), (y, grid.tops)):
        strides = np.r_[grid.patch_size, np.diff(starts), grid.patch_size][:, None]
        masks += [coordinates < grid.patch_size - strides[:-1], coordinates >= strides[1:]]
    return OverlapMasks(
        *(np.pad(mask, ((0, 0), (0, VALUES_PER_VECTOR))).astype(np.int16) for mask in masks)
    )


@compile_kernel
def _gather_patches(
    images: UInt8Array, origins: Int32Array, patch_size: int, rows: PatchRows
) -> None:
    """Flatten the patches at `origins` into `rows`, leaving the padding undefined."""
    _, height, width, channel_count = images.shape
    row_length = patch_size * channel_count
    for k in range(len(origins)):
        face, top, left = origins[k, 0], origins[k, 1], origins[k, 2]
        for y in range(patch_size):
            start = ((face * height + top + y) * width + left) * channel_count
            # A vector load would read past the end of `images`.
            if start + row_length + VALUES_PER_VECTOR <= images.size:
                for x in range(0, row_length, VALUES_PER_VECTOR):
                    store_vector(
                        rows, k * rows.shape[1] + y * row_length + x, load_bytes(images, start + x)
                    )
            else:
                for x in range(row_length):
                    rows[k, y * row_length + x] = images.flat[start + x]


@compile_kernel
def _multiply_rows(
    a: PatchRows,
    start: np.intp,
    b: PatchRows,
    factors: PatchRows,
    is_symmetric: np.bool_,
    out: Int32Array,
) -> None:
    """Set out[k, l] to the sum over i of a[k, start + i] * factors[i] * b[l, i]."""
    candidate_count, stride = a.shape
    length = stride - VALUES_PER_VECTOR - start
    for k in range(candidate_count):
        # Each load of `a` serves two rows of `b`. An unpaired last row is computed twice.
        for first_row in range(k if is_symmetric else 0, candidate_count, 2):
            second_row = min(first_row + 1, candidate_count - 1)
            weighted = multiply_pairs(
                load_vector(a, k * stride + start, LANE_COUNT), load_vector(factors, 0, LANE_COUNT)
            )
            first_sum = multiply_add_pairs(weighted, load_vector(b, first_row * stride, LANE_COUNT))
            second_sum = multiply_add_pairs(
                weighted, load_vector(b, second_row * stride, LANE_COUNT)
            )
            for i in range(VALUES_PER_VECTOR, length, VALUES_PER_VECTOR):
                weighted = multiply_pairs(
                    load_vector(a, k * stride + start + i, LANE_COUNT),
                    load_vector(factors, i, LANE_COUNT),
                )
                first_sum += multiply_add_pairs(
                    weighted, load_vector(b, first_row * stride + i, LANE_COUNT)
                )
                second_sum += multiply_add_pairs(
                    weighted, load_vector(b, second_row * stride + i, LANE_COUNT)
                )
            out[k, first_row] = sum_lanes(first_sum)
            out[k, second_row] = sum_lanes(second_sum)
            if is_symmetric:
                out[first_row, k], out[second_row, k] = out[k, first_row], out[k, second_row]


@compile_kernel
def compute_source_products(
    start_row: int,
    stop_row: int,
    origins: Int32Array,
    tops: IndexArray,
    lefts: IndexArray,
    patch_size: int,
    query: UInt8Array,
    sources: UInt8Array,
    whole_mask: PatchRows,
    residual: Int32Array,
) -> None:
    """Fill `residual` for the grid rows from `start_row` up to `stop_row`."""
    candidate_count = origins.shape[1]
    stride = whole_mask.shape[1]
    candidate_rows = np.empty((candidate_count, stride), np.int16)
    query_row = np.empty((1, stride), np.int16)
    corner = np.empty((1, 3), np.int32)
    for index in range(start_row * len(lefts), stop_row * len(lefts)):
        corner[0, 0], corner[0, 1] = 0, tops[index // len(lefts)]
        corner[0, 2] = lefts[index % len(lefts)]
        _gather_patches(query, corner, patch_size, query_row)
        _gather_patches(sources, origins[index], patch_size, candidate_rows)
        for k in range(candidate_count):
            for i in range(0, stride - VALUES_PER_VECTOR, VALUES_PER_VECTOR):
                offset = k * stride + i
                store_vector(
                    candidate_rows,
                    offset,
                    subtract_pairs(
                        load_vector(candidate_rows, offset, LANE_COUNT),
                        load_vector(query_row, i, LANE_COUNT),
                    ),
                )
        _multiply_rows(
            candidate_rows,
            np.intp(0),
            candidate_rows,
            whole_mask[0],
            np.bool_(True),
            residual[index],
        )


@compile_kernel
def compute_target_products(
    start_row: int,
    stop_row: int,
    origins: Int32Array,
    tops: IndexArray,
    lefts: IndexArray,
    patch_size: int,
    targets: UInt8Array,
    masks: OverlapMasks,
    products: tuple[Int32Array, ...],
) -> None:
    """Fill the last four `InnerProducts` for the grid rows from `start_row` up to `stop_row`."""
    target, border, right_overlap, lower_overlap = products
    column_count = len(lefts)
    channel_count = targets.shape[3]
    stride = masks.whole.shape[1]
    # Ring buffer of the candidates of the current and previous grid rows.
    row_buffer = np.empty((2, column_count, origins.shape[1], stride), np.int16)
    overlap_counts = np.empty(stride, np.int16)
    # Typed values, because numba would compile `_multiply_rows` again for each literal.
    start = np.intp(0)
    symmetric = np.bool_(True)
    asymmetric = np.bool_(False)
    for row in range(max(start_row - 1, 0), stop_row):
        for column in range(column_count):
            index = row * column_count + column
            current = row_buffer[row % 2, column]
            _gather_patches(targets, origins[index], patch_size, current)
            if row < start_row:
                continue
            for i in range(stride):
                sides = masks.left[column, i] + masks.right[column, i]
                overlap_counts[i] = sides + masks.top[row, i] + masks.bottom[row, i]
            _multiply_rows(current, start, current, masks.whole[0], symmetric, target[index])
            _multiply_rows(current, start, current, overlap_counts, symmetric, border[index])
            if column > 0:
                overlap_start = (lefts[column] - lefts[column - 1]) * channel_count
                left = row_buffer[row % 2, column - 1]
                _multiply_rows(
                    left,
                    overlap_start,
                    current,
                    masks.left[column],
                    asymmetric,
                    right_overlap[index - 1],
                )
            if row > 0:
                overlap_start = (tops[row] - tops[row - 1]) * patch_size * channel_count
                above = row_buffer[1 - row % 2, column]
                _multiply_rows(
                    above,
                    overlap_start,
                    current,
                    masks.top[row],
                    asymmetric,
                    lower_overlap[index - column_count],
                )
