"""How long to record, how fast, and from when."""

from PySide6.QtWidgets import QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.files.limits import MAX_RECORDING_FRAMES
from thermogui.gui.widgets.builders import STRETCH, button, choice, column, form, label, number, row
from thermogui.gui.widgets.dialogs import Dialog, fault_label
from thermogui.station.app.recording_controller import RecordingController
from thermogui.station.live.plan import LONGEST_INTERVAL_S, MAX_BEFORE_S, RecordingPlan, Trigger

UNTIL_STOPPED, SECONDS, MINUTES, FRAMES = "Until stopped", "Seconds", "Minutes", "Frames"
EVERY_FRAME, PER_SECOND, APART = "Every frame", "Frames a second", "Seconds between frames"
AT_ONCE = "At once"


class PlanDialog(Dialog):
    """Edits the plan of the next recordings."""

    def __init__(self, parent: QWidget, recordings: RecordingController) -> None:
        super().__init__(parent, "Recording")
        self._recordings, self._regions = recordings, recordings.meter.regions
        self.length_unit = choice("Length", [UNTIL_STOPPED, SECONDS, MINUTES, FRAMES])
        self.length = number("Length", 1, MAX_RECORDING_FRAMES, 0)
        self.rate_unit = choice("Rate", [EVERY_FRAME, PER_SECOND, APART])
        self.rate = number("Rate", 0.01, LONGEST_INTERVAL_S, 2)
        self.before = number("Seconds from before the start", 0, MAX_BEFORE_S, 1)
        self.region = choice("Start", [AT_ONCE, *(f"When {region.name[:30]}" for region in self._regions)])
        self.way = choice("Above or below", ["is above", "is below"])
        self.celsius = number("Temperature", -273, 3000, 1)
        self.celsius.setSuffix(" °C")
        self.before.setSuffix(" s")
        self.about = label(style="muted", wrap=True)
        self.fault = fault_label()
        self.confirm = button("OK", self._confirm, "primary")
        self.confirm.setDefault(True)
        rows = {
            "Length": row(self.length_unit, self.length, grow=self.length_unit),
            "Rate": row(self.rate_unit, self.rate, grow=self.rate_unit),
            "Start": row(self.region, self.way, self.celsius, grow=self.region),
            "Before the start": row(self.before, STRETCH),
        }
        buttons = row(STRETCH, button("Cancel", self.reject), self.confirm)
        self.setLayout(column(form(rows, spacing=10), self.about, self.fault, buttons, margin=16))
        self.setMinimumWidth(540)
        self._show(recordings.plan)
        for combo in (self.length_unit, self.rate_unit, self.region):
            combo.currentIndexChanged.connect(self._update)
        self.rate.valueChanged.connect(self._update)
        self._update()

    def _show(self, plan: RecordingPlan) -> None:
        trigger = plan.trigger
        for combo, field, (unit, value) in (
            (self.length_unit, self.length, _length_of(plan)),
            (self.rate_unit, self.rate, _rate_of(plan)),
        ):
            combo.setCurrentText(unit)
            field.setValue(value)
        self.before.setValue(plan.before_s)
        names = [region.name for region in self._regions]
        if trigger and trigger.region.name in names:
            self.region.setCurrentIndex(1 + names.index(trigger.region.name))
            self.way.setCurrentIndex(0 if trigger.is_above else 1)
        self.celsius.setValue(trigger.celsius if trigger else 30)

    @property
    def _fps(self) -> float | None:
        return {PER_SECOND: self.rate.value(), APART: 1 / self.rate.value()}.get(self.rate_unit.currentText())

    def _update(self) -> None:
        self.length.setEnabled(self.length_unit.currentText() != UNTIL_STOPPED)
        self.rate.setEnabled(self.rate_unit.currentText() != EVERY_FRAME)
        for field in (self.way, self.celsius):
            field.setEnabled(self.region.currentIndex() > 0)
        lines = [
            f"The camera gives {self._recordings.camera_fps:.1f} frames a second. See Camera > Bursts.",
            self._recordings.disk_left(self._fps),
            "" if self._regions else "To start at a temperature, first add a region under Record.",
        ]
        self.about.setText("\n".join(filter(None, lines)))

    def _confirm(self) -> None:
        unit, length, place = self.length_unit.currentText(), self.length.value(), self.region.currentIndex()
        trigger = None
        if place > 0:
            is_above = self.way.currentIndex() == 0
            trigger = Trigger(self._regions[place - 1], is_above, self.celsius.value())
        seconds = {SECONDS: length, MINUTES: 60 * length}.get(unit)
        try:
            frames = round(length) if unit == FRAMES else None
            self._recordings.use_plan(RecordingPlan(seconds, frames, self._fps, self.before.value(), trigger))
        except ThermoguiError as error:
            self.fault.setText(str(error))
            self.fault.show()
        else:
            self.accept()


def _length_of(plan: RecordingPlan) -> tuple[str, float]:
    if plan.frames:
        return FRAMES, plan.frames
    if plan.seconds is None:
        return UNTIL_STOPPED, 10  # offered once a unit is chosen
    return (MINUTES, plan.seconds / 60) if plan.seconds % 60 == 0 else (SECONDS, plan.seconds)


def _rate_of(plan: RecordingPlan) -> tuple[str, float]:
    if plan.fps is None:
        return EVERY_FRAME, 1
    return (PER_SECOND, plan.fps) if plan.fps >= 1 else (APART, 1 / plan.fps)
