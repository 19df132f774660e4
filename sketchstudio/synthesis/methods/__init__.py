"""Registry of the synthesis methods. To add one, write its module and list it in `METHODS`."""

from collections.abc import Iterable, Iterator, Mapping
from pkgutil import resolve_name
from typing import Any

from sketchstudio.errors import SketchStudioError
from sketchstudio.imaging.face import Kind
from sketchstudio.synthesis.method import Method


class _MethodRegistry(Mapping[str, type[Method[Any]]]):
    """Maps a name to a method class, whose module is imported on first access."""

    def __init__(self, class_paths: dict[str, str]) -> None:
        self._class_paths = class_paths

    def __getitem__(self, name: str) -> type[Method[Any]]:
        return resolve_name(f"{__name__}.{self._class_paths[name]}")

    def __iter__(self) -> Iterator[str]:
        return iter(self._class_paths)

    def __len__(self) -> int:
        return len(self._class_paths)


METHODS = _MethodRegistry(
    {
        "neural": "neural.method:NeuralMethod",
        "pencil": "pencil.method:PencilMethod",
        "studio": "studio.method:StudioMethod",
        "transductive": "transductive.method:TransductiveMethod",
        "line-mrf": "line_mrf.method:LineMrfMethod",
        "mwf": "mwf:MwfMethod",
        "mrf": "mrf.method:MrfMethod",
        "lle": "lle:LleMethod",
        "eigen": "eigen:EigenMethod",
        "outline": "outline:OutlineMethod",
    }
)
# The methods for each direction in order of preference. The first is the default, unless it ignores
# a training set that the user chose.
_PREFERRED_METHODS = {
    (Kind.PHOTO, Kind.SKETCH): ("pencil", "studio", "transductive"),
    (Kind.SKETCH, Kind.PHOTO): ("neural", "studio", "transductive"),
    (Kind.LINES, Kind.PHOTO): ("neural", "studio", "line-mrf"),
    (Kind.LINES, Kind.SKETCH): ("line-mrf",),
    (Kind.SKETCH, Kind.LINES): ("transductive",),
    (Kind.PHOTO, Kind.LINES): ("outline",),
}


def get_method_class(name: str) -> type[Method[Any]]:
    """Return the method registered as `name`, or raise `SketchStudioError`."""
    if name not in METHODS:
        raise SketchStudioError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]


def resolve_method_class(
    source: Kind,
    target: Kind,
    name: str | None = None,
    parameters: Iterable[str] = (),
    *,
    has_custom_set: bool = False,
) -> type[Method[Any]]:
    """Return the method `name`, or the default for this direction if `name` is None.

    With `has_custom_set`, `studio` replaces `neural` and `pencil` as the default. Raise
    `SketchStudioError` if the method does not support the direction, or if a name in `parameters`
    belongs to another method, which the message then names.
    """
    method_class = get_method_class(name) if name else None
    if source is target:
        raise SketchStudioError(
            f"The input was classified as a {source.noun} already. If that is wrong, set its kind "
            "with --from (kind= in Python), or open it in the window."
        )
    names = _PREFERRED_METHODS[source, target]
    if method_class is None:
        method_class = METHODS["studio" if has_custom_set and "studio" in names else names[0]]
    if (source, target) not in method_class.directions:
        raise SketchStudioError(
            f"{method_class.name} cannot turn a {source.noun} into a {target.noun}."
        )
    keys = {key.lower() for key in parameters}
    unknown_keys = keys - method_class.parameter_class.get_names_by_alias().keys()
    for other_name in names if unknown_keys else ():
        other_keys = METHODS[other_name].parameter_class.get_names_by_alias().keys()
        if misplaced_keys := unknown_keys & other_keys:
            raise SketchStudioError(
                f"{method_class.name} has no parameter {min(misplaced_keys)!r}, but "
                f"{other_name} has. Use --method {other_name}, or method={other_name!r} in Python."
            )
    return method_class
