"""The full graph, in which training patches can have input patches as neighbours.

This extends Wang et al. 2013. A training patch with an input patch among its K nearest is a reverse
neighbour. Each output patch must then help to reconstruct its reverse neighbours, in addition to
being reconstructed from its own candidates.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np
from scipy import sparse

from sketchstudio.imaging.face import drop_single_channel_axis
from sketchstudio.synthesis.methods.mixture import MixtureModel, MixtureStep
from sketchstudio.synthesis.methods.patch_method import PatchQuery
from sketchstudio.synthesis.methods.transductive.reverse_neighbours import (
    find_overlaps,
    find_reverse_neighbours,
)
from sketchstudio.synthesis.methods.transductive.training_graph import (
    TrainingGraph,
    compute_output_products,
)
from sketchstudio.synthesis.patches.stitching import (
    Patches,
    extract_patches,
    mix_candidates,
    mix_patches,
    stitch_patches,
)
from sketchstudio.synthesis.solvers.simplex_qp import solve_with_active_set
from sketchstudio.synthesis.solvers.weight_field import OBJECTIVE_SCALE, PROXIMAL_RIDGE
from sketchstudio.utils.array_types import Float64Array, FloatArray, IndexArray, UInt8Array
from sketchstudio.utils.parallel import run_in_chunks, single_threaded_blas

# Candidate values per chunk, chosen so that a chunk fits in the CPU cache.
CHUNK_VALUE_COUNT = 400_000
MAX_CHANNEL_COUNT = 4  # of the features or targets; used to size the chunks
# Ridge relative to the largest diagonal entry of Q. It exceeds float32 rounding errors.
RELATIVE_RIDGE = 1e-5


class FullGraph:
    """The training rows of W that depend on the input, weighted by `reverse_weight` in (7)."""

    def __init__(
        self,
        mixture: MixtureModel,
        query: PatchQuery,
        training_graph: TrainingGraph,
        *,
        search_radius: int,
        reverse_weight: float,
    ) -> None:
        self.mixture = mixture
        self.grid = mixture.candidates.grid
        self.reverse_weight = reverse_weight
        grid, targets = self.grid, mixture.pairs.targets
        reverse_neighbours = find_reverse_neighbours(query, grid, search_radius, training_graph)
        self.reverse_neighbours = reverse_neighbours
        row_count, neighbour_count = reverse_neighbours.input_patch_indices.shape
        self.weights: Float64Array = np.full((row_count, neighbour_count), 1 / neighbour_count)
        origins = grid.get_origins(
            reverse_neighbours.face_indices, reverse_neighbours.patch_indices
        )
        self._true_patches = extract_patches(targets, origins, grid.patch_size).astype(np.float32)

        # The mixed target patches of the reverse neighbours, followed by the constant ones of the
        # other training patches adjacent to them.
        self._overlaps, fixed_neighbours = find_overlaps(reverse_neighbours, grid, len(targets))
        fixed_rows = (
            training_graph.origins[fixed_neighbours].astype(np.int32),
            training_graph.weights[fixed_neighbours].astype(np.float64),
        )
        self._mixed_patches = np.concatenate(
            [self._true_patches, mix_patches(targets, *fixed_rows, grid.patch_size)]
        )

        self._residual_products = self._compute_residual_products(query, origins)

    def _compute_residual_products(self, query: PatchQuery, origins: IndexArray) -> FloatArray:
        """Return the (rows, K, K) Gram matrices of the candidates' source-side errors."""
        sources = query.bank.images
        patch_size = self.grid.patch_size
        inputs = extract_patches(query.image[None], self.grid.get_origins(0), patch_size)
        float_inputs = inputs.astype(np.float32)
        products = np.empty((*self.weights.shape, self.weights.shape[1]), np.float32)

        def compute_rows(start_index: int, stop_index: int) -> None:
            for chunk in self._iterate_chunks(np.arange(start_index, stop_index)):
                patches = extract_patches(sources, origins[chunk], patch_size)
                errors = self._compute_candidate_errors(chunk, sources, float_inputs, patches)
                products[chunk] = errors @ errors.swapaxes(1, 2)

        with single_threaded_blas:
            run_in_chunks(compute_rows, len(origins))
        return products

    def solve_outputs(self, weights: Float64Array) -> Patches:
        """Solve (8), M_te,te y = -M_te,tr Y_tr, given the input's `weights` and `self.weights`."""
        mixtures = mix_candidates(self.mixture.pairs.targets, self.mixture.candidates, weights)
        input_weights = self._build_input_weight_matrix()
        remainders = self._true_patches - self._mix_training_candidates()
        reverse_term = input_weights.T @ remainders.reshape(len(remainders), mixtures[0].size)
        gram = input_weights.T @ input_weights
        system = sparse.eye_array(len(mixtures)) + self.reverse_weight * gram
        right_side = mixtures.reshape(len(mixtures), -1) + self.reverse_weight * reverse_term
        with single_threaded_blas:
            solution = sparse.linalg.splu(
                sparse.csc_array(system), permc_spec="MMD_AT_PLUS_A"
            ).solve(right_side)
        return np.ascontiguousarray(solution, np.float32).reshape(mixtures.shape)

    def update_mixed_patches(self, outputs: Patches) -> None:
        """Recompute the reverse neighbours' mixed target patches from `outputs`."""
        input_part = self._build_input_weight_matrix() @ outputs.reshape(len(outputs), -1)
        self._mixed_patches[: len(self._true_patches)] = (
            self._mix_training_candidates() + input_part.reshape(self._true_patches.shape)
        )

    def run_sweep(self, outputs: Patches) -> None:
        """Solve (9) for the red and then the black reverse neighbours, with `outputs` fixed."""
        for colour in self.grid.red_black_indices:
            row_indices = np.flatnonzero(np.isin(self.reverse_neighbours.patch_indices, colour))
            # Per pixel: the number of adjacent patches that cover it, and the sum of their
            # differences from the true patch.
            overlap_counts, overlap_differences = np.zeros(
                (2, *self._true_patches.shape), np.float32
            )
            for rows, neighbour_rows, own_slices, neighbour_slices in self._overlaps:
                overlap_counts[rows, *own_slices] += 1
                overlap_differences[rows, *own_slices] += (
                    self._mixed_patches[neighbour_rows, *neighbour_slices]
                    - self._true_patches[rows, *own_slices]
                )
            with single_threaded_blas:
                run_in_chunks(
                    self._solve_rows,
                    len(row_indices),
                    row_indices,
                    outputs,
                    overlap_counts,
                    overlap_differences,
                )

    def compute_cost(self) -> float:
        """Return the sum of the terms of (7) that involve a reverse neighbour."""
        field = self.mixture.weight_field
        row_count = len(self._true_patches)
        total = np.square(self._mixed_patches[:row_count] - self._true_patches).sum(dtype=float)
        total += field.alpha * np.einsum(
            "rk,rkl,rl", self.weights, self._residual_products, self.weights
        )
        for rows, neighbour_rows, own_slices, neighbour_slices in self._overlaps:
            squared_errors = np.square(
                self._mixed_patches[rows, *own_slices]
                - self._mixed_patches[neighbour_rows, *neighbour_slices]
            )
            # An overlap between two reverse neighbours is listed twice.
            factors = np.where(neighbour_rows < row_count, 0.5, 1)
            total += field.beta * factors @ squared_errors.sum(axis=(1, 2, 3))
        return self.reverse_weight * float(total) * OBJECTIVE_SCALE

    def _solve_rows(
        self,
        start_index: int,
        stop_index: int,
        row_indices: IndexArray,
        outputs: Patches,
        overlap_counts: FloatArray,
        overlap_differences: FloatArray,
    ) -> None:
        """Update the weights and mixed patches of `row_indices[start_index:stop_index]`."""
        alpha = self.mixture.weight_field.alpha
        beta = self.mixture.weight_field.beta
        for chunk in self._iterate_chunks(row_indices[start_index:stop_index]):
            errors = self._compute_candidate_errors(
                chunk, self.mixture.pairs.targets, outputs, self._true_patches[chunk]
            )
            weighted = errors * (1 + beta * overlap_counts[chunk].reshape(len(chunk), 1, -1))
            quadratic = (weighted @ errors.swapaxes(1, 2)).astype(np.float64)
            quadratic = OBJECTIVE_SCALE * (quadratic + alpha * self._residual_products[chunk])
            differences = overlap_differences[chunk].reshape(len(chunk), -1, 1)
            linear = OBJECTIVE_SCALE * beta * (errors @ differences)[..., 0]
            max_diagonal = np.einsum("rkk->rk", quadratic).max(axis=1, keepdims=True)
            ridge = PROXIMAL_RIDGE + RELATIVE_RIDGE * max_diagonal
            quadratic += ridge[..., None] * np.eye(errors.shape[1])
            weights = self.weights[chunk]
            solve_with_active_set(
                quadratic, linear + ridge * weights, weights, np.arange(len(chunk))
            )
            self.weights[chunk] = weights
            error = weights[:, None].astype(np.float32) @ errors
            self._mixed_patches[chunk] = self._true_patches[chunk] + error.reshape(
                -1, *self._true_patches.shape[1:]
            )

    def _iterate_chunks(self, rows: IndexArray) -> Iterator[IndexArray]:
        row_value_count = self.weights.shape[1] * MAX_CHANNEL_COUNT * self.grid.patch_size**2
        size = max(CHUNK_VALUE_COUNT // row_value_count, 1)
        return (rows[start : start + size] for start in range(0, len(rows), size))

    def _compute_candidate_errors(
        self, rows: IndexArray, images: UInt8Array, inputs: Patches, reference_patches: np.ndarray
    ) -> FloatArray:
        """Return (rows, K, values): the candidates minus `reference_patches`.

        Training candidates are read from `images`, and input candidates from `inputs`.
        """
        input_indices = self.reverse_neighbours.input_patch_indices[rows]
        errors = extract_patches(
            images, self.reverse_neighbours.origins[rows], self.grid.patch_size
        ).astype(np.float32)
        errors[input_indices >= 0] = inputs[input_indices[input_indices >= 0]]
        errors -= reference_patches[:, None]
        return errors.reshape(*input_indices.shape, -1)

    def _build_input_weight_matrix(self) -> sparse.csr_array:
        """Return W_tr,te: the reverse neighbours' weights on the input patches."""
        row, k = np.nonzero(self.reverse_neighbours.input_patch_indices >= 0)
        entries = (
            self.weights[row, k].astype(np.float32),
            (row, self.reverse_neighbours.input_patch_indices[row, k]),
        )
        return sparse.csr_array(entries, shape=(len(self.weights), len(self.grid)))

    def _mix_training_candidates(self) -> Patches:
        """Return the part of each mixed patch that the training candidates contribute."""
        weights = self.weights * (self.reverse_neighbours.input_patch_indices < 0)
        return mix_patches(
            self.mixture.pairs.targets,
            self.reverse_neighbours.origins,
            weights,
            self.grid.patch_size,
        )


class FullGraphStep(MixtureStep):
    """A step whose outputs are solved from (8). It stores their image, not the patches."""

    has_patch_programme = False

    def __init__(
        self,
        graph: FullGraph,
        iteration: int,
        weights: Float64Array,
        outputs: Patches,
        previous_outputs: Patches,
    ) -> None:
        mixture = graph.mixture
        super().__init__(mixture, iteration, weights, weights)
        self.picture = drop_single_channel_axis(
            stitch_patches(outputs, self.grid, mode=mixture.stitch_mode)
        )
        squared_change = np.square(outputs - previous_outputs).mean(axis=(1, 2, 3), dtype=float)
        self.change = np.sqrt(squared_change).reshape(self.grid.shape)
        output_errors = outputs - mix_candidates(mixture.pairs.targets, mixture.candidates, weights)
        self.terms = mixture.weight_field.compute_objective_terms(weights, weights) | {
            "output": float(np.square(output_errors).sum(dtype=float)) * OBJECTIVE_SCALE,
            "adopters": graph.compute_cost(),
        }


def iterate_graph_sweeps(graph: FullGraph) -> Iterator[FullGraphStep]:
    """Yield steps 3 to 6 of Algorithm 1 on the full graph, indefinitely."""
    mixture = graph.mixture
    weights = mixture.weight_field.create_uniform_weights()
    outputs = previous_outputs = mix_candidates(mixture.pairs.targets, mixture.candidates, weights)
    for iteration in count():
        graph.update_mixed_patches(outputs)
        yield FullGraphStep(graph, iteration, weights, outputs, previous_outputs)
        products = compute_output_products(mixture.pairs.targets, mixture.candidates, outputs)
        weights = mixture.weight_field.run_sweep(weights, products)
        graph.run_sweep(outputs)
        outputs, previous_outputs = graph.solve_outputs(weights), outputs
