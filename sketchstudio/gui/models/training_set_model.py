"""The active training set, which is loaded in a background job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from sketchstudio.errors import SketchStudioError
from sketchstudio.gui.workers.jobs import JobManager, JobSlot
from sketchstudio.imaging.face import Kind
from sketchstudio.progress import ProgressCallback
from sketchstudio.synthesis.converter import Converter
from sketchstudio.training import library, starter
from sketchstudio.training.database import FaceInfo, TrainingSetDatabase
from sketchstudio.training.loader import open_set
from sketchstudio.utils.array_types import UInt8Array


@dataclass(eq=False)
class LoadedSet:
    """A training set with its converter and the metadata that the panels display."""

    name: str = ""
    # None for directories and joined sets, which cannot be edited.
    stored_set: TrainingSetDatabase | None = None
    face_infos: list[FaceInfo] = field(default_factory=list)
    converter: Converter | None = None  # None while no face is usable
    credit: str = ""
    warnings: list[str] = field(default_factory=list)

    def get_face_images(self, face_id: int) -> dict[Kind, UInt8Array]:
        """Return the aligned images of the face with the ID `face_id`, by kind."""
        if self.stored_set:
            return self.stored_set.load_frames(face_id)
        return dict(self.converter.training.examples[face_id].images) if self.converter else {}


class TrainingSetModel(QObject):
    """Holds `loaded_set`. If another set fails to load, the current one stays active."""

    changed = Signal()
    error_changed = Signal(str)  # the error message, or "" when the error is resolved

    def __init__(self, parent: QObject, jobs: JobManager, *, aligned: bool) -> None:
        super().__init__(parent)
        self.loaded_set = LoadedSet()
        self.is_from_command_line = False  # whether `--set` was given
        self._jobs, self._aligned = jobs, aligned

    @property
    def has_explicit_set(self) -> bool:
        """Whether the user selected a set, which makes `studio` the default method."""
        name = self.loaded_set.name or library.get_default_set_name()
        return self.is_from_command_line or name != starter.SET_NAME

    def load_sets(self, *sets: str, yield_while: Callable[[], bool] = lambda: False) -> None:
        """Load and join `sets` (library names or directories), or the default set if empty.

        Loading pauses for as long as `yield_while` returns True.
        """

        def on_loaded(loaded: LoadedSet) -> None:
            if self.loaded_set.warnings:
                self.error_changed.emit("")
            self.loaded_set = loaded
            self.changed.emit()
            if warnings := loaded.warnings:
                suffix = f" {len(warnings) - 1} more are left out too." if len(warnings) > 1 else ""
                self.error_changed.emit(warnings[0] + suffix)

        def on_failure(message: str) -> None:
            self.changed.emit()  # makes the views revert to the set that is still loaded
            self.error_changed.emit(message)

        job = self._jobs.submit(
            "Opening the training set",
            lambda progress: _load_sets(
                sets or [library.get_default_set_name()], self._aligned, progress
            ),
            on_loaded,
            on_failure=on_failure,
            on_cancel=self.changed.emit,
            slot=JobSlot.TRAINING_SET,
        )
        job.should_yield = yield_while

    def edit_set(self, change: Callable[[TrainingSetDatabase], object]) -> None:
        """Call `change` on the loaded library set's database, then reload the set."""
        if database := self.loaded_set.stored_set:
            try:
                change(database)
            finally:
                self.load_sets(database.name)

    def remove_set(self, name: str) -> None:
        """Delete the library set `name`. If it is the active set, load the default set."""
        library.remove_set(name)
        if name == self.loaded_set.name:
            self.loaded_set = LoadedSet()
            self.load_sets()
        self.changed.emit()


def _load_sets(sets: Sequence[str], aligned: bool, progress: ProgressCallback) -> LoadedSet:
    """Open `sets` and create their converter. This runs on a job's thread."""
    loaded = LoadedSet()
    if len(sets) == 1 and library.find_set_name(sets[0]):
        loaded.stored_set = library.open_set_database(sets[0], progress)
        loaded.name, loaded.face_infos = loaded.stored_set.name, loaded.stored_set.list_faces()
        loaded.credit = loaded.stored_set.read_credit()
        try:
            training = loaded.stored_set.load_training_set()
        except SketchStudioError as error:  # the faces stay listed, so the user can include some
            loaded.warnings.append(str(error))
            return loaded
    else:
        training = open_set(
            *sets,
            aligned=aligned,
            progress=progress,
            warn=lambda message, _: loaded.warnings.append(message),
        )
        loaded.name = training.name
        loaded.face_infos = [
            FaceInfo(index, example.name, True, (), tuple(example.images), (), "")
            for index, example in enumerate(training.examples)
        ]
    loaded.converter = Converter(training)
    _ = training.fingerprint  # cache it here to spare the GUI thread
    return loaded
