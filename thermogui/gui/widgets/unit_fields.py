"""Asking what a file's values mean."""

from PySide6.QtWidgets import QComboBox, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import Unit
from thermogui.files.read_options import ReadOptions
from thermogui.study.protocol import as_number

_CONTRAST = "None: contrast only"


class UnitFields:
    """The fields for the unit and the scale of a file that states neither."""

    def __init__(self) -> None:
        self.unit = QComboBox()
        self.scale = QComboBox(editable=True)
        self.unit.addItem("As the file says", "")
        for unit in Unit:
            self.unit.addItem(unit.name.capitalize(), unit.value)
        self.unit.addItem(_CONTRAST, "")
        self.scale.addItems(["", "0.01", "0.04", "0.1", "0.4"])
        self.rows: dict[str, QWidget] = {"&Unit": self.unit, "&Degrees per count": self.scale}

    def read_options(self) -> ReadOptions:
        unit = self.unit.currentData()
        text = self.scale.currentText().strip()
        if (scale := as_number(text)) is None and text:
            raise ThermoguiError(f"{text[:20]!r} is not a number.")
        is_contrast = self.unit.currentText() == _CONTRAST
        return ReadOptions(Unit(unit) if unit else None, scale, is_contrast=is_contrast)
