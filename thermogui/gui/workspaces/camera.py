"""The Camera workspace: a real camera's controls, beside its picture."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from thermogui.cameras.camera import CameraInfo, Control
from thermogui.cameras.feed import Feed
from thermogui.gui.views.live_view import LiveView
from thermogui.gui.widgets.builders import (
    STRETCH,
    button,
    choice,
    frame,
    label,
    number,
    panel,
    row,
    scrolling,
    set_quietly,
)
from thermogui.gui.widgets.dialogs import ListDialog, file_to_save
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.station import Station
from thermogui.station.live.prompts import Tone


class CameraWorkspace(QWidget):
    """The live picture, and an editor for each of the camera's controls."""

    def __init__(self, station: Station, feed: Feed, futures: FutureDispatcher) -> None:
        super().__init__()
        assert station.camera_check
        self._station = station
        self._check = station.camera_check
        self._feed = feed
        self._futures = futures
        self._shown: CameraInfo | None = None
        self.editors: dict[str, QWidget] = {}
        self.live = LiveView(station)
        self.about = label(style="muted", wrap=True)
        self._form = QFormLayout(verticalSpacing=10)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.controls = frame(self._form)
        self.run_check = button("First-day check", self._run_check)
        self.run_check.setToolTip("It needs only a wall and your hand, and keeps no picture.")
        self.save_report = button("Save report…", self._save_report)
        checking = row(self.run_check, self.save_report)
        side = scrolling(panel(label("CAMERA", "heading"), self.about, self.controls, STRETCH, checking))
        side.setFixedWidth(380)
        self.setLayout(row(self.live, side, margin=12, spacing=12, grow=self.live))

    def refresh(self) -> None:
        status = self._feed.status
        request = self._check.request
        if request:
            self.live.refresh_saying(request, Tone.NEUTRAL)
        else:
            self.live.refresh("Sharp and well placed.")
        is_free = not (status.has_failed or request) and self._feed.burst_progress is None
        self.controls.setEnabled(is_free)
        self.run_check.setEnabled(is_free and not self._station.visits.visit)
        self.save_report.setEnabled(not request and bool(self._check.report.lines))
        if status.info and status.info is not self._shown:
            self._show(status.info)

    def _run_check(self) -> None:
        self._futures.follow(self._check.start(), self._checked, doing="Checking the camera")

    def _checked(self, _: None) -> None:
        report = self._check.report
        text = f"{report.tally}. The saved report adds the camera's node map, and nothing about any person."
        ListDialog(self, "First-day check", text, report.in_brief)

    def _save_report(self) -> None:
        if path := file_to_save(self, "thermogui-doctor.txt", "Text (*.txt)"):
            self._futures.announce(self._check.save(path), f"The report is in {path}.")

    def _show(self, info: CameraInfo) -> None:
        """Show the values that the camera read back, not those that were asked for."""
        self._shown = info
        if info.source.polarimetry:
            scale = "Behind a polariser: see the Polarisation workspace"
        else:
            scale = str(info.source.calibration or "Uncalibrated: counts, not degrees")
        self.about.setText("\n".join([info.source.camera, scale, *info.notes]))
        for control in info.controls:
            if control.key not in self.editors:
                self._add(control)
            editor = self.editors[control.key]
            if isinstance(editor, QComboBox):
                editor.setCurrentIndex(editor.findData(int(control.value or 0)))
            elif isinstance(editor, QDoubleSpinBox):
                set_quietly(editor, control.value or 0)

    def _add(self, control: Control) -> None:
        adjust = partial(self._adjust, control.key)
        if control.value is None:
            self.editors[control.key] = command = button(control.label, partial(adjust, None))
            self._form.addRow(command)
            return
        if control.choices:
            self.editors[control.key] = choices = choice(control.label)
            for value, text in control.choices.items():
                choices.addItem(text, value)
            choices.activated.connect(lambda: adjust(choices.currentData()))
        else:
            low, high = control.limits
            self.editors[control.key] = field = number(control.label, low, high, control.decimals)
            field.setSuffix(f" {control.unit}")
            field.setSingleStep(max(10**-control.decimals, (high - low) // 500))
            field.valueChanged.connect(adjust)
        self._form.addRow(control.label, self.editors[control.key])

    def _adjust(self, key: str, value: float | None) -> None:
        self._futures.follow(self._feed.adjust(key, value), always=self._forget_shown)

    def _forget_shown(self) -> None:
        self._shown = None  # so that a refused value springs back
