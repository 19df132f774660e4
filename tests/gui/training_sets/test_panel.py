"""Tests of the Training set panel and its dialogs, through the main window."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from sketchstudio import Kind
from sketchstudio.gui.training_sets.download_dialog import DownloadDialog
from sketchstudio.gui.training_sets.face_list import get_check_box_rect
from sketchstudio.gui.training_sets.import_dialog import ImportDialog
from sketchstudio.gui.training_sets.join_dialog import JoinDialog
from sketchstudio.gui.training_sets.realign_dialog import RealignDialog
from sketchstudio.training import library

pytestmark = pytest.mark.slow


def count_training_faces(app):
    return len(app.session.run_history.current_frame.request.converter.training)


def test_unchecking_face_converts_again_without_it(app, samples, qtbot):
    app.open_file(samples / "photo-1.jpg")
    panel = app.window.training_set_panel
    box = get_check_box_rect(panel.list_view.visualRect(panel.model.index(1)))
    qtbot.mouseClick(panel.list_view.viewport(), Qt.MouseButton.LeftButton, pos=box.center())
    app.wait_until_idle()
    assert count_training_faces(app) == 11
    panel.filter_edit.setText("excluded")
    assert [face.name for face in panel.model.visible_faces] == ["synthetic-002"]


def test_excluding_all_faces_is_reported_and_reversible(app, samples):
    app.open_file(samples / "photo-1.jpg")
    app.select_method("studio")
    panel = app.window.training_set_panel
    panel.list_view.selectAll()
    panel.exclude_action.trigger()
    app.wait_until_idle()
    app.open_file(samples / "photo-2.jpg")
    assert app.result is None
    assert app.session.convert_page.banner.isVisible()
    assert "no usable faces" in app.session.convert_page.banner.message_label.text()
    panel.include_action.trigger()
    app.wait_until_idle()
    assert count_training_faces(app) == 12
    assert not app.session.convert_page.banner.isVisible()


def test_filter_matches_added_tag(app):
    panel = app.window.training_set_panel
    panel.list_view.setCurrentIndex(panel.model.index(2))
    panel.tag_action.trigger()
    dialog = app.find_dialog(QInputDialog)
    dialog.setTextValue("Favourite")
    dialog.accept()
    app.wait_until_idle()
    panel.filter_edit.setText("favourite")
    assert [(face.name, face.tags) for face in panel.model.visible_faces] == [
        ("synthetic-003", ("Favourite",))
    ]


def test_realign_dialog_updates_only_moved_image(app, qtbot):
    panel, database = app.window.training_set_panel, library.open_set_database("starter")
    original_frames = database.load_frames(1)
    panel.list_view.setCurrentIndex(panel.model.index(0))
    panel.realign_action.trigger()
    dialog = app.find_dialog(RealignDialog)
    qtbot.keyClick(dialog.marker_views[Kind.PHOTO], "1")
    for _ in range(5):
        qtbot.keyClick(dialog.marker_views[Kind.PHOTO], Qt.Key.Key_Left)
    dialog.save_button.click()
    app.wait_until_idle()
    np.testing.assert_allclose(
        database.load_image(1, Kind.PHOTO).landmarks[0], (140, 254.5), atol=0.5
    )
    assert not np.array_equal(database.load_frames(1)[Kind.PHOTO], original_frames[Kind.PHOTO])
    np.testing.assert_array_equal(
        database.load_frames(1)[Kind.SKETCH], original_frames[Kind.SKETCH]
    )


def test_import_join_and_remove_update_library(app, set_directory, tmp_path):
    actions = app.window.training_set_actions
    directory = shutil.copytree(set_directory, tmp_path / "mine")
    (directory / "photos/p04.png").unlink()
    actions.import_action.trigger()
    dialog = app.find_dialog(ImportDialog)
    dialog.add_path(directory)
    app.wait_until_idle()
    assert dialog.unpaired_list.item(0).text().startswith("mine/sketches/p04.png")
    dialog.pair_table.topLevelItem(0).setCheckState(0, Qt.CheckState.Unchecked)
    dialog.name_field.line_edit.setText("starter")
    dialog.import_button.click()
    assert dialog.name_field.error_label.isVisible()
    dialog.name_field.line_edit.setText("mine")
    dialog.import_button.click()
    app.wait_until_idle()
    assert app.window.training_set_selector.set_combo.currentText() == "mine"
    assert len(app.window.training_set_panel.model.visible_faces) == 10

    actions.join_action.trigger()
    dialog = app.find_dialog(JoinDialog)
    for item in dialog.items:
        item.setCheckState(Qt.CheckState.Checked)
    dialog.name_field.line_edit.setText("both")
    dialog.join_button.click()
    app.wait_until_idle()
    assert len(app.window.training_set_panel.model.visible_faces) == 22

    for button_text, expected_names in (
        ("Cancel", ["starter", "both", "mine"]),
        ("Remove", ["starter", "mine"]),
    ):
        actions.remove_action.trigger()
        app.click_message_button(button_text)
        app.wait_until_idle()
        assert library.list_set_names() == expected_names
    assert app.window.training_set_selector.set_combo.currentText() == "starter"


def test_first_start_suggests_downloads_and_failed_download_can_be_retried(app, mirror):
    banner = app.session.convert_page.banner
    mirror.faults["/photos/p05.png"] = "corrupt"
    banner.action_button.click()
    assert mirror.requested_paths == []
    app.find_dialog(DownloadDialog).download_buttons["cuhk"].click()
    app.wait_until_idle()
    assert "arrived damaged" in banner.message_label.text()
    mirror.faults.clear()
    banner.action_button.click()
    app.wait_until_idle()
    assert app.window.training_set_selector.set_combo.currentText() == "cuhk"
