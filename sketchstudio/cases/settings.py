"""A case's methods and parameters, preserving values that this release does not support."""

from contextlib import suppress
from typing import Any

from msgspec import field

from sketchstudio.cases.schema import CaseRecord
from sketchstudio.errors import SketchStudioError
from sketchstudio.synthesis.methods import METHODS
from sketchstudio.synthesis.methods.pencil.method import SketchStyle
from sketchstudio.synthesis.parameters import Parameters

SKETCH_TASK = "photo>sketch"
PHOTO_TASKS = ("sketch>photo", "lines>photo", "bare sketch>photo", "bare lines>photo")


class CaseSettings(CaseRecord, frozen=True):
    """The selected methods and their parameter values, unvalidated."""

    methods: dict[str, str] = field(default_factory=dict)  # by task, such as "sketch>photo"
    parameters: dict[str, dict[str, Any]] = field(default_factory=dict)  # by method

    def get_methods_by_task(self) -> dict[str, str]:
        """Return the method by task, with `studio` where it was the default at saving."""
        return self._migrate().methods

    def get_valid_parameters(self, method: str) -> Parameters:
        """Return the parameters of `method`, with defaults for missing or invalid values."""
        parameter_class = METHODS[method].parameter_class
        stored = self._migrate().parameters.get(method, {})
        values = {}
        for spec in parameter_class.get_specs():
            with suppress(SketchStudioError, KeyError):
                values[spec.name] = spec.parse_value(stored[spec.name])
        with suppress(SketchStudioError):
            return parameter_class(**values)
        return parameter_class()

    def list_unsupported(self) -> list[str]:
        """Return the names of the stored methods and parameters that this release cannot apply."""
        names = [name for name in dict.fromkeys(self.methods.values()) if name not in METHODS]
        stored_parameters = self._migrate().parameters
        for method in METHODS:
            valid_values = vars(self.get_valid_parameters(method))
            stored = stored_parameters.get(method, {}).items()
            names += [
                f"{method}’s {key}" for key, value in stored if valid_values.get(key) != value
            ]
        return names

    def merge_changes(self, before: CaseSettings, after: CaseSettings) -> CaseSettings:
        """Return these settings with the differences from `before` to `after` applied.

        All other stored values are preserved, including unsupported ones.
        """
        stored = self._migrate()
        parameters = {
            method: _merge_values(
                stored.parameters.get(method, {}), before.parameters.get(method, {}), value
            )
            for method, value in after.parameters.items()
        }
        methods = _merge_values(stored.methods, before.methods, after.methods)
        return CaseSettings(methods, stored.parameters | parameters)

    def _migrate(self) -> CaseSettings:
        """Return equivalent settings for a case that was saved without `neural` or `pencil`.

        The window stores every method's parameters. Without those two, `studio` was the default,
        and its `style` selected what is now `pencil`.
        """
        if "studio" not in self.parameters:
            return self
        methods = dict.fromkeys(() if "neural" in self.parameters else PHOTO_TASKS, "studio")
        methods |= self.methods
        parameters = self.parameters | {"studio": dict(self.parameters["studio"])}
        if "pencil" not in parameters:
            style = parameters["studio"].pop("style", None)
            uses_studio = methods.setdefault(SKETCH_TASK, "studio") == "studio"
            if style in list(SketchStyle):
                parameters["pencil"] = {"style": style}
                methods[SKETCH_TASK] = "pencil" if uses_studio else methods[SKETCH_TASK]
        return CaseSettings(methods, parameters)


def _merge_values(
    stored: dict[str, Any], before: dict[str, Any], after: dict[str, Any]
) -> dict[str, Any]:
    return after | stored | {key: value for key, value in after.items() if before.get(key) != value}
