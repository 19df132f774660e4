"""The selected synthesis method of each task and the parameter values of each method."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, cast

from PySide6.QtCore import QObject, Signal

from sketchstudio.cases.descriptions import SubjectDescriptions
from sketchstudio.cases.settings import CaseSettings
from sketchstudio.imaging.face import Kind
from sketchstudio.synthesis.methods import METHODS, resolve_method_class
from sketchstudio.synthesis.methods.appearance_parameters import MIN_TAGGED_FACE_COUNT, TagFilter
from sketchstudio.synthesis.methods.neural.method import NeuralMethod, NeuralParameters
from sketchstudio.synthesis.parameters import Parameters, ParameterValue


class Task(NamedTuple):
    """A conversion from the kind `source` to the kind `target`."""

    source: Kind
    target: Kind
    is_bare: bool = False  # canvas lines, with or without shading; uses the default for lines

    @property
    def key(self) -> str:
        """The task's key in `CaseSettings.methods`."""
        return f"{'bare ' if self.is_bare else ''}{self.source}>{self.target}"


CANVAS_TASKS = (
    Task(Kind.LINES, Kind.PHOTO, is_bare=True),
    Task(Kind.SKETCH, Kind.PHOTO, is_bare=True),
)


@dataclass(frozen=True)
class ParameterEdit:
    """The values of one method's parameters that an edit changed."""

    method_name: str
    old_values: dict[str, ParameterValue]
    new_values: dict[str, ParameterValue]

    @classmethod
    def from_difference(
        cls, method_name: str, old: Parameters, new: Parameters
    ) -> ParameterEdit | None:
        """Return the edit from `old` to `new`, or None if they are equal."""
        changed = {name: value for name, value in vars(new).items() if value != getattr(old, name)}
        previous = {name: getattr(old, name) for name in changed}
        return cls(method_name, previous, changed) if changed else None

    @property
    def description(self) -> str:
        values = self.new_values.items()
        return ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in values)

    def continues(self, previous: ParameterEdit) -> bool:
        """Return whether this edit changes only the numbers that `previous` has just set."""
        is_numeric = not any(isinstance(value, str) for value in self.new_values.values())
        is_same_method = self.method_name == previous.method_name
        return is_numeric and is_same_method and self.old_values == previous.new_values


