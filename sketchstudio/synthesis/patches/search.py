"""Exact nearest-neighbour search for patches in the training images."""

from dataclasses import dataclass

import numpy as np

from sketchstudio.synthesis.patches.grid import PatchGrid
from sketchstudio.synthesis.patches.match_encoding import NO_MATCH_COST, POSITION_ROW_STRIDE
from sketchstudio.utils.array_types import Int32Array, UInt8Array
from sketchstudio.utils.jit import compile_kernel
from sketchstudio.utils.parallel import run_in_chunks


class PatchBank:
    """Training images (faces, height, width, channels), packed for the SIMD search."""

    def __init__(self, images: UInt8Array) -> None:
        # Imported here because it loads numba.
        from sketchstudio.synthesis.patches.simd_search import PackedImages

        self.images = images
        self.packed_images = PackedImages(images)


@dataclass(frozen=True, eq=False)
class PatchCandidates:
    """The K nearest training patches of each input patch, nearest first."""

    grid: PatchGrid
    channel_count: int  # number of feature channels that `costs` sums over
    origins: Int32Array  # (patches, K, 3): face index, and y and x of the top-left pixel
    costs: Int32Array  # (patches, K): sums of squared differences from the input patch


@dataclass(frozen=True, eq=False)
class PatchMatches:
    """The nearest patch in each training face, for each input patch."""

    grid: PatchGrid
    channel_count: int
    face_count: int
    costs: Int32Array  # (patches, face_count rounded up to a multiple of the SIMD lane count)
    positions: Int32Array  # same shape; packed with POSITION_ROW_STRIDE

    def select_best(self, candidate_count: int) -> PatchCandidates:
        """Return up to `candidate_count` nearest matches. Ties go to the lower face index."""
        shape = (len(self.grid), min(candidate_count, self.face_count))
        origins = np.zeros((*shape, 3), np.int32)
        costs = np.full(shape, NO_MATCH_COST, np.int32)
        run_in_chunks(
            _rank_faces, len(self.grid), self.costs, self.positions, self.face_count, origins, costs
        )
        return PatchCandidates(self.grid, self.channel_count, origins, costs)


def search_patches(
    image: UInt8Array,
    bank: PatchBank,
    grid: PatchGrid,
    *,
    search_radius: int,
    previous: tuple[UInt8Array, PatchMatches] | None = None,
) -> PatchMatches:
    """Find the best shift of each patch of `image` (height, width, channels) in each face.

    `search_radius` is the maximum shift in pixels: 5 gives Wang et al.'s 20x20 region for a 10x10
    patch. Shifts that leave the image are excluded, and the zero shift wins ties.

    `previous` is another image and its matches for the same `bank`, `grid` and `search_radius`.
    With it, only patches that intersect the bounding box of the changed pixels are searched.
    """
    if image.shape != bank.images.shape[1:] or image.shape[:2] != (grid.height, grid.width):
        raise ValueError(
            f"image has shape {image.shape}, but the training images have shape "
            f"{bank.images.shape[1:]} and the grid covers {(grid.height, grid.width)}."
        )
    search_radius = min(search_radius, max(grid.height, grid.width))
    packed_images = bank.packed_images
    costs, positions = np.empty((2, len(grid), packed_images.padded_face_count), np.int32)
    (top, bottom), (left, right) = ((0, count) for count in grid.shape)
    if previous:
        costs[:] = previous[1].costs
        positions[:] = previous[1].positions
        ys, xs = np.nonzero((image != previous[0]).any(axis=2))
        if not len(ys):
            return previous[1]
        top, bottom = np.searchsorted(
            grid.tops, [ys.min() - grid.patch_size, ys.max()], "right"
        ).tolist()
        left, right = np.searchsorted(
            grid.lefts, [xs.min() - grid.patch_size, xs.max()], "right"
        ).tolist()
    region = slice(top, bottom), slice(left, right)
    packed_images.search_region(image, grid, region, search_radius, costs, positions)
    return PatchMatches(grid, image.shape[2], len(bank.images), costs, positions)


@compile_kernel
def _rank_faces(
    start_index: int,
    stop_index: int,
    costs: Int32Array,
    positions: Int32Array,
    face_count: int,
    origins: Int32Array,
    best_costs: Int32Array,
) -> None:
    """Insertion-sort each patch's lowest costs into `best_costs`, and fill `origins`.

    `best_costs` must be initialised to NO_MATCH_COST.
    """
    candidate_count = best_costs.shape[1]
    for patch_index in range(start_index, stop_index):
        for face_index in range(face_count):
            cost = costs[patch_index, face_index]
            rank = candidate_count - 1
            if cost >= best_costs[patch_index, rank]:
                continue
            while rank > 0 and best_costs[patch_index, rank - 1] > cost:
                best_costs[patch_index, rank] = best_costs[patch_index, rank - 1]
                origins[patch_index, rank, 0] = origins[patch_index, rank - 1, 0]
                rank -= 1
            best_costs[patch_index, rank] = cost
            origins[patch_index, rank, 0] = face_index
        for rank in range(candidate_count):
            position = positions[patch_index, origins[patch_index, rank, 0]]
            origins[patch_index, rank, 1] = position // POSITION_ROW_STRIDE
            origins[patch_index, rank, 2] = position % POSITION_ROW_STRIDE
