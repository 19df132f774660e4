"""Every feature through the Python API."""

from pathlib import Path

from sketchstudio import build_lineup, write_lineup, write_openraster, write_poster
from sketchstudio.cases.case import Case
from sketchstudio.cases.report import write_report
from sketchstudio.evaluation.comparison import Comparer
from sketchstudio.evaluation.entrants import TO_SKETCH, Entrant
from sketchstudio.evaluation.plans import seeded_split
from sketchstudio.evaluation.quality import measure_quality
from sketchstudio.evaluation.trials import on_face
from sketchstudio.imaging.face import Kind
from sketchstudio.imaging.face_loader import load_face
from sketchstudio.recognition.matchers import fit_matcher
from sketchstudio.recognition.search import Searcher, open_gallery
from sketchstudio.synthesis.converter import Converter
from sketchstudio.training.loader import open_set
from tests.benchmarks.datasets import import_training_set
from tests.benchmarks.measurement import get_peak_megabytes
from tests.benchmarks.speed.features.workload import (
    COMPARED_METHODS,
    SAMPLE_LINES,
    SAMPLE_SKETCH,
    Feature,
    Measurements,
    Workload,
    time_actions,
)


class ApiDriver:
    converter: Converter
    searcher: Searcher
    case: Case

    def __init__(self, workload: Workload) -> None:
        self.workload = workload

    def import_training_set(self) -> None:
        self.converter = Converter(import_training_set("training", self.workload.set_directory))

    def convert_file(self, path: Path, target: str, method: str) -> None:
        result = self.converter.convert(path, to=target, method=method)
        result.save(self.workload.output_directory / "result.png")

    def convert_batch(self) -> None:
        directories = self.workload.batch_directory, self.workload.output_directory
        for outcome in self.converter.convert_files(*directories, to="sketch"):
            assert not outcome.error, outcome.error

    def compare_methods(self) -> None:
        trial = on_face(self.converter.training, load_face(SAMPLE_LINES), Kind.PHOTO)
        comparer = Comparer()
        for method in COMPARED_METHODS:
            comparer.attempt(trial, Entrant.of(method))

    def enrol_gallery(self) -> None:
        gallery = open_gallery(self.workload.gallery_directory)
        self.searcher = Searcher(gallery, fit_matcher(self.converter.training))
        self.search_gallery()

    def search_gallery(self) -> None:
        self.match = self.searcher.search(load_face(SAMPLE_SKETCH)).matches[0]

    def export_lineup(self) -> None:
        write_lineup(build_lineup(self.searcher, self.match), self.workload.lineup_path)

    def export_layers(self) -> None:
        write_openraster(self.case.get_composite(), self.workload.layers_path)

    def export_poster(self) -> None:
        write_poster(self.case.get_composite(), self.workload.poster_path, reference="1")

    def load_case(self) -> None:
        self.case = Case.open(self.workload.case_path)

    def save_case(self) -> None:
        self.case.save(self.workload.case_path)

    def export_report(self) -> None:
        write_report(self.case, self.workload.report_path)

    def evaluate_methods(self) -> None:
        plan = seeded_split(open_set(self.workload.evaluation_directory))
        measure_quality(plan, directions=[TO_SKETCH])


def measure_api(workload: Workload) -> Measurements:
    driver = ApiDriver(workload)
    actions = workload.create_conversion_actions(driver.convert_file) | {
        Feature.IMPORT_SET: driver.import_training_set,
        Feature.BATCH: driver.convert_batch,
        Feature.COMPARE: driver.compare_methods,
        Feature.ENROL: driver.enrol_gallery,
        Feature.SEARCH: driver.search_gallery,
        Feature.OPEN_CASE: driver.load_case,
        Feature.SAVE_CASE: driver.save_case,
        Feature.REPORT: driver.export_report,
        Feature.LINEUP: driver.export_lineup,
        Feature.LAYERS: driver.export_layers,
        Feature.POSTER: driver.export_poster,
        Feature.EVALUATE: driver.evaluate_methods,
    }
    return Measurements(time_actions(actions), get_peak_megabytes())
