"""Gram matrices of candidate patches, which are all that the weight solvers need."""

from typing import NamedTuple

import numpy as np

from sketchstudio.synthesis.patches.search import PatchCandidates
from sketchstudio.utils.array_types import Int32Array, UInt8Array
from sketchstudio.utils.parallel import run_in_chunks


class InnerProducts(NamedTuple):
    """Exact (patches, K, K) inner products, in squared grey levels."""

    residual: Int32Array  # between the candidates' source patches, each minus the input patch
    target: Int32Array  # between the candidates' target patches
    border: Int32Array  # as `target`, but on the overlaps, summed over the adjacent patches
    right_overlap: Int32Array  # with the right neighbour's target patches, on the overlap
    lower_overlap: Int32Array  # with the lower neighbour's target patches, on the overlap


def compute_inner_products(
    image: UInt8Array, sources: UInt8Array, targets: UInt8Array, candidates: PatchCandidates
) -> InnerProducts:
    """Return the inner products of the `candidates` of `image` (height, width, channels).

    `sources` and `targets` are the training stacks, of shape (faces, height, width, channels).
    """
    from sketchstudio.synthesis.patches import simd_products  # loads numba

    grid, origins = candidates.grid, candidates.origins
    residual = compute_residual_products(image, sources, candidates)
    products = InnerProducts(
        residual, *np.zeros((len(InnerProducts._fields) - 1, *residual.shape), np.int32)
    )
    grid_arguments = (origins, grid.tops, grid.lefts, grid.patch_size)
    run_in_chunks(
        simd_products.compute_target_products,
        len(grid.tops),
        *grid_arguments,
        targets,
        simd_products.build_masks(grid, targets.shape[-1]),
        products[1:],
    )
    return products


def compute_residual_products(
    image: UInt8Array, sources: UInt8Array, candidates: PatchCandidates
) -> Int32Array:
    """Return only `InnerProducts.residual`; see `compute_inner_products`."""
    from sketchstudio.synthesis.patches import simd_products  # loads numba

    grid, origins = candidates.grid, candidates.origins
    residual = np.empty((*origins.shape[:2], origins.shape[1]), np.int32)
    grid_arguments = (origins, grid.tops, grid.lefts, grid.patch_size)
    whole_mask = simd_products.build_masks(grid, sources.shape[-1]).whole
    run_in_chunks(
        simd_products.compute_source_products,
        len(grid.tops),
        *grid_arguments,
        image[None],
        sources,
        whole_mask,
        residual,
    )
    return residual
