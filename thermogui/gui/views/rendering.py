"""Pictures for files: at the frame's resolution or above, with their scale. Any thread may render."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen, QPolygonF

from thermogui.core.arrays import Image, Points
from thermogui.files.regions import Region
from thermogui.gui.views.colour_maps import Panel, coloured, image_of
from thermogui.gui.widgets import theme
from thermogui.imaging.measuring import Shape
from thermogui.station.live.measurer import Reading
from thermogui.station.live.prompts import Tone

HOTTEST, COLDEST = "#ff3b30", "#2f9bff"
_WIDTH_PX, _TILE_WIDTH_PX = 960, 420
_MARGIN_PX, _LINE_PX, _BAR_PX, _SCALE_PX = 12, 28, 18, 104
_PER_ROW = 3
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True, eq=False)
class Sheet:
    """What one saved picture shows."""

    panels: Sequence[Panel]
    caption: str = ""
    is_simulated: bool = False
    readings: Sequence[Reading] = ()
    """Drawn on the first panel."""
    marks: Sequence[tuple[Points, str]] = ()
    """The hottest and the coldest points, each with its colour."""


def png_of(sheet: Sheet) -> bytes:
    png = QBuffer()
    render(sheet).save(png, "PNG")  # type: ignore[call-overload]
    return bytes(png.data().data())


def pixels_of(picture: QImage) -> Image:
    """Return rows x columns x RGB."""
    rows = np.frombuffer(picture.constBits(), np.uint8).reshape(picture.height(), picture.width(), 4)
    return rows[..., :3].copy()


def render(sheet: Sheet, least_width_px: int = _WIDTH_PX) -> QImage:
    """Draw a sheet. Each pixel of a frame becomes a whole square, so that no value is interpolated."""
    panels = sheet.panels
    wanted_px = least_width_px if len(panels) == 1 else _TILE_WIDTH_PX
    zooms = [math.ceil(wanted_px / max(panel.values.shape)) for panel in panels]
    height, width = np.max(
        [np.multiply(p.values.shape, zoom) for p, zoom in zip(panels, zooms, strict=True)], axis=0
    )
    cell_width = int(width) + _SCALE_PX + _MARGIN_PX
    cell_height = max(int(height), 4 * _LINE_PX) + _LINE_PX + _MARGIN_PX
    columns, rows = min(len(panels), _PER_ROW), math.ceil(len(panels) / _PER_ROW)
    size = np.array([_MARGIN_PX + columns * cell_width, rows * cell_height + _LINE_PX])
    legend = _legend(sheet.readings, int(size[0]))
    size[1] += max((line + 1 for _, _, line in legend), default=0) * _LINE_PX
    size += size % 2  # a video needs even sides
    picture = QImage(int(size[0]), int(size[1]), QImage.Format.Format_RGBX8888)
    picture.fill(QColor(theme.BACKDROP))
    with QPainter(picture) as painter:
        painter.setFont(_font())
        for index, (panel, zoom) in enumerate(zip(panels, zooms, strict=True)):
            painter.resetTransform()
            painter.translate(
                _MARGIN_PX + index % _PER_ROW * cell_width, index // _PER_ROW * cell_height + _LINE_PX
            )
            _draw_panel(painter, panel, zoom)
            if index == 0:
                _draw_regions(painter, sheet, zoom)
        painter.resetTransform()
        footer = QRectF(_MARGIN_PX, rows * cell_height - 6, picture.width() - 2 * _MARGIN_PX, _LINE_PX)
        if sheet.is_simulated:
            painter.setPen(QColor(theme.TONE_COLOURS[Tone.SIMULATED]))
            painter.drawText(footer, _LEFT, "SIMULATED")
            footer.setLeft(footer.left() + painter.fontMetrics().horizontalAdvance("SIMULATED  "))
        _write(painter, footer, sheet.caption)
        for region, left, line in legend:
            place = QRectF(left, footer.bottom() + line * _LINE_PX, picture.width(), _LINE_PX)
            painter.fillRect(
                QRectF(left, place.center().y() - 6, 12, 12), QColor(region.colour or theme.OUTLINE)
            )
            _write(painter, place.translated(_BAR_PX, 0), region.name)
    return picture


def _font() -> QFont:
    font = QFont()
    font.setPixelSize(15)
    return font


def _legend(readings: Sequence[Reading], width_px: int) -> list[tuple[Region, int, int]]:
    """Return each region whose name is not on the picture, with its left edge and its line below that."""
    entries, left, line = [], _MARGIN_PX, 0
    for reading in (one for one in readings if not is_labelled(one, readings)):
        length_px = 2 * _BAR_PX + QFontMetrics(_font()).horizontalAdvance(reading.region.name)
        if left > _MARGIN_PX and left + length_px > width_px:
            left, line = _MARGIN_PX, line + 1
        entries.append((reading.region, left, line))
        left += length_px
    return entries


def _write(painter: QPainter, place: QRectF, text: str) -> None:
    painter.setPen(QColor(theme.TEXT))
    painter.drawText(
        place, _LEFT, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(place.width()))
    )


def _draw_panel(painter: QPainter, panel: Panel, zoom: int) -> None:
    height, width = (side * zoom for side in panel.values.shape)
    _write(painter, QRectF(0, -_LINE_PX, width, _LINE_PX), panel.title)
    painter.drawImage(QRectF(0, 0, width, height), image_of(panel.colours()))
    if not panel.unit:
        return
    low, high = panel.levels
    left, height = width + _MARGIN_PX, max(height, 4 * _LINE_PX)
    ramp = coloured(np.linspace(high, low, 256)[:, None], low, high, panel.palette)
    painter.drawImage(QRectF(left, 0, _BAR_PX, height), image_of(ramp))
    _write(painter, QRectF(left, -_LINE_PX, _SCALE_PX, _LINE_PX), panel.unit)
    for tick in _ticks(low, high, most=max(2, min(10, height // 50))):
        y = (high - tick) / (high - low) * height
        _write(painter, QRectF(left + _BAR_PX + 8, y - _LINE_PX / 2, _SCALE_PX - 30, _LINE_PX), f"{tick:.6g}")
        painter.drawLine(QPointF(left + _BAR_PX, y), QPointF(left + _BAR_PX + 4, y))


def _ticks(low: float, high: float, most: int) -> list[float]:
    decade = 10 ** np.floor(np.log10((high - low) / most))
    step = next(decade * factor for factor in (1, 2, 5, 10) if (high - low) / (decade * factor) <= most)
    return [
        float(number * step) for number in range(int(np.ceil(low / step)), int(np.floor(high / step)) + 1)
    ]


def _draw_regions(painter: QPainter, sheet: Sheet, zoom: int) -> None:
    height, width = (side * zoom for side in sheet.panels[0].values.shape)
    painter.setClipRect(0, 0, width, height)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for reading in sheet.readings:
        if (outline := reading.outline) is None:
            continue
        colour = QColor(reading.region.colour or theme.OUTLINE)
        points = [QPointF(x, y) for x, y in ((outline.path + 0.5) * zoom).tolist()]
        for pen in (QPen(QColor(0, 0, 0, 160), 4), QPen(colour, 2)):
            painter.setPen(pen)
            if outline.shape is Shape.SPOT:
                painter.drawEllipse(points[0], 6, 6)
            else:
                painter.drawPolyline(QPolygonF(points))
        if not is_labelled(reading, sheet.readings):
            continue
        size = QSizeF(painter.fontMetrics().horizontalAdvance(reading.region.name) + 8, 20)
        label = label_place(QPolygonF(points).boundingRect(), size, QRectF(0, 0, width, height))
        painter.fillRect(label, QColor(0, 0, 0, 170))
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter, reading.region.name)
    for place, mark_colour in sheet.marks:
        painter.setPen(QPen(QColor(theme.TEXT), 1))
        painter.setBrush(QColor(mark_colour))
        corners = np.array([[0, -7], [6, 5], [-6, 5]]) * [1, 1 if mark_colour == HOTTEST else -1]
        painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in ((place + 0.5) * zoom + corners).tolist()]))
    painter.setClipping(False)


def is_labelled(reading: Reading, readings: Sequence[Reading]) -> bool:
    """Return whether a region's name is written on the picture. Many parts' names would hide the body."""
    return not reading.region.follows or sum(bool(one.region.follows) for one in readings) == 1


def label_place(region: QRectF, size: QSizeF, picture: QRectF) -> QRectF:
    """Return where a region's name goes: above it, or else below it, and always within the picture."""
    gap = 0.4 * size.height()  # clear of a spot's cross and of the grips
    top = region.top() - gap - size.height()
    if top < picture.top():
        top = region.bottom() + gap
    left = region.center().x() - size.width() / 2
    left = max(picture.left(), min(left, picture.right() - size.width()))
    top = max(picture.top(), min(top, picture.bottom() - size.height()))
    return QRectF(QPointF(left, top), size)
