"""Exports any widget as a figure at print resolution."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QAbstractGraphicsShapeItem, QGraphicsLineItem, QGraphicsView, QWidget

from sketchstudio.gui.io.file_actions import FileActions
from sketchstudio.gui.widgets import theme
from sketchstudio.gui.widgets.image_conversion import from_qimage
from sketchstudio.imaging.io.writer import write_image
from sketchstudio.utils.array_types import UInt8Array

SYNTHESIS_NOTICE = "The results shown were synthesized by SketchStudio."
PAGE_WIDTH_PIXELS = 2100  # a page's text width at 300 dots per inch
SCALE_RANGE = (3, 8)  # minimum and maximum image pixels per logical pixel
MARGIN_PIXELS = 8
CAPTION_FLAGS = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap


def show_export_figure_dialog(
    file_actions: FileActions, widget: QWidget, name: str, *, is_synthesized: bool = True
) -> None:
    """Render `widget` now and prompt for a file. `name` is the suggested file stem.

    If `is_synthesized`, the caption and the file's metadata state that it shows synthesised
    results.
    """
    pixels = render_figure(widget, SYNTHESIS_NOTICE if is_synthesized else "")
    record = {"synthesized": is_synthesized, "to": "figure"}
    file_actions.show_save_dialog(
        "Export the figure", f"{name}.png", lambda path: write_image(path, pixels, record=record)
    )


def render_figure(widget: QWidget, caption: str = "") -> UInt8Array:
    """Render `widget` above `caption`, and return the image as (height, width, 3) uint8.

    The scale is the smallest within `SCALE_RANGE` that gives at least `PAGE_WIDTH_PIXELS`.
    """
    width, height = widget.width(), widget.height()
    colours = theme.get_current_theme()
    caption_rect = widget.fontMetrics().boundingRect(QRect(0, 0, width, 0), CAPTION_FLAGS, caption)
    caption_height = caption_rect.height() + MARGIN_PIXELS if caption else 0
    scale = min(max(math.ceil(PAGE_WIDTH_PIXELS / max(width, 1)), SCALE_RANGE[0]), SCALE_RANGE[1])
    size = QSize(width + 2 * MARGIN_PIXELS, height + caption_height + 2 * MARGIN_PIXELS)
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(QColor(colours.window))
    with QPainter(image) as painter, _scale_graphics_items(widget, scale):
        # QGraphicsView hides this method with one that renders its scene.
        QWidget.render(
            widget,
            painter,
            QPoint(MARGIN_PIXELS, MARGIN_PIXELS),
            renderFlags=QWidget.RenderFlag.DrawChildren,
        )
        painter.setFont(widget.font())
        painter.setPen(QColor(colours.muted))
        painter.drawText(
            QRect(MARGIN_PIXELS, height + 2 * MARGIN_PIXELS, width, caption_height),
            CAPTION_FLAGS,
            caption,
        )
    return from_qimage(image)[..., :3]


@contextmanager
def _scale_graphics_items(widget: QWidget, scale: int) -> Iterator[None]:
    """Temporarily adapt the graphics items in `widget` to rendering at `scale`.

    Cosmetic pen widths and cached scatter symbols are otherwise in screen pixels.
    """
    views = [
        child
        for child in (widget, *widget.findChildren(QWidget))
        if isinstance(child, QGraphicsView)
    ]
    with ExitStack() as exit_stack:
        items: set[Any] = {item for view in views for item in view.items()}
        for item in items:
            if isinstance(item, pg.ScatterPlotItem):
                item.setExportMode(True, {"antialias": True})
                exit_stack.callback(item.setExportMode, False)
            elif (pen := _get_pen(item)) and pen.isCosmetic() and pen.style() != Qt.PenStyle.NoPen:
                scaled_pen = QPen(pen)
                scaled_pen.setWidthF(max(pen.widthF(), 1) * scale / widget.devicePixelRatio())
                item.setPen(scaled_pen)
                exit_stack.callback(item.setPen, pen)
        yield


def _get_pen(item: Any) -> QPen | None:
    """Return the pen of the graphics item `item`, or None if it has none."""
    if isinstance(item, pg.PlotDataItem):
        return pg.mkPen(item.opts["pen"])
    if isinstance(item, pg.InfiniteLine):
        return item.pen
    has_pen = isinstance(item, QAbstractGraphicsShapeItem | QGraphicsLineItem)
    return item.pen() if has_pen else None
