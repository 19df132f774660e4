"""The interface between `studio` and one kind of input.

In the configurations, a `_sigma` is in pixels and a `_range` is the (start, end) of `apply_ramp`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from sketchstudio.imaging.colour_transfer import RgbColour
from sketchstudio.imaging.segmentation.foreground import make_eye_mask
from sketchstudio.synthesis.methods.studio.exemplars import Exemplars
from sketchstudio.synthesis.methods.studio.features import quantise_features
from sketchstudio.utils.array_types import FloatArray, UInt8Array

EYE_MASK = make_eye_mask(16, 9)


@dataclass(frozen=True, kw_only=True)
class InputModelConfig:
    """Coefficients that every input model has. The values were tuned on training splits."""

    # The distance between patches at the default `realism`, in pixels of the feature map.
    stride: int
    strides_per_patch: int = 3
    search_radius: int
    neighbour_count: int = 16
    # The penalty on a squared weight: `ridge` per pixel of a patch, plus `locality` times the
    # candidate's squared distance from the input.
    ridge: float
    locality: float
    # The gain of the high-pass luma, and the amounts added to it on the face and at the eyes.
    detail_gain: float
    face_detail_gain: float
    eye_detail_gain: float
    # The fraction of the exemplars' texture strength that is restored.
    texture_gain: float


class InputModel(ABC):
    """One input's features, and the corrections of the patch mixture that depend on it.

    In every method, `luma` is (250, 200) in 0..255, `materials` is (materials, 250, 200) in 0..1,
    and `reconstruction` is the source channels of the mixture, centred on zero.
    """

    config: ClassVar[InputModelConfig]
    # The number of leading channels of `Exemplars.layers` that describe the source.
    source_channel_count: ClassVar[int] = 2
    features: FloatArray

    @abstractmethod
    def __init__(self, image: UInt8Array, exemplars: Exemplars) -> None: ...

    @cached_property
    def query(self) -> UInt8Array:
        """`features` as a read-only image for the patch search."""
        query = quantise_features(self.features)
        query.flags.writeable = False
        return query

    @abstractmethod
    def compute_residual_detail(
        self, reconstruction: FloatArray, luma: FloatArray, materials: FloatArray
    ) -> FloatArray:
        """Return the grey levels to add to `luma` for input detail that `reconstruction` lacks."""

    def apply_shading(self, luma: FloatArray) -> FloatArray:
        """Return `luma` with the input's low-frequency shading applied."""
        return luma

    def correct_colours(  # noqa: B027
        self, colours: FloatArray, materials: FloatArray, texture_strength: FloatArray
    ) -> None:
        """Correct the mixture's planes in place. `colours` is (channels, 250, 200) in 0..255."""

    def estimate_skin_colour(self, reconstruction: FloatArray) -> RgbColour | None:
        """Return the skin colour that the input implies, or None if it implies none."""
        return None
