"""Rendering weighted training patches to an image, in stages that are computed on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from sketchstudio.imaging.colour_transfer import (
    RgbColour,
    measure_material_colour,
    recolour_materials,
)
from sketchstudio.imaging.face import HEIGHT, WIDTH
from sketchstudio.imaging.filters import (
    apply_ramp,
    blur,
    compute_gradient_magnitude,
    resize_bilinear,
    to_uint8,
    upsample_image,
)
from sketchstudio.imaging.segmentation.foreground import FACE_MASK
from sketchstudio.imaging.segmentation.materials import Material
from sketchstudio.synthesis.methods.studio.exemplars import Exemplars
from sketchstudio.synthesis.methods.studio.features import Range
from sketchstudio.synthesis.methods.studio.input_model import EYE_MASK, InputModel
from sketchstudio.synthesis.methods.studio.preprocessing import GRADIENT_SCALE
from sketchstudio.synthesis.methods.studio.weight_solver import PatchWeights
from sketchstudio.synthesis.patches.grid import PatchGrid
from sketchstudio.synthesis.patches.stitching import StitchMode, mix_patches, stitch_patches
from sketchstudio.utils.array_types import Float64Array, FloatArray, Int32Array, UInt8Array

# ITU-R BT.601.
LUMA_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


class RenderStage(IntEnum):
    """The stages of a run, each of which refines the previous one."""

    BEST_CANDIDATES = 0
    MIXTURE = 1
    RESIDUAL_DETAIL = 2
    TEXTURE = 3


@dataclass(frozen=True, kw_only=True)
class RendererConfig:
    """Coefficients of `StudioRenderer`. Sigmas are in pixels."""

    # The high-pass filter to which the input model's detail gains apply.
    detail_sigma: float = 4.5
    # The smoothing of the gradient magnitudes of the mixture and of the added texture.
    mixture_gradient_sigma: float = 1
    texture_gradient_sigma: float = 2
    # Added to the texture's gradient magnitude, to limit the amplification of flat patches.
    texture_gradient_floor: float = 0.5
    # Grey levels added to a colour before it is scaled, so that black can be brightened.
    relighting_offset: float = 20
    # Compensates for the attenuation of the large crops' detail by averaging.
    fine_detail_gain: float = 1.4
    # The best candidate's fine detail is added in proportion to the texture deficit.
    fine_texture_deficit_scale: float = 8
    max_fine_texture_gain: float = 0.7
    # The mask that keeps fine detail away from the person's outline.
    interior_sigma: float = 1.5
    interior_range: Range = (0.8, 1)


class _MixedLayers(NamedTuple):
    """`Exemplars.layers` after mixing and stitching, as float32 planes of (250, 200)."""

    # The source channels, centred on zero.
    reconstruction: FloatArray
    texture_strength: FloatArray
    # One plane for a sketch and three for a photo, in 0..255.
    colours: FloatArray
    # In 0..1. A sketch has no planes.
    materials: FloatArray

    @property
    def luma(self) -> FloatArray:
        if len(self.colours) == 1:
            return self.colours[0]
        return np.tensordot(LUMA_WEIGHTS, self.colours, 1)


@dataclass(frozen=True, eq=False)
class StudioRenderer:
    """Renders every `RenderStage` of one run, and caches the intermediate planes."""

    config: ClassVar[RendererConfig] = RendererConfig()

    exemplars: Exemplars
    input_model: InputModel
    patch_weights: PatchWeights
    # The factor on the input's residual detail, which is 1 at the default `realism`.
    residual_gain: float
    # Indexed by `Material`. None leaves a material's colour to the method.
    requested_colours: Sequence[RgbColour | None]

    def build_grid(self, scale: int = 1) -> PatchGrid:
        """Return the search's patch grid, scaled to an output of `scale` times 200x250."""
        search_grid = self.patch_weights.candidates.grid
        factor = scale * WIDTH // search_grid.width
        return PatchGrid(
            scale * HEIGHT,
            scale * WIDTH,
            factor * search_grid.patch_size,
            factor * search_grid.overlap,
        )

    def get_origins(self, scale: int = 1) -> Int32Array:
        """Return the (face, y, x) of each candidate, (patches, K, 3), at the output `scale`."""
        factor = scale * WIDTH // self.patch_weights.candidates.grid.width
        return self.patch_weights.candidates.origins * np.array([1, factor, factor], np.int32)

    def compute_luma(self, stage: int) -> FloatArray:
        """Return the (250, 200) luma of the `RenderStage` `stage`, before recolouring."""
        if stage <= RenderStage.MIXTURE:
            return self._get_layers(stage).luma
        return self._textured_luma if stage == RenderStage.TEXTURE else self._detailed_luma

    def render_stage(self, stage: int) -> UInt8Array:
        """Return the 200x250 image of the `RenderStage` `stage`."""
        if stage <= RenderStage.MIXTURE:
            return _to_image(self._get_layers(stage).colours)
        return self._recolour_image(
            self._textured_image if stage == RenderStage.TEXTURE else self._detailed_image
        )

    def render_large(self) -> UInt8Array:
        """Return the last stage at 400x500, with the fine detail of the large crops."""
        config, materials = self.config, self._mixture.materials
        image = upsample_image(self._textured_image, 2)
        # The exemplars' outlines are slightly offset from the result's, so their detail would
        # cause ringing there.
        interior: FloatArray | float = 1
        if len(materials):
            coverage = blur(materials.sum(axis=0) + FACE_MASK, config.interior_sigma)
            interior = apply_ramp(coverage, *config.interior_range)
        texture_gain = np.minimum(
            self._texture_deficit / config.fine_texture_deficit_scale, config.max_fine_texture_gain
        )
        planes = _to_planes(np.atleast_3d(image))
        for weights, gain in (
            (self.patch_weights.weights, np.full_like(FACE_MASK, config.fine_detail_gain)),
            (self.patch_weights.one_hot_weights, texture_gain),
        ):
            fine_detail = self._mix_detail(self.exemplars.fine_detail, weights, scale=2)
            planes += resize_bilinear(interior * gain, image.shape) * fine_detail
        return self._recolour_image(_to_image(planes))

    def render_print(self, scale: int) -> UInt8Array:
        """Return the last stage at `scale` times 200x250, for a `scale` above 2."""
        return upsample_image(self.render_large(), scale / 2)

    def _get_layers(self, stage: int) -> _MixedLayers:
        return self._mixture if stage == RenderStage.MIXTURE else self._best_candidates

    def _mix_stack(self, stack: UInt8Array, weights: Float64Array, scale: int = 1) -> UInt8Array:
        """Mix the candidates' patches of `stack` by `weights`, and stitch them into one image."""
        grid = self.build_grid(scale)
        patches = mix_patches(stack, self.get_origins(scale), weights, grid.patch_size)
        return stitch_patches(patches, grid, mode=StitchMode.BLEND)

    def _mix_detail(self, stack: UInt8Array, weights: Float64Array, scale: int = 1) -> FloatArray:
        """Return the mixture of a single-channel `stack`, without its offset of 128."""
        return self._mix_stack(stack, weights, scale)[..., 0] - np.float32(128)

    def _mix_layers(self, weights: Float64Array) -> _MixedLayers:
        planes = _to_planes(self._mix_stack(self.exemplars.layers, weights))
        source_end = self.input_model.source_channel_count
        source, (strength,), colours, materials = np.split(
            planes, [source_end, source_end + 1, source_end + 4]
        )
        return _MixedLayers(source - 128, strength / GRADIENT_SCALE, colours, materials / 255)

    @cached_property
    def _best_candidates(self) -> _MixedLayers:
        return self._mix_layers(self.patch_weights.one_hot_weights)

    @cached_property
    def _mixture(self) -> _MixedLayers:
        layers = self._mix_layers(self.patch_weights.weights)
        self.input_model.correct_colours(layers.colours, layers.materials, layers.texture_strength)
        return layers

    @cached_property
    def _detailed_luma(self) -> FloatArray:
        """The mixture's luma with the input's shading and residual detail, after sharpening."""
        mixture, model, luma = self._mixture, self.input_model, self._mixture.luma
        residual = model.compute_residual_detail(mixture.reconstruction, luma, mixture.materials)
        luma = model.apply_shading(luma) + np.float32(self.residual_gain) * residual
        low_pass = blur(luma, self.config.detail_sigma)
        gain = (
            model.config.detail_gain
            + model.config.face_detail_gain * FACE_MASK
            + model.config.eye_detail_gain * EYE_MASK
        )
        return low_pass + (luma - low_pass) * gain

    @cached_property
    def _texture_deficit(self) -> FloatArray:
        """The gradient magnitude that averaging removed from the exemplars' texture."""
        expected = self.input_model.config.texture_gain * self._mixture.texture_strength
        actual = blur(
            compute_gradient_magnitude(self._detailed_luma), self.config.mixture_gradient_sigma
        )
        return np.sqrt(np.maximum(expected**2 - actual**2, 0))

    @cached_property
    def _textured_luma(self) -> FloatArray:
        """`_detailed_luma` plus the best candidates' texture, scaled to fill the deficit."""
        texture = self._mix_detail(self.exemplars.texture, self.patch_weights.one_hot_weights)
        strength = blur(compute_gradient_magnitude(texture), self.config.texture_gradient_sigma)
        strength += self.config.texture_gradient_floor
        return self._detailed_luma + texture * self._texture_deficit / strength

    @cached_property
    def _detailed_image(self) -> UInt8Array:
        return self._apply_luma(self._detailed_luma)

    @cached_property
    def _textured_image(self) -> UInt8Array:
        return self._apply_luma(self._textured_luma)

    def _apply_luma(self, luma: FloatArray) -> UInt8Array:
        """Return the mixture's colours, scaled per pixel to `luma`."""
        offset = self.config.relighting_offset
        ratio = (luma + offset) / np.maximum(self._mixture.luma + offset, 1)
        return _to_image((self._mixture.colours + offset) * ratio - offset)

    def _recolour_image(self, image: UInt8Array) -> UInt8Array:
        """Return a photo in the requested or estimated colours. A sketch is returned unchanged."""
        if image.ndim == 2:
            return image
        new_colours = list(self.requested_colours)
        if new_colours[Material.SKIN] is None:
            reconstruction = self._mixture.reconstruction
            new_colours[Material.SKIN] = self.input_model.estimate_skin_colour(reconstruction)
        if not any(new_colours):
            return image
        masks = _to_image(255 * self._mixture.materials)
        old_colours = [
            measure_material_colour(self._detailed_image, masks, material)
            or self.exemplars.palette[material]
            for material in Material
        ]
        return recolour_materials(image, masks, old_colours, new_colours)


def _to_planes(image: UInt8Array) -> FloatArray:
    return np.moveaxis(image, -1, 0).astype(np.float32, order="C")


def _to_image(planes: FloatArray) -> UInt8Array:
    """Return (channels, height, width) `planes` as a uint8 image, 2-D if it has one channel."""
    quantised = to_uint8(planes)
    return quantised[0] if len(quantised) == 1 else np.dstack(list(quantised))
