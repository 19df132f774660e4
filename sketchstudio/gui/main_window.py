"""The main window, which assembles the pages, panels and actions and connects them."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from sketchstudio.gui import runtime_tuning
from sketchstudio.gui.case.actions import CaseActions
from sketchstudio.gui.case.controller import CaseController
from sketchstudio.gui.case.lineup.controller import LineupController
from sketchstudio.gui.case.panel import CasePanel
from sketchstudio.gui.case.restore_check import CaseRestoreChecker
from sketchstudio.gui.case.search_log import SearchLogger
from sketchstudio.gui.composite.actions import CompositeActions
from sketchstudio.gui.composite.panels import create_drawing_panels
from sketchstudio.gui.convert.batch_dialog import BatchDialog
from sketchstudio.gui.convert.variations_panel import VariationsPanel
from sketchstudio.gui.dock_layouts import DockLayouts
from sketchstudio.gui.export_actions import ExportActions
from sketchstudio.gui.io.file_actions import CSV_FILTERS, get_local_paths
from sketchstudio.gui.lazy_pages import LazyPages
from sketchstudio.gui.menus import (
    MenuBuilder,
    WindowActions,
    add_tool_bar,
    create_dark_theme_action,
)
from sketchstudio.gui.models.query_sources import QuerySources
from sketchstudio.gui.navigation import SessionSwitcher, WorkspaceNavigator
from sketchstudio.gui.search.page import SearchPage
from sketchstudio.gui.session import Session
from sketchstudio.gui.training_sets.actions import TrainingSetActions
from sketchstudio.gui.training_sets.panel import TrainingSetPanel
from sketchstudio.gui.training_sets.selector import TrainingSetSelector
from sketchstudio.gui.welcome_cards import add_welcome_cards
from sketchstudio.gui.widgets.factories import create_action, create_column, create_container
from sketchstudio.gui.widgets.status_bar import StatusBar
from sketchstudio.gui.window_layout import WindowPanels, add_docks, add_workspaces
from sketchstudio.gui.workspaces import WorkspaceStack
from sketchstudio.utils import app_config
from sketchstudio.utils.filesystem import has_case_suffix

# Fits the page's tools, and leaves space for the docks on a screen 960 pixels wide.
MIN_CONVERT_PAGE_WIDTH_PIXELS = 428


class MainWindow(QMainWindow):
    """The application window. With `aligned`, inputs and directory sets are not realigned."""

    def __init__(self, *, aligned: bool = False) -> None:
        runtime_tuning.start_gc_timer()
        super().__init__()
        self.setWindowTitle("SketchStudio")
        self.setAcceptDrops(True)
        self.settings = QSettings(
            str(app_config.create_private_file("window.ini")), QSettings.Format.IniFormat
        )
        self.dark_theme_action = create_dark_theme_action(self, self.settings)
        self._is_close_confirmed = False

        self.session = session = Session(self, self.settings, aligned=aligned)
        self.status_bar = StatusBar()
        self.composite_actions = CompositeActions(
            self,
            session.canvas_model,
            session.jobs,
            session.file_actions,
            lambda: self.case_controller.case.title or self.case_controller.name,
        )
        self.lazy_pages = LazyPages(
            self,
            session,
            self.status_bar,
            self.composite_actions.poster_action,
            lambda: self.workspaces.switch_to("Draw"),
        )
        self.dock_layouts = DockLayouts(self, self.settings)
        self.workspaces = WorkspaceStack(self.dock_layouts)
        self.export_actions = ExportActions(
            self,
            session.file_actions,
            lambda: self.active_session,
            self.workspaces.collect_visible_views,
        )
        self.training_set_actions = TrainingSetActions(
            self, session.training_set_model, session.jobs, session.convert_page.banner
        )
        self.training_set_panel = TrainingSetPanel(
            session.training_set_model, self.training_set_actions
        )
        self.training_set_selector = TrainingSetSelector(session.training_set_model)
        self.drawing_panels = create_drawing_panels(
            session.canvas_model, session.jobs, session.convert_page.result_view
        )
        self.variations_panel = VariationsPanel(
            session.parameter_model, session.run_history, session.jobs
        )
        self.case_controller = CaseController(
            session.view_state, session.document, session.parameter_model, session.run_history
        )
        self.case_actions = CaseActions(
            self, self.case_controller, session.file_actions, session.jobs, self.settings
        )
        self.case_panel = CasePanel(self.case_controller, self.case_actions, session.file_actions)
        self._restore_checker = CaseRestoreChecker(
            self.case_controller, session.training_set_model, session.jobs, session.run_history
        )
        self.search_page = SearchPage(session.jobs, session.training_set_model, self.settings)
        self.query_sources = QuerySources(session.view_state, session.document, session.run_history)
        # Owned by their Qt parent, `case_controller`.
        SearchLogger(self.case_controller, self.search_page, self.query_sources)
        LineupController(
            self.case_controller,
            self.case_panel,
            self.case_actions,
            self.search_page,
            session.file_actions,
        )
        self.batch_convert_action = create_action(
            self,
            "Convert &folder…",
            lambda: self._show_batch_dialog([]),
            icon="folder-multiple-image",
            key_sequence="Ctrl+Shift+O",
        )

        self._build_layout()
        actions = self._collect_actions()
        add_tool_bar(self, actions, self.workspaces.switcher, self.training_set_selector)
        self._session_switcher = SessionSwitcher(
            self.workspaces,
            session,
            lazy_pages=self.lazy_pages,
            menu_builder=MenuBuilder(self, actions),
            status_bar=self.status_bar,
            training_set_selector=self.training_set_selector,
            case_banner=self.case_actions.banner,
        )
        self._connect_signals()
        self.workspaces.switch_to("Convert")
        session.convert_page.welcome_page.setFocus()

    def start_background_work(self, file: Path | None = None, sets: Sequence[str] = ()) -> None:
        """Start the workers, load `sets` and open `file`. Call it after the window is shown."""
        self.session.live_synthesis.start()
        self.session.training_set_model.is_from_command_line = bool(sets)
        self.session.training_set_model.load_sets(*sets, yield_while=self.session.is_converting)
        if file:
            self._restore_checker.is_set_overridden = bool(sets) and has_case_suffix(file)
            self.session.file_actions.open_paths([file])
        elif not sets and not self.settings.contains("offered_downloads"):
            self.settings.setValue("offered_downloads", True)
            self.training_set_actions.show_download_suggestion()
        self.session.synthesis_controller.warm_up()
        self.case_actions.prompt_for_recovery()

    @property
    def active_session(self) -> Session:
        """The session that the menus act on."""
        return self._session_switcher.active_session

    @property
    def is_idle(self) -> bool:
        """Whether all background work has finished and the views are up to date."""
        return all(session.is_idle for session in self.lazy_pages.sessions)

    def shut_down(self) -> None:
        """Cancel the background work of all sessions and join its threads."""
        for session in self.lazy_pages.sessions:
            session.shut_down()

    def shut_down_without_prompt(self) -> None:
        """Autosave unsaved changes for recovery if the window is still open, then shut down."""
        if self.isVisible():
            self.session.canvas_pane.view.finish_gesture()
            if self.case_controller.has_unsaved_changes:
                self.case_actions.autosaver.save_now()
            self.dock_layouts.save_layout()
        self.shut_down()

    def close_without_prompt(self) -> None:
        """Close the window and discard unsaved changes."""
        self._is_close_confirmed = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.case_controller.has_unsaved_changes and not self._is_close_confirmed:
            event.ignore()
            self.case_actions.confirm_unsaved_changes(self.close_without_prompt)
            return
        self.case_actions.autosaver.close()
        self.dock_layouts.save_layout()
        self.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        # MoveAction would make the drag source delete its file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(bool(get_local_paths(event.mimeData())) or event.mimeData().hasImage())

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(self.session.file_actions.open_mime_data(event.mimeData()))

    def _build_layout(self) -> None:
        session, convert_page = self.session, self.session.convert_page
        convert_page.setMinimumWidth(MIN_CONVERT_PAGE_WIDTH_PIXELS)
        convert_page.add_canvas_footer(self.search_page.live_search_bar)
        banners = self.case_actions.banner, convert_page.banner
        self.setCentralWidget(
            create_container(create_column(*banners, (self.workspaces, 1), spacing=0))
        )
        self.setStatusBar(self.status_bar)
        panels = WindowPanels(
            training_set=self.training_set_panel,
            variations=self.variations_panel,
            case=self.case_panel,
            **self.drawing_panels._asdict(),
        )
        add_docks(self.dock_layouts, session, panels)
        add_workspaces(self.workspaces, session, panels, self.search_page, self.lazy_pages)
        add_welcome_cards(
            convert_page.welcome_page,
            self.workspaces,
            self.dock_layouts,
            canvas_pane=session.canvas_pane,
            case_panel=self.case_panel,
            batch_action=self.batch_convert_action,
        )
        recent_menu = self.case_actions.recent_menu
        convert_page.welcome_page.add_recent_cases(
            recent_menu.get_paths, recent_menu.path_selected.emit
        )

    def _collect_actions(self) -> WindowActions:
        return WindowActions(
            file_actions=self.session.file_actions,
            case_actions=self.case_actions,
            export_actions=self.export_actions,
            composite_actions=self.composite_actions,
            convert_directory=self.batch_convert_action,
            dark_theme=self.dark_theme_action,
            reset_panels=create_action(self, "&Reset panels", self.dock_layouts.reset_layout),
            panel_toggles=[dock.toggleViewAction() for dock in self.dock_layouts.docks.values()],
            workspace_actions=list(self.workspaces.actions_by_name.values()),
            search_groups=self.search_page.action_groups,
            training_set_groups=self.training_set_actions.action_groups,
        )

    def _connect_signals(self) -> None:
        session, search_page = self.session, self.search_page
        for source in (self.export_actions, session.file_actions, self.case_actions, search_page):
            source.status_changed.connect(self.status_bar.show_message)
        session.jobs.job_started.connect(self.status_bar.show_job)
        session.view_state.source_switched.connect(self._update_title)
        session.file_actions.batch_requested.connect(self._show_batch_dialog)
        self.dock_layouts.docks[self.variations_panel].visibilityChanged.connect(
            self.variations_panel.set_active
        )
        self.training_set_actions.set_added.connect(
            lambda: self.dock_layouts.show_panel(self.training_set_panel)
        )

        # Owned by its Qt parent, `workspaces`.
        navigator = WorkspaceNavigator(
            self.workspaces, self.dock_layouts, session, self.case_controller, self.case_panel
        )
        self.case_controller.changed.connect(self._update_title)
        self._restore_checker.warning_raised.connect(self.case_actions.banner.show_message)
        session.canvas_pane.reference_loaded.connect(self.case_controller.log_reference)
        self.composite_actions.poster_saved.connect(self.case_controller.log_poster)
        session.convert_page.pin_action.triggered.connect(self.case_controller.pin_result)
        session.convert_page.pin_action.triggered.connect(navigator.show_case_images)
        for name in ("Draw", "Witness"):
            self.workspaces.actions_by_name[name].toggled.connect(self.case_panel.hide_leads)

        search_page.activation_requested.connect(lambda: self.workspaces.switch_to("Search"))
        search_page.open_requested.connect(session.file_actions.open_action.trigger)
        search_page.export_action.triggered.connect(self._export_candidates)
        search_page.shortlist_requested.connect(navigator.show_case_leads)

    def _export_candidates(self) -> None:
        write = self.search_page.write_csv
        self.session.file_actions.show_save_dialog(
            "Export the candidates", "candidates.csv", write, filters=CSV_FILTERS
        )

    def _update_title(self) -> None:
        name = self.case_controller.name or self.session.view_state.input_name
        if self.case_controller.has_unsaved_changes:
            name = f"• {name}"
        name = name.strip()
        title = f"{name} – SketchStudio" if name else "SketchStudio"
        self.setWindowTitle(title.replace("[*]", "[*][*]"))  # escape Qt's modified placeholder

    def _show_batch_dialog(self, inputs: list[Path]) -> None:
        session = self.session
        dialog = BatchDialog(
            self,
            session.jobs,
            session.training_set_model,
            session.parameter_model,
            session.document,
            self.settings,
            inputs,
        )
        dialog.show()
