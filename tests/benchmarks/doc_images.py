"""The manual's figures and screenshots. They use only the synthetic faces that ship."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from PIL import Image

from sketchstudio.cases.composite.composite import Composite
from sketchstudio.cases.drawing.strokes import Drawing, Stroke
from sketchstudio.evaluation.entrants import Entrant
from sketchstudio.evaluation.figures import contact_sheet
from sketchstudio.evaluation.results import ContactSheet
from sketchstudio.gui.learn.page import LearnPage
from sketchstudio.gui.main_window import MainWindow
from sketchstudio.imaging.face import Face, Kind, to_colour
from sketchstudio.imaging.face_loader import load_face
from sketchstudio.imaging.filters import upsample_image
from sketchstudio.imaging.vector.vectorisation import trace_strokes
from sketchstudio.synthesis.converter import Converter
from sketchstudio.utils.array_types import UInt8Array
from sketchstudio.utils.filesystem import get_resource_path
from tests.benchmarks.drawing_animation import save_drawing_animation
from tests.benchmarks.event_loop import open_window, wait_until, wait_until_idle
from tests.benchmarks.harness import REPOSITORY_DIRECTORY, list_images, use_temporary_home
from tests.benchmarks.quality.papers import COMPARED_METHODS, GRAPH_METHODS, LINE_METHODS


@click.command("doc-images")
@click.option(
    "--output-directory",
    type=click.Path(file_okay=False, path_type=Path),
    default=REPOSITORY_DIRECTORY / "docs/images",
    show_default="docs/images",
)
def write_doc_images(output_directory: Path) -> None:
    """Write the manual's figures and screenshots. Requires a display."""
    output_directory.mkdir(parents=True, exist_ok=True)
    with use_temporary_home() as temporary_directory:
        save_figures(output_directory)
        window = open_window()
        window.resize(1340, 730)
        save_canvas_screenshots(window, output_directory)
        save_search_screenshot(window, output_directory, temporary_directory / "gallery")
        save_lesson_screenshot(window, output_directory)
        window.close_without_prompt()


def load_resource_face(name: str) -> Face:
    return load_face(get_resource_path(name), aligned=True)


def save_grid(path: Path, rows: Sequence[Sequence[UInt8Array]], titles: Sequence[str] = ()) -> None:
    sheet = ContactSheet(path.stem, titles or [""] * len(rows[0]), [""] * len(rows), rows)
    Image.fromarray(contact_sheet(sheet)).save(path, quality=88)


def save_figures(output_directory: Path) -> None:
    converter = Converter()

    def convert_face(face: Face, method_spec: str) -> UInt8Array:
        target = Kind.SKETCH if face.kind is Kind.PHOTO else Kind.PHOTO
        return converter.convert(
            face, to=target, **Entrant.parse(method_spec).converter_options
        ).image

    def save_comparison(name: str, faces: list[Face], methods: dict[str, str]) -> None:
        rows = [
            [face.image, *(convert_face(face, spec) for spec in methods.values())] for face in faces
        ]
        save_grid(output_directory / name, rows, ["input", *methods])

    names = ("photo-1.jpg", "photo-2.jpg", "sketch-1.jpg", "sketch-2.jpg", "lines-1.png")
    man, woman, sketch, second_sketch, lines = (
        load_resource_face(f"samples/{name}") for name in names
    )
    save_comparison("compared-methods.jpg", [man, woman, sketch], COMPARED_METHODS)
    save_comparison("full-graph.jpg", [woman], GRAPH_METHODS)
    save_comparison("line-comparison.jpg", [lines], LINE_METHODS)

    examples = [
        (man, "studio"),
        (woman, "studio"),
        (sketch, "studio"),
        (lines, "studio:skin=dark,hair=black"),
        (lines, "studio:skin=light,hair=blond"),
        (lines, "studio:skin=medium,hair=grey"),
    ]
    results = [convert_face(face, spec) for face, spec in examples]
    save_grid(output_directory / "studio.jpg", [[face.image for face, _ in examples], results])

    styles = ("soft", "forensic", "ink")
    rows = [
        [
            upsample_image(face.image, 2),
            *(converter.convert(face, to="sketch", scale=2, style=style).image for style in styles),
        ]
        for face in (man, woman)
    ]
    grid = np.vstack([np.hstack([to_colour(image) for image in row]) for row in rows])
    Image.fromarray(grid).save(output_directory / "pencil.jpg", quality=88)

    outlines = [load_resource_face(f"samples/partners/photo-{n}-lines.png") for n in (1, 2, 3)]
    faces = [lines, *outlines, sketch, second_sketch]
    tones = ("light", "medium", "dark")
    rows = [[convert_face(face, f"neural:skin={tone}") for face in faces] for tone in tones]
    save_grid(output_directory / "neural.jpg", [[face.image for face in faces], *rows])


