"""Thin-plate spline warps, which move a drawing's strokes and marks with its landmarks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy  # loads `spatial` on first use
from numpy.typing import ArrayLike
from scipy import ndimage

from sketchstudio.cases.drawing.face_shape import LANDMARKS_BY_FEATURE, FaceShape
from sketchstudio.cases.drawing.overlay import OverlayStroke
from sketchstudio.cases.drawing.strokes import POINT_SPACING_PIXELS, Drawing, Stroke
from sketchstudio.imaging.face import HEIGHT, WIDTH
from sketchstudio.imaging.filters import resize_bilinear
from sketchstudio.imaging.vector.polylines import Polyline, resample_polyline
from sketchstudio.utils.array_types import FloatArray, UInt8Array

SMOOTHING = 1.0  # ridge on the kernel matrix, which coincident landmarks would make singular
STROKE_STRIDE = 4  # the spline is evaluated at every fourth point of a stroke
IMAGE_GRID_SHAPE = (125, 100)  # at which the spline is evaluated to warp an image


class ThinPlateSpline:
    """The smoothest map that takes the landmarks of `source` to those of `target`."""

    def __init__(self, source: FaceShape, target: FaceShape) -> None:
        self._landmarks = landmarks = source.reshape(-1, 2)
        kernel = self._evaluate_kernel(landmarks) + SMOOTHING * np.eye(len(landmarks))
        affine = np.c_[landmarks, np.ones(len(landmarks))]
        matrix = np.block([[kernel, affine], [affine.T, np.zeros((3, 3))]])
        displacements = np.vstack([(target - source).reshape(-1, 2), np.zeros((3, 2))])
        self._coefficients = np.linalg.solve(matrix, displacements)

    def __call__(self, points: FloatArray) -> FloatArray:
        """Return the images of (n, 2) `points`."""
        kernel, coefficients = self._evaluate_kernel(points), self._coefficients
        return points + kernel @ coefficients[:-3] + points @ coefficients[-3:-1] + coefficients[-1]

    def warp_polylines(self, lines: Sequence[Polyline]) -> list[Polyline]:
        """Return `lines`, each (n, 3), with the first two columns warped."""
        if not lines:
            return []
        points = np.concatenate(lines, dtype=np.float32)
        points[:, :2] = self(points[:, :2])
        return np.split(points, np.cumsum([len(line) for line in lines[:-1]], dtype=np.intp))

    def warp_strokes(self, strokes: Sequence[Stroke]) -> tuple[Stroke, ...]:
        knots = [np.r_[stroke.points[:-1:STROKE_STRIDE], stroke.points[-1:]] for stroke in strokes]
        return tuple(
            replace(stroke, points=resample_polyline(points, POINT_SPACING_PIXELS))
            for stroke, points in zip(strokes, self.warp_polylines(knots), strict=True)
        )

    def warp_overlay(self, overlay: Sequence[OverlayStroke]) -> tuple[OverlayStroke, ...]:
        lines = self.warp_polylines([stroke.points for stroke in overlay])
        return tuple(
            replace(stroke, points=points) for stroke, points in zip(overlay, lines, strict=True)
        )

    def sample_image(self, image: UInt8Array) -> UInt8Array:
        """Return the grey `image`, which covers the frame, sampled at the image of each pixel."""
        rows, columns = (np.indices(IMAGE_GRID_SHAPE) + 0.5) * (HEIGHT / IMAGE_GRID_SHAPE[0])
        knots = np.c_[columns.ravel(), rows.ravel()]
        offsets = (self(knots) - knots) * np.divide(image.shape[::-1], (WIDTH, HEIGHT))
        planes = offsets.T[::-1].reshape(2, *IMAGE_GRID_SHAPE)
        flow = np.array([resize_bilinear(plane, image.shape) for plane in planes])
        return ndimage.map_coordinates(image, np.indices(image.shape) + flow, order=1, cval=255)

    def _evaluate_kernel(self, points: FloatArray) -> FloatArray:
        squared = scipy.spatial.distance.cdist(points, self._landmarks, "sqeuclidean")
        squared += 1e-9
        squared *= np.log(squared, dtype=np.float32)  # several times faster than in float64
        return squared


def transform_selection(
    drawing: Drawing, indices: Sequence[int], scale: ArrayLike, shift: ArrayLike
) -> Drawing:
    """Return `drawing` with the strokes at `indices` scaled about the origin and then shifted.

    The landmarks and marks of a feature follow if all of its strokes are among them.
    """
    result = drawing.transform_strokes(indices, scale, shift)
    if drawing.shape is None:
        return result
    shape = drawing.shape.copy()
    for part, landmarks in LANDMARKS_BY_FEATURE.items():
        if set() < set(drawing.find_part_strokes(part)) <= set(indices):
            shape[:, landmarks] = np.add(np.multiply(shape[:, landmarks], scale), shift)
    overlay = ThinPlateSpline(drawing.shape, shape).warp_overlay(drawing.overlay)
    return replace(result, shape=shape, overlay=overlay)


def reshape_drawing(drawing: Drawing, shape: FaceShape) -> Drawing:
    """Return `drawing`, which must have a shape, warped so that its landmarks become `shape`."""
    assert drawing.shape is not None
    spline, base_image = ThinPlateSpline(drawing.shape, shape), drawing.base_image
    if base_image is not None:
        base_image = ThinPlateSpline(shape, drawing.shape).sample_image(base_image)
    return replace(
        drawing,
        strokes=spline.warp_strokes(drawing.strokes),
        base_image=base_image,
        overlay=spline.warp_overlay(drawing.overlay),
        shape=shape,
    )
