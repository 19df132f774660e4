"""A seeded random walk (monkey test) over the main window, for tests and stress tests.

The seed fixes the random choices, but the available options also depend on the jobs' timing.
"""

import sys
import threading
import time
import traceback
from collections import Counter, deque
from random import Random

from PySide6.QtCore import QEvent, QPoint, Qt, QThread, qInstallMessageHandler
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QListView,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

from sketchstudio import SketchStudioError
from sketchstudio.gui.widgets.image_view import PatchView
from sketchstudio.gui.widgets.status_bar import ProgressIndicator
from sketchstudio.utils.filesystem import get_resource_path, has_image_suffix, list_visible_entries
from tests.gui.freshness import check_result

TIMEOUT_SECONDS = 120  # the first window may have to compile the kernels
# Name prefixes of threads that may outlive a window: the band pool, and Python's wrappers of Qt
# threads.
PERSISTENT_THREAD_PREFIXES = ("sketchstudio-chunk", "Dummy")
OFFSCREEN_WARNING = "This plugin does not support"
LEFT_BUTTON = Qt.MouseButton.LeftButton
# Controls with these words in their name are skipped. They use the network, start another program,
# run a nested event loop, or have their own entry in `ACTION_WEIGHTS`.
EXCLUDED_WORDS = ("download", "show it", "about", "quit", "cancel")
# Dialogs from these packages are operated before they are closed. They write only through a file
# dialog.
OPERATED_DIALOG_PACKAGES = tuple(
    f"sketchstudio.gui.{name}" for name in ("composite", "case.lineup", "search.people")
)
# Relative probability of each action. The action NAME is implemented by `Walk._NAME`.
ACTION_WEIGHTS = {
    "draw_stroke": 12,
    "drag_slider": 3,
    "drag_on_result": 3,
    "open_lineup": 1,
    "undo_or_redo": 4,
    "run_menu_action": 14,
    "click_button": 18,
    "select_combo_item": 9,
    "edit_value": 7,
    "click_list_item": 6,
    "select_tab": 2,
    "select_patch": 2,
    "switch_workspace": 6,
    "select_method": 3,
    "load_set": 2,
    "open_file": 4,
    "search_gallery": 2,
    "pin_result": 1,
    "cancel_jobs": 2,
    "toggle_pause": 1,
    "save_case": 1,
    "check_results": 4,
    "reopen_window": 0.4,
}


