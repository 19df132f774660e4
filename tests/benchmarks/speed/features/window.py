"""Every feature through the main window."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from sketchstudio.gui.case.lineup.dialog import LineupDialog
from sketchstudio.gui.compare.page import ComparePage
from sketchstudio.gui.composite.poster_dialog import PosterDialog
from sketchstudio.gui.convert.batch_dialog import BatchDialog
from sketchstudio.gui.evaluate.page import EvaluatePage
from sketchstudio.gui.main_window import MainWindow
from sketchstudio.gui.training_sets.import_dialog import ImportDialog
from tests.benchmarks.event_loop import open_window, select_method, wait_until_idle
from tests.benchmarks.measurement import get_peak_megabytes
from tests.benchmarks.speed.features.workload import (
    COMPARED_METHODS,
    Feature,
    Measurements,
    Workload,
    time_actions,
)


class WindowDriver:
    """Each method returns when the window is idle again."""

    def __init__(self, window: MainWindow, workload: Workload) -> None:
        self.window, self.workload = window, workload

    def import_training_set(self) -> None:
        self.window.training_set_actions.import_action.trigger()
        dialog = self.window.findChild(ImportDialog)
        assert isinstance(dialog, ImportDialog)
        dialog.add_path(self.workload.set_directory)
        wait_until_idle(self.window)
        dialog.import_button.click()
        wait_until_idle(self.window)
        loaded_set = self.window.session.training_set_model.loaded_set
        assert loaded_set and loaded_set.name == self.workload.set_directory.name

    def open_path(self, path: Path) -> None:
        self.window.session.file_actions.open_paths([path])
        wait_until_idle(self.window)

    def convert_file(self, path: Path, _target: str, method: str) -> None:
        """The window infers the target from the kind of the image at `path`."""
        self.open_path(path)
        if self.window.session.parameter_panel.method_combo.currentData() != method:
            select_method(self.window, method)
            wait_until_idle(self.window)

    def convert_batch(self) -> None:
        self.window.session.file_actions.open_paths([self.workload.batch_directory])
        dialog = self.window.findChild(BatchDialog)
        assert isinstance(dialog, BatchDialog)
        dialog.start_button.click()
        wait_until_idle(self.window)
        dialog.close()

    def compare_methods(self) -> None:
        self.window.workspaces.switch_to("Compare")
        page: ComparePage = self.window.lazy_pages.compare_page.get_page()
        page.show_methods(COMPARED_METHODS)
        wait_until_idle(self.window)

    def enrol_gallery(self) -> None:
        self.window.workspaces.switch_to("Search")
        self.window.search_page.gallery_bar.add_directory(self.workload.gallery_directory)
        wait_until_idle(self.window)
        self.search_gallery()

    def search_gallery(self) -> None:
        self.window.search_page.search_action.trigger()
        wait_until_idle(self.window)

    def load_case(self) -> None:
        self.window.case_actions.confirm_unsaved_changes = lambda callback, *_: (
            callback()
        )  # skips the save prompt
        self.open_path(self.workload.case_path)

    def save_case(self) -> None:
        self.window.case_actions.save_action.trigger()
        wait_until_idle(self.window)

    def export_report(self) -> None:
        self.window.case_actions.report_action.trigger()
        self.save_to_path(self.workload.report_path)

    def export_lineup(self) -> None:
        self.window.search_page.results_view.comparison_view.shortlist_action.trigger()
        self.window.case_panel.lineup_requested.emit(self.window.case_controller.case.shortlist[0])
        wait_until_idle(self.window)
        self.window.findChild(LineupDialog).save_button.click()
        self.save_to_path(self.workload.lineup_path)

    def export_layers(self) -> None:
        self.window.workspaces.switch_to("Draw")
        self.window.composite_actions.layers_action.trigger()
        self.save_to_path(self.workload.layers_path)

    def export_poster(self) -> None:
        self.window.composite_actions.poster_action.trigger()
        self.window.findChild(PosterDialog).save_button.click()
        self.save_to_path(self.workload.poster_path)

    def save_to_path(self, path: Path) -> None:
        """Answer the open file dialog with `path`."""
        (dialog,) = (child for child in self.window.findChildren(QFileDialog) if child.isVisible())
        dialog.fileSelected.emit(str(path))
        dialog.close()
        wait_until_idle(self.window)
        assert path.exists()

    def evaluate_methods(self) -> None:
        self.window.workspaces.switch_to("Evaluate")
        self.window.session.training_set_model.load_sets(str(self.workload.evaluation_directory))
        wait_until_idle(self.window)
        page: EvaluatePage = self.window.lazy_pages.evaluate_page.get_page()
        page.form.direction_combo.setCurrentText("Photo to sketch")
        page.run_button.click()
        wait_until_idle(self.window)
        assert page.result_tabs


def measure_window(workload: Workload) -> Measurements:
    window = open_window()
    wait_until_idle(window)
    driver = WindowDriver(window, workload)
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
    try:
        return Measurements(time_actions(actions), get_peak_megabytes())
    finally:
        window.close_without_prompt()
