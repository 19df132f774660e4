"""The appearance editors of the Method panel, and the Variations panel."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog
from shiboken6 import isValid

from sketchstudio.imaging.io.writer import read_record
from sketchstudio.synthesis.methods.variations import FaceRegion, Variation

pytestmark = pytest.mark.slow

LEFT_BUTTON = Qt.MouseButton.LeftButton
CHEEK_SLICE = np.s_[296:324, 132:160]


@pytest.fixture
def app(shared_cache, app):
    app.window.workspaces.switch_to("Draw")
    app.select_method("studio")
    return app


def get_applied_parameter(app, name):
    """Wait until idle, then return the parameter `name` from the displayed result's record."""
    app.wait_until_idle()
    return app.session.run_history.current_frame.run.record["parameters"][name]


def test_swatches_custom_colour_and_slider_set_parameters(app, tmp_path):
    editors, before = app.session.parameter_panel.editors, app.result[CHEEK_SLICE].mean()
    QTest.mouseClick(editors["skin"].swatches["very-dark"], LEFT_BUTTON)
    assert (
        get_applied_parameter(app, "skin") == "very-dark"
        and app.result[CHEEK_SLICE].mean() < 0.6 * before
    )
    QTest.mouseClick(editors["hair"].custom_swatch, LEFT_BUTTON)
    dialog = app.find_dialog(QColorDialog)
    dialog.setCurrentColor(QColor("#aa5522"))
    dialog.accept()
    assert (
        get_applied_parameter(app, "hair") == "#aa5522"
        and editors["hair"].custom_swatch.isChecked()
    )
    QTest.keyClick(editors["realism"].slider, Qt.Key.Key_End)
    assert get_applied_parameter(app, "realism") == 1
    assert app.session.convert_page.largest_share_label.text().startswith(
        "Largest share of one face: "
    )

    app.session.file_actions.export_action.trigger()
    app.select_file(tmp_path / "face.png")
    np.testing.assert_array_equal(Image.open(tmp_path / "face.png"), app.result)
    assert read_record(tmp_path / "face.png")["parameters"]["skin"] == "very-dark"
    app.session.parameter_panel.reset_button.click()
    assert (
        get_applied_parameter(app, "skin") == "auto"
        and editors["skin"].swatches["auto"].isChecked()
    )


def test_tag_filter_disables_tags_with_too_few_faces(app):
    sex_combo, _, other_combo = app.session.parameter_panel.editors["tags"].combos
    QTest.keyClick(sex_combo, Qt.Key.Key_Down)
    assert get_applied_parameter(app, "tags") == "female"
    model = other_combo.model()
    assert model.item(other_combo.findData("synthetic")).isEnabled()
    assert not model.item(other_combo.findData("beard")).isEnabled()


def test_status_reports_synthesis_error_until_resolved(app):
    window = app.window
    window.session.parameter_model.set_values(tags="nobody")
    app.wait_until_idle()
    assert window.session.convert_page.banner.isVisible()
    assert app.result is None and "have the tags nobody" in window.session.status_text
    window.session.parameter_model.set_values(tags="")
    app.wait_until_idle()
    assert app.result is not None and window.session.status_text.startswith("Done")
    assert not window.session.convert_page.banner.isVisible()


def test_tag_filter_is_cleared_when_new_set_lacks_tags(app, set_directory):
    QTest.keyClick(app.session.parameter_panel.editors["tags"].combos[0], Qt.Key.Key_Down)
    app.session.training_set_model.load_sets(str(set_directory))
    assert get_applied_parameter(app, "tags") == "" and app.result is not None


def test_colour_editors_are_omitted_for_sketch_target(converted):
    assert set(converted.session.parameter_panel.editors) == {
        "realism",
        "tags",
        "share",
        "variation",
    }


def test_selecting_variation_derives_children_and_preserves_locked_regions(app):
    panel = app.window.variations_panel
    app.window.dock_layouts.show_panel(panel)
    app.wait_until(lambda: panel.tile_buttons[0].isEnabled())
    app.wait_until_idle()
    selected, before = panel.variations[2], app.result.copy()
    QTest.mouseClick(panel.tile_buttons[2], LEFT_BUTTON)
    assert get_applied_parameter(app, "variation") == selected and (app.result != before).any()
    assert all(variation.get_seeds()[:-1] == selected.get_seeds() for variation in panel.variations)

    QTest.mouseClick(panel.lock_buttons[FaceRegion.NOSE], LEFT_BUTTON)
    QTest.mouseClick(panel.randomise_button, LEFT_BUTTON)
    app.wait_until_idle()
    QTest.mouseClick(panel.tile_buttons[0], LEFT_BUTTON)
    current = Variation(get_applied_parameter(app, "variation"))
    assert (
        current.get_seeds(FaceRegion.NOSE)
        == selected.get_seeds()
        != current.get_seeds(FaceRegion.EYES)
    )
    QTest.mouseClick(panel.back_button, LEFT_BUTTON)
    assert get_applied_parameter(app, "variation") == selected
    assert app.session.parameter_panel.editors["variation"].text() == selected
    app.select_method("line-mrf")
    assert not panel.tile_buttons[0].isVisible() and "Studio" in panel.hint_label.text()


def test_editor_outlives_its_signal_when_the_edit_rebuilds_the_panel(converted):
    converted.select_method("transductive")
    model, panel = converted.session.parameter_model, converted.session.parameter_panel
    combo, validity = panel.editors["stitch"], []
    model.changed.connect(model.schema_changed)
    model.changed.connect(lambda: validity.append(isValid(combo)))
    combo.setCurrentIndex(1)
    assert validity == [True]
    assert panel.editors["stitch"] is not combo and not combo.isVisible()
    assert model.values.stitch == "blend"
    converted.wait_until_idle()
