"""The size, DPI and format control in the export and batch dialogs."""

import shutil

import pytest
from PIL import Image
from PySide6.QtWidgets import QFileDialog

from sketchstudio.gui.convert.batch_dialog import BatchDialog
from sketchstudio.gui.convert.parameter_panel import ParameterPanel
from sketchstudio.gui.widgets.output_editor import OutputEditor


@pytest.mark.slow
def test_export_writes_the_selected_size_and_the_batch_dialog_offers_it(
    converted, samples, tmp_path
):
    converted.session.file_actions.export_action.trigger()
    dialog = converted.find_dialog(QFileDialog)
    editor = dialog.findChild(OutputEditor)
    assert editor.size_combo.currentText() == "400 × 500"
    assert not any("SVG" in name for name in dialog.nameFilters())
    editor.size_combo.setCurrentText("800 × 1000")
    editor.dpi_spin_box.setValue(200)
    assert editor.print_size_label.text() == "Prints at 10.2 × 12.7 cm"
    converted.select_file(tmp_path / "large.tif")
    with Image.open(tmp_path / "large.tif") as image:
        assert (image.size, image.info["dpi"]) == ((800, 1000), (200, 200))

    converted.session.file_actions.open_paths([samples])
    options = converted.find_dialog(BatchDialog).output_editor.get_options()
    assert (options.scale, options.dpi) == (4, 200)


@pytest.mark.slow
def test_batch_offers_svg_for_line_drawings_only(app, samples, tmp_path):
    shutil.copy(samples / "photo-1.jpg", tmp_path)
    app.window.settings.setValue("output/scale", "invalid")
    app.session.file_actions.open_paths([tmp_path])
    dialog = app.find_dialog(BatchDialog)
    editor = dialog.output_editor
    assert editor.format_combo.findText("SVG") == -1
    dialog.target_combo.setCurrentIndex(dialog.target_combo.findData("lines"))
    editor.format_combo.setCurrentText("SVG")
    editor.size_combo.setCurrentText("600 × 750")
    dialog.start_button.click()
    app.wait_until_idle()
    assert 'width="2in"' in (tmp_path / "as-lines/photo-1.svg").read_text()
    dialog.target_combo.setCurrentIndex(dialog.target_combo.findData("sketch"))
    assert editor.format_combo.currentText() == "PNG"


def test_style_is_offered_for_sketches_only(converted, samples):
    converted.select_method("pencil")
    before = converted.result.copy()
    panel = converted.window.findChild(ParameterPanel)
    panel.editors["style"].setCurrentText("ink")
    converted.wait_until_idle()
    assert (converted.result != before).mean() > 0.2
    converted.open_file(samples / "sketch-1.jpg")
    assert "style" not in panel.editors
