"""Runs the entrants of a comparison as background jobs, one at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from sketchstudio.evaluation.comparison import Comparer, Scores, TrialResult
from sketchstudio.evaluation.entrants import Entrant
from sketchstudio.evaluation.trials import Trial
from sketchstudio.gui.compare.input_bar import TrialRequest
from sketchstudio.gui.workers.jobs import JobManager, JobSlot
from sketchstudio.progress import ProgressCallback
from sketchstudio.synthesis.parameters import Parameters

MAX_CACHED_RESULTS = 100
# The order in which methods are run, whatever their order on screen. The simplest are first, so
# that some tiles fill quickly. Methods that are not listed run last.
RUN_ORDER = (
    "outline",
    "eigen",
    "lle",
    "mrf",
    "mwf",
    "line-mrf",
    "transductive",
    "studio",
    "pencil",
    "neural",
)


def get_run_position(entrant: Entrant) -> int:
    """Return the index of the entrant's method in `RUN_ORDER`, or its length if not listed."""
    return RUN_ORDER.index(entrant.method) if entrant.method in RUN_ORDER else len(RUN_ORDER)


class ComparisonController(QObject):
    """Creates the trial, then runs each entrant on it.

    Results are cached per trial, so an entrant that is unchecked and checked again is not rerun.
    """

    progressed = Signal()
    aborted = Signal(str)  # the error message, or "" if the user cancelled

    def __init__(self, parent: QObject, jobs: JobManager) -> None:
        super().__init__(parent)
        self.request: TrialRequest | None = None
        self.trial: Trial | None = None
        self.control_scores: Scores | None = None
        self.entrants: Sequence[Entrant] = ()
        # The method of the live view. Its entrant yields to the live view's preparation job, so
        # that it finds the prepared model in the cache.
        self.live_method = ""
        self._jobs, self._comparer = jobs, Comparer()
        self._outcomes: dict[tuple[str, Parameters], TrialResult | str] = {}

    @property
    def is_busy(self) -> bool:
        return self._jobs.has_job(JobSlot.COMPARISON)

    def get_outcome(self, entrant: Entrant) -> TrialResult | str | None:
        """Return the result of `entrant`, its error message, or None if it has not run yet."""
        return self._outcomes.get((entrant.method, entrant.parameters))

    def request_comparison(self, request: TrialRequest | None, entrants: Sequence[Entrant]) -> None:
        """Run those `entrants` that have no cached outcome for the trial of `request`."""
        if not (request and self.request and request.key == self.request.key):
            self.trial = self.control_scores = None
        if self.trial is None or len(self._outcomes) > MAX_CACHED_RESULTS:
            self._outcomes = {}
        self.request, self.entrants = request, entrants
        self._start_next_job()

    def stop(self) -> None:
        """Discard the running job without emitting `aborted`."""
        self._jobs.discard(JobSlot.COMPARISON)

    def _start_next_job(self) -> None:
        """Start the next job, or stop if every entrant has an outcome."""
        pending = [entrant for entrant in self.entrants if self.get_outcome(entrant) is None]
        if self.request and self.trial is None:
            self._start_trial_creation(self.request)
        elif self.trial and pending:
            self._start_entrant(self.trial, min(pending, key=get_run_position))
        else:
            self.stop()
        self.progressed.emit()

    def _start_trial_creation(self, request: TrialRequest) -> None:
        def create_trial(progress: ProgressCallback) -> tuple[Trial, Scores | None]:
            trial = request.create_trial(progress)
            return trial, Scores.of(trial.face.image, trial)

        self._submit_job(
            request.key,
            "Setting up the comparison",
            create_trial,
            self._on_trial_created,
            self._on_aborted,
        )

    def _start_entrant(self, trial: Trial, entrant: Entrant) -> None:
        def store_outcome(outcome: TrialResult | str) -> None:
            self._outcomes[entrant.method, entrant.parameters] = outcome
            self._start_next_job()

        self._submit_job(
            (trial, entrant),
            f"Running {entrant.label}",
            partial(self._comparer.attempt, trial, entrant),
            on_success=store_outcome,
            on_failure=store_outcome,
            yield_to_slot=JobSlot.PREPARATION if entrant.method == self.live_method else None,
        )

    def _submit_job(
        self,
        key: object,
        title: str,
        function: Callable[[ProgressCallback], Any],
        on_success: Callable[[Any], None],
        on_failure: Callable[[str], None],
        yield_to_slot: JobSlot | None = None,
    ) -> None:
        """Submit a job, unless one with the same `key` is already running."""
        if not self._jobs.is_running(JobSlot.COMPARISON, key):
            self._jobs.submit(
                title,
                function,
                on_success,
                on_failure=on_failure,
                on_cancel=self._on_aborted,
                slot=JobSlot.COMPARISON,
                yield_to_slot=yield_to_slot,
                key=key,
            )

    def _on_trial_created(self, result: tuple[Trial, Scores | None]) -> None:
        self.trial, self.control_scores = result
        self._start_next_job()

    def _on_aborted(self, message: str = "") -> None:
        self.progressed.emit()
        self.aborted.emit(message)
