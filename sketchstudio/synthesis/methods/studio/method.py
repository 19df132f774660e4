"""The `studio` method's parameters and pipeline. See docs/methods/studio.md."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from sketchstudio.errors import SketchStudioError
from sketchstudio.imaging.face import FRAME_LANDMARKS, Face, Kind
from sketchstudio.imaging.optical_flow import warp_planes
from sketchstudio.progress import ProgressCallback, ignore_progress
from sketchstudio.synthesis.method import Method, Step
from sketchstudio.synthesis.methods.appearance_parameters import (
    MIN_TAGGED_FACE_COUNT,
    AppearanceParameters,
    TagFilter,
)
from sketchstudio.synthesis.methods.studio.exemplars import Exemplars, load_exemplars
from sketchstudio.synthesis.methods.studio.input_model import InputModel
from sketchstudio.synthesis.methods.studio.line_input_model import LineInputModel
from sketchstudio.synthesis.methods.studio.photo_input_model import PhotoInputModel
from sketchstudio.synthesis.methods.studio.preprocessing import TARGET_BY_SOURCE
from sketchstudio.synthesis.methods.studio.rendering import RenderStage, StudioRenderer
from sketchstudio.synthesis.methods.studio.sketch_input_model import SketchInputModel
from sketchstudio.synthesis.methods.studio.sketch_rendering import SketchRenderer
from sketchstudio.synthesis.methods.studio.steps import StudioStep
from sketchstudio.synthesis.methods.studio.weight_solver import solve_patch_weights
from sketchstudio.synthesis.methods.variations import VARIATION_HELP, Variation
from sketchstudio.synthesis.parameters import declare_parameter
from sketchstudio.synthesis.patches.grid import PatchGrid
from sketchstudio.synthesis.patches.search import PatchBank, PatchMatches, search_patches
from sketchstudio.synthesis.patches.stitching import StitchMode, mix_candidates, stitch_patches
from sketchstudio.training.training_set import TrainingSet, stack_images
from sketchstudio.utils.array_types import UInt8Array
from sketchstudio.utils.memo import LastValueCache

# A face takes about 1 MB of memory per source kind.
MAX_FACE_COUNT = 600
# The ratio of the patch sizes at a `realism` of 1 and of 0. Larger patches fit the input less.
PATCH_SIZE_RATIO = 3
INPUT_MODEL_CLASSES: dict[Kind, type[InputModel]] = {
    Kind.PHOTO: PhotoInputModel,
    Kind.SKETCH: SketchInputModel,
    Kind.LINES: LineInputModel,
}


@dataclass(frozen=True, kw_only=True)
class StudioParameters(AppearanceParameters):
    """The parameters of `studio`."""

    tags: TagFilter = declare_parameter(
        TagFilter(), "Examples", "Use only the training faces that have these tags."
    )
    share: float = declare_parameter(
        0.2,
        "Share limit",
        "Maximum fraction of the inner face that one training person may contribute.",
        limits=(0.05, 1),
    )
    variation: Variation = declare_parameter(Variation(), "Variation", VARIATION_HELP)


class StudioMethod(Method[StudioParameters]):
    """Mixes registered training patches, and adds the input detail that they cannot reconstruct."""

    name = "studio"
    title = "Studio"
    parameter_class = StudioParameters
    directions = frozenset(TARGET_BY_SOURCE.items())
    is_published = False
    shaded_lines_kind = Kind.LINES

    @classmethod
    def warm_up_kernels(cls) -> None:
        images, grid = stack_images([np.zeros((16, 16), np.uint8)]), PatchGrid(16, 16, 4, 2)
        matches = search_patches(images[0], PatchBank(images), grid, search_radius=1)
        solution = solve_patch_weights(
            images[0],
            images,
            matches,
            is_eligible=np.ones(1, bool),
            person_biases=None,
            neighbour_count=1,
            ridge=1,
            locality=0,
            max_contribution=1,
        )
        patches = mix_candidates(images, solution.candidates, solution.weights)
        stitch_patches(patches, grid, mode=StitchMode.BLEND)
        warp_planes(*np.zeros((2, 2, 4, 4), np.float32))

    def get_preparation_key(self, parameters: StudioParameters) -> Hashable:
        return self.source, parameters.tags if len(self.training) > MAX_FACE_COUNT else None

    def prepare(
        self, parameters: StudioParameters, progress: ProgressCallback = ignore_progress
    ) -> Exemplars:
        load = partial(load_exemplars, self._select_faces(parameters), self.source, progress)
        return self.get_or_compute("exemplars", self.get_preparation_key(parameters), load)

    def run(self, image: UInt8Array, parameters: StudioParameters) -> Iterator[Step]:
        return self.run_on_face(Face(image, self.source, FRAME_LANDMARKS), parameters)

    def run_on_face(self, face: Face, parameters: StudioParameters) -> Iterator[Step]:
        image = face.image
        variation, has_variation = parameters.variation, parameters.variation != "0"
        if has_variation and self.source is not Kind.PHOTO:
            image = variation.warp_drawing(image)
        training = self._select_faces(parameters)
        is_eligible = _match_tags(training, parameters.tags)
        exemplars = self.prepare(parameters)
        input_model = self.get_or_compute(
            "input_model",
            (image.tobytes(), self.get_preparation_key(parameters)),
            lambda: INPUT_MODEL_CLASSES[self.source](image, exemplars),
        )
        config, grid = input_model.config, _build_grid(input_model, parameters.realism)
        person_biases = (
            variation.sample_person_biases(grid, exemplars.person_count) if has_variation else None
        )
        patch_weights = solve_patch_weights(
            input_model.query,
            exemplars.features,
            self._search_patches(input_model, exemplars, grid),
            is_eligible=is_eligible,
            person_biases=person_biases,
            neighbour_count=config.neighbour_count,
            ridge=config.ridge,
            locality=config.locality,
            max_contribution=parameters.share,
        )
        residual_gain = 2 * (1 - parameters.realism)
        colours = [value.colour for value in (parameters.skin, parameters.hair, parameters.eyes)]
        arguments = patch_weights, residual_gain, colours
        if isinstance(input_model, PhotoInputModel):
            renderer: StudioRenderer = SketchRenderer(exemplars, input_model, *arguments, face)
        else:
            renderer = StudioRenderer(exemplars, input_model, *arguments)
        for stage in RenderStage:
            yield StudioStep(renderer, training, self.source, stage.value)

    @cached_property
    def _search_cache(self) -> LastValueCache[tuple[UInt8Array, PatchMatches]]:
        """The previous query and its matches, keyed by the exemplars, grid and search radius."""
        return LastValueCache()

    def _search_patches(
        self, input_model: InputModel, exemplars: Exemplars, grid: PatchGrid
    ) -> PatchMatches:
        """Search only the patches that differ from the previous query, as after one stroke."""
        key = exemplars, grid, input_model.config.search_radius
        matches = search_patches(
            input_model.query,
            exemplars.bank,
            grid,
            search_radius=input_model.config.search_radius,
            previous=self._search_cache.get(key),
        )
        self._search_cache.set(key, (input_model.query, matches))
        return matches

    def _select_faces(self, parameters: StudioParameters) -> TrainingSet:
        """Return the set or, above `MAX_FACE_COUNT` faces, an even sample of the tagged ones."""

        def select_subset() -> TrainingSet:
            if len(self.training) <= MAX_FACE_COUNT:
                return self.training
            tagged = compress(self.training.examples, _match_tags(self.training, parameters.tags))
            return replace(self.training, examples=tuple(tagged)).sample_evenly(MAX_FACE_COUNT)

        return self.get_or_compute("faces", self.get_preparation_key(parameters), select_subset)


def _build_grid(input_model: InputModel, realism: float) -> PatchGrid:
    """Return the patch grid over the input's feature map."""
    config, (height, width, _) = input_model.config, input_model.query.shape
    stride = round(config.stride * PATCH_SIZE_RATIO ** (realism - 0.5))
    patch_size = config.strides_per_patch * stride
    return PatchGrid(height, width, patch_size, patch_size - stride)


def _match_tags(training: TrainingSet, tags: TagFilter) -> NDArray[np.bool_]:
    """Return whether each face of `training` satisfies `tags`.

    Raise `SketchStudioError` if the filter leaves fewer than `MIN_TAGGED_FACE_COUNT` faces.
    """
    is_match = np.array([tags.is_satisfied_by(example.tags) for example in training.examples])
    if not is_match.all() and is_match.sum() < MIN_TAGGED_FACE_COUNT:
        raise SketchStudioError(
            f"Only {is_match.sum()} faces of {training.name} have the tags {tags}, but at least "
            f"{MIN_TAGGED_FACE_COUNT} are required. Use fewer tags, or tag more faces."
        )
    return is_match
