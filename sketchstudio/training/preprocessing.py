"""Alignment of paired files and derivation of missing drawings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import numpy as np
from PIL import Image

from sketchstudio.errors import SketchStudioError
from sketchstudio.imaging.alignment.crop import crop_face
from sketchstudio.imaging.face import (
    FRAME_LANDMARKS,
    Kind,
    Landmarks,
    convert_channels,
    resize_to_frame,
    to_grey,
)
from sketchstudio.imaging.face_loader import AnalysedImage, analyse_image
from sketchstudio.imaging.io.reader import read_image
from sketchstudio.imaging.rendering.line_drawing import render_line_drawing
from sketchstudio.imaging.rendering.pencil import render_pencil_sketch
from sketchstudio.progress import ProgressCallback, ignore_progress, track_progress
from sketchstudio.training.pair_validation import find_mismatched_pairs
from sketchstudio.training.pairing import FilePair
from sketchstudio.training.training_set import TrainingExample
from sketchstudio.utils.array_types import UInt8Array
from sketchstudio.utils.parallel import map_with_prefetch

# A stored source image is downscaled only while it meets both minimums. The eye distance is that
# of a 400x500 crop.
MIN_SOURCE_SIDE_PIXELS = 600
MIN_SOURCE_EYE_DISTANCE_PIXELS = 100
DRAWING_RENDERERS = {Kind.SKETCH: render_pencil_sketch, Kind.LINES: render_line_drawing}
MISMATCH_WARNING = "The photo and the drawing may show different people."
READING_ACTIVITY = "Reading the faces"


@dataclass(frozen=True, eq=False)
class AlignedImage:
    """An aligned 200x250 `frame` with the image that it was cropped from."""

    frame: UInt8Array
    # Possibly downscaled from the file.
    source_image: UInt8Array
    # In `source_image` coordinates.
    landmarks: Landmarks
    # Why the user should check the alignment; empty if it is confident.
    alignment_warning: str = ""
    is_derived: bool = False
    # The frame of a pre-aligned file before cleaning.
    uncleaned_frame: UInt8Array | None = None


@dataclass(eq=False)
class AlignedPerson:
    """The aligned images of one person, by kind."""

    name: str
    tags: tuple[str, ...] = ()
    images: dict[Kind, AlignedImage] = field(default_factory=dict)
    # Why a file could not be read. If set, `images` is empty.
    error: str = ""

    @property
    def alignment_warning(self) -> str:
        return " ".join(
            image.alignment_warning for image in self.images.values() if image.alignment_warning
        )

    def to_example(self) -> TrainingExample:
        frames = {kind: image.frame for kind, image in self.images.items()}
        large_luma_loaders: dict[Kind, Callable[[], UInt8Array]] = {
            kind: partial(crop_large_luma, image.source_image, image.landmarks, kind)
            for kind, image in self.images.items()
            if kind is not Kind.LINES and has_finer_detail(image.landmarks)
        }
        return TrainingExample(self.name, frames, self.tags, large_luma_loaders)


def has_finer_detail(landmarks: Landmarks) -> bool:
    """Return whether a face at `landmarks` has a higher resolution than the 200x250 frame."""
    return landmarks.eye_distance > 1.2 * FRAME_LANDMARKS.eye_distance


def crop_large_luma(source_image: UInt8Array, landmarks: Landmarks, kind: Kind) -> UInt8Array:
    """Return the aligned face as a (500, 400) uint8 luma image."""
    return to_grey(crop_face(to_grey(source_image), landmarks, kind=kind, scale=2))


def load_people(
    pairs: Sequence[FilePair],
    *,
    aligned: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[AlignedPerson]:
    """Yield `load_person` of each of `pairs` in order, loading in parallel."""
    loaded = map_with_prefetch(partial(load_person, aligned=aligned), pairs)
    return track_progress(loaded, len(pairs), READING_ACTIVITY, progress)


def load_person(
    pair: FilePair, *, aligned: bool, derived_kinds: Sequence[Kind] = tuple(DRAWING_RENDERERS)
) -> AlignedPerson:
    """Read and align the files of `pair`, and render those of `derived_kinds` that it lacks.

    A read failure is returned in `AlignedPerson.error`, not raised.
    """
    try:
        images = {
            kind: _create_aligned_image(
                analyse_image(read_image(file.entry), kind=kind, aligned=aligned)
            )
            for kind, file in pair.files.items()
        }
    except SketchStudioError as error:
        return AlignedPerson(pair.name, error=str(error))
    images |= derive_drawings(
        images[Kind.PHOTO], [kind for kind in derived_kinds if kind not in images]
    )
    return AlignedPerson(pair.name, pair.tags, images)


def find_mismatched_people(people: Sequence[Mapping[Kind, UInt8Array]]) -> list[int]:
    """Return the indices of `people` whose photo and a drawing may show different persons."""
    mismatched_indices: set[int] = set()
    for kind in DRAWING_RENDERERS:
        indices = [index for index, frames in enumerate(people) if kind in frames]
        if len(indices) > 1:
            photos, drawings = (
                np.stack([people[i][k] for i in indices]) for k in (Kind.PHOTO, kind)
            )
            mismatched_indices.update(compress(indices, find_mismatched_pairs(photos, drawings)))
    return sorted(mismatched_indices)


def derive_drawings(photo: AlignedImage, kinds: Sequence[Kind]) -> dict[Kind, AlignedImage]:
    """Render a drawing of `photo` for each of `kinds`, at twice the frame size."""
    if not kinds:
        return {}
    face = crop_face(photo.source_image, photo.landmarks, kind=Kind.PHOTO, scale=2)
    drawings = {kind: DRAWING_RENDERERS[kind](face) for kind in kinds}
    return {
        kind: AlignedImage(
            resize_to_frame(drawing), drawing, FRAME_LANDMARKS.scale_by(2), is_derived=True
        )
        for kind, drawing in drawings.items()
    }


def _format_alignment_warning(analysed: AnalysedImage) -> str:
    noun = analysed.kind.noun
    if not analysed.detections:
        return f"No face was found in the {noun}."
    if analysed.detections[0].is_low_confidence:
        return f"The {noun}'s alignment is uncertain."
    if analysed.has_several_faces:
        return f"The {noun} shows several faces."
    return ""


def _create_aligned_image(analysed: AnalysedImage) -> AlignedImage:
    landmarks = analysed.initial_landmarks
    warning = _format_alignment_warning(analysed)
    max_downscale_factor = min(
        max(analysed.pixels.shape) / MIN_SOURCE_SIDE_PIXELS,
        landmarks.eye_distance / MIN_SOURCE_EYE_DISTANCE_PIXELS,
    )
    # After a warning the user may select a smaller face, which needs the full resolution.
    downscale_factor = 1 if warning else max(int(max_downscale_factor), 1)
    source_image = np.asarray(Image.fromarray(analysed.pixels).reduce(downscale_factor))
    frame = analysed.extract_face(landmarks).image
    uncleaned_frame = None
    if analysed.is_aligned:
        original_frame = convert_channels(resize_to_frame(analysed.source.pixels), analysed.kind)
        uncleaned_frame = frame if np.array_equal(original_frame, frame) else original_frame
    return AlignedImage(
        frame,
        source_image,
        landmarks.scale_by(1 / downscale_factor),
        warning,
        uncleaned_frame=uncleaned_frame,
    )
