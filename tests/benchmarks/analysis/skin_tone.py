"""Skin tone after converting a photo to a sketch and back, with default settings."""

from collections import defaultdict

import numpy as np
from skimage.color import rgb2lab

from sketchstudio.imaging.face import Kind
from sketchstudio.imaging.face_loader import load_face
from sketchstudio.imaging.filters import to_uint8
from sketchstudio.synthesis.converter import Converter
from sketchstudio.synthesis.methods.skin_shading import estimate_skin_ink
from sketchstudio.utils.array_types import UInt8Array
from tests.benchmarks.datasets import load_detected_faces, read_london_groups
from tests.benchmarks.harness import Environment, register_benchmark
from tests.benchmarks.markdown import print_table
from tests.benchmarks.quality.scoring import get_cheek_colour

EXPOSURE_GAINS = (0.5, 1.0, 1.4)


@register_benchmark("skin-tone")
def benchmark_skin_tone(environment: Environment) -> None:
    """Cheek lightness of the London subjects after photo to sketch to photo."""
    groups, converter = read_london_groups(environment.faces_directory), Converter()
    samples = defaultdict(list)
    for name, face in load_detected_faces(environment.faces_directory / "london/photos").items():
        sketch = load_face(converter.convert(face, to=Kind.SKETCH).image)
        is_sketch = sketch.kind is Kind.SKETCH
        if sketch.kind is Kind.PHOTO:
            sketch = load_face(sketch.image, kind=Kind.SKETCH)
        result = converter.convert(sketch, to=Kind.PHOTO, method="neural").image
        source, returned = map(measure_cheek_lightness, (face.image, result))
        inks = [estimate_skin_ink(to_uint8(gain * face.image)) for gain in EXPOSURE_GAINS]
        samples[groups[name]].append([is_sketch, source, returned, abs(returned - source), *inks])
    rows = []
    for group, values in sorted(samples.items()):
        sketch_rate, *lightnesses = np.mean(values, axis=0)[:4]
        mean_inks = " / ".join(f"{ink:.2f}" for ink in np.mean(values, axis=0)[4:])
        cells = [f"{lightness:.1f}" for lightness in lightnesses]
        rows.append([group, len(values), round(sketch_rate * len(values)), *cells, mean_inks])
    columns = ["Group", "People", "Detected as a sketch", "Source L*", "Result L*", "Mean error"]
    print_table("Skin tone", [*columns, f"Ink at gains {EXPOSURE_GAINS}"], rows)


def measure_cheek_lightness(photo: UInt8Array) -> float:
    return float(rgb2lab(get_cheek_colour(photo) / 255)[0])
