"""The styles, print sizes and skin shading of the sketches of `pencil` and `studio`."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from sketchstudio import Converter, Kind, Landmarks, load_face
from sketchstudio.imaging.face import FRAME_LANDMARKS, Face, resize_to_frame, to_grey
from sketchstudio.imaging.filters import blur, to_uint8, upsample_image
from sketchstudio.imaging.segmentation.face_parser import parse_face
from sketchstudio.imaging.segmentation.materials import compute_material_masks, compute_person_mask
from sketchstudio.synthesis.methods.skin_shading import (
    CHEEKS_WITHOUT_NOSE_REGION,
    estimate_skin_ink,
)
from tests.imaging.portraits import get_tag_mask, load_starter_images

STYLES = ("set", "soft", "forensic", "ink")


@pytest.fixture(scope="module")
def converter(training):
    return Converter(training)


@pytest.fixture(scope="module")
def photo():
    """The lightest-skinned of the first starter photos, at 400x500."""
    return max(load_starter_images(Kind.PHOTO), key=measure_cheek_luma)


def measure_cheek_luma(image):
    return np.median(to_grey(resize_to_frame(image))[CHEEKS_WITHOUT_NOSE_REGION])


def get_options(style):
    return {"method": "studio"} if style == "set" else {"method": "pencil", "style": style}


def draw_sketch(converter, photo, style=None, **options):
    options |= get_options(style) if style else {}
    return converter.convert(photo, to="sketch", kind="photo", aligned=True, **options).image


def scale_skin(photo, factor):
    frame = resize_to_frame(photo)
    maps = parse_face(frame)
    skin = compute_material_masks(maps, compute_person_mask(maps))[..., :1] / 255
    return to_uint8(frame * (1 + (factor - 1) * skin))


def measure_fine_detail(image):
    return (image - blur(image.astype(np.float32), 1)).std()


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_print_size_has_strokes_and_the_tone_of_the_small_sketch(converter, photo, style):
    small, large = (draw_sketch(converter, photo, style=style, scale=scale) for scale in (1, 4))
    assert large.shape == (1000, 800)
    assert measure_fine_detail(large) > 3 * measure_fine_detail(upsample_image(small, 4))
    assert abs(blur(resize_to_frame(large) - small.astype(np.float32), 3)).mean() < 6
    np.testing.assert_array_equal(large, draw_sketch(converter, photo, style=style, scale=4))


@pytest.mark.slow
def test_default_is_soft_pencil_unless_a_set_is_chosen(converter, photo):
    sketches = {style: draw_sketch(converter, photo, style=style) for style in STYLES}
    assert len({sketch.tobytes() for sketch in sketches.values()}) == len(STYLES)
    np.testing.assert_array_equal(draw_sketch(converter, photo), sketches["set"])
    np.testing.assert_array_equal(draw_sketch(Converter(), photo), sketches["soft"])


def test_default_sketch_opens_no_training_set(photo, home):
    result = Converter().convert(photo, to="sketch", aligned=True)
    assert "set" not in result.record
    assert not list(home.rglob("*.sketchset"))


def test_lower_realism_draws_darker_lines(converter, photo):
    sketches = [draw_sketch(converter, photo, "soft", realism=value) for value in (0, 0.5, 1)]
    assert np.diff([measure_fine_detail(sketch) for sketch in sketches]).max() < 0
    assert np.diff([sketch.mean() for sketch in sketches]).min() > 0


def test_marks_finer_than_the_frame_are_drawn_from_the_source(converter, photo):
    source = upsample_image(photo, 2).copy()
    source[600:660, [280, 284, 288]] //= 4
    face = load_face(source, kind="photo", aligned=True)
    contrasts = []
    for variant in (face, replace(face, source_pixels=None)):
        sketch = converter.convert(variant, to="sketch", method="pencil", scale=4).image[610:650]
        contrasts.append(sketch[:, [282, 286]].mean() - sketch[:, [280, 284, 288]].mean())
    assert contrasts[0] > contrasts[1] + 20


@pytest.mark.parametrize("style", ["set", "soft"])
def test_hair_cut_off_by_the_photo_fades_out(converter, photo, style):
    source = np.array(photo)
    source[120:175, 130:270] //= 5
    landmarks = Landmarks(*((x, y - 130) for x, y in FRAME_LANDMARKS.scale_by(2)))
    face = load_face(source[130:], kind="photo", landmarks=landmarks)
    rows = converter.convert(face, to="sketch", **get_options(style)).image[:, 80:120].mean(axis=1)
    assert rows[:67].min() > 240
    assert rows[84] < 200
    assert abs(np.diff(rows[60:84])).max() < 25


@pytest.mark.slow
@pytest.mark.parametrize("style", ["set", "soft"])
@pytest.mark.parametrize("method", ["neural", "studio"])
def test_skin_tone_is_shaded_in_proportion_and_read_back(converter, photo, style, method):
    photos = [scale_skin(photo, luma / measure_cheek_luma(photo)) for luma in (165, 135, 75)]
    sketches = [draw_sketch(converter, image, style=style) for image in photos]
    assert np.diff([measure_cheek_luma(sketch) for sketch in sketches]).max() < -10
    result = converter.convert(sketches[-1], to="photo", kind="sketch", aligned=True, method=method)
    assert measure_cheek_luma(result.image) < 120


@pytest.mark.parametrize("gain", [0.4, 1, 1.3])
def test_skin_ink_follows_skin_tone_at_any_exposure(gain):
    photos = load_starter_images(Kind.PHOTO, 36)
    inks = np.array([estimate_skin_ink(to_uint8(gain * resize_to_frame(x))) for x in photos])
    light, dark = (inks[get_tag_mask(tag)[:36]] for tag in ("light-skin", "dark-skin"))
    assert np.median(light) < 0.22 < 0.35 < np.median(dark)


def test_backlit_face_is_not_shaded_as_dark_skin(photo):
    frame = resize_to_frame(photo)
    person = compute_person_mask(parse_face(frame))[..., None]
    assert estimate_skin_ink(to_uint8(255 + person * (0.35 * frame - 255))) < 0.25


@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_sketch_of_dark_skin_loads_as_a_sketch(converter, style):
    darkest = sorted(load_starter_images(Kind.PHOTO, 36), key=measure_cheek_luma)[:2]
    for image in darkest:
        assert load_face(draw_sketch(converter, image, style=style)).kind is Kind.SKETCH


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("style", ["set", "ink"])
def test_blank_photo_without_a_source_is_drawn_without_warnings(converter, level, style):
    image = np.asarray(Image.new("RGB", (200, 250), (level,) * 3))
    face = Face(image, Kind.PHOTO, FRAME_LANDMARKS)
    assert converter.convert(face, to="sketch", scale=3, **get_options(style)).image.shape == (
        750,
        600,
    )
