"""The README's animation: real mouse events draw a sample, and the window renders its photo."""

from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtTest import QTest

from sketchstudio.cases.drawing.strokes import Drawing
from sketchstudio.gui.main_window import MainWindow
from sketchstudio.gui.models.stroke_renderer import FRAME_RECT
from sketchstudio.imaging.vector.polylines import Polyline, measure_length, resample_polyline
from tests.benchmarks.event_loop import wait_until_idle

POINT_SPACING_PIXELS = 3
FRAME_COUNT = 70
FRAME_DURATION_MS, LAST_FRAME_DURATION_MS = 100, 2500
FACE_CENTRE = (100, 140)


def save_drawing_animation(window: MainWindow, polylines: list[Polyline], path: Path) -> None:
    """Draw `polylines` from the outside inwards, and save the canvas and its photo as WebP."""
    view, frames = window.session.canvas_pane.view, []
    window.session.canvas_model.commit_edit(Drawing())
    wait_until_idle(window)

    def capture_frame() -> None:
        wait_until_idle(window)
        rect = view.transform.mapRect(FRAME_RECT).toRect()
        left, right = (
            QRect(widget.mapTo(window, rect.topLeft()), rect.size())
            for widget in (view, window.session.convert_page.result_view)
        )
        frames.append(Image.fromqpixmap(window.grab(left.united(right))).convert("RGB"))

    total_length = sum(map(measure_length, polylines))
    interval = round(total_length / POINT_SPACING_PIXELS / FRAME_COUNT)
    point_count = 0
    for line in sorted(polylines, key=lambda line: -np.hypot(*(line - FACE_CENTRE).T).max()):
        points = resample_polyline(line, POINT_SPACING_PIXELS).tolist()
        positions = [view.transform.map(QPointF(*point)).toPoint() for point in points]
        QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=positions[0])
        for position in positions[1:]:
            QTest.mouseMove(view, position)
            if (point_count := point_count + 1) % interval == 0:
                capture_frame()
        QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=positions[-1])
    capture_frame()
    durations = [FRAME_DURATION_MS] * (len(frames) - 1) + [LAST_FRAME_DURATION_MS]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, quality=70)
