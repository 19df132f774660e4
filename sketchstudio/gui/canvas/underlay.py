"""The drawing aids painted under the strokes. They are never part of the synthesis input."""

from functools import cache

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QTransform

from sketchstudio.gui.models.stroke_renderer import FRAME_RECT, LAYER_FORMAT
from sketchstudio.imaging.face import FRAME_LANDMARKS, HEIGHT, WIDTH
from sketchstudio.utils.memo import LastValueCache

GUIDE_COLOUR = QColor(67, 83, 217, 95)
SHADOW_COLOUR = (70, 78, 110)
REFERENCE_OPACITY = 0.35
# The shadow is painted once everywhere, and again within every radius (frame pixels) of the pen.
SHADOW_OPACITY, SHADOW_SPOT_RADII = 0.3, (42, 32, 22)
NOSE_BASE_Y = 164


class Underlay:
    """The face guide, the reference image and the shadow image."""

    def __init__(self) -> None:
        self.is_guide_visible = True
        self.reference_image: QImage | None = None
        self.shadow_image: QImage | None = None
        self.shadow_transform = QTransform()  # from the aligned frame to the drawn face
        self._layer_cache = LastValueCache[tuple[QImage, QImage]]()

    def paint(self, painter: QPainter, pen_position: QPointF | None) -> None:
        """Paint the aids in frame coordinates. `pen_position` is None outside the view."""
        transform, device = painter.transform(), painter.device()
        size = QSize(device.width(), device.height())
        image_keys = [
            image and image.cacheKey() for image in (self.reference_image, self.shadow_image)
        ]
        arguments = transform, size, device.devicePixelRatioF()
        key = *arguments, self.is_guide_visible, *image_keys, self.shadow_transform
        aids, shadow = self._layer_cache.get_or_compute(
            key, lambda: self._render_layers(*arguments)
        )
        painter.save()
        painter.resetTransform()
        painter.drawImage(0, 0, aids)
        if self.shadow_image is not None and pen_position is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(shadow)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for radius in SHADOW_SPOT_RADII:
                view_radius = radius * transform.m11()
                painter.drawEllipse(transform.map(pen_position), view_radius, view_radius)
        painter.restore()

    def _render_layers(
        self, transform: QTransform, size: QSize, pixel_ratio: float
    ) -> tuple[QImage, QImage]:
        """Return all the aids, and the shadow alone, at the view's resolution.

        Resampling them for every pen event would take CPU time from the live synthesis.
        """
        aids, shadow = (QImage(size * pixel_ratio, LAYER_FORMAT) for _ in range(2))
        for layer in (aids, shadow):
            layer.setDevicePixelRatio(pixel_ratio)
            layer.fill(0)
        if self.shadow_image is not None:
            with _create_frame_painter(shadow, transform) as painter:
                painter.setOpacity(SHADOW_OPACITY)
                painter.setTransform(self.shadow_transform, combine=True)
                painter.drawImage(FRAME_RECT, self.shadow_image)
        with _create_frame_painter(aids, transform) as painter:
            painter.fillRect(FRAME_RECT, Qt.GlobalColor.white)
            if self.is_guide_visible:
                painter.strokePath(_build_guide_path(), _create_guide_pen())
            if self.reference_image is not None:
                painter.setOpacity(REFERENCE_OPACITY)
                painter.drawImage(FRAME_RECT, self.reference_image)
                painter.setOpacity(1)
            painter.resetTransform()
            painter.drawImage(0, 0, shadow)
        return aids, shadow


def _create_frame_painter(image: QImage, transform: QTransform) -> QPainter:
    """Return a painter on `image` that uses frame coordinates and is clipped to the frame."""
    painter, hints = QPainter(image), QPainter.RenderHint
    painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
    painter.setTransform(transform)
    painter.setClipRect(FRAME_RECT)
    return painter


def _create_guide_pen() -> QPen:
    pen = QPen(GUIDE_COLOUR, 1, Qt.PenStyle.DashLine)
    pen.setCosmetic(True)
    return pen


@cache
def _build_guide_path() -> QPainterPath:
    """Return the outlines of the head, eyes and mouth, the centre line and the nose base."""
    path, centre_x = QPainterPath(), WIDTH / 2
    path.addEllipse(QPointF(centre_x, 132), 53, 81)
    for eye in FRAME_LANDMARKS[:2]:
        path.addEllipse(QPointF(*eye), 11, 4.5)
    path.addEllipse(QPointF(*FRAME_LANDMARKS.mouth), 19, 6)
    for start, end in (
        ((centre_x, 0), (centre_x, HEIGHT)),
        ((centre_x - 14, NOSE_BASE_Y), (centre_x + 14, NOSE_BASE_Y)),
    ):
        path.moveTo(*start)
        path.lineTo(*end)
    return path
