"""The input model for converting a shaded sketch to a photo."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sketchstudio.imaging.colour_transfer import RgbColour
from sketchstudio.imaging.features.photo_tone import INNER_FACE_REGION
from sketchstudio.imaging.filters import apply_ramp, blur, to_uint8
from sketchstudio.imaging.optical_flow import warp_planes
from sketchstudio.imaging.segmentation.foreground import FACE_MASK
from sketchstudio.imaging.segmentation.materials import Material
from sketchstudio.synthesis.methods import skin_shading
from sketchstudio.synthesis.methods.studio.exemplars import Exemplars
from sketchstudio.synthesis.methods.studio.features import (
    Range,
    convert_tone_to_ink,
    extract_sketch_features,
    measure_cheek_brightness,
)
from sketchstudio.synthesis.methods.studio.input_model import InputModel, InputModelConfig
from sketchstudio.utils.array_types import FloatArray, UInt8Array


@dataclass(frozen=True, kw_only=True)
class SketchInputConfig(InputModelConfig):
    """Coefficients of `SketchInputModel`. Gains are in grey levels per unit of a feature."""

    # The gain of both residuals on the whole person, and the amounts added on the face.
    residual_gain: float = 0.1
    face_contrast_residual_gain: float = 0.1
    face_tone_residual_gain: float = 0.7
    # The sketch's own shading of the face: its smoothed contrast and its high-pass tone.
    shading_contrast_gain: float = 0.45
    shading_contrast_sigma: float = 1.5
    shading_tone_gain: float = 0.25
    shading_tone_sigma: float = 10
    # The detail is multiplied by `(luma + luma_offset) / luma_scale`.
    luma_offset: float = 40
    luma_scale: float = 180
    # The relative contrast residual of a sketch by another artist, and by the training set's.
    style_residual_range: Range = (0.35, 0.25)
    # Cheeks indicate dark skin for any artist if their ink exceeds both `min_dark_skin_ink` and the
    # set's typical ink plus `set_ink_margin`. `dark_skin_range` is the excess.
    min_dark_skin_ink: float = 0.22
    set_ink_margin: float = 0.04
    dark_skin_range: Range = (0, 0.08)
    # Marks below this fraction of the cheeks' brightness are not lightened with the skin.
    mark_brightness_fraction: float = 0.5


class SketchInputModel(InputModel):
    """Transfers a sketch's residual detail, shading and skin tone to the photo."""

    config: ClassVar[SketchInputConfig] = SketchInputConfig(
        stride=5,
        search_radius=5,
        ridge=40,
        locality=0.4,
        detail_gain=0.7,
        face_detail_gain=0.1,
        eye_detail_gain=0.6,
        texture_gain=0.46,
    )

    def __init__(self, image: UInt8Array, exemplars: Exemplars) -> None:
        self._exemplars, self._ink = exemplars, 1 - image / np.float32(255)
        ink = skin_shading.measure_cheek_ink(self._ink)
        typical_ink = convert_tone_to_ink(float(exemplars.skin_colour_by_shade[:, 0].mean()))
        threshold = max(self.config.min_dark_skin_ink, typical_ink + self.config.set_ink_margin)
        self._skin_darkness = float(apply_ramp(ink - threshold, *self.config.dark_skin_range))
        if self._skin_darkness:
            image = self._lighten_skin(image, ink, ink + self._skin_darkness * (typical_ink - ink))
        features = extract_sketch_features(image)
        self.features = warp_planes(features, exemplars.flow_regressor.predict_frame_flow(features))

    def compute_residual_detail(
        self, reconstruction: FloatArray, luma: FloatArray, materials: FloatArray
    ) -> FloatArray:
        config = self.config
        contrast_residual, tone_residual = self.features - reconstruction
        face_detail = (
            config.face_contrast_residual_gain * contrast_residual
            + config.face_tone_residual_gain * tone_residual
            + self._compute_face_shading()
        )
        detail = config.residual_gain * (contrast_residual + tone_residual)
        detail += FACE_MASK * face_detail
        person_mask = np.minimum(materials[Material.SKIN] + materials[Material.HAIR] + FACE_MASK, 1)
        return detail * person_mask * (luma + config.luma_offset) / config.luma_scale

    def estimate_skin_colour(self, reconstruction: FloatArray) -> RgbColour:
        """Return the skin colour that the training set pairs with the cheeks' brightness.

        Some artists shade every face. The estimate therefore falls back to the palette's colour
        as the residual grows, which indicates an artist other than the training set's. Heavy
        shading that the set does not explain is read on the scale of `skin_shading`.
        """
        shades, *channels = self._exemplars.skin_colour_by_shade.T
        shade = measure_cheek_brightness(self.features)
        predicted = np.array([np.interp(shade, shades, channel) for channel in channels])
        contrast = self.features[0][INNER_FACE_REGION]
        residual = contrast - reconstruction[0][INNER_FACE_REGION]
        relative_residual = residual.std() / (contrast.std() + 1e-6)
        confidence = apply_ramp(relative_residual, *self.config.style_residual_range)
        default = np.array(self._exemplars.palette[Material.SKIN])
        colour = default + confidence * (predicted - default)
        colour += self._skin_darkness * (skin_shading.estimate_skin_colour(self._ink) - colour)
        red, green, blue = colour.clip(0, 255)
        return int(red), int(green), int(blue)

    def _lighten_skin(self, image: UInt8Array, old_ink: float, new_ink: float) -> UInt8Array:
        """Map the cheeks from `old_ink` to `new_ink`, so that dark skin is not matched to hair."""
        old_level, new_level = 255 * (1 - old_ink), 255 * (1 - new_ink)
        mark_level = self.config.mark_brightness_fraction * old_level
        table = np.interp(
            range(256), (0, mark_level, old_level, 255), (0, mark_level, new_level, 255)
        )
        return to_uint8(table)[image]

    def _compute_face_shading(self) -> FloatArray:
        config, (contrast, tone) = self.config, self.features
        smooth_contrast = blur(contrast, config.shading_contrast_sigma)
        high_pass_tone = tone - blur(tone, config.shading_tone_sigma)
        return (
            config.shading_contrast_gain * smooth_contrast
            + config.shading_tone_gain * high_pass_tone
        )
