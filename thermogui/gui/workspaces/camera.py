"""The Camera workspace: a real camera's controls, beside its picture."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QWidget

from thermogui.cameras.camera import CameraInfo, Control
from thermogui.cameras.feed import Feed
from thermogui.gui.views.live_view import LiveView
from thermogui.gui.widgets.builders import STRETCH, button, frame, label, number, panel, row, set_quietly
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.station import Station


class CameraWorkspace(QWidget):
    """The live picture, and an editor for each of the camera's controls."""

    def __init__(self, station: Station, feed: Feed, futures: FutureDispatcher) -> None:
        super().__init__()
        self._feed = feed
        self._futures = futures
        self._shown: CameraInfo | None = None
        self.editors: dict[str, QWidget] = {}
        self.live = LiveView(station)
        self.about = label(style="muted", wrap=True)
        self._form = QFormLayout(verticalSpacing=10)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.controls = frame(self._form)
        side = panel(label("CAMERA", "heading"), self.about, self.controls, STRETCH, width=380)
        self.setLayout(row(self.live, side, margin=12, spacing=12, grow=self.live))

    def refresh(self) -> None:
        status = self._feed.status
        self.live.refresh("Sharp and well placed.")
        self.controls.setEnabled(not status.has_failed and self._feed.burst_progress is None)
        if status.info and status.info is not self._shown:
            self._show(status.info)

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
            self.editors[control.key] = choices = QComboBox()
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
