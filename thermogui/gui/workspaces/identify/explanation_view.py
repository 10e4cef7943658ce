"""The last decision: the probe beside its best candidates, with where they agreed."""

import cv2
import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QLabel, QWidget

from thermogui.core.arrays import Image, Vector
from thermogui.gui.views.colour_maps import coloured, pixmap_of
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import STRETCH, column, label, row
from thermogui.station.desk.explanation import Explanation

_SIDE_PX = 105
_MIN_AGREEMENT = 0.35


class ExplanationView(QWidget):
    """Thumbnails of the probe and of the best candidates, with a tick on each cell that agrees."""

    def __init__(self) -> None:
        super().__init__()
        self._pictures = [QLabel() for _ in range(4)]
        self.captions = [label(style="caption", wrap=True) for _ in self._pictures]
        for picture, caption in zip(self._pictures, self.captions, strict=True):
            picture.setFixedSize(_SIDE_PX, _SIDE_PX)
            caption.setFixedSize(_SIDE_PX + 8, 48)
            caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        columns = (column(*pair, spacing=2) for pair in zip(self._pictures, self.captions, strict=True))
        self.setLayout(row(*columns, STRETCH, spacing=4))

    def display(self, explanation: Explanation | None) -> None:
        for part in (*self._pictures, *self.captions):
            part.clear()
        if explanation is None or explanation.roi_preview is None:
            return
        caption = f"The probe\n{explanation.attempt.entry.at:%H:%M:%S}\n✓ = agrees"
        self._draw(0, explanation.roi_preview, "inferno", None, caption)
        for place, candidate in enumerate(explanation.candidates, 1):
            caption = f"{candidate.code[:15]}\n{candidate.score:#.3g}\n{candidate.age}"
            palette = "grey" if candidate.is_photo else "inferno"
            self._draw(place, candidate.roi_preview, palette, candidate.agreement, caption)

    def _draw(
        self, place: int, roi_preview: Image, palette: str, agreement: Vector | None, caption: str
    ) -> None:
        ratio = self.devicePixelRatioF()
        side = round(_SIDE_PX * ratio)
        resized = cv2.resize(roi_preview, (side, side), interpolation=cv2.INTER_CUBIC)
        pixmap = pixmap_of(coloured(resized.astype(float), 0, 280, palette))
        pixmap.setDevicePixelRatio(ratio)
        if agreement is not None:
            cell = _SIDE_PX // len(agreement)
            with QPainter(pixmap) as painter:
                painter.setPen(QPen(QColor(theme.OUTLINE), 1))
                for y, x in np.argwhere(agreement >= _MIN_AGREEMENT).tolist():
                    painter.drawRect(x * cell, y * cell, cell - 1, cell - 1)
                    painter.drawText(x * cell + 2, y * cell + 13, "✓")
        self._pictures[place].setPixmap(pixmap)
        self.captions[place].setText(caption)
