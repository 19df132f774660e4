"""Restarts the synthesis when the input, the training set or the parameters change."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from sketchstudio.gui.models.parameter_model import ParameterModel, Task
from sketchstudio.gui.models.run_history import RunHistory
from sketchstudio.gui.models.training_set_model import TrainingSetModel
from sketchstudio.gui.models.view_state import ViewState
from sketchstudio.gui.workers.jobs import JobManager, JobSlot
from sketchstudio.gui.workers.live_synthesis import LiveSynthesis, SynthesisRequest
from sketchstudio.imaging.face import Face, Kind
from sketchstudio.synthesis.converter import Converter
from sketchstudio.synthesis.jit_warmup import load_kernels
from sketchstudio.synthesis.methods import METHODS
from sketchstudio.synthesis.methods.neural.method import NeuralMethod
from sketchstudio.utils.text import format_count

PREPARATION_CANCELLED_MESSAGE = (
    "Preparing the method was cancelled, so the result is not being updated."
)
OUTDATED_RESULT_MESSAGE = "Cancelled: this result is from before the last change"


class SynthesisController(QObject):
    """Submits synthesis requests and reports their status.

    Slow preparation, such as learning a dictionary, runs as a job, so that the live worker receives
    only fast runs.
    """

    status_changed = Signal(str)
    warmed_up = Signal()
    busy_changed = Signal(bool, bool)  # whether synthesising, and whether preparing the method
    warning_raised = Signal(str)
    warning_resolved = Signal(str)  # the message of an earlier `warning_raised`
    preparation_cancelled = Signal(str)  # the message; `restart_run` resumes the preparation

    def __init__(
        self,
        view_state: ViewState,
        training_set_model: TrainingSetModel,
        parameter_model: ParameterModel,
        run_history: RunHistory,
        live_synthesis: LiveSynthesis,
        jobs: JobManager,
    ) -> None:
        super().__init__(view_state)
        self._view_state = view_state
        self._training_set_model = training_set_model
        self._parameter_model = parameter_model
        self._run_history, self._live_synthesis, self._jobs = run_history, live_synthesis, jobs
        self._fallback_converter = Converter()  # serves `neural` and `pencil` until a set is loaded
        self._prepared_keys: set[Hashable] = set()
        self._preparing_key: Hashable = None  # stays set after the user cancels the job
        self._request: SynthesisRequest | None = None  # the newest, submitted or not
        self._has_drawing_changed = False  # since the current run started
        # The error message of the newest request. Its banner can be dismissed or replaced.
        self._error_message = ""
        # The previous result stays visible until the next is ready, unless the source switches.
        view_state.source_switched.connect(self._on_source_switched)
        view_state.input_changed.connect(self._submit_request)
        view_state.canvas_model.changed.connect(self._on_drawing_changed)
        view_state.canvas_model.preview_queued.connect(self._submit_pending_drawing)
        training_set_model.changed.connect(self._on_training_set_changed)
        parameter_model.changed.connect(self._submit_request)
        run_history.restart_requested.connect(self.restart_run)
        live_synthesis.failed.connect(self._report_failure)
        live_synthesis.running_changed.connect(self._submit_pending_drawing)
        run_history.frame_changed.connect(self._emit_status)
        run_history.pause_toggled.connect(self._emit_status)

    def warm_up(self) -> None:
        """Load the neural generator and the current method's kernels in background jobs."""
        self._jobs.submit("Getting ready", lambda _: NeuralMethod.load_networks(), lambda _: None)
        work = partial(load_kernels, METHODS[self._parameter_model.method_name])
        self._jobs.submit(
            "Getting ready",
            work,
            lambda _: self.warmed_up.emit(),
            yield_to_slot=JobSlot.TRAINING_SET,
        )

    def restart_run(self) -> None:
        """Run the current input again, and resume a cancelled preparation."""
        self._preparing_key = None
        self._submit_request()

    def _on_source_switched(self) -> None:
        self._run_history.clear_frames()
        self._parameter_model.set_subject(self._view_state.subject_id)
        # The banner with the Resume button is hidden when the source switches.
        if not self._jobs.has_job(JobSlot.PREPARATION):
            self._preparing_key = None

    def _on_training_set_changed(self) -> None:
        self._prepared_keys.clear()
        if converter := self._training_set_model.loaded_set.converter:
            self._parameter_model.set_example_tags(
                [example.tags for example in converter.training.examples]
            )
        self._submit_request()

    def _on_drawing_changed(self) -> None:
        """Schedule a run for the changed drawing.

        The current run is allowed to finish. Otherwise continuous pen input would supersede every
        run before it is displayed.
        """
        self._has_drawing_changed = self._view_state.is_drawing
        self._submit_pending_drawing()

    def _submit_pending_drawing(self) -> None:
        if not self._live_synthesis.is_running or self._run_history.is_paused:
            self._view_state.canvas_model.apply_queued_preview()
            if self._has_drawing_changed:
                self._submit_request()

    def _submit_request(self) -> None:
        """Submit a request for the current input, after preparing the method if necessary."""
        if self._error_message:
            self.warning_resolved.emit(self._error_message)
        self._has_drawing_changed, self._error_message = False, ""
        face = self._view_state.get_input_face()
        self._parameter_model.set_has_explicit_set(self._training_set_model.has_explicit_set)
        request = self._build_request(face) if face else None
        if request is None:
            self._live_synthesis.submit_request(None)
            self._run_history.clear_frames()
            if face and self._training_set_model.loaded_set.warnings:
                self.warning_raised.emit(self._training_set_model.loaded_set.warnings[0])
            return
        self._request = request
        method = METHODS[request.options["method"]]
        preparation_key = request.converter.get_preparation_key(
            request.face.kind, to=request.target, **request.options
        )
        if preparation_key != self._preparing_key:
            self._jobs.discard(JobSlot.PREPARATION)
            self._preparing_key = None
        if preparation_key in self._prepared_keys or not method.needs_training_set:
            self._live_synthesis.submit_request(request)
        elif self._preparing_key is None:
            self._prepare_method(request, preparation_key)

    def _build_request(self, face: Face) -> SynthesisRequest | None:
        """Set the parameter model's task for `face`, and return the request to convert it.

        Return None if the method needs a training set and none is loaded.
        """
        is_drawing, canvas_model = self._view_state.is_drawing, self._view_state.canvas_model
        # A line drawing with some shading is still too sparse for methods that match sketches.
        is_bare = is_drawing and canvas_model.drawing.base_kind is Kind.LINES
        task = Task(face.kind, self._view_state.target_kind, is_bare)
        self._parameter_model.set_task(task)
        options = self._parameter_model.get_options(task)
        method = METHODS[options["method"]]
        converter = self._training_set_model.loaded_set.converter
        if not method.needs_training_set:
            converter = converter or self._fallback_converter
        if converter is None:
            return None
        if is_bare and face.kind is Kind.SKETCH:
            face = replace(face, kind=method.shaded_lines_kind)
        is_preview = is_drawing and (canvas_model.is_editing or canvas_model.is_debouncing)
        composite = canvas_model.composite if is_drawing else None
        if composite and method is NeuralMethod:
            options |= vars(composite.parameters)  # with those of a slider that is being dragged
        return SynthesisRequest(converter, face, task.target, options, composite, is_preview)

    def _prepare_method(self, request: SynthesisRequest, preparation_key: Hashable) -> None:
        def on_prepared(_: object) -> None:
            self._prepared_keys.add(preparation_key)
            self.restart_run()

        self._preparing_key = preparation_key
        self._live_synthesis.submit_request(None)
        self._jobs.submit(
            "Preparing the method",
            lambda progress: request.converter.prepare(
                request.face.kind, to=request.target, progress=progress, **request.options
            ),
            on_prepared,
            on_failure=self._report_failure,
            on_cancel=lambda: self.preparation_cancelled.emit(PREPARATION_CANCELLED_MESSAGE),
            slot=JobSlot.PREPARATION,
        )

    def _report_failure(self, message: str) -> None:
        self._error_message = message
        self._run_history.clear_frames()
        self.warning_raised.emit(message)

    def _emit_status(self) -> None:
        is_working = self._live_synthesis.is_running_final and not self._run_history.is_paused
        is_preparing = self._jobs.has_job(JobSlot.PREPARATION)
        self.busy_changed.emit(is_working, is_preparing)
        if not self._run_history.frames:
            is_empty = self._view_state.shows_welcome_page
            self.status_changed.emit("Open an image, or draw." if is_empty else self._error_message)
            return
        newest_frame = self._run_history.frames[-1]
        step, record = newest_frame.step, newest_frame.run.record
        origin = "the neural generator" if "model" in record else record["method"]
        if "set" in record:
            training = newest_frame.request.converter.training
            origin = f"“{training.name}”, {len(training):,} faces"
        is_update_pending = self._live_synthesis.is_running or is_preparing
        if newest_frame.request is not self._request and not is_update_pending:
            status = OUTDATED_RESULT_MESSAGE
        elif newest_frame.request.is_preview:
            status = "Drawing…"  # constant, because new text triggers a window relayout
        elif step.last:
            prefix = "Converged after" if step.converged else "Done:"
            summary = (
                f"{prefix} {format_count(step.number, step.iteration_noun)}"
                if step.number
                else "Done"
            )
            status = f"{summary} in {newest_frame.elapsed_seconds * 1000:,.0f} ms"
        elif is_working:
            status = "Working…"
        else:
            stop_reason = "Paused" if self._live_synthesis.is_running else "Cancelled"
            status = f"{stop_reason} after {step.iteration_noun} {step.number}"
        self.status_changed.emit(f"{status}  ·  synthesized with {origin}")
