"""Painting of the parts that the generator does not render."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import scipy  # loads `spatial` on first use

from sketchstudio.cases.composite.parts.materials import DETAIL_MATERIALS, Material
from sketchstudio.cases.composite.parts.occlusion import (
    MASK_SCALE,
    Occluders,
    Strokes,
    find_occluders,
    get_vertices,
    group_by_part,
    rasterise_occluders,
)
from sketchstudio.cases.composite.parts.shaders.fabric import FABRICS, shade_panel
from sketchstudio.cases.composite.parts.shaders.raster import Layer
from sketchstudio.cases.composite.parts.shaders.strands import GROWTHS, shade_strands
from sketchstudio.cases.composite.parts.shaders.tubes import (
    LENSES,
    TUBE_MATERIALS,
    shade_lenses,
    shade_tubes,
)
from sketchstudio.cases.drawing.face_shape import Part
from sketchstudio.cases.drawing.strokes import Drawing, Stroke, StrokeTool
from sketchstudio.imaging.colour_transfer import RgbColour
from sketchstudio.imaging.face import HEIGHT, WIDTH
from sketchstudio.imaging.filters import apply_ramp, blur, resize_bilinear, to_uint8
from sketchstudio.synthesis.methods.appearance_parameters import FabricColour
from sketchstudio.synthesis.methods.neural.method import (
    CLOTHES_COLOUR,
    HEADWEAR_COLOUR,
    NeuralParameters,
)
from sketchstudio.synthesis.methods.neural.shading import estimate_hair_colour
from sketchstudio.synthesis.methods.skin_shading import estimate_skin_colour
from sketchstudio.utils.array_types import UInt8Array

SHADERS: dict[str, Callable[[Sequence[Stroke], RgbColour, int], Layer]] = {
    **dict.fromkeys(FABRICS, shade_panel),
    **dict.fromkeys(GROWTHS, shade_strands),
    **dict.fromkeys(TUBE_MATERIALS, shade_tubes),
    **dict.fromkeys(LENSES, shade_lenses),
}
PAINTING_ORDER = (Part.CLOTHES, Part.BEARD, Part.HAIR, Part.MASK, Part.GLASSES, Part.HEADWEAR)
MIN_HULL_POINT_COUNT = 4
MAX_CACHED_SCALE = 2  # larger layers take tens of megabytes, and are painted only for export
SKIN_REDNESS_RANGE = (-2, 14)  # red minus blue, which is negative on the grey backdrop
HAIR_EDGE_SIGMA = 1.5  # in pixels of the occlusion mask


def paint_parts(photo: UInt8Array, drawing: Drawing, parameters: NeuralParameters) -> UInt8Array:
    """Return the RGB `photo`, at any multiple of 200x250, with the `StrokeTool.PAINT` strokes."""
    strokes_by_part = group_by_part(s for s in drawing.strokes if s.tool is StrokeTool.PAINT)
    if not any(s.material in SHADERS for strokes in strokes_by_part.values() for s in strokes):
        return photo
    scale, covers = len(photo) // HEIGHT, find_occluders(strokes_by_part, Part.HAIR)
    shade_part = _shade_part if scale <= MAX_CACHED_SCALE else _shade_part.__wrapped__
    planes = np.moveaxis(photo, 2, 0).astype(np.float32, order="C")
    for part in filter(strokes_by_part.__contains__, PAINTING_ORDER):
        strokes, occluders = strokes_by_part[part], covers if part is Part.HAIR else ()
        if part is Part.CLOTHES and Part.HAIR in strokes_by_part:
            occluders = find_occluders({Part.HAIR: strokes_by_part[Part.HAIR]}, part)
        if part is Part.BEARD:
            occluders = _compute_lip_hull(tuple(s for s in drawing.strokes if s.part == Part.MOUTH))
        colour = _get_colour(part, strokes, parameters)
        for layer in shade_part(strokes, occluders, covers if occluders else (), colour, scale):
            rows = planes[:, layer.band.rows]
            visible = layer
            if layer.is_skin_only:
                visible = layer.apply_opacity(apply_ramp(rows[0] - rows[2], *SKIN_REDNESS_RANGE))
            rows *= visible.transmittance
            rows += visible.emission
    return np.dstack(list(to_uint8(planes)))


def get_generator_parameters(drawing: Drawing, parameters: NeuralParameters) -> NeuralParameters:
    """Return the `parameters` with which to generate the photo that `paint_parts` paints on.

    The generator mistakes some hair for fabric, so painted garments are given the hair's colour.
    """
    parts = {stroke.part for stroke in drawing.strokes if stroke.material in FABRICS}
    colour = FabricColour(bytes(_get_colour(Part.HAIR, (), parameters)).hex())
    return replace(
        parameters,
        clothes=colour if Part.CLOTHES in parts else parameters.clothes,
        headwear=colour if Part.HEADWEAR in parts else parameters.headwear,
    )


@lru_cache(4)
def _compute_lip_hull(strokes: Strokes) -> Occluders:
    """Return the convex hull of the mouth's `strokes`, which may open beyond its landmarks."""
    if not strokes:
        return ()
    points = np.concatenate([get_vertices(stroke) for stroke in strokes])
    if len(points) <= MIN_HULL_POINT_COUNT:
        return ()
    # The option joggles the input, since the remains of an erased mouth may be collinear.
    vertices = scipy.spatial.ConvexHull(points, qhull_options="QJ").vertices
    return ((Stroke.from_polyline(points[np.r_[vertices, vertices[0]]]),),)


