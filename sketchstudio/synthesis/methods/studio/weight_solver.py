"""Candidate selection and locality-constrained affine weights, with a limit per person."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sketchstudio.imaging.face import WIDTH
from sketchstudio.imaging.segmentation.foreground import get_face_oval_mask
from sketchstudio.synthesis.patches.grid import PatchGrid
from sketchstudio.synthesis.patches.inner_products import compute_residual_products
from sketchstudio.synthesis.patches.match_encoding import NO_MATCH_COST
from sketchstudio.synthesis.patches.search import PatchCandidates, PatchMatches
from sketchstudio.synthesis.solvers import llc
from sketchstudio.utils.array_types import Float64Array, Int32Array, UInt8Array

INNER_FACE_MASK = get_face_oval_mask() > 0.5


@dataclass(frozen=True, kw_only=True)
class WeightSolverConfig:
    """Coefficients of `solve_patch_weights`."""

    # Match costs are multiplied by `exp(-bias_strength * person_bias)`.
    bias_strength: float = 0.7
    # The contribution limit is at least this multiple of an equal split between the people.
    min_relative_limit: float = 1.2
    # The penalty of a person over the limit grows at a rate of
    # `penalty_growth * (contribution / limit - target_fraction)` per iteration.
    penalty_growth: float = 2
    target_fraction: float = 0.9
    max_iteration_count: int = 30


CONFIG = WeightSolverConfig()


@dataclass(frozen=True, eq=False)
class PatchWeights:
    """The K candidates of every patch, and their weights."""

    candidates: PatchCandidates
    # (patches, K, K): the inner products of the candidates' differences from the query.
    residual_products: Int32Array
    # (patches, K): the coefficient of each squared weight in the objective.
    penalty: Float64Array
    # (patches, K). Each row sums to 1, and weights may be negative.
    weights: Float64Array
    # (people,): the fraction of the inner face that each person contributes.
    person_contributions: Float64Array

    @cached_property
    def one_hot_weights(self) -> Float64Array:
        """(patches, K): 1 for the candidate with the largest weight, and 0 for the others."""
        return np.eye(self.weights.shape[1])[self.weights.argmax(axis=1)]

    def compute_objective_terms(self, weights: Float64Array) -> dict[str, float]:
        """Return the squared reconstruction error and the penalty of `weights`, per pixel."""
        pixel_count = len(weights) * self.candidates.grid.patch_size**2
        error = np.sum(weights * np.einsum("pkj,pj->pk", self.residual_products, weights))
        return {
            "input": float(error) / pixel_count,
            "locality": float(np.sum(self.penalty * weights**2)) / pixel_count,
        }


def solve_patch_weights(
    query: UInt8Array,
    features: UInt8Array,
    matches: PatchMatches,
    *,
    is_eligible: NDArray[np.bool_],
    person_biases: Float64Array | None,
    neighbour_count: int,
    ridge: float,
    locality: float,
    max_contribution: float,
) -> PatchWeights:
    """Reconstruct each patch of `query` from its `neighbour_count` best matches in `features`.

    `is_eligible` is (people,) and selects whose patches may be used. `person_biases` is
    (patches, people), and a higher value favours a person. No person contributes more than
    `max_contribution` of the inner face, unless too few people are eligible for that.
    """
    person_count, grid = len(is_eligible), matches.grid
    candidates = _select_candidates(matches, is_eligible, person_biases, neighbour_count)
    person_indices = candidates.origins[..., 0] % person_count
    products = compute_residual_products(query, features, candidates)
    penalty = ridge * grid.patch_size**2 + locality * np.einsum("pkk->pk", products)
    if person_biases is not None:
        # Unbiased weights would reconstruct the same face from any candidates.
        biases = np.take_along_axis(person_biases, person_indices, axis=1)
        penalty *= np.exp(2 * CONFIG.bias_strength * (biases.max(axis=1, keepdims=True) - biases))
    weights, _ = llc.solve_affine_weights(products, penalty)

    inner = _find_inner_face_patches(grid)
    limit = max(max_contribution, CONFIG.min_relative_limit / is_eligible.sum())
    contributions = _compute_contributions(person_indices[inner], weights[inner], person_count)
    for _ in range(CONFIG.max_iteration_count):
        if contributions.max() <= limit:
            break
        excess = np.where(contributions > limit, contributions / limit - CONFIG.target_fraction, 0)
        growth_rate = CONFIG.penalty_growth * excess[person_indices[inner]]
        # An exact match has almost no penalty to multiply, so the patch's median is added to it.
        median_penalty = np.median(penalty[inner], axis=1, keepdims=True)
        penalty[inner] += growth_rate * (penalty[inner] + median_penalty)
        weights[inner], _ = llc.solve_affine_weights(products[inner], penalty[inner])
        contributions = _compute_contributions(person_indices[inner], weights[inner], person_count)
    return PatchWeights(candidates, products, penalty, weights, contributions)


def _select_candidates(
    matches: PatchMatches,
    is_eligible: NDArray[np.bool_],
    person_biases: Float64Array | None,
    neighbour_count: int,
) -> PatchCandidates:
    """Return the eligible matches with the lowest biased costs."""
    faces_per_person = matches.face_count // len(is_eligible)
    if person_biases is not None or not is_eligible.all():
        costs = matches.costs[:, : matches.face_count] + 1.0
        if person_biases is not None:
            costs *= np.tile(np.exp(-CONFIG.bias_strength * person_biases), faces_per_person)
        costs[:, ~np.tile(is_eligible, faces_per_person)] = NO_MATCH_COST
        matches = replace(matches, costs=costs.clip(max=NO_MATCH_COST).astype(np.int32))
    return matches.select_best(min(neighbour_count, faces_per_person * int(is_eligible.sum())))


def _find_inner_face_patches(grid: PatchGrid) -> NDArray[np.intp]:
    """Return the indices of the patches whose centres are in `INNER_FACE_MASK`."""
    rows, columns = (
        (starts + grid.patch_size // 2) * WIDTH // grid.width for starts in (grid.tops, grid.lefts)
    )
    return np.flatnonzero(INNER_FACE_MASK[rows][:, columns])


def _compute_contributions(
    person_indices: Int32Array, weights: Float64Array, person_count: int
) -> Float64Array:
    """Return each person's mean positive weight per patch, including their mirror image's."""
    totals = np.bincount(person_indices.ravel(), weights.clip(min=0).ravel(), person_count)
    return np.minimum(totals / len(weights), 1)
