"""Conversion of hand-drawn lines to a composite's landmarks and parts."""

from dataclasses import replace

import numpy as np
import scipy  # loads `spatial` on first use

from sketchstudio.cases.composite.rendering import compute_placement, render_face
from sketchstudio.cases.composite.shape_model import load_shape_model
from sketchstudio.cases.drawing import face_shape as layout
from sketchstudio.cases.drawing.face_shape import LANDMARKS_BY_FEATURE, FaceShape, Part
from sketchstudio.cases.drawing.rasterisation import CANVAS_SCALE
from sketchstudio.cases.drawing.strokes import Drawing, Stroke, StrokeTool
from sketchstudio.imaging.alignment.crop import crop_face
from sketchstudio.imaging.face import Landmarks
from sketchstudio.imaging.segmentation.stroke_classifier import split_into_face_parts
from sketchstudio.imaging.vector.polylines import Polyline, resample_polyline, split_by_mask

FIT_ITERATION_COUNT = 8
LANDMARK_SIGMA_PIXELS = 1.0
MATCH_RADIUS_PIXELS = 9.0  # the weight of a landmark's nearest ink falls off over this distance
# The classifier's jaw includes the ears, neck and shoulders, which lie this far outside it.
JAW_TOLERANCE_PIXELS = 3.5
ERASE_RADIUS_PIXELS, MIN_FRAGMENT_PIXELS = 2.5, 3.0


def fit_shape_to_drawing(drawing: Drawing, landmarks: Landmarks | None) -> Drawing:
    """Return `drawing` moved onto the guide, with a shape that is fitted to its lines.

    `landmarks` are in canvas pixels, or None if the face is on the guide.
    """
    if drawing.shape is not None:
        return drawing
    if landmarks:
        drawing = _move_onto_guide(drawing, landmarks)
    return replace(drawing, shape=_fit_shape(_classify_ink(drawing)))


def erase_hand_drawn_part(drawing: Drawing, part: Part) -> Drawing:
    """Return `drawing`, which has a shape, without the hand-drawn lines that depict `part`.

    A part that already has strokes from the catalogue has none: lines on it are the artist's
    additions.
    """
    assert drawing.shape is not None
    has_hand_drawn_ink = drawing.base_image is not None or drawing.find_part_strokes("")
    if part in drawing.part_names or not has_hand_drawn_ink:
        return drawing
    lines = _split_jaw(_classify_ink(drawing), drawing.shape).get(part)
    if not lines:
        return drawing
    tree, strokes = scipy.spatial.KDTree(np.vstack(lines)), []
    for stroke in drawing.strokes:
        is_erased = tree.query(stroke.points[:, :2])[0] < ERASE_RADIUS_PIXELS + stroke.width / 2
        if (
            stroke.tool is not StrokeTool.PEN
            or stroke.part not in ("", Part.JAW)
            or not is_erased.any()
        ):
            strokes.append(stroke)
            continue
        fragments = split_by_mask(stroke.points, ~is_erased, MIN_FRAGMENT_PIXELS)
        strokes += [replace(stroke, points=points) for points in fragments]
    for line in lines if drawing.base_image is not None else ():
        points = Stroke.from_polyline(line).points
        strokes.append(Stroke(points, 2 * ERASE_RADIUS_PIXELS, StrokeTool.RUBBER))
    return replace(drawing, strokes=tuple(strokes))


def _move_onto_guide(drawing: Drawing, landmarks: Landmarks) -> Drawing:
    transform = compute_placement(landmarks).invert()
    strokes = tuple(stroke.apply_similarity(transform) for stroke in drawing.strokes)
    base_image = drawing.base_image
    if base_image is not None:
        base_image = crop_face(base_image, landmarks, kind=drawing.base_kind, scale=CANVAS_SCALE)
    return replace(drawing, strokes=strokes, base_image=base_image)


def _classify_ink(drawing: Drawing) -> dict[Part, list[Polyline]]:
    if not drawing.strokes and drawing.base_image is None:
        return {}
    lines_by_part = split_into_face_parts(render_face(drawing, None).image)
    return {Part(part): lines for part, lines in lines_by_part.items()}


def _fit_shape(lines_by_part: dict[Part, list[Polyline]]) -> FaceShape:
    """Fit the shape model by regularised iterative closest point, matching within each part."""
    model = load_shape_model()
    trees = {
        part: scipy.spatial.KDTree(np.vstack(lines))
        for part, lines in lines_by_part.items()
        if part in LANDMARKS_BY_FEATURE
    }
    modes, shape = model.modes.reshape(len(model.modes), -1), model.mean
    for _ in range(FIT_ITERATION_COUNT):
        targets, weights = shape.copy(), np.zeros(shape.shape)
        for part, tree in trees.items():
            indices = LANDMARKS_BY_FEATURE[part][layout.CHEEKBONE if part is Part.JAW else 0 :]
            distances, nearest = tree.query(shape[:, indices])
            targets[:, indices] = tree.data[nearest]
            weights[:, indices] = np.exp(-np.square(distances / MATCH_RADIUS_PIXELS))[..., None]
        weighted = modes * weights.ravel() / LANDMARK_SIGMA_PIXELS**2
        normal_matrix = weighted @ modes.T + np.eye(len(modes))
        scores = np.linalg.solve(normal_matrix, weighted @ (targets - model.mean).ravel())
        shape = model.mean + np.tensordot(scores, model.modes, 1)
    return shape


def _split_jaw(
    lines_by_part: dict[Part, list[Polyline]], shape: FaceShape
) -> dict[Part, list[Polyline]]:
    """Return `lines_by_part` with the jaw's lines divided among the jaw, ears and clothes."""
    outline = np.vstack([resample_polyline(side[layout.OUTLINE]) for side in shape])
    ear_bottom, tree = (
        shape[:, layout.EAR[-1], 1].mean() + 2 * JAW_TOLERANCE_PIXELS,
        scipy.spatial.KDTree(outline),
    )
    result = lines_by_part | {
        part: list[Polyline]() for part in (Part.JAW, Part.EARS, Part.CLOTHES)
    }
    for line in lines_by_part.get(Part.JAW, []):
        is_jaw = tree.query(line)[0] < JAW_TOLERANCE_PIXELS
        is_ear = ~is_jaw & (line[:, 1] < ear_bottom)
        for part, mask in (
            (Part.JAW, is_jaw),
            (Part.EARS, is_ear),
            (Part.CLOTHES, ~is_jaw & ~is_ear),
        ):
            result[part] += split_by_mask(line, mask)
    return result
