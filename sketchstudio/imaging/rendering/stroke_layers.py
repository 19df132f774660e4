"""The layers of a pencil portrait: shading, contours and paper grain, at a multiple of 200x250.

A density is optical: the paper's reflectance is exp(-density). Sigmas are in frame pixels.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from sketchstudio.imaging.face import WIDTH
from sketchstudio.imaging.filters import apply_ramp, blur, resize_bilinear
from sketchstudio.imaging.rendering.pencil_styles import PencilStyle
from sketchstudio.imaging.rendering.portrait_tone import PortraitMasks, Range
from sketchstudio.imaging.rendering.segment_raster import add_segments
from sketchstudio.imaging.rendering.stroke_directions import COARSE_SHAPE, DirectionFields
from sketchstudio.imaging.rendering.stroke_tracing import trace_brush_strokes
from sketchstudio.imaging.segmentation.materials import FRAME_SHAPE
from sketchstudio.utils.array_types import FloatArray


@dataclass(frozen=True, kw_only=True)
class LayerConfig:
    """Coefficients that all styles share."""

    # The densities over which cross-hatching takes up to half of the stroked tone.
    cross_hatching_range: Range = (0.25, 0.7)
    # No stroke starts where its region's mask, or the relative density, is below this value.
    min_coverage: float = 0.02
    # At 200x250 this fraction of the shading's strokes is blended, and contours are attenuated.
    unresolved_stroke_fraction: float = 0.45
    unresolved_contour_gain: float = 0.6
    tone_match_sigma: float = 1.6
    tone_match_floor: float = 0.01
    tone_match_limits: Range = (0.6, 2)
    max_line_strength: float = 1.3
    # Every contour stroke is drawn above this line strength.
    full_contour_strength: float = 0.1
    # Compensates for the part of a stroke that lies beside a thin line.
    contour_pressure_gain: float = 2
    # The outline is a band around this level of the smoothed person mask.
    outline_sigma: float = 1.2
    outline_level: float = 0.55
    outline_half_width: float = 0.16
    hair_outline_attenuation: float = 0.4
    grain_sigma: float = 0.13
    max_grain: float = 2.5  # standard deviations
    full_grain_scale: int = 4
    grain_tile_size: int = 256  # output pixels


CONFIG = LayerConfig()


def draw_shading(
    density: FloatArray, masks: PortraitMasks, fields: DirectionFields, style: PencilStyle
) -> FloatArray:
    """Return `density` as hatching, hair strokes and blended tone with the same local mean."""
    frame_density = resize_bilinear(density, FRAME_SHAPE)
    coarse_density = resize_bilinear(frame_density, COARSE_SHAPE)
    stroked_fraction = (1 - masks.eyes) * (
        style.stroked_fraction + masks.hair * (style.stroked_hair_fraction - style.stroked_fraction)
    )
    if density.shape == FRAME_SHAPE:
        stroked_fraction *= 1 - CONFIG.unresolved_stroke_fraction
    probability = np.clip(coarse_density / style.max_density, CONFIG.min_coverage, 1)
    probability **= style.stroke_count_exponent
    gain = stroked_fraction / resize_bilinear(probability, FRAME_SHAPE)
    crossed_fraction = apply_ramp(coarse_density, *CONFIG.cross_hatching_range) / 2
    crossed = (1 - masks.hair) * resize_bilinear(crossed_fraction, FRAME_SHAPE)
    curls = masks.hair * fields.curliness
    drawn = density * resize_bilinear(1 - stroked_fraction, density.shape)
    segments = []
    for brush, directions, region, source in (
        (style.hatching, fields.hatching, 1 - masks.hair - crossed, frame_density),
        (style.cross_hatching, fields.hatching, crossed, frame_density),
        (style.hair, fields.hair, masks.hair - curls, density),
        (style.curls, fields.contours, curls, frame_density),
    ):
        is_inside = resize_bilinear(region * masks.person, COARSE_SHAPE) > CONFIG.min_coverage
        pressure = source * resize_bilinear(gain * region, source.shape)
        segments += trace_brush_strokes(
            brush,
            directions,
            probability=probability * is_inside,
            pressure=pressure,
            canvas_width=drawn.shape[1],
        )
    add_segments(drawn, segments)
    return _match_local_tone(drawn, frame_density)


def draw_contours(
    line_strength: FloatArray,
    shape: tuple[int, ...],
    masks: PortraitMasks,
    fields: DirectionFields,
    style: PencilStyle,
) -> FloatArray:
    """Return the density, of `shape`, of the lines in `line_strength` and the person's outline."""
    excess = np.clip(line_strength - style.contour_threshold, 0, CONFIG.max_line_strength)
    lines = style.contour_density * excess
    person = resize_bilinear(blur(masks.person, CONFIG.outline_sigma), lines.shape)
    outline = apply_ramp(abs(person - CONFIG.outline_level), CONFIG.outline_half_width, 0)
    # At the outline of hair, its mask is about 0.5.
    outline_gain = 1 - CONFIG.hair_outline_attenuation * np.minimum(2 * masks.hair, 1)
    outline *= resize_bilinear(style.outline_density * outline_gain, lines.shape)
    stroked = np.maximum(style.stroked_contour_fraction * lines, outline)
    density = resize_bilinear((1 - style.stroked_contour_fraction) * lines, shape)
    segments = trace_brush_strokes(
        style.contours,
        fields.contours,
        probability=stroked / (CONFIG.full_contour_strength * style.contour_density),
        pressure=CONFIG.contour_pressure_gain * stroked,
        canvas_width=shape[1],
    )
    add_segments(density, segments)
    return density * CONFIG.unresolved_contour_gain if shape == FRAME_SHAPE else density


def apply_grain(density: FloatArray, grain: float) -> FloatArray:
    """Return `density` modulated by the paper's grain, whose relative deviation is `grain`."""
    height, width = density.shape
    tile = 1 + grain * _create_grain_tile(width // WIDTH)
    repeats = [math.ceil(side / len(tile)) for side in density.shape]
    return density * np.tile(tile, repeats)[:height, :width]


def _match_local_tone(drawn: FloatArray, expected: FloatArray) -> FloatArray:
    """Scale the density `drawn` towards the local mean reflectance of the density `expected`."""
    drawn_mean, expected_mean = (
        CONFIG.tone_match_floor
        - np.log(blur(resize_bilinear(np.exp(-plane), FRAME_SHAPE), CONFIG.tone_match_sigma))
        for plane in (drawn, expected)
    )
    gain = np.clip(expected_mean / drawn_mean, *CONFIG.tone_match_limits)
    return drawn * resize_bilinear(gain, drawn.shape)


@cache
def _create_grain_tile(scale: int) -> FloatArray:
    """Return noise of unit variance, or less at a `scale` that does not resolve the grain."""
    noise = np.random.default_rng(0).standard_normal((CONFIG.grain_tile_size,) * 2, np.float32)
    noise = blur(noise, scale * CONFIG.grain_sigma)
    amplitude = min(math.sqrt(scale / CONFIG.full_grain_scale), 1)
    return amplitude * np.clip(noise / noise.std(), -CONFIG.max_grain, CONFIG.max_grain)
