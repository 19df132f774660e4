"""Resampling, smoothing and other generic image filters. A plane is a 2-D float array."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, sparse

from sketchstudio.imaging.face import Kind
from sketchstudio.utils.array_types import FloatArray, UInt8Array

# `oversampling` for each kind. Sparse sampling misses thin strokes.
OVERSAMPLING_BY_KIND = {Kind.PHOTO: 2, Kind.SKETCH: 4, Kind.LINES: 6}
MAX_CACHED_MATRICES = 512  # of a few kilobytes each


class StructureTensor(NamedTuple):
    """The per-pixel outer product of the gradient (dx, dy) with itself, in doubled-angle form.

    With the gradient at angle t, (`cosine`, `sine`) is `energy` times (cos 2t, sin 2t). Opposite
    gradients therefore add up when the planes are smoothed.
    """

    cosine: FloatArray  # dx**2 - dy**2
    sine: FloatArray  # 2 * dx * dy
    energy: FloatArray  # dx**2 + dy**2


def downsample_image(
    image: UInt8Array, size: tuple[int, int], *, oversampling: int, grey: bool = False
) -> UInt8Array:
    """Resize `image` to `size`, (width, height), in time proportional to the output size.

    About `oversampling` source pixels are read per output pixel along each axis. `grey` converts
    the result to luma.
    """
    height, width = image.shape[:2]
    # An odd step does not alias with the even periods of dithering and JPEG blocks.
    step = max(1, min(width // size[0], height // size[1]) // oversampling) | 1
    strided = image[step // 2 :: step, step // 2 :: step]
    if step == 1 or image.ndim == 2:
        sampled = Image.fromarray(np.ascontiguousarray(strided))
    else:
        # NumPy copies three strided planes several times faster than strided RGB triples.
        planes = np.moveaxis(strided, 2, 0)
        sampled = Image.merge("RGB", [Image.fromarray(plane.copy()) for plane in planes])
    if grey:
        sampled = sampled.convert("L")
    box = (0, 0, min(width / step, sampled.width), min(height / step, sampled.height))
    return np.asarray(sampled.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=2))


def make_thumbnail(
    image: UInt8Array, max_side: int, *, oversampling: int, grey: bool = False
) -> UInt8Array:
    """Apply `downsample_image` so that the longer side has at most `max_side` pixels."""
    height, width = image.shape[:2]
    scale = min(1, max_side / max(height, width))
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    return downsample_image(image, size, oversampling=oversampling, grey=grey)


def resize_bilinear(plane: FloatArray, shape: tuple[int, ...]) -> FloatArray:
    """Resize `plane` to `shape[:2]`, (height, width), with Pillow's antialiased bilinear filter."""
    if plane.shape == shape[:2]:
        return plane.astype(np.float32, order="C")
    matrices = map(_build_resize_matrix, plane.shape, shape[:2], strict=True)
    return _apply_separable_filter(plane, *matrices)


def upsample_image(image: UInt8Array, scale: float) -> UInt8Array:
    """Resize `image` by the factor `scale` with a Lanczos filter."""
    size = (round(image.shape[1] * scale), round(image.shape[0] * scale))
    return np.asarray(Image.fromarray(image).resize(size, Image.Resampling.LANCZOS))


def inpaint_plane(plane: FloatArray, known_mask: FloatArray) -> FloatArray:
    """Fill `plane` where `known_mask` is 0 from where it is 1, by push-pull interpolation."""
    if max(plane.shape) <= 2:
        return np.full_like(plane, (plane * known_mask).sum() / np.maximum(known_mask.sum(), 1e-6))
    half_shape = tuple((side + 1) // 2 for side in plane.shape)
    weight = resize_bilinear(known_mask, half_shape)
    coarse = resize_bilinear(plane * known_mask, half_shape) / (weight + 1e-6)
    coarse = inpaint_plane(coarse, np.minimum(2 * weight, 1))
    fill = resize_bilinear(ndimage.uniform_filter(coarse, 3), plane.shape)
    return known_mask * plane + (1 - known_mask) * fill


def to_uint8(values: NDArray[np.floating]) -> UInt8Array:
    """Round `values` and clip them to 0..255."""
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)


