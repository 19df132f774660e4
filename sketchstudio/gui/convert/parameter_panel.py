"""The Method panel, whose editors are generated from the method's parameter specs."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QSlider,
    QSpinBox,
    QStyle,
    QWidget,
)

from sketchstudio.errors import SketchStudioError
from sketchstudio.evaluation.entrants import Entrant
from sketchstudio.gui.convert.parameter_editors import (
    AgeEditor,
    ColourEditor,
    SliderEditor,
    TagFilterEditor,
    TextEditor,
)
from sketchstudio.gui.models.parameter_model import ParameterModel
from sketchstudio.gui.widgets.factories import (
    create_button,
    create_column,
    create_combo,
    create_container,
    create_label,
    create_scroll_area,
    format_tooltip,
)
from sketchstudio.imaging.face import Kind
from sketchstudio.synthesis.methods import METHODS
from sketchstudio.synthesis.methods.appearance_parameters import ColourValue, TagFilter
from sketchstudio.synthesis.methods.neural.attributes import Age
from sketchstudio.synthesis.parameters import Parameters, ParameterSpec, ParameterValue, TextValue

MIN_WIDTH_PIXELS = 268
MARGIN_PIXELS = 10

ParameterEditor = (
    QComboBox
    | QSpinBox
    | QDoubleSpinBox
    | AgeEditor
    | SliderEditor
    | ColourEditor
    | TagFilterEditor
    | TextEditor
)


class ParameterPanel(QWidget):
    """A view of `ParameterModel`. An invalid combination of values is reported, not applied."""

    def __init__(self, model: ParameterModel) -> None:
        super().__init__()
        self.editors: dict[str, ParameterEditor] = {}
        self._model = model
        self._is_committing = False  # the editors are the source of the model's current change
        self.method_combo = create_combo("Method", min_characters=1)
        self.deviation_label = create_label(role="muted", word_wrap=True)
        self._visible_names: Collection[str] | None = None
        self._fields: dict[str, QWidget] = {}  # the field widget of each parameter's form row
        self.error_label = create_label(role="warning", word_wrap=True)
        self.reset_button = create_button("", model.reset_values, icon="restore")
        self._form = QFormLayout()
        self._form.setVerticalSpacing(7)
        layout = create_column(
            self.method_combo,
            self._form,
            self.error_label,
            self.deviation_label,
            self.reset_button,
            None,
            margin=MARGIN_PIXELS,
            spacing=10,
        )
        self._content = create_container(layout)
        self.setLayout(create_column(create_scroll_area(self._content)))
        self.setMinimumWidth(MIN_WIDTH_PIXELS)
        self.method_combo.activated.connect(
            lambda: model.select_method(self.method_combo.currentData())
        )
        model.schema_changed.connect(self._rebuild_editors)
        model.values_changed.connect(self._on_values_changed)
        self._rebuild_editors()

    def set_visible_parameters(self, names: Collection[str] | None) -> None:
        """Show only the editors of the parameters `names`, or all controls if `names` is None."""
        self._visible_names = names
        for name, field in self._fields.items():
            self._form.setRowVisible(field, names is None or name in names)
        self.method_combo.setVisible(names is None)
        self._show_paper_deviations()
        self.reset_button.setVisible(names is None and bool(self.editors))
        # Deferred, because new rows contribute to the size hint only once they are shown.
        QTimer.singleShot(0, self, self._update_minimum_width)

    def measure_editors_height(self) -> int:
        """Return the height in pixels at which the visible editors need no scrolling."""
        heights = [
            field.sizeHint().height() + self._form.verticalSpacing()
            for name, field in self._fields.items()
            if self._visible_names is None or name in self._visible_names
        ]
        return sum(heights) + 2 * MARGIN_PIXELS

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), super().sizeHint().height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pass wheel events over an unfocused editor on to the scroll area."""
        is_wheel_event = event.type() == QEvent.Type.Wheel
        if not (is_wheel_event and isinstance(watched, QWidget) and not watched.hasFocus()):
            return False
        event.ignore()
        return True

    def _rebuild_editors(self) -> None:
        """Recreate the method list and the editors for the model's current task and method."""
        self.method_combo.clear()
        for name, method in METHODS.items():
            if self._model.task[:2] in method.directions:
                self.method_combo.addItem(method.title, name)
        self.method_combo.setCurrentIndex(self.method_combo.findData(self._model.method_name))
        self._remove_editors()
        specs = filter(self._is_applicable, self._model.values.get_specs())
        self.editors = {spec.name: self._add_editor(spec) for spec in specs}
        self.reset_button.setText(
            "Reset to the paper’s values"
            if METHODS[self._model.method_name].is_published
            else "Reset"
        )
        self.method_combo.view().setMinimumWidth(self.method_combo.view().sizeHintForColumn(0) + 20)
        self._show_values(self._model.values)
        self.set_visible_parameters(self._visible_names)

    def _remove_editors(self) -> None:
        """Empty the form, and delete its widgets in the event loop.

        An edit can change the task, so an editor may be emitting its signal. Qt crashes if it is
        deleted meanwhile, as `removeRow` would do.
        """
        for editor in self.editors.values():
            editor.blockSignals(True)
        while (item := self._form.itemAt(0)) and (widget := item.widget()):
            self._form.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        while self._form.rowCount():
            self._form.removeRow(0)
        self._fields = {}

    def _show_paper_deviations(self) -> None:
        """Name the parameters that differ from the paper which the method's title cites."""
        entrant = Entrant("", self._model.method_name, self._model.values)
        labels = [spec.label for spec in entrant.list_paper_deviations()]
        self.deviation_label.setText(f"Not at the paper’s values: {', '.join(labels)}.")
        self.deviation_label.setVisible(bool(labels) and self._visible_names is None)

    def _update_minimum_width(self) -> None:
        scroll_bar_width = self.style().pixelMetric(QStyle.PixelMetric.PM_ScrollBarExtent)
        self.setMinimumWidth(
            max(MIN_WIDTH_PIXELS, self._content.minimumSizeHint().width() + scroll_bar_width)
        )

    def _install_wheel_filter(self, editor: QWidget) -> None:
        """Prevent the wheel from changing `editor` unless it has the focus."""
        for widget in (editor, *editor.findChildren(QWidget)):
            if isinstance(widget, QAbstractSpinBox | QSlider):
                widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
                widget.installEventFilter(self)

    def _is_applicable(self, spec: ParameterSpec) -> bool:
        """Return whether `spec` applies: colours apply only to a photo target."""
        return self._model.task.target is Kind.PHOTO or not isinstance(spec.default, ColourValue)

    def _add_editor(self, spec: ParameterSpec) -> ParameterEditor:
        editor = self._create_wide_editor(spec) or self._create_narrow_editor(spec)
        editor.setAccessibleName(spec.label)
        self._install_wheel_filter(editor)
        caption = create_label(f"{spec.label}  {spec.symbol}".strip())
        for widget in (caption, editor):
            usage = f"Command line: --param {spec.name}={spec.default}"
            widget.setToolTip(format_tooltip(f"{spec.help}\n{usage}"))
        if isinstance(editor, SliderEditor | ColourEditor | TagFilterEditor):
            editor.valueChanged.connect(self._commit_values)
            self._fields[spec.name] = create_container(create_column(caption, editor, spacing=3))
            self._form.addRow(self._fields[spec.name])
        else:
            self._fields[spec.name] = editor
            self._form.addRow(caption, editor)
        return editor

    def _create_wide_editor(self, spec: ParameterSpec) -> ParameterEditor | None:
        """Return an editor that spans both form columns, or None if `spec` needs none."""
        if isinstance(spec.default, ColourValue):
            return ColourEditor(spec.label, spec.default)
        if isinstance(spec.default, TagFilter):
            return TagFilterEditor(self._model.example_tags)
        return SliderEditor(spec.label, spec.ends) if spec.ends else None

    def _create_narrow_editor(self, spec: ParameterSpec) -> ParameterEditor:
        editor: ParameterEditor
        if spec.choices:
            editor = create_combo(
                spec.label, {choice.value: choice.value for choice in spec.choices}
            )
            editor.currentIndexChanged.connect(self._commit_values)
        elif isinstance(spec.default, TextValue):
            editor = AgeEditor() if isinstance(spec.default, Age) else TextEditor()
            editor.valueChanged.connect(self._commit_values)
        else:
            if isinstance(spec.default, int):
                editor = QSpinBox()
                editor.setRange(*map(int, spec.limits))
            else:
                editor = QDoubleSpinBox(
                    decimals=3, singleStep=0.05 if float(spec.default) < 1 else 1
                )
                editor.setRange(*spec.limits)
            editor.setKeyboardTracking(False)
            editor.valueChanged.connect(self._commit_values)
        return editor

    def _on_values_changed(self) -> None:
        self._show_paper_deviations()
        if not self._is_committing:  # writing back would move the text cursor of an active editor
            self._show_values(self._model.values)

    def _show_values(self, values: Parameters) -> None:
        self.error_label.hide()
        for name, editor in self.editors.items():
            value = getattr(values, name)
            with QSignalBlocker(editor):
                if isinstance(editor, QComboBox):
                    editor.setCurrentIndex(editor.findData(str(value)))
                else:
                    editor.setValue(value)

    def _commit_values(self) -> None:
        """Write the editors' values to the model, or show why they are invalid."""
        values = {name: _get_editor_value(editor) for name, editor in self.editors.items()}
        self._is_committing = True
        try:
            self._model.set_values(**values)
        except SketchStudioError as error:
            self.error_label.setText(f"Not applied: {error}")
            self.error_label.show()
        else:
            self.error_label.hide()
        finally:
            self._is_committing = False


def _get_editor_value(editor: ParameterEditor) -> ParameterValue:
    return editor.currentData() if isinstance(editor, QComboBox) else editor.value()
