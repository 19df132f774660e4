"""The immutable composite, whose methods return edited copies."""

from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sketchstudio.cases.composite.parts.catalogue import get_entry, list_entries
from sketchstudio.cases.composite.parts.painting import get_generator_parameters
from sketchstudio.cases.composite.rendering import compute_placement, finish_result, render_face
from sketchstudio.cases.composite.shape_fitting import erase_hand_drawn_part, fit_shape_to_drawing
from sketchstudio.cases.composite.shape_model import MEAN_AGE, load_shape_model
from sketchstudio.cases.composite.sliders import get_slider
from sketchstudio.cases.composite.warping import reshape_drawing
from sketchstudio.cases.drawing.face_shape import FaceShape, Part
from sketchstudio.cases.drawing.overlay import OverlayStroke
from sketchstudio.cases.drawing.strokes import Drawing, Stroke
from sketchstudio.cases.drawing.wrinkles import separate_wrinkles
from sketchstudio.errors import SketchStudioError
from sketchstudio.imaging.face import Face, Kind, Landmarks
from sketchstudio.imaging.io.writer import Result
from sketchstudio.synthesis.converter import Converter, Run
from sketchstudio.synthesis.methods.neural.attributes import Beard, Sex
from sketchstudio.synthesis.methods.neural.method import NeuralMethod, NeuralParameters

# The position of the `weight` slider for each build.
WEIGHT_BY_BUILD = {"thin": -0.4, "average": 0.0, "heavy": 0.55}
# Multiples of `ShapeModel.masculinity`, which noisy labels of sex underestimate.
MASCULINITY_BY_SEX = {Sex.FEMALE: -1.8, Sex.AUTO: 0.0, Sex.MALE: 1.3}


