"""Base classes of the synthesis methods and of the steps that they yield."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from sketchstudio.imaging.face import HEIGHT, WIDTH, Face, Kind
from sketchstudio.imaging.filters import upsample_image
from sketchstudio.imaging.io.svg import VectorDrawing
from sketchstudio.progress import ProgressCallback, ignore_progress
from sketchstudio.synthesis.diagnostics import Donors, OutputPatches, Residuals, SearchRegion
from sketchstudio.synthesis.parameters import Parameters
from sketchstudio.synthesis.patches.grid import PatchGrid
from sketchstudio.training.training_set import TrainingSet
from sketchstudio.utils.array_types import UInt8Array
from sketchstudio.utils.memo import LastValueCache

# Side length, in pixels, of the grid cells that stand in for patches in whole-image methods.
CELL_SIZE = 10


@dataclass(frozen=True, eq=False)
class Candidate:
    """A pair of source and target patches that may contribute to one output patch."""

    face: str  # name of the training face, or a list of dictionary atoms
    source_image: UInt8Array | None  # the whole source image of that face
    corner: tuple[int, int] | None  # (x, y) of the patch in `source_image`
    source: UInt8Array
    target: UInt8Array
    difference: float  # distance from `source` to the input patch, in the method's metric
    weight: float


class Step(ABC):
    """The state of a run after one iteration. Diagnostic data is computed on request."""

    iteration_noun: ClassVar[str]  # display name of one iteration
    weight_noun: ClassVar[str]  # display name of a candidate's weight
    export_scale: ClassVar[int] = 2  # the `scale` that the window exports by default
    # Whether the output is stitched from the patches of `grid`, which `pieces` then returns.
    is_patch_based: ClassVar[bool] = True
    # Whether an iteration solves the red patches of `grid` and then the black ones.
    is_red_black_sweep: ClassVar[bool] = False
    number: int  # iteration index; 0 is the initial state
    grid: PatchGrid
    converged: bool = False
    last: bool = False
    caption: str = ""  # description of the step, for methods whose steps differ in purpose
    # Name of the person who contributes most to the inner face, and the fraction contributed.
    largest_share: tuple[str, float] | None = None
    drawing: VectorDrawing | None = None  # the strokes, if the output is a line drawing

    @property
    @abstractmethod
    def picture(self) -> UInt8Array:
        """The output image of this step, at 200x250."""

    @property
    def preview(self) -> UInt8Array:
        """`picture`, or an approximation that is faster to compute."""
        return self.picture

    @cached_property
    def large(self) -> UInt8Array:
        """The output image at 400x500."""
        return upsample_image(self.picture, 2)

    def render_image(self, scale: int) -> UInt8Array:
        """Return the result at `scale` times 200x250."""
        return self.picture if scale == 1 else upsample_image(self.large, scale / 2)

    @property
    @abstractmethod
    def change(self) -> NDArray[np.float64]:
        """The RMS change of each patch in this iteration, in grey levels: (rows, columns)."""

    @property
    @abstractmethod
    def terms(self) -> dict[str, float]:
        """The terms of the objective by name. Their sum is the objective."""

    @abstractmethod
    def candidates(self, patch_index: int) -> list[Candidate]:
        """Return the candidates of the patch `patch_index` of `grid`, closest match first."""

    def render_descriptor(self, patch_index: int) -> list[UInt8Array]:
        """Return images of the input patch's descriptor, or [] if pixels are matched."""
        return []

    # The following methods return None where they do not apply to the synthesis method.

    def pieces(self) -> OutputPatches | None:
        """Return the output patches before stitching."""
        return None

    def residuals(self) -> Residuals | None:
        """Return the reconstruction error of each input patch."""
        return None

    def donors(self) -> Donors | None:
        """Return the training person with the largest weight in each patch."""
        return None

    def search_region(
        self, patch_index: int, rank: int, image: UInt8Array, parameters: Any
    ) -> SearchRegion | None:
        """Return the search costs in the face of `candidates(patch_index)[rank]`.

        `image` and `parameters` must be those of the run.
        """
        return None


class SingleStep(Step):
    """The only step of a method without iterations, patches or an objective."""

    number = 0
    last = True
    iteration_noun = "step"
    weight_noun = "weight"
    is_patch_based = False
    grid = PatchGrid(HEIGHT, WIDTH, CELL_SIZE, 0)

    def __init__(self, image: UInt8Array) -> None:
        self._image = image

    @property
    def picture(self) -> UInt8Array:
        return self._image

    @property
    def change(self) -> NDArray[np.float64]:
        return np.zeros(self.grid.shape)

    @property
    def terms(self) -> dict[str, float]:
        return {}

    def candidates(self, patch_index: int) -> list[Candidate]:
        return []


def limit_steps(steps: Iterator[Step], iteration_limit: int) -> Iterator[Step]:
    """Yield `steps` until one has converged or reaches `iteration_limit`, and set `last`."""
    for step in steps:
        step.last = step.converged or step.number == iteration_limit
        yield step
        if step.last:
            return


class Method[ParametersT: Parameters](ABC):
    """A synthesis algorithm bound to a training set and a source and target kind.

    An instance caches intermediate results, and reuses those that remain valid in the next run.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    parameter_class: ClassVar[type[Parameters]]
    directions: ClassVar[frozenset[tuple[Kind, Kind]]]  # (source, target)
    # Whether the parameters have reference values from a paper.
    is_published: ClassVar[bool] = True
    # If False, the method needs no preparation and never reads `training`.
    needs_training_set: ClassVar[bool] = True
    has_kernels: ClassVar[bool] = True  # whether it uses numba
    # The kind assigned to an input that consists of a few lines with some shading.
    shaded_lines_kind: ClassVar[Kind] = Kind.SKETCH

    def __init__(self, get_training: Callable[[], TrainingSet], source: Kind, target: Kind) -> None:
        self._get_training = get_training
        self.source = source
        self.target = target
        self._caches: dict[str, LastValueCache[Any]] = {}

    @cached_property
    def training(self) -> TrainingSet:
        """The training set, opened on first access."""
        return self._get_training()

    @classmethod  # noqa: B027, because a method may have no kernels
    def warm_up_kernels(cls) -> None:
        """Call each of the method's kernels with the argument types of real runs."""

    def get_provenance(self) -> dict[str, str]:
        """Return the entries of a result's record that identify the training data."""
        if not self.needs_training_set:
            return {}
        training = self._get_training()
        return {"set": training.name, "set_fingerprint": training.fingerprint}

    def get_preparation_key(self, parameters: ParametersT) -> Hashable:
        """Return the values, other than the training set, that `prepare` depends on."""
        return self.source, self.target

    def prepare(
        self, parameters: ParametersT, progress: ProgressCallback = ignore_progress
    ) -> object:
        """Do the slow preprocessing of the set, which `run` otherwise does without progress."""
        return None

    @abstractmethod
    def run(self, image: UInt8Array, parameters: ParametersT) -> Iterator[Step]:
        """Yield the steps of synthesis from the aligned `image`. Stop iterating to cancel."""

    def run_on_face(self, face: Face, parameters: ParametersT) -> Iterator[Step]:
        """Like `run`. A method that reads the source image of `face` overrides this."""
        return self.run(face.image, parameters)

    def get_or_compute[Value](self, slot: str, key: object, compute: Callable[[], Value]) -> Value:
        """Return the value cached in `slot` under `key`, or else cache and return `compute()`."""
        return self._caches.setdefault(slot, LastValueCache()).get_or_compute(key, compute)
