"""Strokes for the outlines of the headwear, hair, face, beard, ears, neck and shoulders."""

import numpy as np
import scipy  # loads `spatial` on first use
from numpy.typing import NDArray
from scipy import ndimage

from sketchstudio.imaging.filters import apply_ramp
from sketchstudio.imaging.rendering.feature_strokes import interpolate_curve
from sketchstudio.imaging.segmentation.parser_channels import ParserChannel
from sketchstudio.imaging.segmentation.region_cleanup import PhotoRegions
from sketchstudio.imaging.segmentation.unet import MAP_STRIDE
from sketchstudio.imaging.vector.polylines import (
    Polyline,
    is_closed,
    measure_length,
    sample_plane,
    smooth_polyline,
    split_by_mask,
)
from sketchstudio.utils.array_types import FloatArray

# Lengths are in frame pixels.
MIN_STROKE_DISTANCE_PIXELS = 2.6  # points closer than this to an earlier stroke are dropped
MAX_SNAP_DISTANCE_PIXELS = 2 * MIN_STROKE_DISTANCE_PIXELS
SNAP_DECAY_POINTS = 4
MIN_STROKE_LENGTH_PIXELS = 9.0
MIN_COLLAR_LENGTH_PIXELS, MIN_BEARD_STROKE_LENGTH_PIXELS = 18.0, 16.0
MIN_CONTOUR_LENGTH_PIXELS, MIN_LOOP_LENGTH_PIXELS = 35.0, 70.0
HAIR_SIGMA, BEARD_SIGMA, PERSON_SIGMA, COLLAR_SIGMA = 2.2, 2.2, 1.8, 3.0
HEADWEAR_SIGMA = 1.8
MAX_CLOTHES_PROBABILITY = 0.25  # on a drawn boundary of headwear
# Additional smoothing, blended in over this distance above and below the chin.
SHOULDER_SIGMA, SHOULDER_BLEND_PIXELS = 4, 10
MAX_COLLAR_HEIGHT_PIXELS = 25.0  # above the chin
MAX_BEARD_DEPTH_PIXELS = 24  # below the jaw
BEARD_DEPTH_SIGMA_POINTS = 12
FACE_CENTRE = np.array([100, 150], np.float32)


def build_outline_strokes(regions: PhotoRegions, shape: Polyline) -> list[Polyline]:
    """Return the hair, headwear, jaw, silhouette and collar strokes, each boundary only once."""
    strokes = _extract_contours(regions.hair, HAIR_SIGMA)
    for line in _extract_contours(regions.headwear, HEADWEAR_SIGMA):
        # A hood or a scarf merges into the clothes without a visible edge.
        is_visible = sample_plane(regions.clothes, line) < MAX_CLOTHES_PROBABILITY
        strokes += _extract_new_segments(strokes, line, is_visible, MIN_STROKE_LENGTH_PIXELS)
    jaw = build_jaw_line(regions, shape)
    is_visible = sample_plane(regions.hair + regions.headwear, jaw) < 0.5
    strokes += _extract_new_segments(strokes, jaw, is_visible, MIN_STROKE_LENGTH_PIXELS)
    chin_y = float(jaw[:, 1].max())
    for contour in _extract_contours(regions.person, PERSON_SIGMA):
        line = _smooth_shoulders(contour, chin_y)
        is_visible = sample_plane(regions.hair, line) < 0.5
        strokes += _extract_new_segments(strokes, line, is_visible, MIN_STROKE_LENGTH_PIXELS)
    for line in _extract_contours(regions.skin_and_hair, COLLAR_SIGMA):
        is_collar = line[:, 1] > chin_y - MAX_COLLAR_HEIGHT_PIXELS
        strokes += _extract_new_segments(strokes, line, is_collar, MIN_COLLAR_LENGTH_PIXELS)
    return strokes


