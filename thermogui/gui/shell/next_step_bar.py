"""A line that tells a newcomer what to do next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from thermogui.gui.widgets.builders import button, label, row
from thermogui.station.app.guidance import Command, NextStep, Workspace


class NextStepBar(QFrame):
    """A strip with the station's suggestion, and a button for each thing that it offers."""

    def __init__(self, carry_out: Callable[[Command | Workspace], None], dismiss: Callable[[], None]) -> None:
        super().__init__()
        self.setObjectName("next")
        self._carry_out = carry_out
        self._shown: NextStep | None = None
        self.text = label(wrap=True)
        self.offers: dict[Command | Workspace, QPushButton] = {}
        self._buttons = row(spacing=6)
        self.dismiss = button("Hide", dismiss, "small")
        self.dismiss.setToolTip("Help > Next steps brings this line back.")
        parts = label("NEXT", "heading"), self.text, self._buttons, self.dismiss
        self.setLayout(row(*parts, margin=(16, 3, 12, 3), grow=self.text))
        self.hide()

    def display(self, step: NextStep | None) -> None:
        self.setVisible(step is not None)
        if step is None or step == self._shown:
            return
        self._shown = step
        self.text.setText(step.text)
        for old in self.offers.values():
            old.hide()
            old.deleteLater()
        self.offers = {offer: self._add(offer) for offer in step.offers}

    def _add(self, offer: Command | Workspace) -> QPushButton:
        text = f"Go to {offer}" if isinstance(offer, Workspace) else offer
        widget = button(text, partial(self._carry_out, offer), "small")
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._buttons.addWidget(widget)
        return widget
