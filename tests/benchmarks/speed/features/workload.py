"""The features that are timed through each interface, and their input files."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path

from PIL import Image

from sketchstudio.cases.canvas import Canvas
from sketchstudio.cases.case import Case
from sketchstudio.imaging.face import Kind
from sketchstudio.utils.filesystem import get_resource_path
from tests.benchmarks.datasets import create_random_drawing, write_shifted_copies
from tests.benchmarks.measurement import measure_seconds

COMPARED_METHODS = ["lle", "mrf", "mwf"]
SAMPLE_PHOTO = get_resource_path("samples/photo-1.jpg")
SAMPLE_SKETCH = get_resource_path("samples/sketch-1.jpg")
SAMPLE_LINES = get_resource_path("samples/lines-1.png")


class Feature(Enum):
    """A table row. Features run in this order, and each depends on the state of earlier ones."""

    IMPORT_SET = ("import set", 60, "faces")
    FIRST_PHOTO = ("first photo", 60, "faces")
    NEXT_PHOTO = ("next photo", 60, "faces")
    PENCIL = ("large photo with `pencil`", 2, "megapixels")
    LARGE_PHOTO = ("large photo", 2, "megapixels")
    BATCH = ("batch", 20, "images")
    NEURAL = ("large drawing with `neural`", 2, "megapixels")
    FIRST_DRAWING = ("first drawing", 60, "faces")
    NEXT_DRAWING = ("next drawing", 60, "faces")
    TRANSDUCTIVE = ("first with `transductive`", 60, "faces")
    LINE_MRF = ("first with `line-mrf`", 60, "faces")
    COMPARE = ("compare", 60, "faces")
    ENROL = ("enrol", 100, "photos")
    SEARCH = ("search", 100, "photos")
    LINEUP = ("line-up", 100, "photos")
    OPEN_CASE = ("open case", 200, "strokes")
    SAVE_CASE = ("save case", 200, "strokes")
    REPORT = ("report", 200, "strokes")
    LAYERS = ("export layers", 200, "strokes")
    POSTER = ("poster", 200, "strokes")
    EVALUATE = ("evaluate", 10, "faces")

    def __init__(self, label: str, base_size: int, size_unit: str) -> None:
        self.label, self.base_size, self.size_unit = label, base_size, size_unit


Actions = dict[Feature, Callable[[], object]]


@dataclass(frozen=True)
class Measurements:
    seconds: dict[Feature, float]
    peak_megabytes: float


class Workload:
    """The paths of the input files in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.set_directory = directory / "people"
        self.evaluation_directory = directory / "evaluation"
        self.batch_directory = directory / "batch/photos"
        self.gallery_directory = directory / "gallery/photos"
        self.output_directory = directory / "output"
        self.large_photo_path = directory / "large.jpg"
        self.large_drawing_path = directory / "large.png"
        self.case_path = directory / "a.sketchcase"
        self.report_path = self.output_directory / "report.pdf"
        self.lineup_path = self.output_directory / "line-up.pdf"
        self.layers_path = self.output_directory / "layers.ora"
        self.poster_path = self.output_directory / "poster.pdf"

    def write_inputs(self, sizes: dict[Feature, int]) -> None:
        for feature, directory, kinds in (
            (Feature.IMPORT_SET, self.set_directory, list(Kind)),
            (Feature.EVALUATE, self.evaluation_directory, list(Kind)),
            (Feature.BATCH, self.batch_directory.parent, [Kind.PHOTO]),
            (Feature.ENROL, self.gallery_directory.parent, [Kind.PHOTO]),
        ):
            write_shifted_copies(get_resource_path("starter"), directory, sizes[feature], kinds)
        width = round(math.sqrt(sizes[Feature.LARGE_PHOTO] * 1e6 * 4 / 5))
        large_photo = Image.open(get_resource_path("samples/photo-3.jpg")).resize(
            (width, width * 5 // 4)
        )
        large_photo.save(self.large_photo_path)
        Image.open(SAMPLE_LINES).resize(large_photo.size).save(self.large_drawing_path)
        Case(canvas=Canvas.of(create_random_drawing(sizes[Feature.OPEN_CASE]))).save(self.case_path)
        self.output_directory.mkdir()

    def create_conversion_actions(self, convert: Callable[[Path, str, str], object]) -> Actions:
        """Return the single-image features. `convert` takes a path, a target and a method."""
        drawing_path = self.set_directory / "lines/0001.png"
        arguments = {
            Feature.FIRST_PHOTO: (SAMPLE_PHOTO, "sketch", "studio"),
            Feature.NEXT_PHOTO: (get_resource_path("samples/photo-2.jpg"), "sketch", "studio"),
            Feature.LARGE_PHOTO: (self.large_photo_path, "sketch", "studio"),
            Feature.PENCIL: (self.large_photo_path, "sketch", "pencil"),
            Feature.NEURAL: (self.large_drawing_path, "photo", "neural"),
            Feature.FIRST_DRAWING: (SAMPLE_LINES, "photo", "studio"),
            Feature.NEXT_DRAWING: (drawing_path, "photo", "studio"),
            Feature.TRANSDUCTIVE: (SAMPLE_PHOTO, "sketch", "transductive"),
            Feature.LINE_MRF: (SAMPLE_LINES, "photo", "line-mrf"),
        }
        return {feature: partial(convert, *values) for feature, values in arguments.items()}


def time_actions(actions: Actions) -> dict[Feature, float]:
    return {feature: measure_seconds(actions[feature]) for feature in Feature if feature in actions}
