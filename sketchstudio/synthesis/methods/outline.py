"""The `outline` method, which converts a photo to a line drawing without training data."""

from collections.abc import Iterator
from functools import cached_property

from sketchstudio.imaging.face import FRAME_LANDMARKS, HEIGHT, WIDTH, Face, Kind
from sketchstudio.imaging.io.svg import VectorDrawing
from sketchstudio.imaging.rendering.line_drawing import trace_detailed_drawing
from sketchstudio.imaging.vector.polylines import PEN_WIDTH_PIXELS, Polyline, rasterise_polylines
from sketchstudio.synthesis.method import Method, SingleStep, Step
from sketchstudio.synthesis.parameters import Parameters
from sketchstudio.utils.array_types import UInt8Array


class OutlineStep(SingleStep):
    """A line drawing whose `polylines` are rasterised at each requested size."""

    def __init__(self, polylines: list[Polyline]) -> None:
        self._polylines = polylines
        self.drawing = VectorDrawing(polylines, PEN_WIDTH_PIXELS)
        super().__init__(rasterise_polylines(polylines, (WIDTH, HEIGHT)))

    @cached_property
    def large(self) -> UInt8Array:
        return self.render_image(2)

    def render_image(self, scale: int) -> UInt8Array:
        if scale == 1:
            return self.picture
        return rasterise_polylines(self._polylines, (scale * WIDTH, scale * HEIGHT))


class OutlineMethod(Method[Parameters]):
    """Traces the outlines, features and detail of the person in a photo."""

    name = "outline"
    title = "Outline"
    parameter_class = Parameters
    directions = frozenset({(Kind.PHOTO, Kind.LINES)})
    has_kernels = False

    def run(self, image: UInt8Array, parameters: Parameters) -> Iterator[Step]:
        return self.run_on_face(Face(image, self.source, FRAME_LANDMARKS), parameters)

    def run_on_face(self, face: Face, parameters: Parameters) -> Iterator[Step]:
        yield OutlineStep(trace_detailed_drawing(face))
