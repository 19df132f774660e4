"""Batch processing: input discovery, face loading and collision-free output paths."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from sketchstudio.errors import SketchStudioError, wrap_errors
from sketchstudio.imaging.face import Face, Kind
from sketchstudio.imaging.face_loader import analyse_pages
from sketchstudio.imaging.io.output_options import OutputOptions
from sketchstudio.imaging.io.reader import read_image
from sketchstudio.imaging.io.writer import Result, read_digest, read_record
from sketchstudio.progress import ProgressCallback, ignore_progress, track_progress
from sketchstudio.utils.directory_walker import walk_directory
from sketchstudio.utils.disk_cache import hash_pixels
from sketchstudio.utils.filesystem import has_image_suffix
from sketchstudio.utils.parallel import map_with_prefetch

DIGEST_LENGTH = 16  # hexadecimal digits
DEFAULT_OUTPUT_OPTIONS = OutputOptions()


@dataclass
class FileOutcome:
    """The outcome of processing one input: either a `result` path or an `error` message."""

    file: Path
    face: Face | None = None
    result: Path | None = None
    has_replaced_result: bool = False  # `result` overwrote the output of an earlier run
    error: str = ""
    notes: list[str] = field(default_factory=list)


def process_files(
    inputs: Sequence[Path],
    output_directory: Path,
    process_face: Callable[[Face], Result],
    *,
    prepare_face: Callable[[Face], object] = lambda face: None,
    kind: Kind | None = None,
    aligned: bool = False,
    output_options: OutputOptions = DEFAULT_OUTPUT_OPTIONS,
    progress: ProgressCallback = ignore_progress,
) -> Iterator[FileOutcome]:
    """Apply `process_face` to each input image and write the results to `output_directory`.

    `inputs` are files or directories. A file that fails yields an outcome with `error` set, and
    processing continues with the next file. `process_face` runs on a thread pool, after
    `prepare_face` has run on the calling thread.
    """
    pending = list_input_files(inputs)
    with wrap_errors(f"{output_directory} cannot be used as the output directory"):
        output_directory.mkdir(parents=True, exist_ok=True)
    allocator = _OutputPathAllocator(
        output_directory, output_options.file_format.suffix, [outcome.file for outcome in pending]
    )
    file_count = len(pending)

    def prepare_outcome(outcome: FileOutcome) -> FileOutcome:
        if outcome.face is not None:
            with _record_error(outcome):
                prepare_face(outcome.face)
        return outcome

    def compute_result(outcome: FileOutcome) -> tuple[FileOutcome, Result | None]:
        if outcome.face is not None and not outcome.error:
            with _record_error(outcome):
                return outcome, process_face(outcome.face)
        return outcome, None

    prepared = map(prepare_outcome, load_faces(pending, kind=kind, aligned=aligned))
    results = map_with_prefetch(compute_result, prepared)
    for outcome, result in track_progress(results, file_count, "Processing images", progress):
        if result is not None:
            with _record_error(outcome):
                _write_result(outcome, result, output_options, allocator)
        if outcome.face is not None:
            # A caller that collects the outcomes must not retain every source image.
            outcome.face = replace(outcome.face, source_pixels=None)
        yield outcome


def list_input_files(inputs: Sequence[Path]) -> deque[FileOutcome]:
    """Return one unloaded outcome per distinct file in `inputs`, with directories expanded."""
    by_file = {outcome.file: outcome for path in inputs for outcome in _expand_input(path)}
    return deque(by_file.values())


def load_faces(
    pending: deque[FileOutcome], *, kind: Kind | None, aligned: bool
) -> Iterator[FileOutcome]:
    """Yield an outcome for each page with a face, or one with the file's error.

    Items are popped from `pending` as they are loaded, so that memory use stays constant.
    """

    def load_pages(outcome: FileOutcome) -> list[FileOutcome]:
        if outcome.error:
            return [outcome]
        try:
            pages = analyse_pages(read_image(outcome.file), kind=kind, aligned=aligned)
            return [
                FileOutcome(outcome.file, page.extract_face(), notes=page.warning_messages)
                for page in pages
            ]
        except SketchStudioError as error:
            return [FileOutcome(outcome.file, error=str(error))]

    for outcomes in map_with_prefetch(load_pages, (pending.popleft() for _ in range(len(pending)))):
        yield from outcomes


@contextmanager
def _record_error(outcome: FileOutcome) -> Iterator[None]:
    """Store the message of a `SketchStudioError` in `outcome` instead of raising it."""
    try:
        yield
    except SketchStudioError as error:
        outcome.error = f"{outcome.file.name}: {error}"


def _expand_input(path: Path) -> list[FileOutcome]:
    """Return an outcome for `path`, or for each image in it if it is a directory."""
    try:
        with wrap_errors(f"{path} cannot be read"):
            if not path.is_dir():
                return [FileOutcome(path)]
            root, *entries = walk_directory(path, max_depth=0)
            if root.error:
                raise root.error
    except SketchStudioError as error:
        return [FileOutcome(path, error=str(error))]
    paths = (entry.path for entry in entries if not entry.is_directory)
    files = list(filter(has_image_suffix, paths))
    if not files:
        return [FileOutcome(path, error=f"{path} contains no images.")]
    return [FileOutcome(file) for file in files]


def _write_result(
    outcome: FileOutcome, result: Result, options: OutputOptions, allocator: _OutputPathAllocator
) -> None:
    """Write `result` with the input and output digests in its record, and update `outcome`."""
    assert outcome.face is not None
    record = {
        **result.record,
        "input": hash_pixels(outcome.face.image)[:DIGEST_LENGTH],
        "output": result.compute_digest(options)[:DIGEST_LENGTH],
    }
    path = allocator.allocate_path(outcome.file.stem, record)
    outcome.has_replaced_result = path.exists()
    replace(result, record=record).save(path, dpi=options.dpi)
    outcome.result = path
    if path.stem != outcome.file.stem:
        outcome.notes.append(
            f"{outcome.file.name} was written as {path.name}: "
            f"the name {outcome.file.stem}{path.suffix} is already in use."
        )


def _is_unmodified_result(path: Path, record: Mapping[str, Any]) -> bool:
    """Return whether `path` is an unedited result with the input and target kind of `record`."""
    stored_record = read_record(path) or {}
    if any(stored_record.get(key) != record.get(key) for key in ("input", "to")):
        return False
    try:
        return bool(stored_record.get("output") == read_digest(path)[:DIGEST_LENGTH])
    except SketchStudioError:
        return False


class _OutputPathAllocator:
    """Allocates output paths that overwrite nothing but an unmodified result of the same input."""

    def __init__(self, output_directory: Path, suffix: str, input_files: list[Path]) -> None:
        self._suffix = suffix
        self._output_directory = output_directory
        self._input_stems = {file.stem.casefold() for file in input_files}
        self._reserved_paths = {self._normalise_path(file) for file in input_files}

    @staticmethod
    def _normalise_path(path: Path) -> str:
        """Return a comparison key. It is case-insensitive, because some file systems are."""
        return str(path.resolve()).casefold()

    def allocate_path(self, stem: str, record: Mapping[str, Any]) -> Path:
        """Reserve and return the first available path named `stem`, `stem-2`, and so on."""
        for attempt in count(1):
            name = stem if attempt == 1 else f"{stem}-{attempt}"
            path = self._output_directory / f"{name}{self._suffix}"
            belongs_to_other_input = attempt > 1 and name.casefold() in self._input_stems
            if self._normalise_path(path) in self._reserved_paths or belongs_to_other_input:
                continue
            with wrap_errors(f"{path} cannot be written"):
                exists = path.exists()
            if not exists or _is_unmodified_result(path, record):
                break
        self._reserved_paths.add(self._normalise_path(path))
        return path
