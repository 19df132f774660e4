"""Time and memory of a conversion, relative to the reference implementation."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from sketchstudio.imaging.face import Face, Kind
from sketchstudio.synthesis.converter import Converter
from sketchstudio.synthesis.methods import mixture, patch_method
from sketchstudio.synthesis.patches.features import FeatureExtractor
from sketchstudio.synthesis.patches.inner_products import compute_inner_products
from sketchstudio.synthesis.patches.search import PatchMatches, search_patches
from sketchstudio.synthesis.patches.stitching import mix_candidates, stitch_patches
from sketchstudio.synthesis.solvers.weight_field import WeightField
from sketchstudio.training.loader import open_set
from tests.benchmarks.datasets import (
    import_training_set,
    load_aligned_faces,
    read_images,
    write_shifted_copies,
)
from tests.benchmarks.harness import Environment, list_images, register_benchmark
from tests.benchmarks.markdown import format_milliseconds, print_table
from tests.benchmarks.measurement import (
    get_peak_megabytes,
    measure_median_seconds,
    measure_seconds,
    run_cli,
    run_in_process,
)

RUN_COUNT = 3
STUDIO: dict[str, Any] = {"to": "sketch", "method": "studio"}
TRANSDUCTIVE: dict[str, Any] = {"to": "sketch", "method": "transductive"}
# Each stage's function, and the namespace in which its caller looks it up.
STAGES: dict[str, tuple[Callable[..., Any], object]] = {
    "Features": (FeatureExtractor.extract_features, FeatureExtractor),
    "Search": (search_patches, patch_method),
    "Ranking": (PatchMatches.select_best, PatchMatches),
    "Inner products": (compute_inner_products, patch_method),
    "Five sweeps": (WeightField.run_sweep, WeightField),
    "Mixing": (mix_candidates, mixture),
    "Stitching": (stitch_patches, mixture),
}


def load_faces(directory: Path, kind: Kind) -> list[Face]:
    return list(load_aligned_faces(read_images(directory), kind).values())


def measure_conversion(converter: Converter, faces: Sequence[Face], **options: Any) -> float:
    """Return the median seconds over distinct `faces`, so that no search result is cached."""
    converter.convert(faces[-1], **options)
    return measure_median_seconds(lambda face: converter.convert(face, **options), faces)


def measure_cli_conversion(input_path: Path, *options: object) -> float:
    """Return the median seconds of `sketchstudio convert` in a new process."""
    arguments = ("convert", input_path, *options)
    return measure_median_seconds(lambda _: run_cli(*arguments), range(RUN_COUNT))


@register_benchmark("conversion")
def benchmark_conversion(environment: Environment) -> None:
    """Time per image, per stage and per command, with the CUHK set."""
    directory = environment.faces_directory / "cufs/cuhk"
    photos = load_faces(directory / "test/photos", Kind.PHOTO)
    sketches = load_faces(directory / "test/sketches", Kind.SKETCH)
    converter = Converter(open_set(directory / "train", aligned=True))
    rows = iterate_conversion_rows(converter, photos, sketches, environment.reference_seconds)
    print_table("Conversion", ["", "Time", "Times the reference's speed"], rows)
    stage_cells = [format_milliseconds(seconds) for seconds in measure_stages(converter, photos)]
    print_table("The stages of `transductive`", list(STAGES), [stage_cells])

    print_table(
        f"A batch of {len(photos)} aligned files, per image",
        ["", "API", "Times the reference's speed", "New process", "Times the reference's speed"],
        iterate_batch_rows(environment, converter),
    )

    options = "-o", environment.temporary_directory / "single"
    drawing_path = list_images(environment.faces_directory / "fs2k-lines/test/lines")[0]
    photo_path = list_images(environment.faces_directory / "london/photos")[0]
    durations = {
        "`--help`": measure_seconds(run_cli, "--help"),
        "a drawing to a photo": measure_cli_conversion(drawing_path, "--to", "photo", *options),
        "a photo to a sketch": measure_cli_conversion(photo_path, "--to", "sketch", *options),
    }
    cells = [f"{seconds:.2f} s" for seconds in durations.values()]
    print_table("A new process with warm caches", list(durations), [cells])
    environment.print_reference_time()


def iterate_batch_rows(environment: Environment, converter: Converter) -> Iterator[list[str]]:
    """Time reading, converting and writing. A new process also starts and loads the set."""
    directory = environment.faces_directory / "cufs/cuhk"
    import_training_set("cuhk", directory / "train", aligned=True)
    paths = list_images(directory / "test/photos")
    for method in ("transductive", "studio", "pencil"):
        output_directory = environment.temporary_directory / method

        def convert_batch(index: int, method: str = method, root: Path = output_directory) -> None:
            options: dict[str, Any] = {"to": "sketch", "aligned": True, "method": method}
            outcomes = converter.convert_files(paths, root / str(index), **options)
            assert not any(outcome.error for outcome in outcomes)

        options = ("--to", "sketch", "--aligned", "--set", "cuhk", "--method", method)
        cells = [f"`{method}`"]
        for seconds in (
            measure_median_seconds(convert_batch, range(RUN_COUNT)),
            measure_cli_conversion(paths[0].parent, *options, "-o", output_directory),
        ):
            ratio = environment.reference_seconds * len(paths) / seconds
            cells += [format_milliseconds(seconds / len(paths)), f"{ratio:.0f}"]
        yield cells


def iterate_conversion_rows(
    converter: Converter, photos: list[Face], sketches: list[Face], reference_seconds: float
) -> Iterator[list[str]]:
    def measure_row(label: str, faces: list[Face], options: dict[str, Any]) -> list[str]:
        seconds = measure_conversion(converter, faces, **options)
        # The reference converts only photos to sketches.
        ratio = f"{reference_seconds / seconds:.0f}" if options["to"] == "sketch" else ""
        return [label, format_milliseconds(seconds), ratio]

    yield ["reference", format_milliseconds(reference_seconds), "1"]
    yield measure_row("`pencil`", photos, STUDIO | {"method": "pencil"})
    yield measure_row("at 800x1000", photos[:20], STUDIO | {"method": "pencil", "scale": 4})
    yield measure_row("`studio`, photo to sketch", photos, STUDIO)
    yield measure_row("at 400x500", photos, STUDIO | {"scale": 2})
    yield measure_row("`studio`, sketch to photo", sketches, STUDIO | {"to": "photo"})
    yield measure_row("`transductive`, photo to sketch", photos, TRANSDUCTIVE)
    yield measure_row("with `matching=grey`", photos, TRANSDUCTIVE | {"matching": "grey"})
    yield measure_row("with `solver=quadprog`", photos[:9], TRANSDUCTIVE | {"solver": "quadprog"})
    cached_seconds = measure_median_seconds(
        lambda beta: converter.convert(photos[0], **TRANSDUCTIVE, beta=beta), range(1, 20)
    )
    yield ["again with another `beta`", format_milliseconds(cached_seconds), ""]
    yield measure_row("`transductive`, sketch to photo", sketches, TRANSDUCTIVE | {"to": "photo"})


def measure_stages(converter: Converter, photos: Sequence[Face]) -> list[float]:
    """Return the median seconds per image of each of `STAGES`."""
    runs: list[dict[str, float]] = []

    def wrap_stage(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call_stage(*args: Any, **kwargs: Any) -> Any:
            start_time = time.perf_counter()
            result = function(*args, **kwargs)
            runs[-1][stage] = runs[-1].get(stage, 0) + time.perf_counter() - start_time
            return result

        return call_stage

    converter.convert(photos[-1], **TRANSDUCTIVE)
    with ExitStack() as stack:
        for stage, (function, owner) in STAGES.items():
            stack.enter_context(patch.object(owner, function.__name__, wrap_stage(stage, function)))
        for photo in photos:
            runs.append({})
            converter.convert(photo, **TRANSDUCTIVE)
    return [statistics.median(run[stage] for run in runs) for stage in STAGES]


@register_benchmark("scaling")
def benchmark_scaling(environment: Environment) -> None:
    """Time and peak memory with 88 and 880 training pairs."""
    directory = environment.faces_directory / "cufs/cuhk"
    base_count = environment.apply_limit(88)
    set_directories = [
        write_shifted_copies(
            directory / "train", environment.temporary_directory / str(count), count
        )
        for count in (base_count, (2 if environment.limit else 10) * base_count)
    ]
    rows = (
        run_in_process(measure_scaling_row, set_directory, directory / "test/photos", method)
        for method in ("studio", "transductive")
        for set_directory in set_directories
    )
    columns = ["Method", "Training pairs", "An image", "The first, which prepares the set"]
    print_table("Scaling with the training set", [*columns, "Peak memory"], rows)
    environment.print_reference_time()


def measure_scaling_row(set_directory: Path, photo_directory: Path, method: str) -> list[str]:
    photos = load_faces(photo_directory, Kind.PHOTO)[:20]
    converter = Converter(open_set(set_directory, aligned=True))
    first_seconds = measure_seconds(converter.convert, photos[0], to="sketch", method=method)
    return [
        f"`{method}`",
        str(len(converter.training)),
        format_milliseconds(measure_conversion(converter, photos, to="sketch", method=method)),
        f"{first_seconds:.1f} s",
        f"{get_peak_megabytes():,.0f} MB",
    ]
