"""The SIMD implementation of the patch search.

The squared distance of an input patch q from a training patch b is q.q - 2 q.b + b.b. Only the
middle term is computed per shift, and adjacent patches share it. Sums may wrap around; their
differences remain exact.
"""

import math
from typing import NamedTuple

import numpy as np

from sketchstudio.synthesis.patches.grid import PatchGrid
from sketchstudio.synthesis.patches.match_encoding import NO_MATCH_COST, POSITION_ROW_STRIDE
from sketchstudio.synthesis.patches.simd import (
    LANE_COUNT,
    broadcast_element,
    fill_vector,
    load_vector,
    multiply_add_pairs,
    select_where_less,
    store_vector,
)
from sketchstudio.utils.array_types import IndexArray, Int32Array, UInt8Array
from sketchstudio.utils.jit import compile_kernel
from sketchstudio.utils.parallel import run_in_chunks

# One pass compares LANE_COUNT faces at this many horizontal shifts: a search radius of 5.
SHIFTS_PER_PASS = 11
LANES_PER_PASS = SHIFTS_PER_PASS * LANE_COUNT


class _Cells(NamedTuple):
    """The partition of one axis by the patch boundaries. Overlapping patches share its cells."""

    boundaries: IndexArray  # sorted pixel coordinates
    spans: IndexArray  # (patches, 2): the indices of each patch's boundaries

    @classmethod
    def from_patches(cls, starts: IndexArray, patch_size: int) -> _Cells:
        edges = np.stack([starts, starts + patch_size], axis=1)
        boundaries = np.unique(edges)
        return cls(boundaries, np.searchsorted(boundaries, edges))