class Walk:
    """Performs random user actions on the windows that `open_window` returns.

    `set_directory` holds a small aligned training set. Files are written only in
    `output_directory`. `counts` tallies actions and events. An exception appended to `faults` is
    raised after the next round of event processing, unless it is a `SketchStudioError`.
    """

    def __init__(self, open_window, set_directory, output_directory, seed):
        self.open_window = open_window
        self.set_directory = set_directory
        self.output_directory = output_directory
        self.random = Random(seed)
        self.counts = Counter()
        self.recent_actions = deque(maxlen=25)
        self.sample_paths = [
            path
            for path in list_visible_entries(get_resource_path("samples"))
            if has_image_suffix(path)
        ]
        self.faults, self.window, self.dialog = [], None, None

    def run(self, action_count, report=lambda completed_count: None):
        """Perform `action_count` random actions, calling `report` with the count after each."""
        hooks = (sys.excepthook, threading.excepthook)
        self.initial_threads = set(threading.enumerate())
        handler = qInstallMessageHandler(self._record_qt_message)
        try:
            self._start_window()
            action_names = self.random.choices(
                [*ACTION_WEIGHTS], [*ACTION_WEIGHTS.values()], k=action_count
            )
            for completed_count, action_name in enumerate(action_names, 1):
                self.run_action(action_name)
                report(completed_count)
            self.run_action("check_results")
        except BaseException as error:
            error.add_note("Last actions: " + "; ".join(self.recent_actions))
            raise
        finally:
            try:
                if self.window:
                    self._close_window()
            finally:
                sys.excepthook, threading.excepthook = hooks
                qInstallMessageHandler(handler)

    def run_action(self, action_name):
        """Perform the action `action_name`, answer its dialogs and process pending events."""
        self.recent_actions.append(action_name)
        self.counts[action_name] += 1
        try:
            getattr(self, f"_{action_name}")()
        except SketchStudioError:  # the window would display this error
            self.counts["user errors"] += 1
        self._dismiss_dialogs()
        self._process_events(self.random.choice([0, 0, 0.005, 0.03]))

    def _record_qt_message(self, _, __, message):
        if not message.startswith(OFFSCREEN_WARNING):
            self.faults.append(AssertionError(f"{message}\n{''.join(traceback.format_stack())}"))

    def _start_window(self):
        self.window, self.has_cancelled = self.open_window(), False
        sys.excepthook = lambda _, error, __: self.faults.append(error)
        threading.excepthook = lambda hook: self.faults.append(hook.exc_value)
        self.window.settings.setValue("folder", str(self.output_directory))
        self.window.search_page.gallery_bar.add_directory(self.set_directory / "photos")

    def _close_window(self):
        """Close the window and assert that no thread outlives it, even if its timers fire."""
        window, self.window = self.window, None
        QApplication.clipboard().clear()
        window.close_without_prompt()
        start_time = time.monotonic()
        while time.monotonic() - start_time < 0.3:
            assert not any(thread.isRunning() for thread in window.findChildren(QThread))
            self._process_events(0)
        window.deleteLater()
        self._wait_until(lambda: not self._list_new_threads(), self._list_new_threads)

    def _list_new_threads(self):
        names = (thread.name for thread in set(threading.enumerate()) - self.initial_threads)
        return [name for name in names if not name.startswith(PERSISTENT_THREAD_PREFIXES)]

    def _process_events(self, delay_seconds):
        time.sleep(delay_seconds)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        while self.faults:
            if not isinstance(fault := self.faults.pop(0), SketchStudioError):
                raise fault
            self.counts["user errors"] += 1

    def _wait_until(self, condition, describe_pending=lambda: "the window"):
        start_time = time.monotonic()
        self._process_events(0)
        while not condition():
            assert time.monotonic() - start_time < TIMEOUT_SECONDS, (
                f"Timed out after {TIMEOUT_SECONDS} s waiting for {describe_pending()}"
            )
            self._process_events(0.005)

    def _choose_option(self, options, get_name=str):
        """Return a random item of `options` and log its name, or return None if there are none."""
        if not options:
            self.counts["no options"] += 1
            return None
        option = self.random.choice(options)
        self.recent_actions[-1] += f" {get_name(option)}"
        return option

    def _choose_widget(self, *widget_classes):
        """Return a random visible, enabled and allowed widget of `widget_classes`, or None."""
        widgets = [
            widget
            for widget_class in widget_classes
            for widget in (self.dialog or self.window).findChildren(widget_class)
            if widget.isVisible() and widget.isEnabled() and _is_allowed(widget)
        ]
        return self._choose_option(widgets, _get_control_name)

    def _dismiss_dialogs(self):
        while dialogs := [
            child for child in self.window.findChildren(QDialog) if child.isVisible()
        ]:
            if isinstance(dialog := dialogs[-1], QMessageBox):
                self._choose_option(dialog.buttons(), _get_control_name).click()
            elif isinstance(dialog, QFileDialog):
                dialog.hide()
                dialog.fileSelected.emit(str(self._choose_dialog_path(dialog)))
                dialog.deleteLater()
            elif type(dialog).__module__.startswith(OPERATED_DIALOG_PACKAGES) and (
                self.random.random() < 0.8
            ):
                self._operate_dialog(dialog)
            else:
                dialog.reject()

    def _operate_dialog(self, dialog):
        self.counts[f"operate {type(dialog).__name__}"] += 1
        self.dialog = dialog
        try:
            actions = self._click_button, self._select_combo_item, self._click_list_item
            self.random.choice(actions)()
        finally:
            self.dialog = None
        self._process_events(self.random.choice([0, 0.05, 0.3]))

    def _choose_dialog_path(self, dialog):
        if dialog.acceptMode() is QFileDialog.AcceptMode.AcceptSave:
            return self.output_directory / f"{self.random.randrange(3)}.{dialog.defaultSuffix()}"
        if dialog.fileMode() is QFileDialog.FileMode.Directory:
            return self._choose_option([self.set_directory, self.set_directory / "photos"])
        return self._choose_input_file()

    def _choose_input_file(self):
        return self._choose_option(
            self.sample_paths + sorted(self.output_directory.glob("?.*")), lambda path: path.name
        )

    def _draw_stroke(self):
        if not (view := self.window.session.canvas_pane.view).isVisible():
            self.window.workspaces.switch_to("Draw")
        self._drag_pointer(view)

    def _drag_slider(self):
        if slider := self._choose_widget(QSlider):
            self._drag_pointer(slider)

    def _drag_on_result(self):
        """Drag on a result, which pans it or applies a retouching tool."""
        if view := self._choose_widget(PatchView):
            self._drag_pointer(view.viewport())

    def _open_lineup(self):
        self.window.search_page.results_view.comparison_view.shortlist_action.trigger()
        if lead := self._choose_option(
            self.window.case_controller.case.shortlist, lambda x: x.file
        ):
            self.window.case_panel.lineup_requested.emit(lead)

    def _drag_pointer(self, view):
        start_point, *points = (self._choose_point(view) for _ in range(self.random.randint(2, 5)))
        QTest.mousePress(view, LEFT_BUTTON, pos=start_point)
        for point in points:
            QTest.mouseMove(view, point)
            self._process_events(0)
            if not isValid(view):  # a new result can replace the parameter editors
                return
        if self.random.random() < 0.15:  # simulates a shortcut during the stroke
            self._run_menu_action()
        if isValid(view):
            QTest.mouseRelease(view, LEFT_BUTTON, pos=points[-1])

    def _choose_point(self, view):
        return QPoint(*(int(self.random.random() * side) for side in view.size().toTuple()))

    def _undo_or_redo(self):
        pane = self.window.session.canvas_pane
        self.random.choice([pane.undo_action, pane.undo_action, pane.redo_action]).trigger()

    def _run_menu_action(self):
        actions = [
            action for action in _iter_menu_actions(self.window.menuBar()) if _is_allowed(action)
        ]
        self._choose_option(actions, _get_control_name).trigger()

    def _click_button(self):
        if button := self._choose_widget(QAbstractButton):
            action = button.defaultAction() if isinstance(button, QToolButton) else None
            menu = getattr(button, "menu", lambda: None)() or (action and action.menu())
            if not menu:
                button.click()
            elif menu_action := self._choose_option(
                [*filter(_is_allowed, _iter_menu_actions(menu))], _get_control_name
            ):
                menu_action.trigger()

    def _select_combo_item(self, combo=None):
        combo = combo or self._choose_widget(QComboBox)
        if combo and combo.count():
            index = self._choose_option(range(combo.count()), combo.itemText)
            combo.setCurrentIndex(index)
            combo.activated.emit(index)

    def _edit_value(self):
        editor = self._choose_widget(QAbstractSpinBox, QAbstractSlider)
        if isinstance(editor, QAbstractSpinBox):
            editor.stepBy(self._choose_option([-3, -1, 1, 2]))
        elif editor:
            editor.setValue(self._choose_option(range(editor.minimum(), editor.maximum() + 1)))

    def _click_list_item(self):
        """Click a random item of a list view, such as a part, training face, candidate or pin."""
        view = self._choose_widget(QListView)
        if view and (row := self._choose_option(range(view.model().rowCount()))) is not None:
            view.scrollTo(index := view.model().index(row, 0))
            QTest.mouseClick(view.viewport(), LEFT_BUTTON, pos=view.visualRect(index).center())
            if key := self._choose_option([None, None, Qt.Key.Key_Space, Qt.Key.Key_Return]):
                QTest.keyClick(view, key)

    def _select_tab(self):
        if tab_bar := self._choose_widget(QTabBar):
            tab_bar.setCurrentIndex(self._choose_option(range(tab_bar.count())) or 0)

    def _select_patch(self):
        """Click a result, which selects a patch or applies a retouching tool."""
        if view := self._choose_widget(PatchView):
            QTest.mouseClick(view.viewport(), LEFT_BUTTON, pos=self._choose_point(view))

    def _switch_workspace(self):
        self.window.workspaces.switch_to(
            self._choose_option([*self.window.workspaces.actions_by_name])
        )

    def _select_method(self):
        self._select_combo_item(self.window.active_session.parameter_panel.method_combo)

    def _load_set(self):
        self.window.session.training_set_model.load_sets(
            self._choose_option(["starter", str(self.set_directory)])
        )

    def _open_file(self):
        self.window.session.file_actions.open_paths([self._choose_input_file()])

    def _search_gallery(self):
        self.window.search_page.search_action.trigger()

    def _pin_result(self):
        self.window.session.convert_page.pin_action.trigger()

    def _cancel_jobs(self):
        self.has_cancelled = True
        self.window.active_session.playback_bar.cancel_action.trigger()
        for indicator in self.window.status_bar.findChildren(ProgressIndicator):
            indicator.cancel_button.click()

    def _toggle_pause(self):
        self.window.active_session.playback_bar.pause_action.trigger()

    def _save_case(self):
        self.window.case_actions.save_action.trigger()

    def _reopen_window(self):
        self.counts["closed in mid-run"] += not self.window.is_idle
        self._close_window()
        self._start_window()

    def _check_results(self):
        """Wait until idle, then compare each session's result with that of a new `Converter`."""
        for session in self.window.lazy_pages.sessions:
            session.playback_bar.pause_action.setChecked(False)
            session.playback_bar.replay_action.setChecked(False)
            if self.has_cancelled:
                session.playback_bar.restart_action.trigger()
        self.has_cancelled = False
        self._wait_until(lambda: self._dismiss_dialogs() or self.window.is_idle)
        for session in self.window.lazy_pages.sessions:
            self.counts["results compared"] += check_result(session)


def _iter_menu_actions(menu):
    """Yield the enabled, visible actions of `menu` and its submenus."""
    for action in menu.actions():
        if isinstance(submenu := action.menu(), QMenu):
            submenu.aboutToShow.emit()
            yield from _iter_menu_actions(submenu)
        elif action.isEnabled() and action.isVisible() and not action.isSeparator():
            yield action


def _get_control_name(control):
    name = control.accessibleName() if isinstance(control, QWidget) else ""
    return (name or getattr(control, "text", str)() or type(control).__name__).replace("&", "")


def _is_allowed(control):
    return not any(word in _get_control_name(control).lower() for word in EXCLUDED_WORDS)
