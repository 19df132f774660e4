"""A wanted poster of a composite, as PDF or PNG."""

from dataclasses import replace
from enum import StrEnum
from functools import cache
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import NoReturn

import numpy as np

from sketchstudio.cases.composite.composite import Composite
from sketchstudio.cases.composite.export.description import describe_composite
from sketchstudio.cases.composite.export.poster_layout import (
    MM_PER_INCH,
    Paper,
    PosterImage,
    PosterText,
    encode_poster,
)
from sketchstudio.cases.composite.layers.painting import paint_overlay
from sketchstudio.cases.drawing.face_shape import CHIN, SKULL
from sketchstudio.cases.pdf import check_pdf_path
from sketchstudio.errors import SketchStudioError
from sketchstudio.imaging.face import FRAME_LANDMARKS, Face, Kind, to_grey
from sketchstudio.imaging.filters import to_uint8, upsample_image
from sketchstudio.imaging.io.output_options import OUTPUT_SCALES
from sketchstudio.imaging.io.pdf import render_pdf_page
from sketchstudio.imaging.io.writer import Result, write_image
from sketchstudio.synthesis.converter import Converter
from sketchstudio.utils.array_types import UInt8Array
from sketchstudio.utils.filesystem import write_atomically

POSTER_DPI = 300
POSTER_SUFFIXES = (".pdf", ".png")
DEFAULT_TITLE = "Wanted"
# A sketch shows the contrast that the marks have on this grey level, multiplied by the gain.
MARK_BACKDROP_LEVEL, MARK_INK_GAIN = 90, 1.3


class PosterStyle(StrEnum):
    PHOTO = "photo"
    GREYSCALE = "greyscale"
    SKETCH = "sketch"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise SketchStudioError(f"style must be one of {', '.join(cls)}, not {value!r}.")


def write_poster(
    composite: Composite,
    path: str | PathLike[str],
    *,
    reference: str,
    description: str | None = None,
    title: str = DEFAULT_TITLE,
    contact: str = "",
    style: PosterStyle | str = PosterStyle.PHOTO,
    paper: Paper | str = Paper.A4,
) -> None:
    """Write a poster at 300 dpi to `path`, whose suffix is .pdf or .png.

    `description` defaults to `describe_composite(composite)`. `style` is photo, greyscale or
    sketch, and `paper` is a4 or letter. Text that does not fit raises `SketchStudioError`.
    """
    path, style, paper = Path(path), PosterStyle(style), Paper(paper)
    if path.suffix.lower() not in POSTER_SUFFIXES:
        raise SketchStudioError(f"{path.name} must end in {' or '.join(POSTER_SUFFIXES)}.")
    if is_pdf := path.suffix.lower() == ".pdf":
        check_pdf_path(path, "Composite image", "an unmodified poster")
    description = describe_composite(composite) if description is None else description
    text = PosterText(title, reference, description, contact)
    poster_image = render_poster_image(composite, style, OUTPUT_SCALES[-1])
    if not is_pdf:
        page = rasterise_poster(poster_image, text, paper, POSTER_DPI)
        write_image(path, page, record=poster_image.result.record, dpi=POSTER_DPI)
        return
    content = encode_poster(poster_image, text, paper, POSTER_DPI)
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)


def render_poster_image(composite: Composite, style: PosterStyle, scale: int) -> PosterImage:
    """Return the face of `composite` in `style`, at `scale` times 200x250."""
    if composite.drawing.is_empty:
        raise SketchStudioError("The drawing is empty, so there is no face for a poster.")
    result = composite.render(scale)
    if style is PosterStyle.GREYSCALE:
        result = replace(result, image=to_grey(result.image))
    elif style is PosterStyle.SKETCH:
        result = replace(result, image=_convert_to_sketch(composite, result.image, scale))
    fitted = composite.fit_shape()
    crown, chin = fitted.shape[0, [SKULL[-1], CHIN], 1].tolist()
    stroke_tops = [stroke.bounds[1] for stroke in fitted.drawing.strokes]
    top = min([crown, *stroke_tops]) if fitted.drawing.base_image is None else 0
    return PosterImage(Result(result.image, result.record | {"poster": style}), top, crown, chin)


def rasterise_poster(
    poster_image: PosterImage, text: PosterText, paper: Paper, dpi: int
) -> UInt8Array:
    """Return the PDF's page as an RGB image at `dpi`."""
    width, height = (round(side / MM_PER_INCH * dpi) for side in paper.size)
    content = BytesIO(encode_poster(poster_image, text, paper, dpi))
    return np.asarray(render_pdf_page(content, "The poster", 0, height)[0])[:, :width]


def _convert_to_sketch(composite: Composite, photo: UInt8Array, scale: int) -> UInt8Array:
    """Return `photo` in pencil. `pencil` smooths the skin, so the marks are drawn again."""
    landmarks, size = FRAME_LANDMARKS.scale_by(scale), (photo.shape[1], photo.shape[0])
    image = upsample_image(photo, 1 / scale)
    face = Face(image, Kind.PHOTO, landmarks, source_size=size, source_pixels=photo)
    sketch = _get_converter().convert(face, to=Kind.SKETCH, method="pencil", scale=scale)
    marks = [stroke for stroke in composite.separated_drawing.overlay if stroke.tool.is_mark]
    marked = to_grey(paint_overlay(np.full_like(photo, MARK_BACKDROP_LEVEL), marks))
    ink = MARK_INK_GAIN * np.abs(marked / np.float32(MARK_BACKDROP_LEVEL) - 1)
    return np.minimum(sketch.image, to_uint8(255 * (1 - ink)))


_get_converter = cache(Converter)
