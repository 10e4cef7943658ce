"""The palette, the scale, the unit, an isotherm, a reference frame, and the histogram."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QWidget

from thermogui.core.arrays import known
from thermogui.evaluation.charts import Chart
from thermogui.gui.views.chart_view import ChartView
from thermogui.gui.views.colour_maps import PALETTES, Colouring, scale_of, to_celsius, to_fahrenheit
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets.builders import choice, column, number, row, set_quietly


class DisplayPanel(QWidget):
    """The controls that make a `Colouring`, above the histogram."""

    def __init__(self, apply: Callable[[Colouring], None], subtract: Callable[[bool], None]) -> None:
        super().__init__()
        self._apply, self._is_calibrated = apply, True
        self.colouring = Colouring()
        self.palettes = choice("Palette", PALETTES)
        self.unit = choice("Unit", ["°C", "°F"])
        self.is_fixed = QCheckBox("Fixed scale")
        self.has_isotherm = QCheckBox("Isotherm")
        self.scale = [number(end, -1e6, 1e6, 1) for end in ("Lowest", "Highest")]
        self.band = [number(end, -1e6, 1e6, 1) for end in ("Lowest", "Highest")]
        self.subtracts = QCheckBox("Subtract this frame from the others")
        self.subtracts.clicked.connect(subtract)
        self.histogram = ChartView()
        form = QFormLayout(verticalSpacing=6)
        form.setContentsMargins(0, 8, 0, 0)
        form.addRow(row(self.palettes, self.unit))
        for switch, ends in ((self.is_fixed, self.scale), (self.has_isotherm, self.band)):
            form.addRow(switch)
            form.addRow(row(*ends))
            switch.toggled.connect(self._changed)
            for end in ends:
                end.valueChanged.connect(self._changed)
        form.addRow(self.subtracts)
        self.palettes.currentTextChanged.connect(self._changed)
        self.unit.currentTextChanged.connect(self._convert)
        self.setLayout(column(form, self.histogram, grow=self.histogram))

    def show_frame(self, picture: ThermalView) -> None:
        self.subtracts.setChecked(picture.reference is not None)
        if (view := picture.view) is None:
            return
        is_calibrated = view.frame.source.calibration is not None
        if is_calibrated != self._is_calibrated:  # degrees mean nothing for counts
            self._is_calibrated = is_calibrated
            self.is_fixed.setChecked(False)
            self.has_isotherm.setChecked(False)
        values = view.frame.values()
        low, high = self.colouring.shown(scale_of(values), is_calibrated).tolist()
        self.unit.setVisible(is_calibrated)
        if not self.is_fixed.isChecked():
            _set(self.scale, (low, high))
        if not self.has_isotherm.isChecked():
            _set(self.band, (0.3 * low + 0.7 * high, high))
        if self.isVisible():
            values = known(values)
            counts, edges = np.histogram(self.colouring.shown(values, is_calibrated), 80)
            steps = np.repeat(edges, 2)[1:-1], np.repeat(100 * counts / max(values.size, 1), 2)
            unit = self.colouring.unit(is_calibrated)
            self.histogram.draw(Chart("Histogram", unit, "Pixels (%)", {"": steps}))

    def _convert(self) -> None:
        if self._is_calibrated:
            convert = to_fahrenheit if self.unit.currentText() == "°F" else to_celsius
            for end in (*self.scale, *self.band):
                set_quietly(end, convert(end.value()))
        self._changed()

    def _changed(self) -> None:
        is_fahrenheit = self.unit.currentText() == "°F"

        def in_celsius(switch: QCheckBox, ends: list[QDoubleSpinBox]) -> tuple[float, float] | None:
            low, high = sorted(end.value() for end in ends)
            if is_fahrenheit and self._is_calibrated:
                low, high = to_celsius(low), to_celsius(high)
            return (low, max(high, low + 0.01)) if switch.isChecked() else None

        fixed = in_celsius(self.is_fixed, self.scale)
        isotherm = in_celsius(self.has_isotherm, self.band)
        self.colouring = Colouring(self.palettes.currentText(), fixed, isotherm, is_fahrenheit)
        self._apply(self.colouring)


def _set(ends: list[QDoubleSpinBox], values: tuple[float, ...]) -> None:
    for end, value in zip(ends, values, strict=True):
        set_quietly(end, value)
