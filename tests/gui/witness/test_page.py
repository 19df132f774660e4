"""The witness's steps, and the editors that they share with Draw, through the main window."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from sketchstudio import Case, Composite
from sketchstudio.gui.case.item_dialog import CaseItemDialog
from tests.gui.test_accessibility import SMALL_SCREEN_SIZE, find_violations

pytestmark = pytest.mark.slow

LEFT_BUTTON = Qt.MouseButton.LeftButton


@pytest.fixture
def skip_tile_rendering():
    """Override the fixture of conftest.py, so that the tiles are rendered."""


@pytest.fixture
def app(shared_cache, launch):
    """A window driver on the Witness page, with its `page` and the canvas `model`."""
    app = launch(size=SMALL_SCREEN_SIZE)
    app.session.convert_page.welcome_page.cards["Build a face"].click()
    app.page, app.model = app.window.lazy_pages.witness_page.get_page(), app.session.canvas_model
    app.wait_until_idle()
    return app


def click_tile(tiles, index):
    tiles.scrollToItem(item := tiles.item(index))
    QTest.mouseClick(tiles.viewport(), LEFT_BUTTON, pos=tiles.visualItemRect(item).center())


def drag_slider(slider, *fractions):
    first, *others = (QPoint(round(value * slider.width()), 8) for value in fractions)
    QTest.mousePress(slider, LEFT_BUTTON, pos=first)
    for point in others:
        QTest.mouseMove(slider, point)
    QTest.mouseRelease(slider, LEFT_BUTTON, pos=[first, *others][-1])


def click_photo(app, x, y):
    view = app.page.photo_view
    QTest.mouseClick(view.viewport(), LEFT_BUTTON, pos=app.map_to_view(view, x, y))


def assert_photo_is_current(app):
    app.wait_until_idle()
    np.testing.assert_array_equal(
        app.page.photo_view.image_item.image, app.model.composite.render().image
    )


def test_four_steps_share_one_undo_history_and_fit_a_small_screen(app):
    page, model, states = app.page, app.model, [app.model.composite]
    assert not app.window.case_controller.has_unsaved_changes

    def finish_edit():
        assert find_violations(app) == set()
        states.append(model.composite)

    page.describe_step.sex_buttons.buttons["female"].click()
    finish_edit()
    page.describe_step.colour_rows["skin"].editor.swatches["dark"].click()
    finish_edit()
    page.next_button.click()
    app.wait_until_idle()
    choose = page.choose_step
    assert len({image.tobytes() for image in choose.tiles.images}) == 12
    for index in (4, 7):
        click_tile(choose.tiles, index)
    assert model.drawing is choose.grids[-1].faces[4].drawing
    choose.breed_button.click()
    finish_edit()
    assert choose.grids[-1].faces[0].drawing is model.drawing
    page.next_button.click()
    drag_slider(page.refine_step.sliders.sliders["age"], 0.4, 0.5, 0.7)
    finish_edit()
    assert model.composite.parameters.age.years > 55
    page.finish_step.select_category("marks")
    page.next_button.click()
    app.qtbot.wait(10)
    click_photo(app, 70, 160)
    finish_edit()
    np.testing.assert_allclose(model.drawing.overlay[0].points[0, :2], (70, 160), atol=1)
    assert_photo_is_current(app)
    texts = [event.text for event in app.window.case_controller.case.history]
    assert [text.partition(": ")[2] for text in texts[-3::2]] == [
        "picked face 5 of grid 1",
        "added 1 mole",
    ]

    app.session.convert_page.pin_action.trigger()
    page.finish_step.select_category("ears")
    assert find_violations(app) == set()
    for expected in reversed(states[:-1]):
        app.session.canvas_pane.undo_action.trigger()
        assert (model.drawing, model.composite.parameters) == (
            expected.drawing,
            expected.parameters,
        )
    assert not app.session.canvas_pane.undo_action.isEnabled()
    assert_photo_is_current(app)


def test_part_tiles_show_the_current_face_and_follow_the_description(app):
    app.page.describe_step.sex_buttons.buttons["female"].click()
    app.page.finish_step.select_category("mask")
    app.page.select_step("Finish")
    panel = app.page.finish_step.tiles
    app.wait_until(lambda: panel.tiles.images and panel.tiles.images[-1] is not None)
    click_tile(panel.tiles, 1)
    assert app.model.drawing.part_names["mask"] == panel.entries[1].name
    assert list(panel.tiles.badges) == [1]
    expected = app.model.composite.render(1).image[100:245, 30:170]
    np.testing.assert_array_equal(panel.tiles.images[1], expected)
    app.page.finish_step.select_category("beard")
    filtered_count = panel.tiles.count()
    panel.show_all_box.click()
    assert filtered_count < panel.tiles.count()


def test_description_survives_a_visit_to_another_workspace(app):
    app.page.describe_step.colour_rows["hair"].editor.swatches["red"].click()
    app.window.workspaces.switch_to("Convert")
    assert app.window.case_controller.create_snapshot().get_composite().parameters.hair == "red"
    app.window.workspaces.switch_to("Witness")
    assert app.model.composite.parameters.hair == "red"


def test_saved_case_restores_face_aids_and_pins(app, launch, samples, tmp_path):
    model, pane, path = app.model, app.session.canvas_pane, tmp_path / "A & B.sketchcase"
    pinned = model.composite
    app.session.convert_page.pin_action.trigger()
    model.commit_composite(pinned.set_part("glasses", "round").set_parameters(skin="dark"))
    app.window.workspaces.switch_to("Draw")
    pane.mirror_action.trigger()
    pane.load_reference(samples / "photo-1.jpg")
    app.wait_until_idle()
    app.window.case_actions.save_action.trigger()
    app.select_file(path)
    np.testing.assert_array_equal(Case.open(path).get_composite().render().image, app.result)

    other = launch()
    button = other.session.convert_page.welcome_page.recent_cases.buttons[0]
    assert button.text() == "A && B"
    button.click()
    other.wait_until_idle()
    np.testing.assert_array_equal(other.result, app.result)
    assert other.session.canvas_pane.mirror_action.isChecked()
    np.testing.assert_array_equal(other.session.canvas_model.reference_image, model.reference_image)
    other.window.case_panel.image_list.view_action.trigger()
    other.find_dialog(CaseItemDialog).continue_button.click()
    other.wait_until_idle()
    np.testing.assert_array_equal(other.result, pinned.render().image)


def test_morph_averages_with_other_cases(app, tmp_path):
    app.page.describe_step.build_buttons.buttons["thin"].click()
    own, other, case = app.model.composite, Composite.from_description(build="heavy"), Case()
    case.set_composite(other)
    case.save(path := tmp_path / "other.sketchcase")
    app.window.composite_actions.morph_action.trigger()
    app.find_dialog(QFileDialog).filesSelected.emit([str(path)])
    app.wait_until_idle()
    np.testing.assert_allclose(app.model.drawing.shape, (own.shape + other.shape) / 2)
    assert "morphed with other.sketchcase" in app.window.case_controller.case.history[-1].text


def test_figure_export_shows_the_photo(app, tmp_path):
    app.window.export_actions.figure_action.trigger()
    app.select_file(path := tmp_path / "figure.png")
    pixels = np.asarray(Image.open(path), int)
    is_skin = pixels[..., 0] > pixels[..., 2] + 30
    assert is_skin.mean() > 0.03
