"""Colour-based segmentation of the person from a uniform backdrop in an aligned photo."""

from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from sketchstudio.imaging.face import FRAME_LANDMARKS, HEIGHT, WIDTH
from sketchstudio.imaging.filters import apply_ramp, blur, inpaint_plane, resize_bilinear
from sketchstudio.utils.array_types import FloatArray, UInt8Array

# Ellipses in frame pixels: (centre x, centre y, semi-axis x, semi-axis y).
Ellipse = tuple[int, int, int, int]
FACE_ELLIPSE = (100, 148, 40, 52)
HEAD_ELLIPSE, SHOULDERS_ELLIPSE = (100, 124, 76, 106), (100, 265, 90, 65)
FACE_EDGE_RAMP, BUST_EDGE_RAMP = (1.1, 0.9), (1.1, 0.85)  # normalised radii
MAX_BUST_SCALE = 1.35  # the foreground is limited to the bust prior at this scale

COARSE_SHAPE = (HEIGHT // 5, WIDTH // 5)  # resolution of the backdrop model
# The coarse cells that are sampled as backdrop: the frame's edge above the shoulders.
EDGE_WIDTH_CELLS, SHOULDER_ROW_CELLS = 2, 36
CHANNEL_WEIGHTS = np.array([0.8, 2.0, 2.0], np.float32)  # shadows change luma more than chroma
# Colour distances, in weighted YCbCr levels.
BACKDROP_COLOUR_TOLERANCE = 20.0
UNIFORM_EDGE_TOLERANCE, BACKDROP_SAMPLE_TOLERANCE = 30.0, 40.0
OUTLINE_CONTRAST_RAMP = (10.0, 30.0)
MIN_UNIFORM_EDGE_FRACTION = 0.7  # of the edge cells, for the backdrop to count as uniform
# Where hair differs strongly from the backdrop, the threshold is about half the local maximum.
PEAK_DISTANCE_FRACTION, PEAK_WINDOW_PIXELS = 0.45, 5
MASK_SIGMA, MASK_RAMP = 1.3, (0.25, 0.75)
# Along a straight boundary, the mask blurred by this sigma stays near 0.5.
SOLIDITY_SIGMA, SOLIDITY_RAMP = 4.0, (0.25, 0.1)


@cache
def get_face_oval_mask(scale: float = 1.0) -> FloatArray:
    """Return a read-only soft mask of the ellipse inside every aligned face, scaled by `scale`."""
    radius = _compute_elliptical_radius(FACE_ELLIPSE).astype(np.float32)
    mask = apply_ramp(radius / scale, *FACE_EDGE_RAMP)
    mask.flags.writeable = False
    return mask


def make_eye_mask(radius_x: float, radius_y: float) -> FloatArray:
    """Return a (250, 200) mask that is 1 at both eyes and 1/e at these distances from them."""
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    eye_x, eye_y = FRAME_LANDMARKS.right_eye
    dx = (abs(x - WIDTH / 2) - (eye_x - WIDTH / 2)) / radius_x
    return np.exp(-(dx**4) - ((y - eye_y + 1) / radius_y) ** 2).astype(np.float32)


def segment_foreground(photo: UInt8Array) -> tuple[FloatArray, FloatArray]:
    """Return the person's mask in an aligned RGB `photo`, and the visible part of its outline.

    Both are (250, 200), in 0..1. If the backdrop is not uniform, the mask is a fixed
    head-and-shoulders prior and the outline is zero.
    """
    distance = _compute_backdrop_distance(photo)
    if distance is None:
        return _get_bust_prior(1.0).copy(), np.zeros((HEIGHT, WIDTH), np.float32)
    mask = _threshold_backdrop_distance(distance)
    # A boundary through a shadow on the backdrop, or through thin hair, gets no outline.
    sharpness = apply_ramp(ndimage.morphological_gradient(distance, 3), *OUTLINE_CONTRAST_RAMP)
    solidity = apply_ramp(abs(blur(mask, SOLIDITY_SIGMA) - 0.5), *SOLIDITY_RAMP)
    prior = _get_bust_prior(MAX_BUST_SCALE)
    return mask * prior, (4 * mask * (1 - mask)) ** 2 * sharpness * solidity * prior


def _compute_backdrop_distance(photo: UInt8Array) -> FloatArray | None:
    """Return each frame pixel's colour distance from the backdrop, or None if it is not uniform."""
    image = Image.fromarray(photo).resize((WIDTH, HEIGHT), Image.Resampling.BOX).convert("YCbCr")
    planes = np.moveaxis(np.asarray(image) * CHANNEL_WEIGHTS, 2, 0)
    coarse = np.stack([resize_bilinear(plane, COARSE_SHAPE) for plane in planes])
    is_edge = np.zeros(COARSE_SHAPE, bool)
    is_edge[:SHOULDER_ROW_CELLS] = True
    is_edge[EDGE_WIDTH_CELLS:, EDGE_WIDTH_CELLS:-EDGE_WIDTH_CELLS] = False
    median_colour = np.median(coarse[:, is_edge], axis=1)[:, None, None]
    deviation = np.linalg.norm(coarse - median_colour, axis=0)
    if np.mean(deviation[is_edge] < UNIFORM_EDGE_TOLERANCE) < MIN_UNIFORM_EDGE_FRACTION:
        return None
    known_mask = (is_edge & (deviation < BACKDROP_SAMPLE_TOLERANCE)).astype(np.float32)
    backdrop = np.stack(
        [resize_bilinear(inpaint_plane(plane, known_mask), (HEIGHT, WIDTH)) for plane in coarse]
    )
    return np.linalg.norm(planes - backdrop, axis=0)


def _threshold_backdrop_distance(distance: FloatArray) -> FloatArray:
    """Return a soft mask of the connected component that contains the face, with holes filled."""
    local_maximum = ndimage.maximum_filter(distance, PEAK_WINDOW_PIXELS)
    threshold = np.maximum(BACKDROP_COLOUR_TOLERANCE, PEAK_DISTANCE_FRACTION * local_maximum)
    labels, _ = ndimage.label((distance > threshold) | (get_face_oval_mask() > 0.5))
    centre_x, centre_y = FACE_ELLIPSE[:2]
    is_person = labels == labels[centre_y, centre_x]
    labels, _ = ndimage.label(~is_person)
    edge_labels = np.concatenate([labels[0], labels[:, 0], labels[:, -1]])
    is_backdrop = np.isin(labels, edge_labels) & ~is_person
    return apply_ramp(blur((~is_backdrop).astype(np.float32), MASK_SIGMA), *MASK_RAMP)


@cache
def _get_bust_prior(scale: float) -> FloatArray:
    """Return a soft mask of a typical head and shoulders, each ellipse scaled by `scale`."""
    head, shoulders = map(_compute_elliptical_radius, (HEAD_ELLIPSE, SHOULDERS_ELLIPSE))
    return apply_ramp(np.minimum(head, shoulders).astype(np.float32) / scale, *BUST_EDGE_RAMP)


def _compute_elliptical_radius(ellipse: Ellipse) -> np.ndarray:
    """Return the normalised radius of each frame pixel, which is 1 on `ellipse`."""
    centre_x, centre_y, semi_axis_x, semi_axis_y = ellipse
    y, x = np.ogrid[:HEIGHT, :WIDTH]
    return np.hypot((x - centre_x) / semi_axis_x, (y - centre_y) / semi_axis_y)


# The face with a margin, in which sketches and photos keep the most detail.
FACE_MASK = get_face_oval_mask(1.15)