def blur(plane: FloatArray, sigma: float, *, truncate: float = 3) -> FloatArray:
    """Return `plane` smoothed by a Gaussian of `sigma` pixels, as float32.

    Borders are reflected, and the kernel ends at `truncate` standard deviations. For `sigma >= 4`
    the filter runs at a reduced resolution, so the result is approximate.
    """
    step = max(int(sigma // 2), 1)
    shape = plane.shape
    if step > 1:
        plane = resize_bilinear(plane, tuple(-(-side // step) for side in shape))
    matrices = (_build_gaussian_matrix(side, sigma / step, truncate) for side in plane.shape)
    smoothed = _apply_separable_filter(plane, *matrices)
    return resize_bilinear(smoothed, shape) if step > 1 else smoothed


def blur_small_planes(planes: FloatArray, sigma: float) -> FloatArray:
    """Return (..., height, width) `planes` smoothed by a Gaussian, as two dense matrix products.

    That is faster than `blur` for sides of up to about 128 pixels.
    """
    matrix_y, matrix_x = (_build_dense_blur_matrix(side, sigma) for side in planes.shape[-2:])
    return matrix_y @ planes @ matrix_x.T


def normalise_local_contrast(
    detail: FloatArray,
    *,
    sigma: float,
    noise_floor: float,
    epsilon: float,
    reference_region: tuple[slice, slice] = np.s_[:, :],
) -> FloatArray:
    """Divide the high-pass plane `detail` by its local root mean square.

    The mean is Gaussian-weighted over `sigma` pixels. So that noise in flat regions is not
    amplified, `epsilon` and `noise_floor` times the mean square in `reference_region` are added.
    """
    energy = detail * detail
    floor = noise_floor * energy[reference_region].mean()
    return detail / np.sqrt(blur(energy, sigma) + floor + epsilon)


def compute_structure_tensor(plane: FloatArray) -> StructureTensor:
    """Return the unsmoothed structure tensor of `plane`, from central differences.

    Callers weight the components, typically by the inverse gradient magnitude, and `blur` them.
    """
    dy, dx = map(np.asarray, np.gradient(plane))
    xx, yy = dx * dx, dy * dy
    return StructureTensor(cosine=xx - yy, sine=2 * dx * dy, energy=xx + yy)


def compute_tangents(plane: FloatArray, gradient_floor: float) -> FloatArray:
    """Return the (2, height, width) doubled-angle vectors along the isophotes of `plane`.

    Their length is about the gradient's, and falls off quadratically below `gradient_floor`.
    """
    tensor = compute_structure_tensor(plane)
    # Rotating from the gradient to the tangent negates both components.
    return np.array([tensor.cosine, tensor.sine]) * (-1 / (np.sqrt(tensor.energy) + gradient_floor))


def compute_gradient_magnitude(plane: FloatArray) -> FloatArray:
    """Return the gradient magnitude from unhalved central differences, which are 0 at borders."""
    gradient_y, gradient_x = np.zeros((2, *plane.shape), np.float32)
    gradient_y[1:-1] = plane[2:] - plane[:-2]
    gradient_x[:, 1:-1] = plane[:, 2:] - plane[:, :-2]
    return np.sqrt(gradient_y * gradient_y + gradient_x * gradient_x)


def apply_ramp(values: FloatArray | float, start: float, end: float) -> FloatArray:
    """Map `start` to 0 and `end` to 1 linearly, and clip to 0..1. `start` may exceed `end`."""
    return np.clip((values - start) / (end - start), 0, 1)


def _apply_separable_filter(
    plane: FloatArray, matrix_y: sparse.csr_array, matrix_x: sparse.csr_array
) -> FloatArray:
    """Return `matrix_y @ plane @ matrix_x.T`, which takes under half the time of a convolution."""
    return matrix_y @ (matrix_x @ plane.astype(np.float32, copy=False).T).T


@lru_cache(MAX_CACHED_MATRICES)
def _build_resize_matrix(input_length: int, output_length: int) -> sparse.csr_array:
    identity = Image.fromarray(np.eye(input_length, dtype=np.float32))
    resized = identity.resize((input_length, output_length), Image.Resampling.BILINEAR)
    return sparse.csr_array(np.asarray(resized))


@lru_cache(MAX_CACHED_MATRICES)
def _build_gaussian_matrix(length: int, sigma: float, truncate: float) -> sparse.csr_array:
    identity = np.eye(length, dtype=np.float32)
    return sparse.csr_array(ndimage.gaussian_filter1d(identity, sigma, axis=0, truncate=truncate))


@lru_cache(MAX_CACHED_MATRICES)
def _build_dense_blur_matrix(length: int, sigma: float) -> FloatArray:
    return _build_gaussian_matrix(length, sigma, 3).toarray()
