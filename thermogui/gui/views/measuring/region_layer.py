"""Regions over a picture: drawn, chosen, moved and reshaped with the mouse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent

from thermogui.core.arrays import Points
from thermogui.gui.views.measuring import gestures
from thermogui.gui.views.rendering import HOTTEST, is_labelled, label_place
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets import theme
from thermogui.imaging.measuring import Outline, Shape
from thermogui.station.live.measurer import Reading

_REACH_PX = 8  # on the screen
_MOUSE_EVENTS = (
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseMove,
    QEvent.Type.MouseButtonRelease,
    QEvent.Type.MouseButtonDblClick,
)


@dataclass(frozen=True, eq=False)
class _Drag:
    """A region that is being moved, or reshaped by one of its grips."""

    index: int
    outline: Outline
    start: Points
    grip: int | None

    def to(self, point: Points) -> Outline:
        if self.grip is None:
            return gestures.shifted(self.outline, point - self.start)
        return gestures.reshaped(self.outline, self.grip, point)


class RegionLayer(QObject):
    """Shows readings on a picture. It reports what the mouse did, and changes no region itself."""

    def __init__(
        self,
        picture: ThermalView,
        drawn: Callable[[Outline | None], None],
        chosen: Callable[[int], None],
        moved: Callable[[int, Outline], None],
    ) -> None:
        super().__init__(picture)
        self._picture, self._drawn, self._chosen, self._moved = picture, drawn, chosen, moved
        self.tool: Shape | None = None
        self._readings: Sequence[Reading] = ()
        self._selected = -1
        self._drag: _Drag | None = None
        self._trail: list[Points] = []
        self._corners: list[Points] = []
        self.curves: list[pg.PlotCurveItem] = []
        self.labels: list[pg.TextItem] = []
        self._sketch = self._added(
            pg.PlotCurveItem(pen=pg.mkPen(theme.TEXT, width=2, style=Qt.PenStyle.DashLine))
        )
        self._points = self._added(pg.ScatterPlotItem(pen=pg.mkPen(theme.BACKDROP)))
        self._points.setZValue(1)
        self._viewport = picture.canvas.viewport()
        self._viewport.installEventFilter(self)
        picture.box.sigTransformChanged.connect(self._place_labels)  # names keep their size in a zoom

    def use_tool(self, tool: Shape | None) -> None:
        self.tool, self._trail, self._corners = tool, [], []
        self._sketch.hide()
        self._viewport.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)

    def finish(self) -> None:
        """Close the polygon. Or put the tool's shape in the middle of the view, which needs no mouse."""
        if self._corners:
            self._drawn(gestures.polygon_through(self._corners, is_freehand=False))
        elif self.tool and self._picture.view:
            edges = np.array(self._picture.box.viewRange())
            middle, reach = self._clamped(edges.mean(axis=1)), np.ptp(edges, axis=1).min() / 10
            if self.tool is Shape.POLYGON:
                corners = middle + max(reach, 2) * np.array([[0, -1], [1, 1], [-1, 1]])
                self._drawn(gestures.polygon_through(list(corners), is_freehand=False))
            else:
                reach = 0 if self.tool is Shape.SPOT else reach
                self._drawn(gestures.spanned(self.tool, middle - reach, middle + reach))

    def display(
        self, readings: Sequence[Reading], selected: int, marks: Sequence[tuple[Points, str]]
    ) -> None:
        self._readings, self._selected = readings, selected
        while len(self.curves) < len(readings):
            self.curves.append(self._added(pg.PlotCurveItem(antialias=True)))
            self.labels.append(self._added(pg.TextItem(fill=pg.mkBrush(0, 0, 0, 170))))
        symbols = [(place, "t1" if colour == HOTTEST else "t", 13, colour) for place, colour in marks]
        for index, (curve, label) in enumerate(zip(self.curves, self.labels, strict=True)):
            outline = readings[index].outline if index < len(readings) else None
            curve.setVisible(outline is not None)
            label.setVisible(bool(outline) and (index == selected or is_labelled(readings[index], readings)))
            if outline is None:
                continue
            region, path = readings[index].region, outline.path + 0.5  # from a pixel's middle to its corner
            colour = region.colour or theme.OUTLINE
            curve.setData(*path.T, pen=pg.mkPen(colour, width=3 if index == selected else 2))
            curve.setShadowPen(pg.mkPen(0, 0, 0, 160, width=4))
            if label.isVisible():
                label.setText(region.name, colour)
            if outline.shape is Shape.SPOT:
                symbols.append((outline.points[0], "+", 15, colour))
            if index == selected and region.shape:
                symbols += [(grip, "s", 8, theme.TEXT) for grip in gestures.grips_of(outline)]
        self._place_labels()
        self._points.setData(
            [
                {"pos": at + 0.5, "symbol": sign, "size": size, "brush": fill}
                for at, sign, size, fill in symbols
            ]
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in _MOUSE_EVENTS or not isinstance(event, QMouseEvent) or not self._picture.view:
            return False
        kind, point = event.type(), self._place_of(event.position().toPoint())
        if kind != QEvent.Type.MouseMove and event.button() != Qt.MouseButton.LeftButton:
            return False
        if self.tool:
            self._draw(self.tool, kind, self._clamped(point))
            return kind != QEvent.Type.MouseMove
        if kind == QEvent.Type.MouseButtonPress:
            self._drag = self._grab(point)
            return self._drag is not None
        if drag := self._drag:
            outline = drag.to(self._clamped(point))
            self._show_sketch(outline.path)
            if kind == QEvent.Type.MouseButtonRelease:
                self._drag = None
                self._sketch.hide()
                if np.linalg.norm(point - drag.start) > self._reach / 4:  # a mere click only chooses it
                    self._moved(drag.index, outline)
            return True
        return False

    @property
    def _reach(self) -> float:
        return float(np.linalg.norm(self._place_of(QPoint(_REACH_PX, 0)) - self._place_of(QPoint(0, 0))))

    def _place_labels(self) -> None:
        box = self._picture.box
        picture = self._picture.image.boundingRect()
        for reading, label in zip(self._readings, self.labels, strict=False):
            if reading.outline and label.isVisible():
                path = reading.outline.path + 0.5
                around = QRectF(QPointF(*path.min(axis=0)), QPointF(*path.max(axis=0)))
                size = box.childGroup.mapRectFromScene(label.textItem.boundingRect()).size()
                label.setPos(label_place(around, size, picture).topLeft())

    def _place_of(self, position: QPoint) -> Points:
        place = self._picture.box.mapSceneToView(self._picture.canvas.mapToScene(position))
        return np.array([place.x() - 0.5, place.y() - 0.5])

    def _clamped(self, point: Points) -> Points:
        assert self._picture.view
        return np.asarray(np.clip(point, -0.5, np.array(self._picture.view.frame.counts.shape[::-1]) - 0.51))

    def _draw(self, tool: Shape, kind: QEvent.Type, point: Points) -> None:
        if kind == QEvent.Type.MouseButtonPress:
            self._trail = [point]
        elif self._trail:
            self._trail.append(point)
        if tool is Shape.POLYGON:
            self._draw_polygon(kind, point)
        elif self._trail:
            outline = gestures.spanned(tool, self._trail[0], point)
            self._show_sketch(outline.path)
            if kind == QEvent.Type.MouseButtonRelease:
                is_drag = np.linalg.norm(point - self._trail[0]) > self._reach / 4
                self._trail = []
                if is_drag or tool is Shape.SPOT:
                    self._drawn(outline)

    def _draw_polygon(self, kind: QEvent.Type, point: Points) -> None:
        """Take a drag as a freehand outline, and clicks as corners until the first is clicked again."""
        self._show_sketch(np.array([*(self._corners or self._trail), point]))
        if kind == QEvent.Type.MouseButtonDblClick and len(self._corners) > 2:
            self.finish()
        elif kind == QEvent.Type.MouseButtonRelease and self._trail:
            trail, self._trail = self._trail, []
            is_drag = not self._corners and np.ptp(trail, axis=0).max() > 2 * self._reach
            if is_drag and (outline := gestures.polygon_through(trail, is_freehand=True)):
                self._drawn(outline)
            elif len(self._corners) > 2 and np.linalg.norm(point - self._corners[0]) < self._reach:
                self.finish()
            else:
                self._corners += [trail[0], point] if is_drag else [point]

    def _grab(self, point: Points) -> _Drag | None:
        """Take a grip of the chosen region, or else the region whose line is nearest."""
        hits = []
        for index, reading in enumerate(self._readings):
            if (outline := reading.outline) is None:
                continue
            gaps = np.linalg.norm(gestures.grips_of(outline) - point, axis=1)
            if index == self._selected and reading.region.shape and gaps.min(initial=np.inf) < self._reach:
                return _Drag(index, outline, point, int(gaps.argmin()))
            is_inside, distance = gestures.distance_to(outline, point)
            if is_inside or distance < self._reach:
                hits.append((distance, index, outline))
        if not hits:
            return None
        _, index, outline = min(hits)
        is_drawn = self._readings[index].region.shape is not None
        self._chosen(index)
        return _Drag(index, outline, point, None) if is_drawn else None

    def _show_sketch(self, path: Points) -> None:
        self._sketch.setData(*(path + 0.5).T)
        self._sketch.show()

    def _added(self, item: pg.GraphicsObject) -> pg.GraphicsObject:
        self._picture.box.addItem(item, ignoreBounds=True)
        return item
