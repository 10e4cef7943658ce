"""Asking what a file's values mean."""

from PySide6.QtWidgets import QComboBox, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.core.unit import Unit
from thermogui.files.read_options import FrameAxis, ReadOptions
from thermogui.study.protocol import as_number

_CONTRAST = "None: contrast only"


class UnitFields:
    """The fields for the unit, the scale and the order of axes, where a file does not state them."""

    def __init__(self) -> None:
        self.unit = QComboBox()
        self.scale = QComboBox(editable=True)
        self.unit.addItem("As the file says", "")
        for unit in Unit:
            self.unit.addItem(unit.name.capitalize(), unit.value)
        self.unit.addItem(_CONTRAST, "")
        self.scale.addItems(["", "0.01", "0.04", "0.1", "0.4"])
        self.frame_axis = QComboBox()
        self.frame_axis.addItem("As the shape shows", "")
        self.frame_axis.addItem("Frames x rows x columns", FrameAxis.FIRST.value)
        self.frame_axis.addItem("Rows x columns x frames", FrameAxis.LAST.value)
        self.rows: dict[str, QWidget] = {
            "&Unit": self.unit,
            "&Degrees per count": self.scale,
            "&Axes": self.frame_axis,
        }

    def read_options(self) -> ReadOptions:
        unit = self.unit.currentData()
        text = self.scale.currentText().strip()
        if (scale := as_number(text)) is None and text:
            raise ThermoguiError(f"{text[:20]!r} is not a number.")
        is_contrast = self.unit.currentText() == _CONTRAST
        axis = FrameAxis(chosen) if (chosen := self.frame_axis.currentData()) else None
        return ReadOptions(Unit(unit) if unit else None, scale, is_contrast=is_contrast, frame_axis=axis)
