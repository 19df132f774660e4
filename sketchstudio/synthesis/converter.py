"""The conversion API that the GUI, the command line and scripts call."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from sketchstudio.errors import SketchStudioError
from sketchstudio.imaging.batch import FileOutcome, process_files
from sketchstudio.imaging.face import Face, Kind
from sketchstudio.imaging.face_loader import ImageLike, load_face
from sketchstudio.imaging.io.output_options import FileFormat, OutputOptions
from sketchstudio.imaging.io.writer import Result
from sketchstudio.progress import ProgressCallback, ignore_progress
from sketchstudio.synthesis.jit_warmup import load_kernels
from sketchstudio.synthesis.method import Method, Step
from sketchstudio.synthesis.methods import resolve_method_class
from sketchstudio.training import library
from sketchstudio.training.loader import open_set
from sketchstudio.training.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class Run:
    """A lazy conversion: each iteration computes one `Step`."""

    steps: Iterator[Step]
    record: dict[str, Any]

    def __iter__(self) -> Iterator[Step]:
        return self.steps

    def result(self, step: Step, scale: int = 1) -> Result:
        """Return the image of `step` at `scale` times 200x250, with its record."""
        scale = int(OutputOptions(scale).scale)
        record = self.record | {"iterations": step.number}
        # The person's name is omitted, because the file may be distributed.
        if step.largest_share:
            record["largest_share"] = round(step.largest_share[1], 3)
        return Result(step.render_image(scale), record, step.drawing)


class Converter:
    """Converts faces with `training`, or with the user's default set if it is None.

    The default methods are `neural` and `pencil`, which need no set, unless `training` is given or
    the user's default set is not the starter set. The other methods prepare the set on the first
    conversion in each direction, so reuse one converter for many images.
    """

    def __init__(self, training: TrainingSet | str | PathLike[str] | None = None) -> None:
        self.has_custom_set = training is not None or library.has_custom_default_set()
        if training is None:
            self._get_training: Callable[[], TrainingSet] = cache(open_set)
        else:
            training_set = training if isinstance(training, TrainingSet) else open_set(training)
            self._get_training = lambda: training_set
        self._methods: dict[tuple[str, Kind, Kind], Method[Any]] = {}

    @property
    def training(self) -> TrainingSet:
        """The training set. The default set is opened on first access."""
        return self._get_training()

    def convert(
        self,
        image: Face | ImageLike,
        *,
        to: Kind | str,
        kind: Kind | str | None = None,
        aligned: bool = False,
        method: str | None = None,
        scale: int = 1,
        **parameters: Any,
    ) -> Result:
        """Convert `image` to the kind `to`, and return the result of the last step.

        `kind` and `aligned` are passed to `load_face` unless `image` is a `Face`. The result is
        `scale` times 200x250, with `scale` from 1 to 8.
        """
        face = image if isinstance(image, Face) else load_face(image, kind=kind, aligned=aligned)
        run = self.run(face, to=to, method=method, **parameters)
        return run.result(deque(run, maxlen=1)[0], scale)

    def convert_files(
        self,
        inputs: str | PathLike[str] | Iterable[str | PathLike[str]],
        folder: str | PathLike[str],
        *,
        to: Kind | str,
        kind: Kind | str | None = None,
        aligned: bool = False,
        scale: int = 1,
        dpi: int | None = None,
        file_format: FileFormat | str = FileFormat.PNG,
        progress: ProgressCallback = ignore_progress,
        by_kind: Mapping[Kind, Mapping[str, Any]] | None = None,
        **options: Any,
    ) -> Iterator[FileOutcome]:
        """Convert the files and directories in `inputs` into the output directory `folder`.

        Files are converted as the returned iterator is consumed. `options` holds the method and its
        parameters, as for `convert`. An entry of `by_kind` replaces `options` for inputs of that
        kind. `dpi` is as for `Result.save`. `file_format` is png, jpg, tif, webp or, for line
        drawings, svg.
        """
        output_options = OutputOptions(scale, dpi, FileFormat(file_format))
        output_options.check_kind(Kind(to))

        def get_options(face: Face) -> Mapping[str, Any]:
            return (by_kind or {}).get(face.kind, options)

        if isinstance(inputs, str | PathLike):
            inputs = [inputs]
        paths = [Path(path) for path in inputs]
        kind = Kind(kind) if kind else None
        return process_files(
            paths,
            Path(folder),
            lambda face: self.convert(face, to=to, scale=scale, **get_options(face)),
            prepare_face=lambda face: self.prepare(
                face.kind, to=to, progress=progress, **get_options(face)
            ),
            kind=kind,
            aligned=aligned,
            output_options=output_options,
            progress=progress,
        )

    def prepare(
        self,
        source: Kind | str,
        *,
        to: Kind | str,
        method: str | None = None,
        progress: ProgressCallback = ignore_progress,
        **parameters: Any,
    ) -> None:
        """Compile the method's kernels and train its models before the first conversion."""
        bound_method = self._get_method(Kind(source), Kind(to), method, parameters)
        validated = bound_method.parameter_class.from_mapping(parameters)
        load_kernels(type(bound_method), progress)
        bound_method.prepare(validated, progress)

    def get_preparation_key(
        self, source: Kind, *, to: Kind, method: str | None = None, **parameters: Any
    ) -> Hashable:
        """Return a key that is equal for calls of `prepare` that do the same work."""
        bound_method = self._get_method(source, to, method, parameters)
        return (
            self,
            bound_method.name,
            bound_method.get_preparation_key(bound_method.parameter_class.from_mapping(parameters)),
        )

    def run(
        self, face: Face, *, to: Kind | str, method: str | None = None, **parameters: Any
    ) -> Run:
        """Return a lazy `Run` that converts `face` to the kind `to` step by step."""
        if not isinstance(face, Face):
            raise SketchStudioError(
                f"face must be a Face, as returned by load_face, not {type(face).__name__}."
            )
        bound_method = self._get_method(face.kind, Kind(to), method, parameters)
        validated = bound_method.parameter_class.from_mapping(parameters)
        record = {
            "synthesized": True,
            "from": bound_method.source,
            "to": bound_method.target,
            "method": bound_method.name,
            "parameters": asdict(validated),
            **bound_method.get_provenance(),
        }
        return Run(bound_method.run_on_face(face, validated), record)

    def _get_method(
        self, source: Kind, target: Kind, name: str | None, parameter_names: Iterable[str]
    ) -> Method[Any]:
        """Return the cached instance of the method for this direction."""
        method_class = resolve_method_class(
            source, target, name, parameter_names, has_custom_set=self.has_custom_set
        )
        new_method = method_class(self._get_training, source, target)
        return self._methods.setdefault((method_class.name, source, target), new_method)
