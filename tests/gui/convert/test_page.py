"""The Convert page: samples, input kind, zoom and alignment markers."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from sketchstudio import Converter, Kind

pytestmark = pytest.mark.slow

LEFT_BUTTON, NO_MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def test_sample_converts_in_one_click_with_empty_home(app, qtbot, samples):
    assert app.session.convert_page.welcome_page.isVisible()
    assert not app.session.file_actions.export_action.isEnabled()
    qtbot.mouseClick(app.session.convert_page.welcome_page.sample_buttons[0], LEFT_BUTTON)
    app.wait_until_idle()
    expected = Converter().convert(samples / "photo-1.jpg", to="sketch", scale=2)
    np.testing.assert_array_equal(app.result, expected.image)
    assert "synthesized with pencil" in app.window.status_bar.message_label.text()


def test_kind_combo_overrides_guessed_kind(converted):
    kind_combo = converted.session.convert_page.input_pane.kind_combo
    kind_combo.setCurrentIndex(kind_combo.findData("sketch"))
    kind_combo.activated.emit(kind_combo.currentIndex())
    converted.wait_until_idle()
    assert converted.session.document.face.kind is Kind.SKETCH
    assert converted.result.shape == (500, 400, 3)


def send_wheel_event(widget, position, angle):
    wheel = QWheelEvent(
        position,
        widget.mapToGlobal(position),
        QPoint(),
        QPoint(0, angle),
        Qt.MouseButton.NoButton,
        NO_MODIFIER,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(widget, wheel)


def test_zoom_and_pan_are_linked(converted):
    input_view = converted.session.convert_page.input_pane.image_view
    result_view = converted.session.convert_page.result_view
    full_rect = result_view.view_box.viewRect()
    position = QPointF(converted.map_to_view(input_view, 75, 127))
    send_wheel_event(input_view.viewport(), position, 600)
    assert result_view.view_box.viewRect().width() < full_rect.width() / 2
    np.testing.assert_allclose(
        result_view.view_box.viewRange(), input_view.view_box.viewRange(), atol=0.5
    )
    result_view.zoom_to_fit()
    assert input_view.view_box.viewRect().height() == pytest.approx(full_rect.height(), abs=1)


def drag_mouse(app, view, start, end):
    app.qtbot.mouseMove(view.viewport(), app.map_to_view(view, *start))
    app.qtbot.mousePress(view.viewport(), LEFT_BUTTON, pos=app.map_to_view(view, *start))
    for point in np.linspace(start, end, 4)[1:]:
        app.qtbot.wait(15)  # pyqtgraph drops mouse moves above 100 per second
        app.qtbot.mouseMove(view.viewport(), app.map_to_view(view, *point))
    app.qtbot.mouseRelease(view.viewport(), LEFT_BUTTON, pos=app.map_to_view(view, *end))


def test_image_without_face_is_converted_only_after_markers_move(converted, blank):
    converted.open_file(blank)
    pane = converted.session.convert_page.input_pane
    assert converted.result is None
    assert "No face was found" in pane.banner.message_label.text()
    assert pane.marker_view.isVisible()

    x, y = pane.marker_view.landmarks.left_eye
    drag_mouse(converted, pane.marker_view, (x + 0.5, y + 0.5), (x - 29.5, y + 10.5))
    converted.wait_until(lambda: converted.result is not None)
    pane.banner.action_button.click()
    converted.wait_until_idle()
    np.testing.assert_allclose(
        converted.session.document.face.landmarks.left_eye, (x - 30, y + 10), atol=2
    )
    assert pane.image_view.isVisible()
    assert not pane.banner.isVisible()


def test_click_selects_one_of_several_faces(app, two_faces, qtbot):
    app.open_file(two_faces)
    pane, document = app.session.convert_page.input_pane, app.session.document
    assert "several faces" in pane.banner.message_label.text()
    assert document.face.landmarks.left_eye[0] > 400
    qtbot.mouseClick(
        pane.marker_view.viewport(), LEFT_BUTTON, pos=app.map_to_view(pane.marker_view, 160, 330)
    )
    app.wait_until(lambda: document.face.landmarks.left_eye[0] < 200)


def test_waiting_label_is_visible_until_first_result(launch, set_directory, samples):
    app = launch(set_directory, file=samples / "photo-1.jpg", wait=False)
    app.wait_until(app.session.convert_page.waiting_label.isVisible)
    app.wait_until_idle()
    assert app.result is not None and not app.session.convert_page.waiting_label.isVisible()


def test_wheel_does_not_change_unfocused_editors(converted):
    panel = converted.session.parameter_panel
    before, editors = converted.session.parameter_model.get_settings(), panel.editors
    for control in (panel.method_combo, editors["realism"].slider, editors["share"]):
        send_wheel_event(control, QPointF(5, 5), -120)
    assert converted.session.parameter_model.get_settings() == before
