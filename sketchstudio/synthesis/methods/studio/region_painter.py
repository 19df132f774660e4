"""Correcting a mixed photo so that its skin, hair, clothes and backdrop follow a line drawing.

Blank paper can be any of these. Where the matched exemplars disagree, their mixture is
semi-transparent, and the drawing's segmentation resolves the ambiguity.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sketchstudio.imaging.colour_transfer import RgbColour
from sketchstudio.imaging.face import HEIGHT, WIDTH
from sketchstudio.imaging.filters import apply_ramp, blur
from sketchstudio.imaging.segmentation.foreground import FACE_MASK, get_face_oval_mask
from sketchstudio.imaging.segmentation.line_regions import (
    DrawingRegions,
    compute_scalp_mask,
    compute_shoulder_mask,
)
from sketchstudio.imaging.segmentation.materials import Material
from sketchstudio.synthesis.methods.studio.features import Range
from sketchstudio.utils.array_types import FloatArray, UInt8Array

_Y, _X = np.indices((HEIGHT, WIDTH), np.float32)
CLOTHES_TOP_ROW = 170
EXPANDED_FACE_MASK = get_face_oval_mask(1.4)
# From the centre of the backdrop light, behind the head, in units of the light's radii.
SQUARED_LIGHT_DISTANCE = ((_X - 100) / 110) ** 2 + ((_Y - 110) / 150) ** 2


@dataclass(frozen=True, kw_only=True)
class RegionPainterConfig:
    """Coefficients of `RegionPainter`. A brightness is a multiple of a palette colour."""

    # The prior weights of skin, hair and background, and their gains from the drawing's regions.
    skin_prior: float = 0.15
    skin_prior_head_gain: float = 0.5
    hair_prior: float = 0.2
    hair_prior_gain: float = 2.5
    background_prior: float = 0.04
    # An exponent above 1 moves each pixel towards a single material.
    material_exponent: float = 1.2
    # Hair loses `highlight_reduction` of its excess over `max_hair_brightness`.
    max_hair_brightness: float = 1.1
    highlight_reduction: float = 0.6
    # Of drawn hair that the mixture lacks.
    hair_opacity: float = 0.9
    min_hair_brightness: float = 0.75
    # The outline of a bald head, and its shading from `scalp_ambient` at the edge to 1.
    scalp_edge_sigma: float = 2.5
    scalp_edge_range: Range = (0.5, 0.68)
    scalp_shading_sigma: float = 7
    scalp_ambient: float = 0.3
    # Clothes have `clothes_colour * (clothes_edge_gain - blurred mask)`, so edges are lighter.
    clothes_colour: RgbColour = (56, 62, 74)
    clothes_edge_gain: float = 1.5
    clothes_shading_sigma: float = 8
    # The fraction of its brightness that the backdrop loses at one radius from the light.
    backdrop_falloff: float = 0.3


class RegionPainter:
    """Applies the corrections for one drawing.

    The methods modify in place `colours`, (3, 250, 200) in 0..255, and `materials`,
    (materials, 250, 200) in 0..1. The background is whatever is neither skin nor hair.
    """

    config: ClassVar[RegionPainterConfig] = RegionPainterConfig()

    def __init__(
        self, drawing: UInt8Array, regions: DrawingRegions, palette: Sequence[RgbColour]
    ) -> None:
        self._drawing, self._regions = drawing, regions
        self._palette = np.array(palette, np.float32)[[Material.SKIN, Material.HAIR, -1]]
        self._skin_colour, self._hair_colour, self._backdrop_colour = self._palette[..., None, None]

    def paint(
        self, colours: FloatArray, materials: FloatArray, texture_strength: FloatArray
    ) -> None:
        """Apply every correction in place to the planes of a mixture."""
        background = self._update_materials(colours, materials) * (1 - FACE_MASK)
        self._reduce_hair_highlights(colours, materials)
        self._paint_missing_hair(colours, materials)
        self._clamp_hair_darkness(colours)
        self._paint_scalp(colours, materials, texture_strength, background)
        clothes = self._paint_clothes(colours, background)
        self._paint_backdrop_light(colours, background - clothes)
        # The renderer divides by the luma, so negative colours would become bright specks.
        np.maximum(colours, 0, out=colours)

    def _update_materials(self, colours: FloatArray, materials: FloatArray) -> FloatArray:
        """Reweight skin, hair and background by the drawing's priors. Return the background."""
        config, (face, head, hair) = self.config, self._regions
        mixed_skin, mixed_hair = materials[Material.SKIN], materials[Material.HAIR]
        fractions = np.array([mixed_skin, mixed_hair, np.maximum(1 - mixed_skin - mixed_hair, 0)])
        priors = [
            config.skin_prior + config.skin_prior_head_gain * head + face,
            config.hair_prior + config.hair_prior_gain * hair,
            config.background_prior + (1 - hair) * (1 - face),
        ]
        scores = (fractions * priors) ** config.material_exponent
        change = (scores / (scores.sum(axis=0) + 1e-6) - fractions) * (1 - FACE_MASK * face)
        colours += np.tensordot(self._palette.T, change, 1)
        materials[:2] += change[:2]
        return fractions[2] + change[2]

    def _reduce_hair_highlights(self, colours: FloatArray, materials: FloatArray) -> None:
        excess = np.maximum(colours - self.config.max_hair_brightness * self._hair_colour, 0)
        colours -= self.config.highlight_reduction * materials[Material.HAIR] ** 2 * excess

    def _paint_missing_hair(self, colours: FloatArray, materials: FloatArray) -> None:
        """Paint hair that is drawn over the face or jaw, where few exemplars have any."""
        drawn_hair = self.config.hair_opacity * self._regions.hair * EXPANDED_FACE_MASK
        alpha = drawn_hair * (1 - materials[Material.HAIR])
        colours += alpha * (self._hair_colour - colours)
        materials *= 1 - alpha
        materials[Material.HAIR] += alpha

    def _clamp_hair_darkness(self, colours: FloatArray) -> None:
        """Set a lower bound on drawn hair, which the other corrections can make negative."""
        min_colours = self.config.min_hair_brightness * self._regions.hair * self._hair_colour
        np.maximum(colours, min_colours, out=colours)

    def _paint_scalp(
        self,
        colours: FloatArray,
        materials: FloatArray,
        texture_strength: FloatArray,
        background: FloatArray,
    ) -> None:
        """Paint a bald scalp where no hairline is drawn, since few training sets contain one."""
        config, alpha = self.config, compute_scalp_mask(self._regions)
        if not alpha.any():
            return
        smooth_head = blur(self._regions.head, config.scalp_edge_sigma)
        head = apply_ramp(smooth_head, *config.scalp_edge_range)
        diffuse = (1 - config.scalp_ambient) * blur(head, config.scalp_shading_sigma)
        skin, backdrop = self._skin_colour * (config.scalp_ambient + diffuse), self._backdrop_colour
        colours += alpha * (backdrop + head * (skin - backdrop) - colours)
        materials *= 1 - alpha
        materials[Material.SKIN] += alpha * head
        texture_strength *= 1 - alpha
        background += alpha * (1 - head - background)

    def _paint_clothes(self, colours: FloatArray, background: FloatArray) -> FloatArray:
        """Paint the background below the shoulder line as clothes, and return their mask."""
        config = self.config
        mask = compute_shoulder_mask(self._drawing, self._regions.hair) * background
        alpha = mask[CLOTHES_TOP_ROW:]
        shading = config.clothes_edge_gain - blur(alpha, config.clothes_shading_sigma)
        clothes = np.array(config.clothes_colour, np.float32)[:, None, None] * shading
        colours[:, CLOTHES_TOP_ROW:] += alpha * (clothes - self._backdrop_colour)
        return mask

    def _paint_backdrop_light(self, colours: FloatArray, backdrop_mask: FloatArray) -> None:
        """Add the radial falloff of a studio light behind the head."""
        gain = 1 - self.config.backdrop_falloff * SQUARED_LIGHT_DISTANCE
        colours += backdrop_mask * (gain - 1) * self._backdrop_colour
