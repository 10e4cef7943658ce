"""The guided two-blackbody calibration."""

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from thermogui.core.polarisation import BlackbodyCalibration
from thermogui.core.words import counted
from thermogui.gui.widgets.builders import button, column, label
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.station import Station

_STEPS = (
    ("cold", 20.0, "1. Let the camera warm up. Fill its whole view with the cold blackbody."),
    ("hot", 40.0, "2. Now fill its whole view with the hot blackbody."),
)


class BlackbodyPanel(QWidget):
    """Leads the operator through measuring the cold blackbody, and then the hot one."""

    def __init__(self, station: Station, futures: FutureDispatcher) -> None:
        super().__init__()
        self._station, self._futures, self._notices = station, futures, futures.notices
        self._step = 0
        self.instruction = label(wrap=True)
        self.temperature = QDoubleSpinBox(minimum=-50, maximum=500, decimals=2, suffix=" °C")
        self.measure = button("", self._measure, "primary")
        self.start_over = button("Start over", self._start_over)
        parts = self.instruction, label("Blackbody temperature"), self.temperature, self.measure
        self.temperature.setAccessibleName("Blackbody temperature")
        self.setLayout(column(*parts, self.start_over))
        self._show(0)

    def _show(self, step: int) -> None:
        self._step = step
        name, usual_c, instruction = _STEPS[step]
        self.instruction.setText(instruction)
        self.temperature.setValue(usual_c)
        self.measure.setText(f"Measure {name} blackbody")
        self.start_over.setEnabled(step > 0)

    def _start_over(self) -> None:
        self._show(0)

    def _measure(self) -> None:
        self.setEnabled(False)
        measuring = self._station.measure_blackbody(self.temperature.value(), is_first=self._step == 0)
        self._futures.follow(
            measuring, self._measured, lambda: self.setEnabled(True), doing="Measuring the blackbody"
        )

    def _measured(self, calibration: BlackbodyCalibration | None) -> None:
        self._show(0 if calibration else 1)
        if calibration:
            bad = calibration.bad.reshape(-1, *calibration.bad.shape[-2:]).any(axis=0).sum()
            self._notices.show_info(f"Calibrated, with {counted(int(bad), 'bad pixel')} masked.")
