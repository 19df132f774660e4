"""Batch conversion of a directory."""

import shutil

import pytest

from sketchstudio.gui.convert.batch_dialog import BatchDialog

pytestmark = pytest.mark.slow


def test_batch_converts_directory_and_lists_problem_files(app, samples, blank, tmp_path):
    for name in ("photo-1.jpg", "photo-2.jpg"):
        shutil.copy(samples / name, tmp_path)
    app.session.file_actions.open_paths([tmp_path])
    dialog = app.find_dialog(BatchDialog)
    app.session.parameter_model.set_values(realism=0.8)
    assert dialog.method_label.text() == "Pencil  ·  Realism: 0.8"
    dialog.start_button.click()
    app.wait_until_idle()
    assert sorted(path.name for path in (tmp_path / "as-sketch").iterdir()) == [
        "photo-1.png",
        "photo-2.png",
    ]
    assert (dialog.result_list.count(), dialog.problem_list.count()) == (2, 1)
    dialog.problem_list.itemActivated.emit(dialog.problem_list.item(0))
    app.wait_until_idle()
    assert app.session.document.path == blank


def test_closing_batch_dialog_cancels_job(converted, set_directory, tmp_path):
    converted.session.file_actions.open_paths([set_directory / "photos"])
    dialog = converted.find_dialog(BatchDialog)
    dialog.output_directory = tmp_path / "out"
    dialog.start_button.click()
    dialog.close()
    converted.wait_until_idle()
    assert len(list(tmp_path.glob("out/*"))) < 12
