"""Dense registration of a drawing and a photo, whose features never coincide exactly."""

import numpy as np

from sketchstudio.imaging.filters import (
    blur,
    blur_small_planes,
    normalise_local_contrast,
    resize_bilinear,
)
from sketchstudio.utils.array_types import FloatArray
from sketchstudio.utils.jit import compile_kernel
from sketchstudio.utils.parallel import single_threaded_blas

# Coarse to fine: (downscale factor, iteration count, window sigma). Sigmas are in level pixels.
PYRAMID_LEVELS = ((8, 3, 2.6), (4, 4, 2.6), (2, 4, 3.5))
SMOOTHNESS_WEIGHT = 0.02  # regularises textureless pixels towards the flow of their neighbours
NEIGHBOUR_FLOW_DECAY = 0.9  # shrinks that regularisation target towards zero
FLOW_SIGMA = 1.5
# Parameters of the three feature planes. Noise floors are fractions of the plane's mean.
LINE_INNER_SIGMA, LINE_OUTER_SIGMA = 0.7, 3
LINE_NORMALISATION_SIGMA, LINE_NOISE_FLOOR = 3.9, 0.3
EDGE_SIGMA, EDGE_NORMALISATION_SIGMA, EDGE_NOISE_FLOOR, EDGE_WEIGHT = 0.8, 6, 0.5, 1.5
TONE_SIGMA, TONE_WEIGHT = 1, 1.2


@single_threaded_blas
def estimate_optical_flow(fixed: FloatArray, moving: FloatArray) -> FloatArray:
    """Return the smooth flow with which `warp_planes` registers `moving` to `fixed`.

    Both are (height, width), with dark features on a light background. The result is
    (2, height, width), the y and x displacements in pixels. The algorithm is pyramidal
    Lucas-Kanade on features that photos and drawings have in common.
    """
    flow = np.zeros((2, 2, 2), np.float32)
    for factor, iteration_count, window_sigma in PYRAMID_LEVELS:
        shape = (fixed.shape[0] // factor, fixed.shape[1] // factor)
        fixed_features = _extract_flow_features(resize_bilinear(fixed, shape))
        moving_features = _extract_flow_features(resize_bilinear(moving, shape))
        flow = np.array([resize_bilinear(component, shape) for component in flow]) / factor
        for _ in range(iteration_count):
            warped_features = warp_planes(moving_features, flow)
            flow = _update_flow(flow, fixed_features, warped_features, window_sigma)
        flow *= factor
    return np.array([resize_bilinear(component, fixed.shape) for component in flow])


def warp_planes(planes: FloatArray, flow: FloatArray) -> FloatArray:
    """Sample (n, height, width) `planes` bicubically at each pixel plus its (y, x) `flow`."""
    warped = np.empty(planes.shape, np.float32)
    _warp_bicubic(
        np.array(planes, np.float32, order="C"), np.array(flow, np.float32, order="C"), warped
    )
    return warped


def _extract_flow_features(image: FloatArray) -> FloatArray:
    """Return (3, height, width): difference of Gaussians, edge strength and standardised tone."""
    detail = blur(image, LINE_INNER_SIGMA) - blur(image, LINE_OUTER_SIGMA)
    lines = normalise_local_contrast(
        detail, sigma=LINE_NORMALISATION_SIGMA, noise_floor=LINE_NOISE_FLOOR, epsilon=1e-9
    )
    edges = np.hypot(*np.gradient(blur(image, EDGE_SIGMA)))
    local_mean = blur(edges, EDGE_NORMALISATION_SIGMA)
    edges = np.sqrt(edges / (local_mean + EDGE_NOISE_FLOOR * edges.mean() + 1e-9))
    tone = TONE_WEIGHT * (blur(image, TONE_SIGMA) - image.mean()) / (image.std() + 1e-9)
    return np.array([lines, EDGE_WEIGHT * edges, tone])


def _update_flow(
    flow: FloatArray, fixed: FloatArray, warped: FloatArray, window_sigma: float
) -> FloatArray:
    """Return `flow` after one regularised Lucas-Kanade step, a 2x2 linear solve per pixel."""
    dy, dx = np.gradient((fixed + warped) / 2, axis=(1, 2))
    error = fixed - warped + dy * flow[0] + dx * flow[1]
    factors = ((dy, dy), (dy, dx), (dx, dx), (dy, error), (dx, error))
    products = np.array([np.einsum("cyx,cyx->yx", a, b) for a, b in factors])
    sums = blur_small_planes(products, window_sigma)
    yy, xy, xx = sums[0] + SMOOTHNESS_WEIGHT, sums[1], sums[2] + SMOOTHNESS_WEIGHT
    prior = NEIGHBOUR_FLOW_DECAY * SMOOTHNESS_WEIGHT * blur_small_planes(flow, 2 * window_sigma)
    rhs_y, rhs_x = sums[3:] + prior
    solution = np.array([xx * rhs_y - xy * rhs_x, yy * rhs_x - xy * rhs_y]) / (yy * xx - xy * xy)
    return blur_small_planes(solution, FLOW_SIGMA)


@compile_kernel
def _compute_cubic_weights(t: float) -> tuple[float, float, float, float]:
    """Return Keys' cubic weights (a = -0.75) of the samples at -1, 0, 1 and 2, for `t` in 0..1."""
    first, last = -0.75 * t * (1 - t) ** 2, -0.75 * t * t * (1 - t)
    second = (1.25 * t - 2.25) * t * t + 1
    return first, second, 1 - first - second - last, last


@compile_kernel
def _warp_bicubic(planes: FloatArray, flow: FloatArray, warped: FloatArray) -> None:
    """Write the result of `warp_planes` to `warped`. Coordinates are clamped to the image."""
    plane_count, height, width = planes.shape
    for y in range(height):
        for x in range(width):
            source_y = min(max(y + flow[0, y, x], 0), height - 1)
            source_x = min(max(x + flow[1, y, x], 0), width - 1)
            y1, x1 = int(source_y), int(source_x)
            row_weights = _compute_cubic_weights(source_y - y1)
            w0, w1, w2, w3 = _compute_cubic_weights(source_x - x1)
            x0, x2, x3 = max(x1 - 1, 0), min(x1 + 1, width - 1), min(x1 + 2, width - 1)
            for plane in range(plane_count):
                total = 0.0
                for tap in range(4):
                    row = min(max(y1 + tap - 1, 0), height - 1)
                    inner = w1 * planes[plane, row, x1] + w2 * planes[plane, row, x2]
                    outer = w0 * planes[plane, row, x0] + w3 * planes[plane, row, x3]
                    total += row_weights[tap] * (inner + outer)
                warped[plane, y, x] = total