def build_beard_strokes(regions: PhotoRegions, shape: Polyline) -> list[Polyline]:
    """Return the boundary of a beard or moustache with the skin. The jaw line is its outer edge."""
    from skimage.measure import points_in_poly

    jaw = build_jaw_line(regions, shape)
    upper_lip = interpolate_curve(shape, ParserChannel.LIP_TOP)
    lower_lip = interpolate_curve(shape, ParserChannel.LIP_BOTTOM)
    lips = np.vstack([upper_lip, lower_lip[::-1]])
    strokes = []
    for line in _extract_contours(regions.beard, BEARD_SIGMA):
        is_visible = points_in_poly(line, jaw) & ~points_in_poly(line, lips)
        is_visible &= scipy.spatial.KDTree(jaw).query(line)[0] > MIN_STROKE_DISTANCE_PIXELS + 1
        strokes += _extract_new_segments(
            [jaw, lips], line, is_visible, MIN_BEARD_STROKE_LENGTH_PIXELS
        )
    return strokes


def build_jaw_line(regions: PhotoRegions, shape: Polyline) -> Polyline:
    """Return the face outline from temple to temple, displaced outwards to enclose a beard."""
    jaw = interpolate_curve(shape, ParserChannel.JAW)
    directions = (jaw - FACE_CENTRE) / np.linalg.norm(jaw - FACE_CENTRE, axis=1, keepdims=True)
    rays = jaw + np.arange(1, MAX_BEARD_DEPTH_PIXELS, dtype=np.float32)[:, None, None] * directions
    is_beard = sample_plane(regions.beard, rays) > 0.5
    depths = np.cumprod(is_beard, axis=0).sum(axis=0, dtype=np.float32)
    return jaw + ndimage.gaussian_filter1d(depths, BEARD_DEPTH_SIGMA_POINTS)[:, None] * directions


def build_point_tree(lines: list[Polyline]) -> scipy.spatial.KDTree:
    """Return a tree of all points of `lines`, which may be empty."""
    return scipy.spatial.KDTree(np.vstack([np.zeros((0, 2)), *lines]))


def _smooth_shoulders(contour: Polyline, chin_y: float) -> Polyline:
    """Smooth `contour` below `chin_y`, which removes the folds of clothes but keeps the ears."""
    weight = apply_ramp(
        contour[:, 1:], chin_y - SHOULDER_BLEND_PIXELS, chin_y + SHOULDER_BLEND_PIXELS
    )
    smoothed = ndimage.gaussian_filter1d(contour, SHOULDER_SIGMA, axis=0, mode="nearest")
    return contour + weight * (smoothed - contour)


def _extract_contours(region: FloatArray, sigma: float) -> list[Polyline]:
    """Return the long 0.5-level contours of the map `region`, smoothed by `sigma` frame pixels."""
    from skimage.measure import find_contours

    # The padding extends open contours to the edge of the frame.
    contours = find_contours(np.pad(region, 1, "edge"), 0.5)
    lines = [smooth_polyline((contour[:, ::-1] - 0.5) * MAP_STRIDE, sigma) for contour in contours]
    return [
        line
        for line in lines
        if measure_length(line)
        > (MIN_LOOP_LENGTH_PIXELS if is_closed(line) else MIN_CONTOUR_LENGTH_PIXELS)
    ]


def _extract_new_segments(
    strokes: list[Polyline], line: Polyline, mask: NDArray[np.bool_], min_length: float
) -> list[Polyline]:
    """Return the runs of `line` within `mask` that do not coincide with the existing `strokes`.

    An endpoint near an existing stroke is snapped to it.
    """
    tree = build_point_tree(strokes)
    is_new = tree.query(line)[0] > MIN_STROKE_DISTANCE_PIXELS
    segments = []
    for segment in split_by_mask(line, mask & is_new, min_length):
        indices = np.arange(len(segment), dtype=np.float32)
        for end_index, steps_from_end in ((0, indices), (-1, indices[::-1])):
            distance, nearest_index = tree.query(segment[end_index])
            if distance < MAX_SNAP_DISTANCE_PIXELS:
                displacement = tree.data[nearest_index] - segment[end_index]
                weights = np.exp(-steps_from_end / SNAP_DECAY_POINTS)
                segment = segment + np.outer(weights, displacement).astype(np.float32)
        segments.append(segment)
    return segments