class ParameterModel(QObject):
    """Stores a method per task and a valid `Parameters` instance per method.

    `changed` reports user edits only. The setters that follow the input or the training set
    do not emit it, because their caller starts the synthesis.
    """

    changed = Signal()  # the user selected a method or edited a value
    values_edited = Signal(ParameterEdit)  # precedes `changed`, except from `apply_values`
    schema_changed = Signal()  # the available methods, parameters or tags may differ
    values_changed = Signal()  # `values` was replaced, for any reason except a schema change

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.task = Task(Kind.PHOTO, Kind.SKETCH)
        self.example_tags: Sequence[tuple[str, ...]] = ()  # one tuple per training example
        self._values_by_method = {
            name: method.parameter_class() for name, method in METHODS.items()
        }
        self._method_by_task_key: dict[str, str] = {}
        self._descriptions = SubjectDescriptions()
        self._has_explicit_set = False

    @property
    def method_name(self) -> str:
        """The method of the current task."""
        return self._resolve_method_name(self.task)

    @property
    def values(self) -> Parameters:
        """The parameter values of the current task's method."""
        return self._values_by_method[self.method_name]

    @property
    def neural_values(self) -> NeuralParameters:
        """The parameter values of `neural`, whichever method is selected."""
        return cast(NeuralParameters, self._values_by_method[NeuralMethod.name])

    def get_options(self, task: Task) -> dict[str, Any]:
        """Return the keyword arguments of `Converter.run` for `task`."""
        method_name = self._resolve_method_name(task)
        return {"method": method_name, **asdict(self._values_by_method[method_name])}

    def describe_task(self, task: Task) -> str:
        """Return the title of the method for `task`, followed by its non-default values."""
        options = self.get_options(task)
        method = METHODS[options["method"]]
        overrides = ", ".join(
            f"{spec.label}: {options[spec.name]}"
            for spec in method.parameter_class.get_specs()
            if options[spec.name] != spec.default
        )
        return f"{method.title}  ·  {overrides}" if overrides else method.title

    def get_settings(self, *, include_default_method: bool = False) -> CaseSettings:
        """Return the selected methods and all values, as a case stores them.

        With `include_default_method`, the current task's method is included even if the user
        has not selected one.
        """
        methods = {self.task.key: self.method_name} if include_default_method else {}
        values = {name: asdict(parameters) for name, parameters in self._values_by_method.items()}
        return CaseSettings(
            methods | self._method_by_task_key, values | self._descriptions.stored_parameters
        )

    def restore_settings(self, settings: CaseSettings) -> None:
        """Load `settings`, with defaults for missing or invalid values."""
        self._method_by_task_key = settings.get_methods_by_task()
        self._values_by_method = {name: settings.get_valid_parameters(name) for name in METHODS}
        self._descriptions.restore(settings)
        self.schema_changed.emit()

    def select_method(self, method_name: str) -> None:
        """Use `method_name` for the current task."""
        self._method_by_task_key[self.task.key] = method_name
        self.schema_changed.emit()
        self.changed.emit()

    def select_canvas_method(self, method_name: str) -> None:
        """Use `method_name` for the canvas, whatever kind its drawing is read as."""
        if any(self._resolve_method_name(task) != method_name for task in CANVAS_TASKS):
            self._method_by_task_key |= {task.key: method_name for task in CANVAS_TASKS}
            self.select_method(method_name)

    def set_values(self, **values: ParameterValue) -> None:
        """Set parameters of the current method.

        Raises `SketchStudioError` and keeps the previous values if the combination is invalid.
        """
        old_values, method_name = self.values, self.method_name
        self._values_by_method[method_name] = old_values.from_mapping(asdict(old_values) | values)
        self.values_changed.emit()
        if edit := ParameterEdit.from_difference(method_name, old_values, self.values):
            self.values_edited.emit(edit)
        self.changed.emit()

    def apply_values(self, method_name: str, values: Mapping[str, ParameterValue]) -> None:
        """Set parameters of any method, for an edit that the undo stack already holds."""
        parameters = self._values_by_method[method_name]
        self._values_by_method[method_name] = parameters.from_mapping(
            {**vars(parameters), **values}
        )
        self.values_changed.emit()
        self.changed.emit()

    def reset_values(self) -> None:
        """Set the current method's parameters to the published values, or else the defaults."""
        self.set_values(**asdict(self.values.from_paper()))

    def set_task(self, task: Task) -> None:
        if task != self.task:
            self.task = task
            self.schema_changed.emit()

    def set_subject(self, subject_id: str) -> None:
        """Load the values that describe a person (colours, age, tags) for `subject_id`."""
        self._values_by_method = self._descriptions.switch_subject(
            subject_id, self._values_by_method
        )
        self.values_changed.emit()

    def set_has_explicit_set(self, has_explicit_set: bool) -> None:
        """Set whether `studio` replaces `neural` and `pencil` as the default method."""
        if has_explicit_set != self._has_explicit_set:
            self._has_explicit_set = has_explicit_set
            self.schema_changed.emit()

    def set_example_tags(self, example_tags: Sequence[tuple[str, ...]]) -> None:
        """Set the training examples' tags, and clear every tag filter that matches too few."""
        if example_tags == self.example_tags:
            return
        self.example_tags = example_tags
        for method_name, parameters in self._values_by_method.items():
            values = asdict(parameters)
            cleared_filters = {
                name: ""
                for name, value in values.items()
                if isinstance(value, TagFilter)
                and sum(map(value.is_satisfied_by, example_tags)) < MIN_TAGGED_FACE_COUNT
            }
            if cleared_filters:
                self._values_by_method[method_name] = parameters.from_mapping(
                    values | cleared_filters
                )
        self.schema_changed.emit()

    def _resolve_method_name(self, task: Task) -> str:
        """Return the selected method if it supports `task`, or else the default method."""
        method = METHODS.get(self._method_by_task_key.get(task.key, ""))  # a case may name any
        if method and (task.source, task.target) in method.directions:
            return method.name
        source = Kind.LINES if task.is_bare else task.source
        return resolve_method_class(source, task.target, has_custom_set=self._has_explicit_set).name