def save_screenshot(window: MainWindow, path: Path) -> None:
    wait_until_idle(window)
    if not window.grab().save(str(path)):
        raise click.ClickException(f"Cannot write the screenshot {path}.")


def save_canvas_screenshots(window: MainWindow, output_directory: Path) -> None:
    def draw_sample(name: str) -> None:
        polylines = trace_strokes(load_resource_face(f"samples/{name}").image)
        window.session.canvas_pane.canvas_model.commit_edit(
            Drawing(tuple(map(Stroke.from_polyline, polylines)))
        )

    window.workspaces.switch_to("Draw")
    window.session.convert_page.banner.hide()
    window.session.parameter_model.set_values(sex="female", hair="brown")
    polylines = trace_strokes(load_resource_face("samples/lines-1.png").image)
    save_drawing_animation(window, polylines, output_directory / "drawing.webp")
    draw_sample("lines-1.png")
    save_screenshot(window, output_directory / "window.png")
    draw_sample("partners/photo-1-lines.png")
    window.session.parameter_model.set_values(sex="male", hair="black", beard="full")
    save_screenshot(window, output_directory / "canvas.png")

    window.workspaces.switch_to("Witness")
    page = window.lazy_pages.witness_page.get_page()
    window.session.canvas_model.commit_composite(
        Composite.from_description(sex="female", age=32, skin="medium", hair="black")
    )
    page.select_step("Choose")
    wait_until_idle(window)
    for index in (5, 2):
        page.choose_step.tiles.tile_clicked.emit(index)
    save_screenshot(window, output_directory / "witness.png")
    page.select_step("Finish")
    window.dark_theme_action.setChecked(True)
    wait_until(lambda: page.finish_step.tiles.entries)
    save_screenshot(window, output_directory / "parts.png")
    window.dark_theme_action.setChecked(False)


def save_search_screenshot(
    window: MainWindow, output_directory: Path, gallery_directory: Path
) -> None:
    gallery_directory.mkdir()
    paths = list_images(get_resource_path("starter/photos"))[:42]
    for index, path in enumerate(
        [*paths, get_resource_path("samples/partners/sketch-1-photo.jpg")], 1
    ):
        shutil.copy(path, gallery_directory / f"{index:03}.jpg")
    window.session.document.open_file(get_resource_path("samples/sketch-1.jpg"))
    wait_until_idle(window)
    window.workspaces.switch_to("Search")
    window.search_page.gallery_bar.add_directory(gallery_directory)
    wait_until_idle(window)
    window.search_page.search_action.trigger()
    wait_until_idle(window)
    window.search_page.results_view.comparison_view.shortlist_action.trigger()
    save_screenshot(window, output_directory / "search.png")


def save_lesson_screenshot(window: MainWindow, output_directory: Path) -> None:
    window.workspaces.switch_to("Learn")
    wait_until_idle(window)
    page: LearnPage = window.lazy_pages.learn_page.get_page()
    page.slide_view.show_slide(4)
    save_screenshot(window, output_directory / "lesson.png")
