"""The name, colour and coordinates of the chosen region."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QGridLayout, QLineEdit, QWidget

from thermogui.files.regions import FARTHEST_PX, MAX_NAME_LENGTH, Region
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.builders import button, column, label, number, row, set_quietly
from thermogui.imaging.measuring import Shape

_TITLES = {
    Shape.SPOT: ("x", "y"),
    Shape.LINE: ("From x", "From y", "To x", "To y"),
    Shape.BOX: ("x", "y", "Width", "Height"),
    Shape.ELLIPSE: ("x", "y", "Width", "Height"),
    Shape.POLYGON: ("x", "y"),
    None: (),
}


class RegionFields(QWidget):
    """Edits one region. `change` gets it as it then is, or None if it is deleted."""

    def __init__(self, change: Callable[[Region | None], None]) -> None:
        super().__init__()
        self._change = change
        self._region: Region | None = None
        self.name = QLineEdit(placeholderText="Name", maxLength=MAX_NAME_LENGTH)
        self.name.setAccessibleName("Name")
        self.name.editingFinished.connect(lambda: self._edit(name=self.name.text().strip()))
        self.colour = button("Colour…", self._choose_colour, "small")
        self.delete = button("Delete", partial(change, None), "small")
        self.titles = [label(style="caption") for _ in range(4)]
        self.numbers = [number("", -FARTHEST_PX, FARTHEST_PX, 0) for _ in self.titles]
        grid = QGridLayout()
        grid.setSpacing(2)
        for place, (title, field) in enumerate(zip(self.titles, self.numbers, strict=True)):
            field.setMinimumWidth(50)
            field.valueChanged.connect(partial(self._typed, place))
            grid.addWidget(title, 0, place)
            grid.addWidget(field, 1, place)
        self.setLayout(column(row(self.name, self.colour, self.delete, spacing=4), grid, spacing=2))
        self.load(None)

    def load(self, region: Region | None) -> None:
        self._region = region
        self.setEnabled(region is not None)
        self.name.setText(region.name if region else "")
        titles, values = (_TITLES[region.shape], _numbers_of(region)) if region else ((), [])
        for place, (title, field) in enumerate(zip(self.titles, self.numbers, strict=True)):
            for part in (title, field):
                part.setVisible(place < len(titles))
            if place < len(titles):
                title.setText(titles[place])
                field.setAccessibleName(titles[place])
                set_quietly(field, values[place])

    def _edit(self, **changes: object) -> None:
        if self._region is None:
            return
        changed = Region.model_validate(self._region.model_dump() | changes)
        if changed != self._region:
            self._change(changed)

    def _typed(self, place: int, value: float) -> None:
        if (region := self._region) is None:
            return
        if region.points is None:
            name = ("x", "y", "width", "height")[place]
            self._edit(**{name: max(value, 1) if name in ("width", "height") else value})
            return
        points = np.array(region.points)
        if region.shape is Shape.LINE:
            points.flat[place] = value
        else:
            points[:, place] += value - points[:, place].min()
        self._edit(points=points.clip(-FARTHEST_PX, FARTHEST_PX).tolist())

    def _choose_colour(self) -> None:
        current = QColor((self._region and self._region.colour) or theme.OUTLINE)
        colour = QColorDialog.getColor(current, self, "The colour of the region and its curve")
        if colour.isValid():
            self._edit(colour=colour.name())


def _numbers_of(region: Region) -> list[float]:
    if region.points is None:
        return [value or 0 for value in (region.x, region.y, region.width, region.height)]
    points = np.array(region.points)
    return list((points if region.shape is Shape.LINE else points.min(axis=0)).flat)
