"""The palette, the scale, the unit, an isotherm, and the histogram of the frame in view."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from thermogui.evaluation.charts import Chart
from thermogui.gui.views.chart_view import ChartView
from thermogui.gui.views.colour_maps import PALETTES, Colouring, scale_of
from thermogui.gui.widgets.builders import column, number, row
from thermogui.station.live.tracking import AnalysedFrame


class DisplayPanel(QWidget):
    def __init__(self, apply: Callable[[Colouring], None]) -> None:
        super().__init__()
        self._apply, self._is_calibrated = apply, True
        self.colouring = Colouring()
        self.palettes = QComboBox()
        self.unit = QComboBox()
        self.palettes.addItems(PALETTES)
        self.unit.addItems(["°C", "°F"])
        self.is_fixed = QCheckBox("Fixed scale")
        self.has_isotherm = QCheckBox("Isotherm")
        self.scale, self.band = (
            [number(end, -1e6, 1e6, 1) for end in ("Lowest", "Highest")] for _ in range(2)
        )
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
        self.palettes.currentTextChanged.connect(self._changed)
        self.unit.currentTextChanged.connect(self._convert)
        self.setLayout(column(form, self.histogram, grow=self.histogram))

    def show_frame(self, view: AnalysedFrame) -> None:
        is_calibrated = view.frame.source.calibration is not None
        values = view.frame.values()
        if is_calibrated != self._is_calibrated:  # degrees mean nothing for counts
            self._is_calibrated = is_calibrated
            self.is_fixed.setChecked(False)
            self.has_isotherm.setChecked(False)
        low, high = self.colouring.shown(scale_of(values), is_calibrated).tolist()
        for switch, ends, offered in (
            (self.is_fixed, self.scale, (low, high)),
            (self.has_isotherm, self.band, (0.3 * low + 0.7 * high, high)),
        ):
            if not switch.isChecked():
                _set(ends, offered)
        if self.isVisible():
            counts, edges = np.histogram(self.colouring.shown(values, is_calibrated), 80)
            steps = np.repeat(edges, 2)[1:-1], np.repeat(100 * counts / values.size, 2)
            self.histogram.draw(
                Chart("Histogram", self.colouring.unit(is_calibrated), "Pixels (%)", {"": steps})
            )

    def _convert(self) -> None:
        for ends in (self.scale, self.band) if self._is_calibrated else ():
            _set(
                ends,
                tuple(
                    end.value() * 1.8 + 32 if self.unit.currentIndex() else (end.value() - 32) / 1.8
                    for end in ends
                ),
            )
        self._changed()

    def _changed(self) -> None:
        is_fahrenheit = bool(self.unit.currentIndex())

        def in_celsius(switch: QCheckBox, ends: list[QDoubleSpinBox]) -> tuple[float, float] | None:
            low, high = sorted(
                (e.value() - 32) / 1.8 if is_fahrenheit and self._is_calibrated else e.value() for e in ends
            )
            return (low, max(high, low + 0.01)) if switch.isChecked() else None

        fixed = in_celsius(self.is_fixed, self.scale)
        isotherm = in_celsius(self.has_isotherm, self.band)
        self.colouring = Colouring(self.palettes.currentText(), fixed, isotherm, is_fahrenheit)
        self._apply(self.colouring)


def _set(ends: list[QDoubleSpinBox], values: tuple[float, ...]) -> None:
    for end, value in zip(ends, values, strict=True):
        end.blockSignals(True)
        end.setValue(value)
        end.blockSignals(False)
