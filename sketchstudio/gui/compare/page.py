"""The Compare page, which connects the selection controls, the controller and the tiles."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup, QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from sketchstudio.errors import SketchStudioError
from sketchstudio.evaluation.entrants import Entrant
from sketchstudio.gui.compare import captions
from sketchstudio.gui.compare.controller import ComparisonController
from sketchstudio.gui.compare.input_bar import InputBar
from sketchstudio.gui.compare.sweep_bar import SweepBar
from sketchstudio.gui.compare.tile_grid import ZOOM_FACTOR, TileGrid
from sketchstudio.gui.io.figure_export import show_export_figure_dialog
from sketchstudio.gui.io.file_actions import FileActions
from sketchstudio.gui.models.document import Document
from sketchstudio.gui.models.parameter_model import ParameterModel
from sketchstudio.gui.models.training_set_model import TrainingSetModel
from sketchstudio.gui.widgets.banner import Banner
from sketchstudio.gui.widgets.factories import (
    create_action,
    create_column,
    create_container,
    create_row,
    create_tool_button,
)
from sketchstudio.gui.widgets.method_selector import MethodSelector
from sketchstudio.gui.widgets.responsive_row import create_hide_text_step, create_responsive_row
from sketchstudio.gui.workers.jobs import JobManager
from sketchstudio.gui.workspaces import WorkspacePage
from sketchstudio.synthesis.methods import METHODS
from sketchstudio.synthesis.parameters import ParameterValue

DEFAULT_METHODS = ("neural", "pencil", "studio", "transductive", "mrf", "lle", "eigen", "outline")
NARROW_COLUMN_COUNT = 6  # columns of method check boxes in a narrow window
# On shorter screens error maps are off by default, because they would make the faces too small.
MIN_ERROR_MAP_SCREEN_HEIGHT = 600


class ComparePage(QWidget, WorkspacePage):
    """Compares methods, or the values of one parameter, on one face. Runs only while visible."""

    status_changed = Signal(str)

    def __init__(
        self,
        jobs: JobManager,
        training_set_model: TrainingSetModel,
        document: Document,
        parameter_model: ParameterModel,
        file_actions: FileActions,
    ) -> None:
        super().__init__()
        self._parameter_model = parameter_model
        self.banner = Banner()
        self.tile_grid = TileGrid()
        self.controller = ComparisonController(self, jobs)
        self.figure = self.tile_grid.figure
        self.input_bar = InputBar(jobs, training_set_model, document, file_actions)
        self.method_selector = MethodSelector(len(METHODS))
        self.method_selector.set_checked_labels(DEFAULT_METHODS)
        self._label_order: list[str] = []  # as passed to `show_methods`
        # Caption prefix with the swept method and its fixed overrides. Empty outside sweep mode.
        self._sweep_prefix = ""
        self.methods_mode_action = create_action(
            self,
            "Methods",
            self._refresh,
            icon="view-column-outline",
            checkable=True,
            tooltip="Compare methods side by side",
        )
        self.sweep_mode_action = create_action(
            self,
            "Sweep",
            self._refresh,
            icon="tune-variant",
            checkable=True,
            tooltip="Run one method at several values of a parameter",
        )
        self.error_maps_action = create_action(
            self,
            "Error maps",
            self._update_tiles,
            icon="fire",
            checkable=True,
            tooltip="Show how far each pixel is from the true image",
        )
        self.paper_values_action = create_action(
            self,
            "Papers’ values",
            self._refresh,
            icon="school-outline",
            checkable=True,
            tooltip="Run the published methods without SketchStudio’s additions",
        )
        self.export_action = create_action(
            self,
            "Export figure…",
            lambda: show_export_figure_dialog(file_actions, self.figure, "comparison"),
            icon="image-move",
        )
        self.sweep_bar = SweepBar(self._build_entrant)
        self.methods_mode_action.setChecked(True)
        self.error_maps_action.setChecked(
            self.screen().availableSize().height() >= MIN_ERROR_MAP_SCREEN_HEIGHT
        )
        self._lay_out()
        for signal in (
            training_set_model.changed,
            document.face_changed,
            parameter_model.changed,
            self.input_bar.changed,
            self.method_selector.changed,
            self.sweep_bar.changed,
        ):
            signal.connect(self._refresh)
        self.input_bar.warning_raised.connect(self.banner.show_message)
        self.method_selector.validation_failed.connect(self.banner.show_message)
        self.controller.progressed.connect(self._update_tiles)
        self.controller.aborted.connect(self._on_aborted)

    def get_figure(self) -> QWidget:
        return self.figure

    def show_methods(self, names: Sequence[str]) -> None:
        """Compare `names`, in `--method` syntax and in that order, in a direction they support."""
        self.method_selector.set_checked_labels(names)
        self.input_bar.select_best_direction([Entrant.parse(name) for name in names])
        self._label_order = list(names)
        self.methods_mode_action.setChecked(True)
        self._refresh()

    def show_sweep(self, method: str, parameter: str, values: Sequence[ParameterValue]) -> None:
        """Run `method` at each of `values` of `parameter`, in a direction that it supports."""
        self.sweep_bar.set_sweep(method, parameter, values)
        self.input_bar.select_best_direction([self.sweep_bar.base_entrant])
        self.sweep_mode_action.setChecked(True)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.status_changed.emit("")
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.controller.stop()

    def _lay_out(self) -> None:
        mode_group = QActionGroup(self)
        mode_buttons = [
            create_tool_button(mode_group.addAction(action), show_text=True)
            for action in (self.methods_mode_action, self.sweep_mode_action)
        ]
        zoom_actions = [
            create_action(
                self,
                "Zoom out",
                lambda: self.tile_grid.zoom_by(1 / ZOOM_FACTOR),
                icon="magnify-minus-outline",
            ),
            create_action(
                self,
                "Zoom in",
                lambda: self.tile_grid.zoom_by(ZOOM_FACTOR),
                icon="magnify-plus-outline",
            ),
            create_action(self, "Fit", self.tile_grid.zoom_to_fit, icon="fit-to-screen-outline"),
        ]
        error_maps_button = create_tool_button(self.error_maps_action, show_text=True)
        paper_values_button = create_tool_button(self.paper_values_action, show_text=True)
        input_row = create_responsive_row(
            create_row(
                self.input_bar,
                None,
                paper_values_button,
                error_maps_button,
                *map(create_tool_button, (*zoom_actions, self.export_action)),
                spacing=2,
            ),
            create_hide_text_step(self.input_bar.ground_truth_button),
            create_hide_text_step(error_maps_button),
            create_hide_text_step(paper_values_button),
        )
        self.method_selector.variant_edit.setMaximumWidth(190)
        self._method_bar = create_container(
            create_row(
                self.method_selector, (self.method_selector.variant_edit, 9), None, spacing=12
            )
        )
        method_row = create_responsive_row(
            create_row(
                create_row(*mode_buttons, spacing=2),
                (self._method_bar, 1),
                (self.sweep_bar, 1),
                spacing=14,
            ),
            create_hide_text_step(*mode_buttons),
            lambda is_collapsed: self.method_selector.set_column_count(
                NARROW_COLUMN_COUNT if is_collapsed else len(METHODS)
            ),
        )
        self.sweep_bar.hide()
        self.controls = create_container(create_column(input_row, method_row))
        content = create_column(self.controls, (self.tile_grid, 1), margin=8)
        self.setLayout(create_column(self.banner, (content, 1), spacing=0))

    def _build_entrant(self, label: str) -> Entrant:
        """Return the entrant for `label`.

        A plain method name uses the parameter model's values. A variant uses only those in `label`.
        If `paper_values_action` is checked, the papers' values replace the defaults.
        """
        uses_paper_values = self.paper_values_action.isChecked()
        if label not in METHODS:
            return Entrant.parse(label, paper=uses_paper_values)
        parameters = self._parameter_model.get_settings().get_valid_parameters(label)
        edited_values = {
            spec.name: value
            for spec in parameters.get_specs()
            if (value := getattr(parameters, spec.name)) != spec.default
        }
        return replace(Entrant.of(label, edited_values, paper=uses_paper_values), label=label)

    def _refresh(self) -> None:
        """Update the controls and request the comparison that they describe."""
        if not self.isVisible():
            return
        is_sweep = self.sweep_mode_action.isChecked()
        self.input_bar.refresh()
        self.method_selector.set_directions([self.input_bar.direction])
        self.sweep_bar.set_direction(self.input_bar.direction)
        (self._method_bar if is_sweep else self.sweep_bar).hide()
        (self.sweep_bar if is_sweep else self._method_bar).show()
        self.banner.hide()
        self._sweep_prefix = self._format_sweep_prefix() if is_sweep else ""
        entrants = []
        try:
            entrants = (
                self.sweep_bar.build_entrants() if is_sweep else self._build_checked_entrants()
            )
        except SketchStudioError as error:
            self.banner.show_message(str(error))
        self.controller.live_method = self._parameter_model.method_name
        self.controller.request_comparison(self.input_bar.build_request(), entrants)

    def _format_sweep_prefix(self) -> str:
        swept_parameter = self.sweep_bar.parameter_combo.currentData()
        return f"{captions.format_description(self.sweep_bar.base_entrant, swept_parameter)}: "

    def _build_checked_entrants(self) -> list[Entrant]:
        checked_labels = self.method_selector.applicable_labels
        ordered_labels = [label for label in self._label_order if label in checked_labels]
        return [
            self._build_entrant(label) for label in dict.fromkeys(ordered_labels + checked_labels)
        ]

    def _update_tiles(self) -> None:
        controller, trial = self.controller, self.controller.trial
        placeholder = "Working…" if controller.is_busy else "Not run"
        contents = captions.build_reference_contents(
            trial, controller.control_scores, placeholder
        ) + [
            captions.build_result_content(
                entrant,
                controller.get_outcome(entrant),
                placeholder,
                is_sweep=bool(self._sweep_prefix),
            )
            for entrant in controller.entrants
        ]
        caption = ""
        if trial and controller.request:
            caption = self._sweep_prefix + captions.format_caption(trial, controller.request.name)
            caption += captions.format_pretrained_note(controller.entrants)
            caption += (
                "" if self._sweep_prefix else captions.format_long_overrides(controller.entrants)
            )
        self.tile_grid.set_contents(
            contents, caption, show_error_maps=self.error_maps_action.isChecked()
        )
        self.error_maps_action.setEnabled(trial is None or trial.truth is not None)
        self.export_action.setEnabled(trial is not None)
        if trial and not controller.is_busy:
            self.status_changed.emit(
                "Scroll to zoom and drag to pan: all images move together."
                if controller.control_scores
                else "For scores and error maps, open the true image or choose a face of the set."
            )

    def _on_aborted(self, message: str) -> None:
        if message:
            self.banner.show_message(message)
        else:
            self.banner.show_message("The comparison was cancelled.", "Resume", self._refresh)
