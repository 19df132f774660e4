"""The `neural` method's parameters and their mapping to conditions. See docs/methods/neural.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from sketchstudio.imaging.colour_transfer import RgbColour, round_colour
from sketchstudio.imaging.face import HEIGHT, WIDTH, Kind
from sketchstudio.synthesis.method import Method, Step
from sketchstudio.synthesis.methods.appearance_parameters import (
    AppearanceParameters,
    FabricColour,
    HairColour,
)
from sketchstudio.synthesis.methods.neural.attributes import Age, Beard, Sex
from sketchstudio.synthesis.methods.neural.conditions import AGE_MEAN, Appearance, Conditions
from sketchstudio.synthesis.methods.neural.rendering import NeuralStep
from sketchstudio.synthesis.methods.neural.shading import (
    denoise_lines,
    estimate_hair_colour,
    measure_shading,
)
from sketchstudio.synthesis.methods.skin_shading import estimate_skin_colour
from sketchstudio.synthesis.methods.variations import VARIATION_HELP, FaceRegion, Variation
from sketchstudio.synthesis.parameters import declare_parameter
from sketchstudio.utils.array_types import UInt8Array
from sketchstudio.utils.onnx_model import load_onnx_model

CLOTHES_COLOUR, HEADWEAR_COLOUR = (56, 64, 68), (68, 68, 72)
IRIS_TO_SKIN_RATIO = 0.27  # brightness of `auto` irises, which are brown
IRIS_SATURATION = 0.65  # compensates for the generator's oversaturation of a requested colour
SHARPNESS_Z_SCORE, EYE_DARKNESS_Z_SCORE = 1.8, -0.3
CONTRAST_BY_SKIN = ((90, 150), (1.2, -0.5))  # skin grey levels, and their contrast z-scores
LOOSENESS_EXPONENT = 3.3  # the default `realism` gives the looseness of a careful drawing
HAIR_LENGTH_BY_SEX = {Sex.AUTO: -0.6, Sex.FEMALE: 1.0, Sex.MALE: -0.9}  # where no hair is drawn
AGE_GUIDANCE = 1.5  # factor on the difference from the mean age
TRAIT_SIGMA = 0.8  # standard deviation of a variation's traits
MAX_TRAIT_Z_SCORE = 2
RUDDINESS_GAINS = np.array([1, 0.965, 0.995])  # on the red, green and blue of the skin
NEUTRAL_MALENESS, MALENESS_PER_Z_SCORE = 0.5, 0.5


def _declare_trait(label: str, description: str) -> Any:
    """Return a parameter in standard deviations over the training portraits."""
    limits = (-MAX_TRAIT_Z_SCORE, MAX_TRAIT_Z_SCORE)
    return declare_parameter(0.0, label, f"{description} 0 is typical.", limits=limits)


@dataclass(frozen=True, kw_only=True)
class NeuralParameters(AppearanceParameters):
    """The parameters of `neural`."""

    sex: Sex = declare_parameter(
        Sex.AUTO, "Sex", "Sex of the person; auto infers it from the drawing."
    )
    age: Age = declare_parameter(
        Age(), "Age", "Age of the person in years; auto infers it from the drawing."
    )
    beard: Beard = declare_parameter(
        Beard.AUTO, "Beard", "Amount of facial hair; auto infers it from the drawing."
    )
    beard_colour: HairColour = declare_parameter(
        HairColour(), "Beard colour", "Colour of a composite's beard; auto follows the hair."
    )
    clothes: FabricColour = declare_parameter(FabricColour(), "Clothes", "Colour of the clothes.")
    headwear: FabricColour = declare_parameter(
        FabricColour(), "Headwear", "Colour of a hat, hood or headscarf."
    )
    masculinity: float = _declare_trait("Masculinity", "Shift of the features, added to sex.")
    ruddiness: float = _declare_trait("Ruddiness", "Shift of the skin from sallow to ruddy.")
    brow_darkness: float = _declare_trait("Brow darkness", "Darkness of the eyebrows.")
    eye_darkness: float = _declare_trait("Eye darkness", "Darkness of the skin around the eyes.")
    lip_redness: float = _declare_trait("Lip redness", "Redness of the lips.")
    variation: Variation = declare_parameter(Variation(), "Variation", VARIATION_HELP)


class NeuralMethod(Method[NeuralParameters]):
    """Generates a photo from a sketch or line drawing in one forward pass."""

    name = "neural"
    title = "Neural generator"
    parameter_class = NeuralParameters
    directions = frozenset({(Kind.SKETCH, Kind.PHOTO), (Kind.LINES, Kind.PHOTO)})
    is_published = False
    needs_training_set = False
    has_kernels = False

    @staticmethod
    def load_networks() -> None:
        """Create the inference sessions, which the first run would otherwise create."""
        for name in ("generator", "upscaler"):
            load_onnx_model(name)

    def get_provenance(self) -> dict[str, str]:
        return {"model": load_onnx_model("generator").digest}

    def run(self, image: UInt8Array, parameters: NeuralParameters) -> Iterator[Step]:
        ink = 1 - image / np.float32(255)
        shading, years = measure_shading(ink), parameters.age.years
        skin = parameters.skin.colour or estimate_skin_colour(ink)
        conditions = Conditions(
            skin=round_colour(skin * RUDDINESS_GAINS**parameters.ruddiness),
            hair=parameters.hair.colour or estimate_hair_colour(ink, shading, skin, years),
            eyes=_compute_iris_colour(parameters.eyes.colour, skin),
            clothes=parameters.clothes.colour or CLOTHES_COLOUR,
            headwear=parameters.headwear.colour or HEADWEAR_COLOUR,
            looseness=parameters.realism**LOOSENESS_EXPONENT,
            maleness=_compute_maleness(parameters),
            age=None if years is None else AGE_MEAN + AGE_GUIDANCE * (years - AGE_MEAN),
            beard=parameters.beard.density,
            appearance=_sample_appearance(parameters, skin),
        )
        if parameters.variation != "0":
            positions = np.indices((HEIGHT, WIDTH)) + parameters.variation.sample_flow()
            ink = ndimage.map_coordinates(ink, positions, mode="nearest").clip(0, 1)
            # Warping moves ink into and out of the measured region.
            shading = measure_shading(ink)
        yield NeuralStep(denoise_lines(ink, shading), conditions)


def _compute_maleness(parameters: NeuralParameters) -> float | None:
    maleness = parameters.sex.maleness
    if not parameters.masculinity:
        return maleness
    base = NEUTRAL_MALENESS if maleness is None else maleness
    return base + MALENESS_PER_Z_SCORE * parameters.masculinity


def _compute_iris_colour(requested: RgbColour | None, skin: RgbColour) -> RgbColour:
    """Return the `eyes` condition for the `requested` colour, or derive it from `skin`."""
    if requested is None:
        return round_colour(IRIS_TO_SKIN_RATIO * np.array(skin))
    grey = np.mean(requested)
    return round_colour(grey + IRIS_SATURATION * (np.array(requested) - grey))


def _sample_appearance(parameters: NeuralParameters, skin: RgbColour) -> Appearance:
    """Sample each trait from the seeds of the region that it affects, so that locks apply."""
    eyes, mouth, hair = (
        TRAIT_SIGMA * parameters.variation.sample_scores(region, 2)
        for region in (FaceRegion.EYES, FaceRegion.MOUTH, FaceRegion.HAIR)
    )
    return Appearance(
        contrast=float(np.interp(np.mean(skin), *CONTRAST_BY_SKIN)),
        sharpness=SHARPNESS_Z_SCORE,
        brow_darkness=parameters.brow_darkness + eyes[0],
        eye_darkness=EYE_DARKNESS_Z_SCORE + parameters.eye_darkness + eyes[1],
        lip_redness=parameters.lip_redness + mouth[0],
        hair_length=HAIR_LENGTH_BY_SEX[parameters.sex] + hair[0] / 2,
        hair_volume=hair[1],
    )