def _get_colour(part: Part, strokes: Strokes, parameters: NeuralParameters) -> RgbColour:
    if part in (Part.HAIR, Part.BEARD):
        requested = parameters.beard_colour.colour if part is Part.BEARD else None
        skin, years = parameters.skin.colour, parameters.age.years
        return requested or parameters.hair.colour or _estimate_hair_colour(skin, years)
    if part is Part.HEADWEAR or any(stroke.material == Material.COVER for stroke in strokes):
        return parameters.headwear.colour or HEADWEAR_COLOUR
    return parameters.clothes.colour or CLOTHES_COLOUR


@lru_cache(128)
def _estimate_hair_colour(skin: RgbColour | None, years: int | None) -> RgbColour:
    """Return the colour that the generator gives to `auto` hair in an unshaded drawing."""
    ink = np.zeros((HEIGHT, WIDTH), np.float32)
    return estimate_hair_colour(ink, 0, skin or estimate_skin_colour(ink), years)


@lru_cache(12)
def _shade_part(
    strokes: Strokes, occluders: Occluders, covers: Occluders, colour: RgbColour, scale: int
) -> list[Layer]:
    """Return the layers of one part, from back to front, without what `occluders` hide."""
    layers = [SHADERS[run[0].material](run, colour, scale) for run in _split_into_runs(strokes)]
    if not (layers and occluders):
        return layers
    hidden = rasterise_occluders(occluders, covers, MASK_SCALE)
    for index, layer in enumerate(layers):
        rows = hidden[layer.band.top * MASK_SCALE : layer.band.bottom * MASK_SCALE]
        if rows.any():
            opacity = 1 - resize_bilinear(
                blur(rows.astype(np.float32), HAIR_EDGE_SIGMA), layer.band.shape
            )
            layers[index] = layer.apply_opacity(opacity)
    return layers


def _split_into_runs(strokes: Strokes) -> Iterator[list[Stroke]]:
    """Yield the strokes of each layer: a run of one material, with the details that follow it.

    A panel shares a layer only with its mirror image. Unknown materials are skipped.
    """
    run: list[Stroke] = []
    for stroke in strokes:
        if stroke.material in DETAIL_MATERIALS:
            if run and run[0].material not in TUBE_MATERIALS:
                run.append(stroke)
        elif stroke.material in SHADERS:
            if run and not _can_share_layer(run[-1], stroke):
                yield run
                run = []
            run.append(stroke)
    if run:
        yield run


def _can_share_layer(previous: Stroke, stroke: Stroke) -> bool:
    if previous.material != stroke.material:
        return False
    if stroke.material not in FABRICS:
        return True
    first_x, second_x = (item.points[:, 0].mean() for item in (previous, stroke))
    return bool(second_x - first_x > WIDTH / 4 or first_x - second_x > WIDTH / 4)
