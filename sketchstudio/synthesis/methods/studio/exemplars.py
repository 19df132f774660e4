"""A training set as `studio` uses it: registered, colour-normalised and mirrored."""

from dataclasses import dataclass

import numpy as np

from sketchstudio.imaging.colour_transfer import RgbColour
from sketchstudio.imaging.face import Kind
from sketchstudio.progress import ProgressCallback
from sketchstudio.synthesis.methods.studio.features import DIAGONAL_ORIENTATION_CHANNEL
from sketchstudio.synthesis.methods.studio.flow_regression import FlowRegressor
from sketchstudio.synthesis.methods.studio.preprocessing import STACK_NAMES, compute_exemplar_arrays
from sketchstudio.synthesis.patches.search import PatchBank
from sketchstudio.training.derived_lines import ensure_line_drawings
from sketchstudio.training.training_set import TrainingSet
from sketchstudio.utils.array_types import FloatArray, UInt8Array
from sketchstudio.utils.disk_cache import NamedArrays, load_or_compute

# A larger set has enough variety without mirror images.
MAX_MIRRORED_FACE_COUNT = 150


@dataclass(frozen=True, eq=False)
class Exemplars:
    """The preprocessed training data for one source kind.

    The four stacks are (faces, height, width, channels) and read-only. Mirror images, if any,
    follow the first `person_count` faces in the same order.
    """

    person_count: int
    # The source's features, warped onto the target. At half resolution for line drawings.
    features: UInt8Array
    # The channels that are mixed: the source's features or ink, the texture strength, the
    # target's pixels and, if the target is a photo, its material masks.
    layers: UInt8Array
    # The high-pass component of the target's luma, offset by 128.
    texture: UInt8Array
    # The 400x500 crop's luma minus its upsampled 200x250 version, offset by 128.
    fine_detail: UInt8Array
    # The colour of each `Material`, followed by the backdrop's.
    palette: tuple[RgbColour, ...]
    flow_regressor: FlowRegressor
    # Sketches only: (2, 4) rows of (cheek brightness, R, G, B) for the darkest and palest cheeks.
    skin_colour_by_shade: FloatArray
    # Line drawings only: the drawing nearest to the set's mean.
    typical_drawing: UInt8Array
    # `features` in the layout of the patch search.
    bank: PatchBank


def load_exemplars(training: TrainingSet, source: Kind, progress: ProgressCallback) -> Exemplars:
    """Return the exemplars for converting from `source`, from the disk cache if possible."""

    def compute_arrays() -> NamedArrays:
        complete = ensure_line_drawings(training, progress) if source is Kind.LINES else training
        return compute_exemplar_arrays(complete.examples, source, progress)

    large_crop_kinds = [sorted(example.large_luma_loaders) for example in training.examples]
    cache_key = ("studio", training.fingerprint, source, large_crop_kinds)
    arrays = load_or_compute(cache_key, compute_arrays)
    stacks = {name: _append_mirror_images(arrays[name]) for name in STACK_NAMES}
    if source is Kind.LINES:
        # Mirroring negates the diagonal orientation, which is stored with an offset of 128.
        diagonal = stacks["features"][len(training) :, ..., DIAGONAL_ORIENTATION_CHANNEL]
        diagonal[:] = 255 - diagonal.clip(min=1) + 1
    for stack in stacks.values():
        stack.flags.writeable = False
    return Exemplars(
        person_count=len(training),
        **stacks,
        palette=tuple(map(tuple, arrays["palette"].tolist())),
        flow_regressor=FlowRegressor(arrays["keys"], arrays["flows"]),
        skin_colour_by_shade=arrays["skin_colour_by_shade"],
        typical_drawing=arrays["typical_drawing"],
        bank=PatchBank(stacks["features"]),
    )


def _append_mirror_images(stack: UInt8Array) -> UInt8Array:
    if len(stack) > MAX_MIRRORED_FACE_COUNT:
        return stack
    # NumPy copies one void element per pixel much faster than separate channels.
    pixels = stack.view(f"V{stack.shape[-1]}")
    return np.concatenate([pixels, pixels[:, :, ::-1]]).view(np.uint8)
