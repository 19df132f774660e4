"""Strokes that follow the hair's orientation field, placed as evenly spaced streamlines."""

from dataclasses import dataclass

import numpy as np
import scipy  # loads `spatial` on first use
from numpy.typing import NDArray
from scipy import ndimage

from sketchstudio.imaging.face import HEIGHT, WIDTH, to_grey
from sketchstudio.imaging.filters import blur, compute_structure_tensor, resize_bilinear
from sketchstudio.imaging.vector.polylines import (
    Polyline,
    sample_plane,
    smooth_polyline,
    split_by_mask,
)
from sketchstudio.utils.array_types import FloatArray, UInt8Array

BLACK_LEVEL = 12  # added before the logarithm, to suppress noise in shadows
GRADIENT_SIGMA = 0.6  # photo pixels
# These floors keep noise in smooth hair from being detected as strands.
GRADIENT_FLOOR, ENERGY_FLOOR = 0.01, 1e-5
# Other lengths are in frame pixels.
SEED_OFFSET_PIXELS = 2
STEP_PIXELS = 2.0


@dataclass(frozen=True, kw_only=True)
class StreamlineConfig:
    """The density and smoothness of hair strokes. Lengths are in frame pixels."""

    margin: float  # minimum distance of a stroke from the hair's outline
    orientation_sigma: float
    min_coherence: float  # of the structure tensor, in 0..1; a streamline ends below it
    seed_spacing: int
    max_step_count: int  # in each direction from a seed
    min_turn_cosine: float  # of the angle between consecutive steps
    smoothing_sigma: float
    min_distance: float
    min_length: float
    max_stroke_count: int


SPARSE_HAIR = StreamlineConfig(
    margin=3,
    orientation_sigma=3.5,
    min_coherence=0.3,
    seed_spacing=7,
    max_step_count=32,
    min_turn_cosine=0.97,
    smoothing_sigma=3,
    min_distance=8,
    min_length=24,
    max_stroke_count=10,
)
DENSE_HAIR = StreamlineConfig(
    margin=1.8,
    orientation_sigma=2.2,
    min_coherence=0.2,
    seed_spacing=5,
    max_step_count=12,
    min_turn_cosine=0.9,
    smoothing_sigma=1.5,
    min_distance=3.8,
    min_length=8,
    max_stroke_count=90,
)


def build_hair_strokes(
    photo: UInt8Array, hair: FloatArray, config: StreamlineConfig
) -> list[Polyline]:
    """Return strokes along the strands in `photo` where the map `hair` exceeds 0.5.

    Hair without a coherent orientation gets no strokes.
    """
    clearance = ndimage.distance_transform_edt(hair > 0.5) * (WIDTH / hair.shape[1]) - 1
    hair_mask = resize_bilinear(clearance, (HEIGHT, WIDTH)) > config.margin / 2
    field = _compute_orientation_field(photo, hair_mask, config.orientation_sigma)
    start, step = SEED_OFFSET_PIXELS, config.seed_spacing
    seeds = np.mgrid[start:WIDTH:step, start:HEIGHT:step].reshape(2, -1).T
    seeds = seeds[sample_plane(clearance, seeds) > config.margin].astype(np.float32)
    backward, backward_counts = _trace_streamlines(field, clearance, seeds, -1, config)
    forward, forward_counts = _trace_streamlines(field, clearance, seeds, 1, config)
    lengths = (backward_counts + forward_counts) * STEP_PIXELS
    paths = [
        np.vstack([backward[backward_counts[i] : 0 : -1, i], forward[: forward_counts[i] + 1, i]])
        for i in np.flatnonzero(lengths >= config.min_length)
    ]
    return _select_spaced_strokes(paths, config)


def _select_spaced_strokes(paths: list[Polyline], config: StreamlineConfig) -> list[Polyline]:
    """Repeatedly select the longest of `paths` and remove the points near it from the others."""
    strokes: list[Polyline] = []
    while paths and len(strokes) < config.max_stroke_count:
        strokes.append(smooth_polyline(max(paths, key=len), config.smoothing_sigma))
        distances, _ = scipy.spatial.KDTree(strokes[-1]).query(
            np.vstack(paths), distance_upper_bound=config.min_distance
        )
        is_far = np.isinf(distances)
        starts = np.cumsum([0, *map(len, paths[:-1])])
        is_intact = np.logical_and.reduceat(is_far, starts)
        paths = [
            segment
            for path, start, is_whole in zip(paths, starts, is_intact, strict=True)
            for segment in (
                [path]
                if is_whole
                else split_by_mask(path, is_far[start : start + len(path)], config.min_length)
            )
        ]
    return strokes


def _compute_orientation_field(
    photo: UInt8Array, hair_mask: NDArray[np.bool_], sigma: float
) -> list[FloatArray]:
    """Return the cosine and sine of twice the strand angle, both scaled by the coherence."""
    log_levels = np.log(to_grey(photo) + np.float32(BLACK_LEVEL))
    tensor = compute_structure_tensor(blur(log_levels, GRADIENT_SIGMA))
    weight = resize_bilinear(hair_mask.astype(np.float32), log_levels.shape)
    weight = weight / (np.sqrt(tensor.energy) + GRADIENT_FLOOR)
    # Strands are perpendicular to the gradient, which negates the doubled-angle components.
    components = (-tensor.cosine, -tensor.sine, tensor.energy + ENERGY_FLOOR)
    cosine, sine, energy = (
        blur(resize_bilinear(component * weight, hair_mask.shape), sigma)
        for component in components
    )
    return [cosine / (energy + 1e-6), sine / (energy + 1e-6)]


def _trace_streamlines(
    field: list[FloatArray],
    clearance: FloatArray,
    seeds: Polyline,
    initial_sign: int,
    config: StreamlineConfig,
) -> tuple[FloatArray, NDArray[np.intp]]:
    """Integrate `field` from all `seeds` by Euler steps, forwards if `initial_sign` is 1.

    Return the (max_step_count + 1, seeds, 2) positions, and each seed's number of valid steps.
    """
    positions = [seeds]
    is_active, step_counts = np.ones(len(seeds), bool), np.zeros(len(seeds), np.intp)
    heading = None
    for _ in range(config.max_step_count):
        cosine, sine = (sample_plane(plane, positions[-1]) for plane in field)
        angle = np.arctan2(sine, cosine) / 2
        direction = np.column_stack([np.cos(angle), np.sin(angle)])
        if heading is None:
            turn_cosine = np.full_like(angle, initial_sign)
        else:
            turn_cosine = (direction * heading).sum(axis=1)
        heading = direction * np.sign(turn_cosine)[:, None]
        points = positions[-1] + STEP_PIXELS * heading
        positions.append(points)
        is_active &= abs(turn_cosine) > config.min_turn_cosine
        is_active &= np.hypot(cosine, sine) > config.min_coherence
        is_active &= sample_plane(clearance, points) > config.margin
        is_active &= (points > 0).all(axis=1) & (points[:, 0] < WIDTH) & (points[:, 1] < HEIGHT)
        step_counts += is_active
    return np.stack(positions), step_counts
