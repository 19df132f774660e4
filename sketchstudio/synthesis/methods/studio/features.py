"""The feature maps that `studio` matches, which discount lighting, colour, pen and backdrop.

A feature map is (channels, height, width) float32 within about -127..127. The channels are
already weighted for a sum of squared differences. In the configurations, a `_sigma` is in pixels
and a `_range` is the (start, end) of `apply_ramp`.
"""

from dataclasses import dataclass

import numpy as np

from sketchstudio.imaging.face import HEIGHT, WIDTH, to_grey
from sketchstudio.imaging.features.photo_tone import (
    BRIGHTNESS_NOISE_FLOOR,
    CHEEKS_REGION,
    INNER_FACE_REGION,
    MAX_RELATIVE_BRIGHTNESS,
    normalise_face_contrast,
)
from sketchstudio.imaging.filters import (
    apply_ramp,
    blur,
    compute_structure_tensor,
    resize_bilinear,
    to_uint8,
)
from sketchstudio.imaging.segmentation.foreground import make_eye_mask
from sketchstudio.imaging.segmentation.line_regions import DrawingRegions
from sketchstudio.utils.array_types import FloatArray, UInt8Array

type Range = tuple[float, float]

HALF_FRAME_SHAPE = (HEIGHT // 2, WIDTH // 2)
# Of `extract_line_features`.
DIAGONAL_ORIENTATION_CHANNEL = 3
LEFT_CHEEK_REGION, RIGHT_CHEEK_REGION = np.s_[135:175:2, 62:92:2], np.s_[135:175:2, 108:138:2]
EYE_REGION = np.s_[123:132, [*range(64, 87), *range(113, 136)]]
SUBSAMPLED_FRAME = np.s_[::4, ::4]
# The offset of a column from the midline, in units of the distance between the cheek regions.
NORMALISED_X = ((np.arange(WIDTH) - WIDTH / 2).clip(-60, 60) / 46).astype(np.float32)


@dataclass(frozen=True, kw_only=True)
class PhotoFeatureConfig:
    """Coefficients of a photo's features."""

    # Grey levels added before ratios are taken.
    luma_offset: float = 4
    # The percentiles of the inner face that represent shadow and skin.
    shadow_percentile: float = 4
    skin_percentile: float = 60
    # Gamma correction moves the shadow-to-skin ratio towards the typical one.
    typical_shadow_ratio: float = 0.5
    max_shadow_ratio: float = 0.95
    gamma_limits: tuple[float, float] = (0.4, 2.5)
    # Skin darkness rises over these ratios of the skin to two white references.
    white_percentile: float = 98
    skin_to_highlight_range: Range = (0.6, 0.35)
    skin_to_sclera_range: Range = (0.88, 0.66)
    # The fraction by which hair is darkened, and the increase at a skin darkness of 1.
    hair_darkening: float = 0.1
    dark_skin_hair_darkening: float = 0.55
    # Relative to the skin, and above `MAX_RELATIVE_BRIGHTNESS` so that it matches no skin.
    backdrop_brightness: float = 1.6
    contrast_sigma: float = 5
    contrast_weight: float = 39
    tone_centre: float = 0.6
    tone_weight: float = 60


@dataclass(frozen=True, kw_only=True)
class SketchFeatureConfig:
    """Coefficients of a sketch's features."""

    paper_percentile: float = 90
    # A row is blank if fewer than `min_ink_pixel_count` pixels are below `ink_threshold`, which
    # is relative to the paper. Only the first `header_row_count` rows can hold handwriting.
    header_row_count: int = 35
    ink_threshold: float = 0.85
    min_ink_pixel_count: int = 2
    grain_sigma: float = 0.7
    contrast_sigma: float = 5
    contrast_weight: float = 22
    tone_sigma: float = 1.3
    tone_centre: float = 0.6
    tone_weight: float = 150


@dataclass(frozen=True, kw_only=True)
class LineFeatureConfig:
    """Coefficients of a line drawing's features. Sigmas are at half resolution unless stated."""

    ink_range: Range = (235, 120)
    ink_sigma: float = 0.45
    ink_weight: float = 60
    # Ink is divided by `density_floor + density_gain * local density`.
    density_sigma: float = 2.5
    density_floor: float = 0.15
    density_gain: float = 0.8
    # Lines outside the face count less, because the number of hair strokes is arbitrary.
    outside_face_weight: float = 0.5
    # Contributions to the region channel. The pupils' stops an eye from matching an eyebrow.
    face_weight: float = 42
    head_weight: float = 28
    hair_weight: float = -98
    pupil_weight: float = -90
    # Orientation is divided by `gradient_floor + local gradient magnitude`.
    orientation_sigma: float = 1.1
    orientation_weight: float = 50
    gradient_sigma: float = 2
    gradient_floor: float = 0.05
    # Of `compute_soft_ink_mask`, at full resolution.
    soft_ink_sigma: float = 1
    soft_ink_range: Range = (255, 170)


PHOTO_FEATURE_CONFIG = PhotoFeatureConfig()
SKETCH_FEATURE_CONFIG = SketchFeatureConfig()
LINE_FEATURE_CONFIG = LineFeatureConfig()


PUPIL_MASK = resize_bilinear(make_eye_mask(6, 6), HALF_FRAME_SHAPE)


def compute_skin_relative_brightness(photo: UInt8Array) -> FloatArray:
    """Return the luma divided by the skin's, with side lighting and contrast normalised."""
    config = PHOTO_FEATURE_CONFIG
    luma = to_grey(photo) + np.float32(config.luma_offset)
    cheek_ratio = np.median(luma[LEFT_CHEEK_REGION]) / np.median(luma[RIGHT_CHEEK_REGION])
    luma *= cheek_ratio**NORMALISED_X
    shadow, skin = np.percentile(
        luma[INNER_FACE_REGION], (config.shadow_percentile, config.skin_percentile)
    )
    shadow_ratio = min(shadow / skin, config.max_shadow_ratio)
    gamma = np.clip(
        np.log(config.typical_shadow_ratio) / np.log(shadow_ratio), *config.gamma_limits
    )
    # The square root applies half of the correction.
    return (luma / np.float32(skin)) ** np.float32(gamma**0.5)


def estimate_skin_darkness(photo: UInt8Array) -> float:
    """Return the skin's darkness in 0..1.

    The skin must be dark relative to both the image's highlights and the whites of the eyes, so
    that an underexposed face does not count as dark.
    """
    config, grey = PHOTO_FEATURE_CONFIG, to_grey(photo)
    skin = np.median(grey[CHEEKS_REGION])

    def estimate_darkness(white_reference: UInt8Array, ratio_range: Range) -> float:
        white = max(np.percentile(white_reference, config.white_percentile), 1)
        return float(apply_ramp(skin / white, *ratio_range))

    return min(
        estimate_darkness(grey[SUBSAMPLED_FRAME], config.skin_to_highlight_range),
        estimate_darkness(grey[EYE_REGION], config.skin_to_sclera_range),
    )


def extract_photo_features(
    photo: UInt8Array, person_mask: FloatArray, hair_mask: FloatArray
) -> FloatArray:
    """Return (2, 250, 200): local contrast and skin-relative tone, constant on the backdrop."""
    config, brightness = PHOTO_FEATURE_CONFIG, compute_skin_relative_brightness(photo)
    log_brightness = np.log(brightness + np.float32(BRIGHTNESS_NOISE_FLOOR))
    local_mean = blur(log_brightness * person_mask, config.contrast_sigma) / (
        blur(person_mask, config.contrast_sigma) + 1e-3
    )
    contrast = normalise_face_contrast((log_brightness - local_mean) * person_mask)
    # Black hair can be as bright as dark skin, and would otherwise be rendered as blank paper.
    skin_darkness = estimate_skin_darkness(photo)
    hair_darkening = config.hair_darkening + config.dark_skin_hair_darkening * skin_darkness
    tone = np.minimum(brightness, MAX_RELATIVE_BRIGHTNESS) * (1 - hair_darkening * hair_mask)
    tone = config.backdrop_brightness + person_mask * (tone - config.backdrop_brightness)
    return np.array(
        [config.contrast_weight * contrast, config.tone_weight * (tone - config.tone_centre)]
    )


def extract_sketch_features(sketch: UInt8Array) -> FloatArray:
    """Return (2, 250, 200): local contrast without pencil grain, and paper-relative tone."""
    config = SKETCH_FEATURE_CONFIG
    paper_level = max(float(np.percentile(sketch[SUBSAMPLED_FRAME], config.paper_percentile)), 1)
    brightness = sketch / np.float32(paper_level)
    # Erase handwriting at the top edge, which blank rows separate from the hair.
    ink_counts = (brightness[: config.header_row_count] < config.ink_threshold).sum(axis=1)
    blank_rows = np.flatnonzero(ink_counts < config.min_ink_pixel_count)
    brightness[: blank_rows.max(initial=0)] = 1
    denoised = blur(brightness, config.grain_sigma)
    contrast = normalise_face_contrast(denoised - blur(brightness, config.contrast_sigma))
    tone = blur(denoised, config.tone_sigma) - config.tone_centre
    return np.array([config.contrast_weight * contrast, config.tone_weight * tone])


def extract_line_features(drawing: UInt8Array, regions: DrawingRegions) -> FloatArray:
    """Return (4, 125, 100): ink, region, and axis-aligned and diagonal line orientation.

    The orientation channels are the cosine and sine of twice the gradient's angle.
    """
    config = LINE_FEATURE_CONFIG
    ink = apply_ramp(drawing.astype(np.float32), *config.ink_range)
    ink = blur(resize_bilinear(ink, HALF_FRAME_SHAPE), config.ink_sigma)
    face, head, hair = (resize_bilinear(mask, HALF_FRAME_SHAPE) for mask in regions)
    line_weight = config.outside_face_weight + (1 - config.outside_face_weight) * face
    density = config.density_floor + config.density_gain * blur(ink, config.density_sigma)
    tensor = compute_structure_tensor(ink)
    magnitude = np.sqrt(tensor.energy) + 1e-3
    local_magnitude = blur(magnitude, config.gradient_sigma) + config.gradient_floor
    orientation_gain = config.orientation_weight * line_weight / local_magnitude
    region_channel = (
        config.face_weight * face
        + config.head_weight * head
        + config.hair_weight * hair
        + config.pupil_weight * PUPIL_MASK
    )
    return np.array(
        [
            config.ink_weight * line_weight * ink / density - config.ink_weight,
            region_channel,
            orientation_gain * blur(tensor.cosine / magnitude, config.orientation_sigma),
            orientation_gain * blur(tensor.sine / magnitude, config.orientation_sigma),
        ]
    )


def compute_soft_ink_mask(drawing: UInt8Array) -> FloatArray:
    """Return the lines of `drawing` in 0..1, slightly dilated and saturated for any pen."""
    config = LINE_FEATURE_CONFIG
    smoothed = blur(drawing.astype(np.float32), config.soft_ink_sigma)
    return apply_ramp(smoothed, *config.soft_ink_range)


def measure_cheek_brightness(features: FloatArray) -> float:
    """Return the median over the cheeks of the tone channel of a sketch's `features`."""
    return float(np.median(features[1][CHEEKS_REGION]))


def convert_tone_to_ink(tone: float) -> float:
    """Return the fraction of light absorbed at a value of a sketch's tone feature."""
    return 1 - (tone / SKETCH_FEATURE_CONFIG.tone_weight + SKETCH_FEATURE_CONFIG.tone_centre)


def quantise_features(features: FloatArray) -> UInt8Array:
    """Return `features` as (height, width, channels) uint8, offset by 128, for the patch search."""
    return np.dstack(list(to_uint8(features + 128)))
