"""The `pencil` method's parameters and pipeline. See docs/methods/pencil.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from sketchstudio.imaging.face import FRAME_LANDMARKS, Face, Kind
from sketchstudio.imaging.rendering import pencil_styles
from sketchstudio.synthesis.method import Method, Step
from sketchstudio.synthesis.methods.pencil.portrait import PortraitAnalysis
from sketchstudio.synthesis.methods.pencil.rendering import PencilStep
from sketchstudio.synthesis.parameters import Parameters, declare_parameter
from sketchstudio.utils.array_types import UInt8Array


class SketchStyle(StrEnum):
    """The values of the `style` parameter."""

    SOFT = "soft"
    FORENSIC = "forensic"
    INK = "ink"


PENCIL_STYLES = {
    SketchStyle.SOFT: pencil_styles.SOFT_PENCIL,
    SketchStyle.FORENSIC: pencil_styles.FORENSIC_PENCIL,
    SketchStyle.INK: pencil_styles.INK_LINES,
}


@dataclass(frozen=True, kw_only=True)
class PencilParameters(Parameters):
    """The parameters of `pencil`."""

    style: SketchStyle = declare_parameter(
        SketchStyle.SOFT, "Style", "Soft pencil, firm forensic pencil, or ink."
    )
    realism: float = declare_parameter(
        0.5,
        "Realism",
        "0 draws every line of the photo firmly; 1 relies on shading.",
        limits=(0, 1),
        ends=("Firm lines", "Soft shading"),
    )


class PencilMethod(Method[PencilParameters]):
    """Draws the person in a photo in strokes."""

    name = "pencil"
    title = "Pencil"
    parameter_class = PencilParameters
    directions = frozenset({(Kind.PHOTO, Kind.SKETCH)})
    is_published = False
    needs_training_set = False
    has_kernels = False

    def run(self, image: UInt8Array, parameters: PencilParameters) -> Iterator[Step]:
        return self.run_on_face(Face(image, self.source, FRAME_LANDMARKS), parameters)

    def run_on_face(self, face: Face, parameters: PencilParameters) -> Iterator[Step]:
        portrait = self.get_or_compute(
            "portrait", face.image.tobytes(), lambda: PortraitAnalysis(face.image)
        )
        yield PencilStep(face, portrait, PENCIL_STYLES[parameters.style], parameters.realism)
