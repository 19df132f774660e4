"""The input model for converting a photo to a sketch."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sketchstudio.imaging.face import to_grey
from sketchstudio.imaging.features.photo_tone import CHEEKS_REGION
from sketchstudio.imaging.filters import apply_ramp, blur
from sketchstudio.imaging.optical_flow import warp_planes
from sketchstudio.imaging.rendering.stroke_layers import apply_grain
from sketchstudio.imaging.segmentation.foreground import FACE_MASK
from sketchstudio.imaging.segmentation.parser_channels import ParserChannel
from sketchstudio.synthesis.methods.pencil.portrait import EYE_OPENING_MASK, PortraitAnalysis
from sketchstudio.synthesis.methods.skin_shading import measure_cheek_ink
from sketchstudio.synthesis.methods.studio.exemplars import Exemplars
from sketchstudio.synthesis.methods.studio.features import (
    Range,
    extract_photo_features,
)
from sketchstudio.synthesis.methods.studio.input_model import InputModel, InputModelConfig
from sketchstudio.utils.array_types import FloatArray, UInt8Array


@dataclass(frozen=True, kw_only=True)
class PhotoInputConfig(InputModelConfig):
    """Coefficients of `PhotoInputModel`. Gains are in grey levels per unit of a feature."""

    # Gains over the whole frame.
    contrast_residual_gain: float = 0.14
    contrast_gain: float = 0.17
    tone_residual_gain: float = 0.42
    # The tone residual fades in over this range of the tone feature, to exclude the backdrop.
    foreground_tone_range: Range = (58, 36)
    # Added on the rims of glasses.
    rim_contrast_residual_gain: float = 0.8
    # Added on the face.
    face_contrast_residual_gain: float = 0.28
    face_contrast_gain: float = 0.1
    face_tone_residual_gain: float = 0.7
    # Added on the face after smoothing.
    smooth_contrast_residual_gain: float = 0.56
    smooth_contrast_gain: float = 0.58
    smooth_contrast_sigma: float = 1.5
    # Added on the face where the contrast is more than `line_threshold` below its local mean.
    line_gain: float = 1.1
    line_sigma: float = 2
    line_threshold: float = 4
    # The photo's lines replace this fraction of the mixture's, which are other people's.
    mixture_line_attenuation: float = 0.5
    # The flow fades out over this range of `FlowRegressor.measure_novelty`. It depends on the set's
    # camera and alignment, and would distort a photo from another source.
    flow_novelty_range: Range = (1.9, 1.4)
    # Below this range of `skin_ink`, the skin keeps the tone that the set's artist gives it.
    shaded_ink_range: Range = (0.18, 0.3)
    # The fraction of the skin's shading that the eyes and the hair do not receive.
    eye_shading_attenuation: float = 0.75
    hair_shading_attenuation: float = 0.2
    # The shading falls by this gain as the photo gets brighter than this percentile of the cheeks.
    highlight_gain: float = 0.8
    lit_percentile: float = 60
    highlight_sigma: float = 1
    shading_limits: Range = (0.25, 1.1)
    skin_grain: float = 0.22
    # Beards and rims are darkened towards `tone_grey_offset + tone_grey_gain * tone`, with an
    # opacity that rises over these ranges of the face parser's probabilities.
    beard_probability_range: Range = (0.15, 0.7)
    rim_probability_range: Range = (0.1, 0.6)
    beard_and_rim_opacity: float = 0.85
    tone_grey_offset: float = 180
    tone_grey_gain: float = 3.6


class PhotoInputModel(InputModel):
    """Transfers a photo's residual detail, skin tone, beard and glasses to the sketch."""

    config: ClassVar[PhotoInputConfig] = PhotoInputConfig(
        stride=5,
        search_radius=4,
        ridge=30,
        locality=0.3,
        detail_gain=0.83,
        face_detail_gain=-0.03,
        eye_detail_gain=0.55,
        texture_gain=0.58,
    )

    def __init__(self, image: UInt8Array, exemplars: Exemplars) -> None:
        self.portrait = portrait = PortraitAnalysis(image)
        self._rim_mask = portrait.compute_mask(ParserChannel.GLASSES_RIM)
        features = extract_photo_features(image, portrait.person_mask, portrait.hair_mask)
        # The features are displaced as the set's artist would displace them.
        regressor = exemplars.flow_regressor
        novelty = regressor.measure_novelty(features)
        flow_gain = float(apply_ramp(novelty, *self.config.flow_novelty_range))
        self.flow = flow_gain * regressor.predict_frame_flow(features)
        self.features = warp_planes(features, self.flow)

    def compute_residual_detail(
        self, reconstruction: FloatArray, luma: FloatArray, materials: FloatArray
    ) -> FloatArray:
        config, (contrast, tone) = self.config, self.features
        contrast_residual, tone_residual = self.features - reconstruction
        tone_residual *= apply_ramp(tone, *config.foreground_tone_range)
        residual_gain = (
            config.contrast_residual_gain + config.rim_contrast_residual_gain * self._rim_mask
        )
        return (
            residual_gain * contrast_residual
            + config.contrast_gain * contrast
            + config.tone_residual_gain * tone_residual
            + FACE_MASK * self._compute_face_detail(contrast_residual, tone_residual)
        )

    def apply_shading(self, luma: FloatArray) -> FloatArray:
        shaded = self._apply_skin_shading(luma) - self._compute_beard_and_rim_darkening(luma)
        lines = shaded - blur(shaded, self.config.line_sigma)
        return shaded - self.config.mixture_line_attenuation * FACE_MASK * lines

    def _compute_face_detail(
        self, contrast_residual: FloatArray, tone_residual: FloatArray
    ) -> FloatArray:
        config, contrast = self.config, self.features[0]
        smooth_detail = blur(
            config.smooth_contrast_residual_gain * contrast_residual
            + config.smooth_contrast_gain * contrast,
            config.smooth_contrast_sigma,
        )
        lines = np.minimum(contrast - blur(contrast, config.line_sigma) + config.line_threshold, 0)
        contrast_detail = (
            config.face_contrast_residual_gain * contrast_residual
            + config.face_contrast_gain * contrast
            + config.line_gain * lines
            + smooth_detail
        )
        return contrast_detail + config.face_tone_residual_gain * tone_residual

    def _apply_skin_shading(self, luma: FloatArray) -> FloatArray:
        """Return `luma` darkened to `skin_ink`, which the skin-relative features do not encode."""
        config, portrait = self.config, self.portrait
        reflectance = (1 - portrait.skin_ink) / max(1 - measure_cheek_ink(1 - luma / 255), 0.01)
        reflectance **= float(apply_ramp(portrait.skin_ink, *config.shaded_ink_range))
        if reflectance >= 1:
            return luma
        mask = (portrait.skin_mask + portrait.hair_mask) * portrait.person_mask
        mask *= 1 - config.hair_shading_attenuation * portrait.hair_mask
        photo_luma = blur(to_grey(portrait.photo) + np.float32(1), config.highlight_sigma)
        excess = photo_luma / np.percentile(photo_luma[CHEEKS_REGION], config.lit_percentile) - 1
        mask *= np.clip(1 - config.highlight_gain * excess, *config.shading_limits)
        mask = warp_planes(mask[None], self.flow)[0]
        mask *= 1 - config.eye_shading_attenuation * EYE_OPENING_MASK
        return luma * np.exp(apply_grain(math.log(reflectance) * mask, config.skin_grain))

    def _compute_beard_and_rim_darkening(self, luma: FloatArray) -> FloatArray:
        """Return the grey levels to subtract from `luma` on a beard and the rims of glasses.

        A training set without these matches them to shadows, which artists do not draw.
        """
        config = self.config
        target_luma = config.tone_grey_offset + config.tone_grey_gain * self.features[1]
        mask = np.maximum(
            apply_ramp(self.portrait.beard_mask, *config.beard_probability_range),
            apply_ramp(self._rim_mask, *config.rim_probability_range),
        )
        return config.beard_and_rim_opacity * mask * np.maximum(luma - target_luma, 0)
