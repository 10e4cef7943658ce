"""Emissivity and the other object parameters, changed after the fact."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QWidget

from thermogui.core.planck import ObjectParameters
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    frame,
    label,
    number,
    scrolling,
    set_quietly,
)
from thermogui.station.review.sequence import ReviewSequence
from thermogui.study.records import Correction

# The title, the limits and decimals as shown, and what is stored: shown x gain + offset.
_FIELDS = {
    "emissivity": ("Emissivity", 0.01, 1, 2, 1, 0),
    "reflected_k": ("Reflected (°C)", -100, 1000, 1, 1, ZERO_CELSIUS_K),
    "distance_m": ("Distance (m)", 0, 10_000, 1, 1, 0),
    "air_k": ("Air (°C)", -100, 100, 1, 1, ZERO_CELSIUS_K),
    "humidity": ("Humidity (%)", 0, 100, 0, 0.01, 0),
    "window_k": ("Window (°C)", -100, 500, 1, 1, ZERO_CELSIUS_K),
    "window_transmission": ("Window transmission", 0.01, 1, 2, 1, 0),
}


class RadiometryPanel(QWidget):
    """The fields for a sequence's object parameters."""

    def __init__(self, correct: Callable[[Correction | None], None]) -> None:
        super().__init__()
        self._correct = correct
        self._reviewed: ReviewSequence | None = None
        self._values = ObjectParameters()
        self.fields: dict[str, QDoubleSpinBox] = {}
        form = QFormLayout(verticalSpacing=6)
        form.setContentsMargins(0, 8, 0, 0)
        for name, (title, low, high, decimals, _, _) in _FIELDS.items():
            field = self.fields[name] = number(title, low, high, decimals)
            field.setSingleStep(0.01 if high == 1 else 1)
            field.valueChanged.connect(lambda value, name=name: self._changed(name, value))
            form.addRow(title, field)
        self._sheet = frame(form)
        self.state = label(style="muted", wrap=True)
        self.declare = button("The record already includes these", self._declare)
        self.reset = button("Reset to the recorded values", lambda: correct(None))
        page = frame(column(self._sheet, self.state, self.declare, self.reset, STRETCH), "sheet")
        self.setLayout(column(scrolling(page)))  # or it would set the least height of all of Review

    def load(self, reviewed: ReviewSequence | None) -> None:
        self._reviewed = reviewed
        correction = reviewed.correction if reviewed else None
        self.setEnabled(bool(reviewed and reviewed.source.calibration))
        recorded = reviewed.recorded_with if reviewed else None
        self._values = correction.objects if correction else (recorded or ObjectParameters())
        for name, (*_, gain, offset) in _FIELDS.items():
            set_quietly(self.fields[name], (getattr(self._values, name) - offset) / gain)
        self.declare.setVisible(self.isEnabled() and not self._is_known)
        self.reset.setEnabled(correction is not None)
        if not self.isEnabled():
            self.state.setText("These frames have no temperatures to correct.")
        elif not self._is_known:
            self.state.setText(
                "The record does not say what its temperatures include. "
                "Enter that first, so that nothing is corrected twice."
            )
        else:
            state = "Changed" if correction else "As recorded"
            self.state.setText(f"{state}. The record and recognition never change.")

    @property
    def _is_known(self) -> bool:
        return bool(self._reviewed and (self._reviewed.recorded_with or self._reviewed.correction))

    def _changed(self, name: str, shown: float) -> None:
        """Take only the edited value, since the others are shown rounded."""
        *_, gain, offset = _FIELDS[name]
        self._values = replace(self._values, **{name: shown * gain + offset})
        if self._reviewed and self._is_known:
            applied = self._reviewed.correction.applied if self._reviewed.correction else None
            self._correct(Correction(objects=self._values, applied=applied))

    def _declare(self) -> None:
        self._correct(Correction(objects=self._values, applied=self._values))
