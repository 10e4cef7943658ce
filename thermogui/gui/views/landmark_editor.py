"""A picture on which the operator can drag a face's five points."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from thermogui.core.arrays import Points
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets import theme

INSTRUCTIONS = (
    "Drag 1 and 2 onto the eyes, 3 onto the tip of the nose, and 4 and 5 onto the corners of the mouth. "
    "Or press a point's number, and then the arrow keys."
)
_STEPS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class LandmarkEditor(ThermalView):
    """Shows numbered handles on a picture, for the mouse or the keys to move."""

    def __init__(self, landmarks: Points) -> None:
        super().__init__("", is_zoomable=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.set_overlaid(False)
        pen = pg.mkPen(theme.OUTLINE, width=2)
        style = {"color": theme.OUTLINE, "offset": (9, 9)}
        self.handles: list[pg.TargetItem] = []
        for number, point in enumerate(landmarks, 1):
            handle = pg.TargetItem(tuple(point + 0.5), 12, pen=pen, label=str(number), labelOpts=style)
            self.box.addItem(handle)
            self.handles.append(handle)
        self._chosen = 0

    @property
    def placed(self) -> Points:
        placed: Points = np.array([[handle.pos().x(), handle.pos().y()] for handle in self.handles]) - 0.5
        return placed

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in list("12345"):
            self._chosen = int(event.text()) - 1
        elif step := _STEPS.get(event.key()):
            stride = 10 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self.handles[self._chosen].setPos(*(self.placed[self._chosen] + 0.5 + stride * np.array(step)))
        else:
            super().keyPressEvent(event)