@dataclass(frozen=True, eq=False)
class Composite:
    """A face made of editable strokes and the parameters of the `neural` method."""

    drawing: Drawing = field(default_factory=Drawing)
    parameters: NeuralParameters = field(default_factory=NeuralParameters)
    # In canvas pixels, for a hand-drawn face that is off the guide and has no shape.
    landmarks: Landmarks | None = None

    @classmethod
    def from_description(cls, *, build: str = "average", **parameters: Any) -> Composite:
        """Return the typical face for a `build` (see `set_build`) and parameters of `neural`."""
        values, model = NeuralParameters.from_mapping(parameters), load_shape_model()
        shape = model.mean + MASCULINITY_BY_SEX[values.sex] * model.masculinity
        shape += model.compute_age_offset(values.age.years or MEAN_AGE)
        composite = cls(Drawing(shape=shape), values)
        for part in Part:
            composite = composite.redraw_part(part, list_entries(part, values)[0].name)
        if values.beard is Beard.AUTO:  # the generator would give every man stubble
            composite = composite.set_parameters(beard=Beard.NONE)
        return composite.set_build(build)

    def set_build(self, build: str) -> Composite:
        """Return the composite with the `weight` slider set for a thin, average or heavy build."""
        if build not in WEIGHT_BY_BUILD:
            raise SketchStudioError(f"build must be {' or '.join(WEIGHT_BY_BUILD)}, not {build!r}.")
        return self.set_slider("weight", WEIGHT_BY_BUILD[build])

    def set_sex(self, sex: str) -> Composite:
        """Return the composite with the proportions of `sex`. Default parts change with it."""
        composite = self.fit_shape().set_parameters(sex=sex)
        change = (
            MASCULINITY_BY_SEX[composite.parameters.sex] - MASCULINITY_BY_SEX[self.parameters.sex]
        )
        for part in Part:
            old, new = (list_entries(part, face.parameters)[0].name for face in (self, composite))
            if self.drawing.part_names.get(part) == old != new:
                composite = composite.redraw_part(part, new)
        return composite.set_shape(composite.shape + change * load_shape_model().masculinity)

    def set_parameters(self, **values: Any) -> Composite:
        """Return the composite with the given parameters of `neural`, such as `skin="dark"`."""
        parameters = NeuralParameters.from_mapping(vars(self.parameters) | values)
        return replace(self, parameters=parameters)

    def set_part(self, part: str, name: str) -> Composite:
        """Return the composite with the catalogue's entry `name` as its `part`.

        The entry replaces the previous one, or the lines with which that part was drawn by hand.
        """
        entry, composite = get_entry(part, name), self.fit_shape()
        drawing = erase_hand_drawn_part(composite.drawing, entry.part)
        if entry.reshape:
            positions = {
                key: position
                for key, position in drawing.slider_positions.items()
                if not key.startswith(f"{part}.")
            }
            drawing = replace(drawing, slider_positions=positions)
            drawing = reshape_drawing(drawing, entry.reshape(composite.shape))
        composite = replace(composite, drawing=drawing).redraw_part(entry.part, name)
        return composite.set_parameters(**entry.parameters)

    def redraw_part(self, part: Part, name: str) -> Composite:
        """Return the composite with the strokes of an entry, but not its proportions."""
        strokes = (replace(stroke, part=part) for stroke in get_entry(part, name).draw(self.shape))
        drawing = self.drawing.drop_strokes(self.drawing.find_part_strokes(part))
        drawing = replace(drawing, part_names={**drawing.part_names, part: name})
        return replace(self, drawing=drawing.with_strokes(strokes))

    def get_slider_position(self, key: str) -> float:
        slider = get_slider(key)
        if slider.parameter == "age":
            return self.parameters.age.years or MEAN_AGE
        if slider.parameter:
            return getattr(self.parameters, slider.parameter) / slider.parameter_scale
        return self.drawing.slider_positions.get(key, 0)

    def set_slider(self, key: str, position: float) -> Composite:
        """Return the composite with the slider `key` at `position`: -1 to 1, or years for `age`."""
        slider, start = get_slider(key), self.get_slider_position(key)
        if position == start:
            return self
        composite = self.fit_shape()
        if not slider.limits[0] <= position <= slider.limits[1]:
            raise SketchStudioError(
                f"{key} must be from {slider.limits[0]} to {slider.limits[1]}, not {position}."
            )
        if slider.parameter == "age":
            composite = composite.set_parameters(age=(position := round(position)))
        elif slider.parameter:
            value = round(position * slider.parameter_scale, 2)
            composite = composite.set_parameters(**{slider.parameter: value})
        else:
            positions = {**self.drawing.slider_positions, key: float(position)}
            composite = composite.replace_drawing(slider_positions=positions)
        return composite.set_shape(slider.reshape(composite.shape, start, position))

    def add_line(self, points: ArrayLike) -> Composite:
        """Return the composite with a pen stroke through (n, 2) `points`, in frame pixels."""
        return replace(self, drawing=self.drawing.with_strokes([Stroke.from_polyline(points)]))

    def add_overlay(self, tool: str, points: ArrayLike, **options: Any) -> Composite:
        """Return the composite with a mark or retouching stroke. See `OverlayStroke.create`."""
        stroke = OverlayStroke.create(tool, points, **options)
        return self.replace_drawing(overlay=(*self.drawing.overlay, stroke))

    def render(self, scale: int = 2) -> Result:
        """Return the finished photo at `scale` times 200x250."""
        return self.finish_result(self.generate_photo(scale))

    def finish_result(self, result: Result) -> Result:
        """Return any method's `result` with the painted parts, the retouching and the marks."""
        return finish_result(result, self.separated_drawing, self.parameters)

    def generate_photo(self, scale: int) -> Result:
        """Return the generator's output, before `finish_result`."""
        run = self.start_generator(self.render_face())
        return run.result(next(iter(run)), scale)

    def start_generator(self, face: Face) -> Run:
        """Return the lazy run of `neural` on `face`, which is the result of `render_face`."""
        options = vars(get_generator_parameters(self.drawing, self.parameters))
        run = _get_converter().run(face, to=Kind.PHOTO, method=NeuralMethod.name, **options)
        return replace(run, record=run.record | {"parameters": asdict(self.parameters)})

    def render_face(self) -> Face:
        """Return the aligned line drawing that a method converts."""
        return render_face(self.separated_drawing, self.landmarks)

    @cached_property
    def separated_drawing(self) -> Drawing:
        """`drawing`, with its hand-drawn forehead wrinkles in the overlay."""
        return separate_wrinkles(self.drawing, compute_placement(self.landmarks))

    @property
    def shape(self) -> FaceShape:
        """The landmarks. Call `fit_shape` first if the face may have been drawn by hand."""
        assert self.drawing.shape is not None
        return self.drawing.shape

    def fit_shape(self) -> Composite:
        """Return the composite with landmarks, fitting them if it was drawn by hand."""
        return Composite(fit_shape_to_drawing(self.drawing, self.landmarks), self.parameters)

    def set_shape(self, shape: FaceShape) -> Composite:
        """Return the composite with its strokes and marks warped to `shape`."""
        if np.array_equal(shape, self.shape):
            return self
        return replace(self, drawing=reshape_drawing(self.drawing, shape))

    def replace_drawing(self, **changes: Any) -> Composite:
        """Return the composite with the given fields of its `Drawing`."""
        return replace(self, drawing=replace(self.drawing, **changes))


_get_converter = cache(Converter)
