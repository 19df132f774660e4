"""The input model for converting a line drawing to a photo."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sketchstudio.imaging.face import HEIGHT, WIDTH
from sketchstudio.imaging.features.photo_tone import INNER_FACE_REGION
from sketchstudio.imaging.filters import apply_ramp, blur, resize_bilinear
from sketchstudio.imaging.segmentation.foreground import FACE_MASK, make_eye_mask
from sketchstudio.imaging.segmentation.head_outline import complete_drawing
from sketchstudio.imaging.segmentation.line_regions import segment_drawing
from sketchstudio.imaging.segmentation.materials import Material
from sketchstudio.imaging.segmentation.shading import split_line_drawing_shading
from sketchstudio.synthesis.methods.studio.exemplars import Exemplars
from sketchstudio.synthesis.methods.studio.features import (
    HALF_FRAME_SHAPE,
    Range,
    compute_soft_ink_mask,
    extract_line_features,
)
from sketchstudio.synthesis.methods.studio.input_model import EYE_MASK, InputModel, InputModelConfig
from sketchstudio.synthesis.methods.studio.region_painter import RegionPainter
from sketchstudio.utils.array_types import FloatArray, UInt8Array

_ROWS = np.indices((HEIGHT, WIDTH), np.float32)[0]
BEARD_MASK = apply_ramp(_ROWS, 155, 168) * apply_ramp(_ROWS, 232, 218)
GLASSES_RIM_MASK = make_eye_mask(26, 20)
GLASSES_REGION_MASK = GLASSES_RIM_MASK > 0.1
UNDER_EYE_REGIONS = (np.s_[136:152, 64:84], np.s_[136:152, 116:136])


@dataclass(frozen=True, kw_only=True)
class LineInputConfig(InputModelConfig):
    """Coefficients of `LineInputModel`. A gain is the fraction of luma that full ink removes."""

    # Glasses are detected from the fraction of the columns under each eye that contain ink.
    glasses_ink_range: Range = (235, 150)
    glasses_coverage_range: Range = (0.6, 0.9)
    # Residual ink is the drawing's ink minus this fraction of the reconstruction's.
    reconstruction_weight: float = 0.7
    # Residual lines are high-pass filtered by subtracting this fraction of their local density.
    density_weight: float = 0.7
    density_sigma: float = 4
    face_interior_range: Range = (0.7, 1)
    # Gains of residual lines by region, and the fraction of the first two omitted at the eyes.
    face_line_gain: float = 0.13
    glasses_line_gain: float = 0.45
    hair_line_gain: float = 0.25
    eye_line_reduction: float = 0.8
    # Dense residual ink on the jaw is rendered as a beard.
    beard_gain: float = 0.45
    beard_density_range: Range = (0.35, 0.75)
    # Lines on the face cast a difference-of-Gaussians shadow. Sigmas are at half resolution.
    shadow_gain: float = 0.5
    shadow_inner_sigma: float = 0.9
    shadow_outer_sigma: float = 3.4
    # Face lines and shadows are scaled by `min(reference_ink_std / ink std, 1) ** pen_exponent`.
    reference_ink_std: float = 0.28
    pen_exponent: float = 3
    # Grey levels added to the luma before it is scaled, so that dark regions keep their detail.
    luma_offset: float = 20
    # Shading darkens the face only where it transmits less than this fraction of the light.
    max_shading_transmittance: float = 0.93


class LineInputModel(InputModel):
    """Renders a drawing's lines as creases, shadows, rims and beards, and paints its regions."""

    config: ClassVar[LineInputConfig] = LineInputConfig(
        stride=4,
        search_radius=3,
        ridge=12,
        locality=0.15,
        detail_gain=0.9,
        face_detail_gain=0.2,
        eye_detail_gain=0.55,
        texture_gain=0.55,
    )
    source_channel_count = 1

    def __init__(self, image: UInt8Array, exemplars: Exemplars) -> None:
        lines, self._transmittance = split_line_drawing_shading(image)
        self._glasses_confidence = self._detect_glasses(lines)
        self._drawing = self._complete_drawing(lines, exemplars.typical_drawing)
        self._regions = segment_drawing(self._drawing)
        self._painter = RegionPainter(self._drawing, self._regions, exemplars.palette)
        self.features = extract_line_features(self._drawing, self._regions)

    def compute_residual_detail(
        self, reconstruction: FloatArray, luma: FloatArray, materials: FloatArray
    ) -> FloatArray:
        config, ink = self.config, compute_soft_ink_mask(self._drawing)
        reconstructed_ink = (config.reconstruction_weight / 255) * (reconstruction[0] + 128)
        residual_ink = np.maximum(ink - reconstructed_ink, 0)
        residual_density = blur(residual_ink, config.density_sigma)
        face_interior = apply_ramp(self._regions.face, *config.face_interior_range)
        pen_factor = self._compute_pen_factor(ink)
        line_gain = self._compute_line_gain(face_interior, pen_factor, materials[Material.HAIR])
        relative_change = (
            (config.density_weight * residual_density - residual_ink) * line_gain
            - self._compute_beard_darkening(residual_density, materials[Material.SKIN])
            - pen_factor * self._compute_line_shadows(ink, face_interior)
        )
        return relative_change * (luma + config.luma_offset)

    def apply_shading(self, luma: FloatArray) -> FloatArray:
        shading = np.maximum(self.config.max_shading_transmittance - self._transmittance, 0)
        return luma * (1 - self._regions.face * shading)

    def correct_colours(
        self, colours: FloatArray, materials: FloatArray, texture_strength: FloatArray
    ) -> None:
        self._painter.paint(colours, materials, texture_strength)

    def _detect_glasses(self, lines: UInt8Array) -> float:
        """Return the confidence in 0..1 that a lower rim is drawn under both eyes."""
        config = self.config
        column_inks = (
            apply_ramp(lines[region].min(axis=0).astype(np.float32), *config.glasses_ink_range)
            for region in UNDER_EYE_REGIONS
        )
        coverage = min(float(column_ink.mean()) for column_ink in column_inks)
        return float(apply_ramp(coverage, *config.glasses_coverage_range))

    def _complete_drawing(self, lines: UInt8Array, typical_drawing: UInt8Array) -> UInt8Array:
        """Return `lines` with the missing features added.

        `complete_drawing` erases strokes that resemble no facial feature, so glasses are restored.
        """
        drawing = complete_drawing(lines, typical_drawing)
        if not self._glasses_confidence:
            return drawing
        return np.where(GLASSES_REGION_MASK, np.minimum(drawing, lines), drawing)

    def _compute_pen_factor(self, ink: FloatArray) -> float:
        """Return a factor in 0..1 that stops a bold pen from producing deeper shadows."""
        ink_std = float(ink[INNER_FACE_REGION].std()) + 1e-3
        return min(self.config.reference_ink_std / ink_std, 1) ** self.config.pen_exponent

    def _compute_line_gain(
        self, face_interior: FloatArray, pen_factor: float, hair_mask: FloatArray
    ) -> FloatArray:
        """Return the per-pixel gain of residual lines: creases, rims and hair strands."""
        config = self.config
        rim_gain = config.glasses_line_gain * self._glasses_confidence * GLASSES_RIM_MASK
        face_gain = face_interior * (config.face_line_gain * pen_factor + rim_gain)
        face_gain *= 1 - config.eye_line_reduction * EYE_MASK
        return face_gain + config.hair_line_gain * hair_mask

    def _compute_beard_darkening(
        self, residual_density: FloatArray, skin_mask: FloatArray
    ) -> FloatArray:
        coverage = apply_ramp(residual_density, *self.config.beard_density_range)
        return self.config.beard_gain * coverage * BEARD_MASK * skin_mask

    def _compute_line_shadows(self, ink: FloatArray, face_interior: FloatArray) -> FloatArray:
        """Return the darkening around every line on the face, whether or not it was matched."""
        config, half_ink = self.config, resize_bilinear(ink, HALF_FRAME_SHAPE)
        band_pass = blur(half_ink, config.shadow_inner_sigma)
        band_pass -= blur(half_ink, config.shadow_outer_sigma)
        mask = config.shadow_gain * FACE_MASK * face_interior
        return mask * resize_bilinear(band_pass, ink.shape)
