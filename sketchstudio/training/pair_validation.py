"""Detection of pairs whose photo and drawing show different people."""

import numpy as np
from numpy.typing import NDArray

from sketchstudio.imaging.features.ridges import RidgePooling, compute_ridge_maps
from sketchstudio.utils.array_types import FloatArray, UInt8Array
from sketchstudio.utils.parallel import map_with_prefetch

RIDGE_POOLING = RidgePooling(step=8, sigma=4.0, mean_subtraction=1.0)
# Mismatched pairs correlate near 0; true pairs from 0.4 to 0.8, depending on the artist.
MIN_CORRELATION = 0.1
MIN_FRACTION_OF_MEDIAN = 0.33


def find_mismatched_pairs(photos: UInt8Array, drawings: UInt8Array) -> NDArray[np.bool_]:
    """Return a boolean mask of the pairs whose centred ridge descriptors correlate poorly.

    `photos` and `drawings` are equally long stacks of aligned faces. Each descriptor is centred on
    the mean of its stack, so a single pair is never flagged.
    """
    if len(photos) != len(drawings):
        raise ValueError(f"{len(photos)} photos cannot pair with {len(drawings)} drawings.")
    if len(photos) < 2:
        return np.zeros(len(photos), bool)
    photo_descriptors, drawing_descriptors = (
        _compute_centred_descriptors(photos),
        _compute_centred_descriptors(drawings),
    )
    norm_products = np.linalg.norm(photo_descriptors, axis=1) * np.linalg.norm(
        drawing_descriptors, axis=1
    )
    correlations = np.einsum("ij,ij->i", photo_descriptors, drawing_descriptors) / np.maximum(
        norm_products, 1e-3
    )
    threshold = max(MIN_CORRELATION, MIN_FRACTION_OF_MEDIAN * float(np.median(correlations)))
    # Identical faces have zero descriptors after centring, so their correlation is undefined.
    return (correlations < threshold) & (norm_products > 1e-3)


def _compute_centred_descriptors(faces: UInt8Array) -> FloatArray:
    """Return the ridge descriptors of `faces` minus their mean, as (faces, features)."""
    pooled = map_with_prefetch(lambda face: RIDGE_POOLING(compute_ridge_maps(face)).ravel(), faces)
    descriptors = np.stack(list(pooled))
    return descriptors - descriptors.mean(axis=0)
