"""The analysis of a photo that `pencil` and `studio` share: regions, skin tone and cut-off edges.

Lengths are in frame pixels, and a `_range` is the (start, end) of `apply_ramp`.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import ndimage

from sketchstudio.imaging.alignment.crop import compute_edge_distance
from sketchstudio.imaging.face import HEIGHT, WIDTH, Face, to_grey
from sketchstudio.imaging.filters import apply_ramp, blur, resize_bilinear
from sketchstudio.imaging.rendering.portrait_tone import PortraitMasks, Range, ToneModel
from sketchstudio.imaging.segmentation.face_parser import parse_face
from sketchstudio.imaging.segmentation.foreground import FACE_MASK, make_eye_mask
from sketchstudio.imaging.segmentation.materials import FRAME_SHAPE, compute_person_mask
from sketchstudio.imaging.segmentation.parser_channels import ParserChannel
from sketchstudio.synthesis.methods.skin_shading import estimate_skin_ink
from sketchstudio.utils.array_types import FloatArray, UInt8Array

EYE_OPENING_MASK = make_eye_mask(12, 5)


@dataclass(frozen=True, kw_only=True)
class PortraitConfig:
    """Coefficients of `PortraitAnalysis`."""

    # This fraction of a brow, and of a beard over this range of probabilities, is stroked as hair.
    facial_hair_fraction: float = 0.7
    stroked_beard_range: Range = (0.5, 0.95)
    # Lines are detected at this multiple of 200x250 at most.
    max_line_scale: int = 4
    # The distances from the photo's edge over which a drawing fades in.
    source_fade_range: Range = (0, 17)
    # A photo that ends less than this far inside the frame cuts nothing off.
    min_cut_depth: float = 10
    head_row_count: int = 210
    # The person's coverage of a band at this distance from the photo's edge enables the fade.
    contact_distance: float = 2
    contact_sigma: float = 14
    contact_range: Range = (0.03, 0.2)
    fade_exponent: float = 1.4
    # Above the eyes the fade is moved inwards by a parabola, which rounds a cut-off crown, and by
    # noise, which leaves the ends of the hair uneven.
    crown_curvature: float = 0.0036
    max_crown_inset: float = 16
    crown_rows: Range = (110, 70)
    fade_noise_amplitude: float = 3.5
    fade_noise_sigmas: Range = (8, 1.2)  # (y, x)


CONFIG = PortraitConfig()


class PortraitAnalysis:
    """The regions and the skin tone of the aligned `photo`."""

    def __init__(self, photo: UInt8Array) -> None:
        self.photo = photo
        self._probabilities = parse_face(photo)
        self.person_mask = compute_person_mask(self._probabilities)
        self.hair_mask = self.compute_mask(ParserChannel.HAIR)
        self.beard_mask = self.compute_mask(ParserChannel.BEARD)
        self.skin_ink = estimate_skin_ink(photo)

    def compute_mask(self, *channels: ParserChannel) -> FloatArray:
        """Return the (250, 200) sum of the probabilities of `channels`."""
        return resize_bilinear(self._probabilities[list(channels)].sum(axis=0), FRAME_SHAPE)

    @cached_property
    def skin_mask(self) -> FloatArray:
        return self.compute_mask(*map(ParserChannel, range(ParserChannel.NECK, ParserChannel.HAIR)))

    @cached_property
    def masks(self) -> PortraitMasks:
        facial_hair = np.maximum(
            apply_ramp(self.beard_mask, *CONFIG.stroked_beard_range),
            self.compute_mask(ParserChannel.BROW_HAIR),
        )
        hair = np.maximum(self.hair_mask, CONFIG.facial_hair_fraction * facial_hair)
        person = np.maximum(self.person_mask, FACE_MASK)
        is_enclosed = ndimage.minimum_filter(ndimage.binary_fill_holes(person > 0.9), 3)
        person = np.maximum(person, is_enclosed)
        return PortraitMasks(person, self.skin_mask * person, hair, EYE_OPENING_MASK)

    @cached_property
    def tone_model(self) -> ToneModel:
        return ToneModel(to_grey(self.photo), self.masks, self.skin_ink)

    def compute_line_strength(self, tone: FloatArray) -> FloatArray:
        """Return `ToneModel.compute_line_strength`, at a limited resolution."""
        scale = min(tone.shape[1] // WIDTH, CONFIG.max_line_scale)
        tone = resize_bilinear(tone, (scale * HEIGHT, scale * WIDTH))
        return self.tone_model.compute_line_strength(tone)

    def compute_source_opacity(self, face: Face) -> FloatArray:
        """Return 0 where the edge of the source of `face` cuts the head, rising to 1 inside."""
        distance, opaque = compute_edge_distance(face), np.ones(FRAME_SHAPE, np.float32)
        if distance.min() > -CONFIG.min_cut_depth:
            return opaque
        edge = apply_ramp(abs(distance - CONFIG.contact_distance), CONFIG.contact_distance, 0)
        contact = edge * self.masks.person
        if contact[: CONFIG.head_row_count].max() <= CONFIG.contact_range[1]:
            return opaque
        faded = apply_ramp(distance - _get_fade_inset(), *CONFIG.source_fade_range)
        faded **= CONFIG.fade_exponent
        # The fade applies only near the parts of the edge that the person reaches.
        coverage = blur(contact, CONFIG.contact_sigma) / (blur(edge, CONFIG.contact_sigma) + 1e-4)
        opacity = 1 - apply_ramp(coverage, *CONFIG.contact_range) * (1 - faded)
        return np.maximum(opacity, FACE_MASK) * apply_ramp(distance, 0, CONFIG.contact_distance)


@cache
def _get_fade_inset() -> FloatArray:
    y, x = np.indices(FRAME_SHAPE, np.float32)
    noise = np.random.default_rng(0).standard_normal(FRAME_SHAPE, np.float32)
    noise = ndimage.gaussian_filter(noise, CONFIG.fade_noise_sigmas)
    parabola = np.minimum(CONFIG.crown_curvature * (x - WIDTH / 2) ** 2, CONFIG.max_crown_inset)
    inset = parabola + CONFIG.fade_noise_amplitude * abs(noise) / noise.std()
    return inset * apply_ramp(y, *CONFIG.crown_rows)
