"""The last stage of a sketch: strokes at the output's resolution, from the source photo's detail.

A density is optical: the paper's reflectance is exp(-density). Lengths are in frame pixels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sketchstudio.imaging.alignment.crop import crop_luma
from sketchstudio.imaging.face import Face
from sketchstudio.imaging.filters import blur, resize_bilinear, to_uint8
from sketchstudio.imaging.optical_flow import warp_planes
from sketchstudio.imaging.rendering import pencil_styles
from sketchstudio.imaging.rendering.portrait_tone import PortraitMasks
from sketchstudio.imaging.rendering.stroke_directions import compute_direction_fields
from sketchstudio.imaging.rendering.stroke_layers import apply_grain, draw_contours, draw_shading
from sketchstudio.imaging.segmentation.materials import FRAME_SHAPE
from sketchstudio.synthesis.methods.studio.photo_input_model import PhotoInputModel
from sketchstudio.synthesis.methods.studio.rendering import RenderStage, StudioRenderer
from sketchstudio.utils.array_types import FloatArray, UInt8Array


@dataclass(frozen=True, kw_only=True)
class SketchConfig:
    """Coefficients of `SketchRenderer`."""

    min_reflectance: float = 0.03
    paper_percentile: float = 90
    # The strokes keep the mixture's tone above this sigma.
    tone_sigma: float = 1.2
    mixture_grain_sigma: float = 0.6


CONFIG = SketchConfig()


@dataclass(frozen=True, eq=False)
class SketchRenderer(StudioRenderer):
    """Renders a sketch in the manner of the training set's artist.

    Up to 400x500 it is the patch mixture. A larger one is redrawn in strokes with the same tone.
    """

    input_model: PhotoInputModel
    face: Face

    def render_stage(self, stage: int) -> UInt8Array:
        image = super().render_stage(stage)
        return image if stage <= RenderStage.MIXTURE else self._fade_image(image)

    def render_large(self) -> UInt8Array:
        return self._fade_image(super().render_large())

    def render_print(self, scale: int) -> UInt8Array:
        model, style = self.input_model, pencil_styles.ARTIST_PENCIL
        masks = PortraitMasks(*warp_planes(np.array(model.portrait.masks), model.flow))
        tone = model.portrait.tone_model.normalise_luma(crop_luma(self.face, scale))
        flow = np.array([scale * resize_bilinear(plane, tone.shape) for plane in model.flow])
        tone = np.maximum(warp_planes(tone[None], flow)[0], 0)
        fields = compute_direction_fields(tone, masks.person)
        picture = self.render_stage(RenderStage.TEXTURE)
        expected = -np.log(np.clip(picture / self._paper_level, CONFIG.min_reflectance, 1))
        contours = draw_contours(
            model.portrait.compute_line_strength(tone), tone.shape, masks, fields, style
        )
        contours *= resize_bilinear(self._source_opacity * masks.person, tone.shape)
        expected = blur(expected, CONFIG.mixture_grain_sigma)
        # The shading supplies the part of the mixture's tone that the contours do not.
        remainder = expected - blur(resize_bilinear(contours, FRAME_SHAPE), CONFIG.tone_sigma)
        shading = resize_bilinear(np.maximum(remainder, expected / 2), tone.shape)
        density = apply_grain(draw_shading(shading, masks, fields, style) + contours, style.grain)
        return to_uint8(self._paper_level * np.exp(-density))

    @cached_property
    def _paper_level(self) -> np.float32:
        level = np.percentile(self._mixture.luma[::4, ::4], CONFIG.paper_percentile)
        return np.float32(max(float(level), 1))

    @cached_property
    def _source_opacity(self) -> FloatArray:
        return self.input_model.portrait.compute_source_opacity(self.face)

    def _fade_image(self, image: UInt8Array) -> UInt8Array:
        if self._source_opacity.min() == 1:
            return image
        opacity = resize_bilinear(self._source_opacity, image.shape)
        return to_uint8(self._paper_level + opacity * (image - self._paper_level))