class PackedImages:
    """`images` (faces, height, width, channels) in blocks of LANE_COUNT faces.

    One vector holds the same pixel of a block's faces, and the vectors of a row are contiguous.
    """

    def __init__(self, images: UInt8Array) -> None:
        _, height, width, channels = images.shape
        shape = (-(-len(images) // LANE_COUNT), height, (channels + 1) // 2, width, LANE_COUNT)
        self.padded_face_count = shape[0] * LANE_COUNT
        # Shifts beyond the end of a row are computed and discarded. The margin keeps them in
        # bounds.
        self._margin = (max(height, width) + SHIFTS_PER_PASS) * LANE_COUNT
        self._pixels = _allocate_aligned_zeros(math.prod(shape) + 2 * self._margin)
        for index, block in enumerate(self._pixels[self._margin : -self._margin].reshape(shape)):
            faces = _pair_channels(images[index * LANE_COUNT : (index + 1) * LANE_COUNT], 1)
            block[..., : len(faces)] = np.moveaxis(faces, 0, -1)

    def search_region(
        self,
        image: UInt8Array,
        grid: PatchGrid,
        region: tuple[slice, slice],
        radius: int,
        costs: Int32Array,
        positions: Int32Array,
    ) -> None:
        """Fill `costs` and `positions` for the patches in `region`, the grid's rows and columns.

        Both are (patches, `padded_face_count`).
        """
        query = np.ascontiguousarray(_pair_channels(image, -2))
        rows = _Cells.from_patches(grid.tops[region[0]], grid.patch_size)
        columns = _Cells.from_patches(grid.lefts[region[1]], grid.patch_size)
        shift_count = 2 * radius + 1
        ring_size = int(np.diff(rows.spans).max()) + 1
        entry_size = -(-shift_count // SHIFTS_PER_PASS) * LANES_PER_PASS
        shape = (self.padded_face_count // LANE_COUNT, len(rows.spans), len(columns.spans))
        block_costs = np.full((*shape, LANE_COUNT), NO_MATCH_COST, np.int32)
        block_positions = np.empty_like(block_costs)

        def search_blocks(start: int, stop: int) -> None:
            sums = _allocate_aligned_zeros(
                ring_size, shift_count, len(columns.boundaries), entry_size
            )
            norms = _allocate_aligned_zeros(grid.height + 1, grid.width, LANE_COUNT)
            for index in range(start, stop):
                offset = self._margin + index * LANE_COUNT * query.size
                _compute_block_norms(self._pixels, offset, query.shape[1], grid.patch_size, norms)
                outputs = block_costs[index], block_positions[index]
                _search_block(
                    query, self._pixels, offset, norms, radius, rows, columns, sums, *outputs
                )

        run_in_chunks(search_blocks, len(block_costs))
        block_costs += _compute_squared_norms(image, grid)[region][..., None]
        for output, blocks in ((costs, block_costs), (positions, block_positions)):
            output.reshape(*grid.shape, -1, LANE_COUNT)[region] = np.moveaxis(blocks, 0, 2)


def _allocate_aligned_zeros(*shape: int) -> Int32Array:
    """Return zeros aligned to a vector. Loads across cache lines take twice as long."""
    buffer = np.zeros(math.prod(shape) + LANE_COUNT, np.int32)
    start = -(buffer.ctypes.data // buffer.itemsize) % LANE_COUNT
    return buffer[start : start + math.prod(shape)].reshape(shape)


def _pair_channels(images: UInt8Array, factor: int) -> Int32Array:
    """Pack `factor` times `images` into int16 pairs.

    The shape changes from (..., height, width, channels) to (..., height, pairs, width).
    """
    channels = images.shape[-1]
    padded = np.zeros((*images.shape[:-1], channels + channels % 2), np.int16)
    np.multiply(images, np.int16(factor), out=padded[..., :channels])
    return padded.view(np.int32).swapaxes(-1, -2)


def _compute_squared_norms(image: UInt8Array, grid: PatchGrid) -> Int32Array:
    """Return (rows, columns): the sum of the squared values in each patch of `image`."""
    squares = np.square(image, dtype=np.int32).reshape(grid.height, -1)
    offsets = np.arange(grid.patch_size)
    strips = squares[grid.tops[:, None] + offsets].sum(axis=1, dtype=np.int32)
    pixels = strips.reshape(len(grid.tops), grid.width, -1)[:, grid.lefts[:, None] + offsets]
    return pixels.sum(axis=(2, 3), dtype=np.int32)


@compile_kernel
def _compute_block_norms(
    pixels: Int32Array,
    block_offset: int,
    pair_count: int,
    patch_size: int,
    norms: Int32Array,
) -> None:
    """Fill `norms` (height + 1, width, LANE_COUNT) with b.b, by the patch's top-left pixel.

    Its last row holds the running sums over a patch's height.
    """
    height, row_size = len(norms) - 1, norms.shape[1] * LANE_COUNT
    zero = fill_vector(0, LANE_COUNT)
    column_sums = height * row_size
    for offset in range(0, row_size, LANE_COUNT):
        store_vector(norms, column_sums + offset, zero)
    for y in range(height):
        for line in range(y * pair_count, (y + 1) * pair_count):
            entering = block_offset + line * row_size
            leaving = entering - patch_size * pair_count * row_size
            for offset in range(0, row_size, LANE_COUNT):
                new = load_vector(pixels, entering + offset, LANE_COUNT)
                old = load_vector(pixels, leaving + offset, LANE_COUNT) if y >= patch_size else zero
                change = multiply_add_pairs(new, new) - multiply_add_pairs(old, old)
                total = load_vector(norms, column_sums + offset, LANE_COUNT) + change
                store_vector(norms, column_sums + offset, total)
        if y + 1 < patch_size:
            continue
        norm, span = zero, (patch_size - 1) * LANE_COUNT
        for offset in range(0, row_size, LANE_COUNT):
            norm += load_vector(norms, column_sums + offset, LANE_COUNT)
            if offset >= span:
                store_vector(norms, (y + 1 - patch_size) * row_size + offset - span, norm)
                norm = norm - load_vector(norms, column_sums + offset - span, LANE_COUNT)


@compile_kernel
def _search_block(
    query: Int32Array,
    pixels: Int32Array,
    block_offset: int,
    norms: Int32Array,
    radius: int,
    rows: _Cells,
    columns: _Cells,
    sums: Int32Array,
    costs: Int32Array,
    positions: Int32Array,
) -> None:
    """Search the block at `pixels[block_offset]` for the patches of `rows` and `columns`.

    `query` is the input times -2. `sums` is a ring buffer of the latest rows of a summed-area table
    of its products with the block, over the cells, per shift and face. `costs`, which omit q.q, and
    `positions` are (rows, columns, LANE_COUNT). `costs` must be initialised to NO_MATCH_COST.
    """
    height, pair_count, width = query.shape
    ring_size, shift_count, boundary_count, entry_size = sums.shape
    row_boundaries, row_spans = rows
    column_boundaries, column_spans = columns
    table_size, row_size = boundary_count * entry_size, width * LANE_COUNT
    row = 0
    for boundary in range(1, len(row_boundaries)):
        top, bottom = row_boundaries[boundary - 1], row_boundaries[boundary]
        is_row_complete = boundary == row_spans[row, 1]
        patch_top = row_boundaries[row_spans[row, 0]]
        for dy in range(max(-radius, -top), min(radius, height - bottom) + 1):
            current = (boundary % ring_size * shift_count + radius + dy) * table_size
            previous = ((boundary - 1) % ring_size * shift_count + radius + dy) * table_size
            for pass_offset in range(0, entry_size, LANES_PER_PASS):
                origin = block_offset + (dy * pair_count * width - radius) * LANE_COUNT
                origin += pass_offset
                total = fill_vector(0, LANES_PER_PASS)
                for cell in range(1, boundary_count):
                    left, right = column_boundaries[cell - 1], column_boundaries[cell]
                    # One loop over the cell: LLVM would unroll a loop over a row, share its loads
                    # and spill `total`.
                    index, x = top * pair_count * width + left, left
                    for _ in range((bottom - top) * pair_count * (right - left)):
                        total += multiply_add_pairs(
                            broadcast_element(query, index, LANES_PER_PASS),
                            load_vector(pixels, origin + index * LANE_COUNT, LANES_PER_PASS),
                        )
                        index, x = index + 1, x + 1
                        if x == right:
                            index, x = index + width - (right - left), left
                    offset = cell * entry_size + pass_offset
                    above = load_vector(sums, previous + offset, LANES_PER_PASS)
                    store_vector(sums, current + offset, total + above)
            if not is_row_complete or patch_top + dy < 0:
                continue

            # Update each patch's best shift while this part of the table is in the level 1 cache.
            upper = (row_spans[row, 0] % ring_size * shift_count + radius + dy) * table_size
            for column in range(len(column_spans)):
                start, end = column_spans[column, 0], column_spans[column, 1]
                left, right = column_boundaries[start], column_boundaries[end]
                output_offset = (row * len(column_spans) + column) * LANE_COUNT
                min_cost = load_vector(costs, output_offset, LANE_COUNT)
                best_position = load_vector(positions, output_offset, LANE_COUNT)
                norm_offset = (patch_top + dy) * row_size + left * LANE_COUNT
                for dx in range(max(-radius, -left), min(radius, width - right) + 1):
                    left_offset = start * entry_size + (radius + dx) * LANE_COUNT
                    right_offset = end * entry_size + (radius + dx) * LANE_COUNT
                    cost = (
                        load_vector(norms, norm_offset + dx * LANE_COUNT, LANE_COUNT)
                        + load_vector(sums, current + right_offset, LANE_COUNT)
                        - load_vector(sums, current + left_offset, LANE_COUNT)
                        - load_vector(sums, upper + right_offset, LANE_COUNT)
                        + load_vector(sums, upper + left_offset, LANE_COUNT)
                    )
                    position = (patch_top + dy) * POSITION_ROW_STRIDE + left + dx
                    # The zero shift wins a tie, as on blank paper, where all shifts cost the same.
                    threshold = min_cost
                    if dy == 0 and dx == 0:
                        threshold += fill_vector(1, LANE_COUNT)
                    best_position = select_where_less(
                        cost, threshold, fill_vector(position, LANE_COUNT), best_position
                    )
                    min_cost = select_where_less(cost, min_cost, cost, min_cost)
                store_vector(costs, output_offset, min_cost)
                store_vector(positions, output_offset, best_position)
        row += is_row_complete
