"""Opening, dropping, pasting, copying and exporting images."""

import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from sketchstudio import SketchStudioError
from sketchstudio.gui.widgets.image_conversion import from_qimage
from sketchstudio.imaging.io.writer import read_record

pytestmark = pytest.mark.slow

LEFT_BUTTON, NO_MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def test_dropped_sketch_is_converted_to_colour_photo(app, samples):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(samples / "sketch-1.jpg"))])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    drop = QDropEvent(QPointF(600, 300), actions, data, LEFT_BUTTON, NO_MODIFIER)
    QApplication.sendEvent(
        app.window, QDragEnterEvent(QPointF(600, 300), actions, data, LEFT_BUTTON, NO_MODIFIER)
    )
    QApplication.sendEvent(app.window, drop)
    app.wait_until_idle()
    assert drop.dropAction() == Qt.DropAction.CopyAction
    assert app.session.convert_page.input_pane.kind_combo.currentText() == "Sketch (guess)"
    assert app.result.shape == (500, 400, 3)


def test_paste_opens_image_and_copy_exports_result(app, samples):
    app.session.file_actions.paste_action.trigger()
    assert "no image" in app.window.status_bar.message_label.text()
    QApplication.clipboard().setImage(QImage(str(samples / "photo-2.jpg")))
    app.session.file_actions.paste_action.trigger()
    app.wait_until_idle()
    app.session.file_actions.copy_action.trigger()
    np.testing.assert_array_equal(from_qimage(QApplication.clipboard().image())[..., 0], app.result)


def test_export_writes_current_step_and_never_overwrites_input(app, samples, tmp_path, qtbot):
    source = tmp_path / "anna.jpg"
    shutil.copy(samples / "photo-1.jpg", source)
    app.open_file(source)
    app.select_method("studio")
    app.session.playback_bar.slider.setValue(2)
    app.wait_until_idle()
    app.session.file_actions.export_action.trigger()
    app.find_dialog(QFileDialog).accept()
    np.testing.assert_array_equal(Image.open(tmp_path / "anna-sketch.png"), app.result)
    assert read_record(tmp_path / "anna-sketch.png")["iterations"] == 2

    app.session.file_actions.export_action.trigger()
    with qtbot.captureExceptions() as exceptions:
        app.find_dialog(QFileDialog).fileSelected.emit(str(source))
    assert exceptions[0][0] is SketchStudioError
    assert source.read_bytes() == (samples / "photo-1.jpg").read_bytes()


def test_invalid_file_shows_plain_text_error_and_preserves_result(converted, tmp_path):
    before = converted.result.copy()
    (tmp_path / "<b>x.png").write_text("text")
    converted.open_file(tmp_path / "<b>x.png")
    message = converted.session.convert_page.banner.message_label
    assert message.isVisible()
    assert message.text().startswith("<b>x.png is not an image")
    assert message.textFormat() == Qt.TextFormat.PlainText
    np.testing.assert_array_equal(converted.result, before)
