"""Quality of the `studio` method."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sketchstudio.imaging.face import Face, Kind
from sketchstudio.imaging.face_loader import load_face
from sketchstudio.synthesis.converter import Converter
from sketchstudio.training.loader import open_set
from sketchstudio.training.training_set import TrainingSet
from sketchstudio.utils.array_types import UInt8Array
from tests.benchmarks.datasets import (
    CUFS_SUBSETS,
    DIRECTORY_NAMES,
    get_images,
    import_training_set,
    load_aligned_faces,
    load_detected_faces,
    read_images,
    read_london_groups,
)
from tests.benchmarks.harness import Environment, register_benchmark
from tests.benchmarks.markdown import print_paragraph, print_table
from tests.benchmarks.quality.scoring import (
    SCORE_COLUMNS,
    Images,
    Scores,
    average_scores,
    compute_cheek_error,
    convert_faces,
    get_cheek_colour,
    score_identity,
    score_images,
)

FOLD_COUNT = 4


@register_benchmark("studio")
def benchmark_studio(environment: Environment) -> None:
    """Quality of `studio`, and the accuracy of its skin tones."""
    faces_directory = environment.faces_directory
    london = import_training_set("london", faces_directory / "london/photos")
    drawings = load_detected_faces(faces_directory / "fs2k-lines/test/lines")
    photos = get_images(load_detected_faces(faces_directory / "fs2k-lines/test/photos"))
    results = convert_faces(Converter(london), drawings, Kind.PHOTO, "studio")
    scores, control = score_images(results, photos), score_images(get_images(drawings), photos)
    rows = [
        *iterate_cufs_rows(faces_directory),
        *iterate_sketch_rows(faces_directory),
        format_scores("London", "FS2K drawings to photos", scores, control),
    ]
    print_table("Studio (unchanged input in brackets)", ["Set", "Test", *SCORE_COLUMNS], rows)
    identity_rate = score_identity(results, get_images(drawings))
    print_paragraph(f"Identity against the FS2K drawings: {identity_rate:.2f} (1.00).")
    print_cheek_errors(london, read_london_groups(faces_directory))


def format_scores(set_name: str, test_name: str, scores: Scores, control: Scores) -> list[str]:
    pairs = zip(scores.format_cells(), control.format_cells(), strict=True)
    cells = [f"{cell} ({control_cell})" for cell, control_cell in pairs]
    return [set_name, f"{scores.image_count} {test_name}", *cells]


def iterate_cufs_rows(faces_directory: Path) -> Iterator[list[str]]:
    """Test each CUFS subset with its own training split."""
    for source, target in ((Kind.PHOTO, Kind.SKETCH), (Kind.SKETCH, Kind.PHOTO)):
        scores, controls = [], []
        for subset_name in CUFS_SUBSETS:
            directory = faces_directory / "cufs" / subset_name
            converter = Converter(open_set(directory / "train", aligned=True))
            inputs = read_images(directory / "test" / DIRECTORY_NAMES[source])
            truths = read_images(directory / "test" / DIRECTORY_NAMES[target])
            results = convert_faces(converter, load_aligned_faces(inputs, source), target, "studio")
            scores.append(score_images(results, truths))
            controls.append(score_images(inputs, truths))
        test_name = f"{DIRECTORY_NAMES[source]} to {DIRECTORY_NAMES[target]}"
        yield format_scores("CUFS", test_name, average_scores(scores), average_scores(controls))


def iterate_sketch_rows(faces_directory: Path) -> Iterator[list[str]]:
    """Test photo to sketch with lighting and sources that differ from the training set's."""

    def score_sketches(
        converter: Converter, faces: dict[str, Face], inputs: Images, truths: Images
    ) -> tuple[Scores, Scores]:
        results = convert_faces(converter, faces, Kind.SKETCH, "studio")
        return score_images(results, truths), score_images(inputs, truths)

    cuhk = Converter(open_set(faces_directory / "cufs/cuhk/train", aligned=True))
    photos = read_images(faces_directory / "cufs/cuhk/test/photos")
    sketches = read_images(faces_directory / "cufs/cuhk/test/sketches")
    faces = load_aligned_faces(photos, Kind.PHOTO)
    yield format_scores("CUHK", "CUHK photos", *score_sketches(cuhk, faces, photos, sketches))

    dim_photos = {name: simulate_dim_light(photo) for name, photo in photos.items()}
    scores = score_sketches(cuhk, load_aligned_faces(dim_photos, Kind.PHOTO), dim_photos, sketches)
    yield format_scores("CUHK", "CUHK photos, dim and side-lit", *scores)

    cufsf_faces = load_detected_faces(faces_directory / "cufsf/test/photos")
    cufsf_sketches = get_images(load_detected_faces(faces_directory / "cufsf/test/sketches"))
    scores = score_sketches(cuhk, cufsf_faces, get_images(cufsf_faces), cufsf_sketches)
    yield format_scores("CUHK", "CUFSF photos", *scores)

    scores = score_sketches(Converter("starter"), faces, photos, sketches)
    yield format_scores("starter", "CUHK photos", *scores)

    for test_name, test_faces, inputs, truths in (
        ("CUHK photos", faces, photos, sketches),
        ("CUFSF photos", cufsf_faces, get_images(cufsf_faces), cufsf_sketches),
    ):
        results = convert_faces(Converter(), test_faces, Kind.SKETCH, "pencil")
        scores = score_images(results, truths), score_images(inputs, truths)
        yield format_scores("none: `pencil`", test_name, *scores)


def simulate_dim_light(photo: UInt8Array) -> UInt8Array:
    """Apply a gamma of 1.5, and a gain that rises from 0.25 at the left to 0.7 at the right."""
    gain = np.linspace(0.25, 0.7, photo.shape[1])[:, None]
    return (255 * (photo / 255) ** 1.5 * gain).astype(np.uint8)


def print_cheek_errors(london: TrainingSet, groups: dict[str, str]) -> None:
    """Convert each subject's derived line drawing, with four-fold cross-validation."""
    errors = defaultdict(list)
    for fold_index in range(FOLD_COUNT):
        test_examples = london.examples[fold_index::FOLD_COUNT]
        examples = tuple(example for example in london.examples if example not in test_examples)
        converter = Converter(replace(london, examples=examples))
        for example in test_examples:
            colour = get_cheek_colour(example.images[Kind.PHOTO]).astype(np.uint8)
            face = load_face(example.images[Kind.LINES], kind=Kind.LINES, aligned=True)
            photos = [
                converter.convert(face, to="photo", method="studio", skin=skin).image
                for skin in (bytes(colour).hex(), "auto")
            ]
            errors[groups[example.name]].append(
                [compute_cheek_error(photo, colour) for photo in photos]
            )
    rows = [
        [group, len(values), *(f"{mean:.1f}" for mean in np.mean(values, axis=0))]
        for group, values in sorted(errors.items())
    ]
    print_table(
        "Cheek colour error, CIEDE2000", ["Group", "People", "With `skin`", "Without"], rows
    )
