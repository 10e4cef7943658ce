"""How many frames a burst has, and how fast they come."""

from dataclasses import replace

from PySide6.QtWidgets import QDialogButtonBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from thermogui.core.frames import FASTEST_FPS, MAX_FRAMES, SLOWEST_FPS
from thermogui.gui.widgets.dialogs import Dialog
from thermogui.station.devices.factory import Acquisition


class BurstDialog(Dialog):
    """Asks for the length and the frame rate of a burst."""

    def __init__(self, parent: QWidget, current: Acquisition) -> None:
        super().__init__(parent, "Bursts")
        self._current = current
        self.frames = QSpinBox(minimum=1, maximum=MAX_FRAMES, value=current.frames)
        self.fps = QDoubleSpinBox(minimum=SLOWEST_FPS, maximum=FASTEST_FPS, value=current.fps)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&Frames in a burst", self.frames)
        form.addRow("Frames per &second", self.fps)
        form.addRow(buttons)

    def acquisition(self) -> Acquisition:
        return replace(self._current, frames=self.frames.value(), fps=self.fps.value())
