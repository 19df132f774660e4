"""Drawing an analysed photo in strokes at the output's resolution.

A density is optical: the paper's reflectance is exp(-density). Lengths are in frame pixels.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from sketchstudio.imaging.alignment.crop import crop_luma
from sketchstudio.imaging.face import WIDTH, Face
from sketchstudio.imaging.filters import apply_ramp, blur, resize_bilinear, to_uint8
from sketchstudio.imaging.rendering.pencil_styles import PencilStyle
from sketchstudio.imaging.rendering.portrait_tone import Range
from sketchstudio.imaging.rendering.stroke_directions import compute_direction_fields
from sketchstudio.imaging.rendering.stroke_layers import apply_grain, draw_contours, draw_shading
from sketchstudio.imaging.segmentation.materials import FRAME_SHAPE
from sketchstudio.synthesis.method import SingleStep
from sketchstudio.synthesis.methods.pencil.portrait import PortraitAnalysis
from sketchstudio.synthesis.methods.skin_shading import measure_cheek_ink
from sketchstudio.utils.array_types import FloatArray, UInt8Array


@dataclass(frozen=True, kw_only=True)
class PencilConfig:
    """Coefficients of `PencilStep`."""

    # The distances from the frame's edge over which a drawing fades in.
    frame_fade_range: Range = (0, 9)
    # The shoulders fade out over these distances from this (x, y).
    vignette_centre: tuple[float, float] = (100, 60)
    vignette_range: Range = (212, 184)
    edge_sigma: float = 3.2
    antialiasing_sigma: float = 0.52  # at 200x250
    min_highlight_weight: float = 0.4
    # The factors on the line strength at a `realism` of 0 and of 1.
    line_gain_limits: Range = (1.5, 0.7)


CONFIG = PencilConfig()


class PencilStep(SingleStep):
    """A sketch of `face` that is drawn again for each requested size."""

    def __init__(
        self, face: Face, portrait: PortraitAnalysis, style: PencilStyle, realism: float
    ) -> None:
        self._face, self._portrait, self._style = face, portrait, style
        self._line_gain = float(np.interp(realism, (0, 1), CONFIG.line_gain_limits))
        self._opacity = portrait.compute_source_opacity(face) * _get_frame_opacity()

    @cached_property
    def picture(self) -> UInt8Array:
        return self._draw_sketch(1)

    @cached_property
    def large(self) -> UInt8Array:
        return self._draw_sketch(2)

    def render_image(self, scale: int) -> UInt8Array:
        return super().render_image(scale) if scale <= 2 else self._draw_sketch(scale)

    def _draw_sketch(self, scale: int) -> UInt8Array:
        portrait, masks, style = self._portrait, self._portrait.masks, self._style
        tone = portrait.tone_model.normalise_luma(crop_luma(self._face, scale))
        fields = compute_direction_fields(tone, masks.person)
        shading = portrait.tone_model.compute_shading(tone)
        shading = style.max_density * np.tanh(shading / style.max_density)
        shading = np.maximum(shading - style.blank_density, 0)
        coverage = self._opacity * blur(masks.person, CONFIG.edge_sigma)
        shading += resize_bilinear(self._compute_skin_deficit(shading), tone.shape)
        shading *= resize_bilinear(coverage, tone.shape)
        line_strength = self._line_gain * portrait.compute_line_strength(tone)
        contours = draw_contours(line_strength, tone.shape, masks, fields, style)
        contours *= resize_bilinear(self._opacity, tone.shape)
        density = draw_shading(shading, masks, fields, style) + contours
        if scale == 1:
            density = -np.log(blur(np.exp(-density), CONFIG.antialiasing_sigma))
        return to_uint8(255 * np.exp(-apply_grain(density, style.grain)))

    def _compute_skin_deficit(self, shading: FloatArray) -> FloatArray:
        """Return the density to add to `shading` so that the cheeks reach `skin_ink`."""
        masks, density = self._portrait.masks, resize_bilinear(shading, FRAME_SHAPE)
        actual = measure_cheek_ink(density)
        expected = -math.log(1 - self._portrait.skin_ink) - self._style.blank_density
        # Highlights receive less, so that they remain visible.
        weight = np.clip(density / max(actual, 1e-3), CONFIG.min_highlight_weight, 1)
        return max(expected - actual, 0) * weight * masks.skin * (1 - masks.eyes)


@cache
def _get_frame_opacity() -> FloatArray:
    y, x = np.indices(FRAME_SHAPE, np.float32)
    centre_x, centre_y = CONFIG.vignette_centre
    edge_distance = np.minimum(np.minimum(x, WIDTH - 1 - x), y)
    vignette = apply_ramp(np.hypot(x - centre_x, y - centre_y), *CONFIG.vignette_range)
    return apply_ramp(edge_distance, *CONFIG.frame_fade_range) * vignette
