"""The loading pipeline: kind classification, preprocessing, face detection and cropping."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from sketchstudio.errors import SketchStudioError
from sketchstudio.imaging.alignment.crop import crop_face
from sketchstudio.imaging.alignment.detector import Detection, detect_faces
from sketchstudio.imaging.alignment.outline_detector import detect_outline_face
from sketchstudio.imaging.face import (
    FRAME_LANDMARKS,
    HEIGHT,
    WIDTH,
    Face,
    FaceWarning,
    Kind,
    Landmarks,
    convert_channels,
    resize_to_frame,
)
from sketchstudio.imaging.io.reader import SourceImage, normalise_image, read_image
from sketchstudio.imaging.preprocessing.border_inpainting import inpaint_black_borders
from sketchstudio.imaging.preprocessing.illumination import correct_illumination
from sketchstudio.imaging.preprocessing.kind_classifier import classify_face
from sketchstudio.imaging.preprocessing.kind_heuristics import estimate_kind, estimate_negative_kind
from sketchstudio.imaging.preprocessing.ruled_lines import remove_ruled_lines
from sketchstudio.imaging.preprocessing.scan_cleanup import erase_dark_border, restore_faint_ink
from sketchstudio.utils.array_types import UInt8Array
from sketchstudio.utils.parallel import single_threaded_blas

ImageLike = UInt8Array | Image.Image | str | PathLike[str]

MAX_YAW = 0.4  # in the units of `Classification.yaw`
MIN_INITIAL_FRAME_SCALE = 0.2  # at a smaller scale the landmark markers would overlap
# Frame regions around both eye centres, and the pupils' columns within each.
EYE_REGIONS = (np.s_[124:131, 66:85], np.s_[124:131, 116:135])
PUPIL_COLUMNS = slice(6, 13)


@dataclass(frozen=True, eq=False)
class AnalysedImage:
    """An image with its kind and detected faces.

    `pixels` is the preprocessed image, and the landmarks of `detections` are in its coordinates.
    """

    source: SourceImage
    kind: Kind
    pixels: UInt8Array
    detections: list[Detection]  # confident detections first, then by decreasing size
    is_aligned: bool  # the whole image corresponds to the frame
    # Returns `Classification.yaw` of the first detection.
    get_yaw: Callable[[], float] = field(default=lambda: 0.0)
    # The frame crop of `pixels` at the first detection, if the analysis has already computed it.
    cached_crop: UInt8Array | None = None

    @property
    def initial_landmarks(self) -> Landmarks:
        """The landmarks of the first detection, or of a centred frame if there is none."""
        if self.detections:
            return self.detections[0].landmarks
        height, width = self.pixels.shape[:2]
        scale = max(min(height / HEIGHT, width / WIDTH), MIN_INITIAL_FRAME_SCALE)
        left, top = (width - scale * WIDTH) / 2, (height - scale * HEIGHT) / 2
        return Landmarks(*((x + left, y + top) for x, y in FRAME_LANDMARKS.scale_by(scale)))

    @property
    def has_confident_detection(self) -> bool:
        """Whether at least one face was detected with high confidence."""
        return bool(self.detections) and not self.detections[0].is_low_confidence

    @property
    def has_several_faces(self) -> bool:
        return sum(not detection.is_low_confidence for detection in self.detections) > 1

    @property
    def face_warnings(self) -> tuple[FaceWarning, ...]:
        """The warnings that apply if the first detection is used without confirmation."""
        conditions = {
            FaceWarning.UNCERTAIN_ALIGNMENT: self.detections and not self.has_confident_detection,
            FaceWarning.SEVERAL_FACES: self.has_several_faces,
            FaceWarning.TURNED_HEAD: self.has_confident_detection and abs(self.get_yaw()) > MAX_YAW,
        }
        return tuple(warning for warning, applies in conditions.items() if applies)

    @property
    def warning_messages(self) -> list[str]:
        """`face_warnings` as sentences that name the source."""
        return [warning.format_message(self.source.name) for warning in self.face_warnings]

    def extract_face(self, landmarks: Landmarks | None = None) -> Face:
        """Crop the face at `landmarks`, in `pixels` coordinates; by default the first detection."""
        if landmarks is None and not self.detections:
            raise SketchStudioError(
                f"No face was found in {self.source.name}. Open it in the window to place the "
                "eye and mouth markers."
            )
        face_warnings = self.face_warnings if landmarks is None else ()
        landmarks = landmarks or self.detections[0].landmarks
        factor = self.source.downscale_factor
        face = Face(
            self._crop_pixels(landmarks), self.kind, landmarks.scale_by(factor), face_warnings
        )
        if self.kind is not Kind.PHOTO:
            return face
        height, width = self.pixels.shape[:2]
        return replace(
            face, source_size=(factor * width, factor * height), source_pixels=self.pixels
        )

    def _crop_pixels(self, landmarks: Landmarks) -> UInt8Array:
        is_first_detection = bool(self.detections) and landmarks == self.detections[0].landmarks
        if is_first_detection and self.cached_crop is not None:
            return self.cached_crop
        if is_first_detection and self.is_aligned:
            return convert_channels(resize_to_frame(self.pixels), self.kind)
        return crop_face(self.pixels, landmarks, kind=self.kind)


def analyse_image(
    source: SourceImage, *, kind: Kind | None = None, aligned: bool = False
) -> AnalysedImage:
    """Classify `source` unless `kind` is given, preprocess it and detect its faces.

    `aligned` skips detection. For a multi-page document, the first page with a face is returned.
    """
    return next(analyse_pages(source, kind=kind, aligned=aligned))


def analyse_pages(
    source: SourceImage, *, kind: Kind | None, aligned: bool
) -> Iterator[AnalysedImage]:
    """Yield each page of `source` that has a confident detection.

    If none has, yield the first page with any detection, or else the first page.
    """
    fallback, has_yielded = None, False
    for page in chain([source], (read_page() for read_page in source.remaining_page_readers)):
        analysed = _analyse_page(page, kind, aligned)
        if analysed.has_confident_detection:
            has_yielded = True
            yield analysed
        elif fallback is None or (analysed.detections and not fallback.detections):
            fallback = analysed
    if fallback and not has_yielded:
        yield fallback


@single_threaded_blas
def _analyse_page(source: SourceImage, kind: Kind | None, aligned: bool) -> AnalysedImage:
    """Analyse one page, inverting a negative drawing and retrying at 90-degree rotations."""
    if aligned and not source.has_frame_aspect_ratio:
        height, width = (side * source.downscale_factor for side in source.pixels.shape[:2])
        raise SketchStudioError(
            f"{source.name} is not aligned: it is {width}x{height}, and an aligned image is "
            f"{WIDTH}x{HEIGHT} or a multiple. Let SketchStudio align it."
        )
    pixels = source.pixels
    negative_kind = None if kind is Kind.PHOTO else estimate_negative_kind(pixels)
    if negative_kind:
        # A grey photo on a black backdrop resembles a negative sketch, but inverting it makes its
        # pupils bright.
        analysed = _analyse_pixels(source, 255 - pixels, kind, aligned)
        if negative_kind is Kind.LINES or (
            analysed.detections and _has_dark_pupils(analysed.extract_face())
        ):
            pixels = 255 - pixels
    if pixels is source.pixels:
        analysed = _analyse_pixels(source, pixels, kind, aligned)
    if analysed.has_confident_detection:
        return analysed
    for quarter_turns in (1, 3, 2):
        rotated_pixels = np.ascontiguousarray(np.rot90(pixels, quarter_turns))
        rotated = _analyse_pixels(source, rotated_pixels, kind, aligned)
        if rotated.has_confident_detection:
            return _undo_rotation(rotated, quarter_turns)
    return analysed


def _analyse_pixels(
    source: SourceImage, pixels: UInt8Array, kind: Kind | None, aligned: bool
) -> AnalysedImage:
    """Analyse `pixels`. If `kind` is None, estimate it from the image and refine it on the face."""
    analysed = _preprocess_and_detect(source, pixels, kind or estimate_kind(pixels), aligned)
    if not analysed.detections:
        return analysed
    raw_landmarks = analysed.initial_landmarks
    # Lazy, because importing a set needs neither the kind nor the yaw.
    get_raw_crop = cache(lambda: crop_face(pixels, raw_landmarks, kind=Kind.PHOTO))
    get_classification = cache(lambda: classify_face(get_raw_crop()))
    refined_kind = kind or get_classification().refine_kind(analysed.kind, get_raw_crop())
    if refined_kind is not analysed.kind:
        reanalysed = _preprocess_and_detect(source, pixels, refined_kind, aligned)
        if reanalysed.detections:
            analysed = reanalysed
    analysed = replace(analysed, get_yaw=lambda: get_classification().yaw)
    if analysed.kind is Kind.PHOTO:
        # The raw crop is the final crop unless the pixels or the landmarks have changed since.
        is_final = (
            not aligned
            and analysed.pixels is pixels
            and analysed.initial_landmarks == raw_landmarks
        )
        return replace(analysed, cached_crop=get_raw_crop()) if is_final else analysed
    crop = analysed.extract_face(analysed.initial_landmarks).image
    restored = restore_faint_ink(analysed.pixels, crop)
    if restored is analysed.pixels:
        return replace(analysed, cached_crop=crop)
    return replace(analysed, pixels=restored)


def _preprocess_and_detect(
    source: SourceImage, pixels: UInt8Array, kind: Kind, aligned: bool
) -> AnalysedImage:
    """Remove the artefacts that images of `kind` have from `pixels`, and detect the faces."""
    height = len(pixels)
    # A small image with the frame's aspect ratio was probably aligned by another program.
    is_cropped = replace(source, pixels=pixels).has_frame_aspect_ratio and height <= 2 * HEIGHT
    if is_cropped and kind is not Kind.LINES:
        pixels = inpaint_black_borders(pixels)
    if kind is not Kind.PHOTO:
        pixels = remove_ruled_lines(correct_illumination(erase_dark_border(pixels)))
    if aligned:
        detections = [Detection(FRAME_LANDMARKS.scale_by(height / HEIGHT), is_low_confidence=False)]
    else:
        detections = detect_faces(pixels, kind=kind)
        detections.sort(key=lambda detection: detection.is_low_confidence)
        if not detections and kind is Kind.LINES and (landmarks := detect_outline_face(pixels)):
            detections = [Detection(landmarks, is_low_confidence=True)]
    return AnalysedImage(source, kind, pixels, detections, aligned)


def _has_dark_pupils(face: Face) -> bool:
    eyes = np.stack([face.image[region] for region in EYE_REGIONS])
    return bool(eyes[:, :, PUPIL_COLUMNS].mean() < eyes.mean())


def _undo_rotation(analysed: AnalysedImage, quarter_turns: int) -> AnalysedImage:
    """Invert `np.rot90(pixels, quarter_turns)`, so that landmarks are in source coordinates.

    The crop then applies the rotation.
    """
    pixels, detections = analysed.pixels, analysed.detections
    for _ in range(quarter_turns):
        last_row = len(pixels) - 1
        detections = [
            replace(
                detection, landmarks=Landmarks(*((last_row - y, x) for x, y in detection.landmarks))
            )
            for detection in detections
        ]
        pixels = np.rot90(pixels, -1)
    return replace(
        analysed, pixels=np.ascontiguousarray(pixels), detections=detections, cached_crop=None
    )


def load_face(
    image: ImageLike,
    *,
    kind: Kind | str | None = None,
    aligned: bool = False,
    landmarks: Landmarks | None = None,
) -> Face:
    """Return the largest face in `image`, a file path, a uint8 array or a Pillow image.

    `kind` overrides the classification. `landmarks`, in pixels of the upright image, override the
    detection. `aligned` declares that the whole image is the frame. Each `FaceWarning` of an
    automatic detection is emitted as a `UserWarning`.
    """
    if isinstance(image, Image.Image):
        source = normalise_image(image.copy(), "The image")
    elif isinstance(image, np.ndarray):
        source = SourceImage.from_array(image)
    else:
        source = read_image(Path(image))
    analysed = analyse_image(source, kind=Kind(kind) if kind else None, aligned=aligned)
    return extract_face_with_warnings(analysed, landmarks)


def extract_face_with_warnings(analysed: AnalysedImage, landmarks: Landmarks | None) -> Face:
    """Crop at `landmarks`, in file pixels, or else crop the first detection and emit warnings."""
    if landmarks is not None:
        scale = 1 / analysed.source.downscale_factor
        return analysed.extract_face(Landmarks(*landmarks).scale_by(scale))
    for message in analysed.warning_messages:
        warnings.warn(message, stacklevel=3)
    return analysed.extract_face()
