"""Settings that were saved before `pencil` existed."""

import pytest

from sketchstudio.cases.settings import CaseSettings


@pytest.mark.parametrize(
    ("studio_values", "method", "style"),
    [
        ({}, "studio", "soft"),
        ({"style": "set"}, "studio", "soft"),
        ({"style": "ink"}, "pencil", "ink"),
    ],
)
@pytest.mark.parametrize("stored_methods", [{}, {"photo>sketch": "studio"}])
def test_sketch_keeps_its_method_and_style(stored_methods, studio_values, method, style):
    stored = CaseSettings(stored_methods, {"neural": {}, "studio": studio_values | {"share": 0.5}})
    window = CaseSettings(stored.get_methods_by_task(), {"pencil": {"style": style}})
    for settings in (stored, stored.merge_changes(window, window)):
        assert settings.get_methods_by_task()["photo>sketch"] == method
        assert settings.get_valid_parameters("pencil").style == style
        assert settings.get_valid_parameters("studio").share == 0.5
        assert not settings.list_unsupported()
