"""The models, workers and views of one input, training set and method."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings
from PySide6.QtWidgets import QWidget

from sketchstudio.gui.canvas.pane import CanvasPane
from sketchstudio.gui.convert.page import ConvertPage
from sketchstudio.gui.convert.parameter_panel import ParameterPanel
from sketchstudio.gui.inspection.atoms_panel import AtomsPanel
from sketchstudio.gui.inspection.candidates_panel import CandidatesPanel
from sketchstudio.gui.inspection.objective_panel import ObjectivePanel
from sketchstudio.gui.inspection.qp_panel import QpPanel
from sketchstudio.gui.inspection.search_window_panel import SearchWindowPanel
from sketchstudio.gui.io.file_actions import FileActions
from sketchstudio.gui.models.canvas_model import CanvasModel
from sketchstudio.gui.models.document import Document
from sketchstudio.gui.models.parameter_model import ParameterModel
from sketchstudio.gui.models.run_history import RunHistory
from sketchstudio.gui.models.synthesis_controller import SynthesisController
from sketchstudio.gui.models.training_set_model import TrainingSetModel
from sketchstudio.gui.models.view_state import ViewState
from sketchstudio.gui.widgets.playback_bar import PlaybackBar
from sketchstudio.gui.workers.jobs import JobManager, JobSlot
from sketchstudio.gui.workers.live_synthesis import LiveSynthesis

if TYPE_CHECKING:
    from sketchstudio.gui.compare.page import ComparePage


class Session(QObject):
    """Creates and connects one set of models, workers and views.

    The lessons have a separate session, so that they cannot modify the user's work.
    """

    def __init__(self, window: QWidget, shared: FileActions | QSettings, *, aligned: bool) -> None:
        """`shared` is the main session's `FileActions`, or the settings to create them from."""
        super().__init__(window)
        self.jobs, self.live_synthesis = JobManager(self), LiveSynthesis(self)
        self.document = Document(self, self.jobs, aligned=aligned)
        self.training_set_model = TrainingSetModel(self, self.jobs, aligned=aligned)
        self.parameter_model = ParameterModel(self)
        self.canvas_model = CanvasModel(self, self.jobs, self.parameter_model)
        self.view_state = ViewState(self, self.document, self.canvas_model)
        self.run_history = RunHistory(self, self.live_synthesis)

        self.playback_bar = PlaybackBar(self.run_history)
        self.parameter_panel = ParameterPanel(self.parameter_model)
        if isinstance(shared, QSettings):
            shared = FileActions(window, self.document, self.run_history, shared)
        self.file_actions = shared
        self.canvas_pane = CanvasPane(self.canvas_model, self.training_set_model, self.jobs, shared)
        self.convert_page = ConvertPage(
            self.view_state,
            self.run_history,
            self.canvas_pane,
            self.playback_bar,
            shared.open_action,
        )
        self.objective_panel = ObjectivePanel(self.run_history)
        self.candidates_panel = CandidatesPanel()
        self.search_window_panel = SearchWindowPanel()
        self.qp_panel = QpPanel()
        self.atoms_panel = AtomsPanel()

        # Created after the views, so that their slots run first when the input source switches.
        self.synthesis_controller = SynthesisController(
            self.view_state,
            self.training_set_model,
            self.parameter_model,
            self.run_history,
            self.live_synthesis,
            self.jobs,
        )
        self.status_text = ""  # the latest synthesis status, for the status bar
        self.synthesis_controller.status_changed.connect(self._store_status)
        self.synthesis_controller.busy_changed.connect(self.convert_page.show_busy)
        self.synthesis_controller.warning_raised.connect(self.convert_page.banner.show_message)
        self.synthesis_controller.warning_resolved.connect(self.convert_page.banner.clear_message)
        self.synthesis_controller.preparation_cancelled.connect(self._show_resume_banner)
        self.jobs.job_failed.connect(self.convert_page.banner.show_message)
        self.training_set_model.error_changed.connect(self.convert_page.banner.show_message)
        for panel in (
            self.candidates_panel,
            self.search_window_panel,
            self.qp_panel,
            self.atoms_panel,
        ):
            self.convert_page.patch_changed.connect(panel.show_patch)

    @property
    def detail_panels(self) -> dict[str, QWidget]:
        """The panels that show details of the selected patch, by dock title."""
        return {
            "Region": self.search_window_panel,
            "Programme": self.qp_panel,
            "Atoms": self.atoms_panel,
        }

    @property
    def is_idle(self) -> bool:
        """Whether no job, run, debounce timer or view notification is pending."""
        is_pending = self.live_synthesis.is_running or self.canvas_model.is_debouncing
        return (
            self.jobs.is_idle and not is_pending and not self.run_history.has_pending_notification
        )

    def is_converting(self) -> bool:
        """Return whether an image is being opened or converted. Any thread may call it."""
        is_running = self.live_synthesis.is_running and not self.run_history.is_paused
        return is_running or self.jobs.has_job(JobSlot.IMAGE)

    def create_compare_page(self) -> ComparePage:
        """Import and create a Compare page that uses this session's models."""
        from sketchstudio.gui.compare.page import ComparePage

        return ComparePage(
            self.jobs,
            self.training_set_model,
            self.document,
            self.parameter_model,
            self.file_actions,
        )

    def shut_down(self) -> None:
        """Cancel all background work and join its threads."""
        self.jobs.shut_down()
        self.live_synthesis.shut_down()

    def _store_status(self, status_text: str) -> None:
        self.status_text = status_text

    def _show_resume_banner(self, message: str) -> None:
        self.convert_page.banner.show_message(
            message, "Resume", self.synthesis_controller.restart_run
        )
