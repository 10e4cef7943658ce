"""Measurements as things to drag on a picture."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg

from thermogui.gui.widgets import theme
from thermogui.imaging.measuring import Corners, Shape
from thermogui.study.records import Measurement


class Handle:
    """A measurement's draggable outline on the picture, with its number."""

    def __init__(
        self, box: pg.ViewBox, measurement: Measurement, number: int, on_moved: Callable[[], None]
    ) -> None:
        self._box, self._shape = box, measurement.shape
        first, second = np.reshape(measurement.corners, (2, 2)) + 0.5  # from a pixel's corner to its middle
        pen = pg.mkPen(theme.OUTLINE, width=2)
        if self._shape is Shape.SPOT:
            self.item = pg.TargetItem(tuple(first), 14, pen=pen)
            self.item.sigPositionChangeFinished.connect(lambda: on_moved())
        else:
            if self._shape is Shape.LINE:
                self.item = pg.LineSegmentROI([first, second], pen=pen)
            else:
                kind = pg.RectROI if self._shape is Shape.BOX else _Ellipse
                size = np.maximum(np.abs(second - first), 1)
                self.item = kind(np.minimum(first, second), size, pen=pen, rotatable=False)
            self.item.sigRegionChangeFinished.connect(lambda: on_moved())
        self._number = pg.TextItem(str(number), theme.TEXT, fill=pg.mkBrush(0, 0, 0, 150), anchor=(1.2, 1.1))
        self._number.setPos(*first)
        for item in (self.item, self._number):
            box.addItem(item, ignoreBounds=True)

    @property
    def corners(self) -> Corners:
        if self._shape is Shape.LINE:
            first, second = (self.item.mapToParent(point) for point in self.item.listPoints())
        else:
            first = self.item.pos()
            second = first if self._shape is Shape.SPOT else first + self.item.size()
        x0, y0, x1, y1 = (round(value - 0.5, 1) for value in (first.x(), first.y(), second.x(), second.y()))
        return x0, y0, x1, y1

    def remove(self) -> None:
        for item in (self.item, self._number):
            self._box.removeItem(item)


class _Ellipse(pg.EllipseROI):  # type: ignore[misc]
    def _addHandles(self) -> None:
        """Add only a handle to resize it: a measurement cannot be turned."""
        self.addScaleHandle([1, 1], [0, 0])
