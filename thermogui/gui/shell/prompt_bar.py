"""What a rig needs the operator to do, such as turning a polariser."""

from PySide6.QtWidgets import QFrame

from thermogui.cameras.camera import PROCEED
from thermogui.cameras.feed import Feed
from thermogui.gui.widgets.builders import button, label, row, set_tone
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.station.live.prompts import Tone


class PromptBar(QFrame):
    """A strip with the rig's request, and a button to say that it is done."""

    def __init__(self, feed: Feed, futures: FutureDispatcher) -> None:
        super().__init__()
        self._feed = feed
        self.request = label(style="banner")
        self.done = button(
            f"Done   ({Key.POLARISER_TURNED})",
            lambda: futures.follow(feed.adjust(PROCEED, self.request.text())),
        )
        Key.POLARISER_TURNED.bind(self, self.done.click)
        self.setLayout(row(self.request, self.done, margin=4, grow=self.request))
        set_tone(self, Tone.CAUTION)

    def refresh(self) -> None:
        """Show the request. The bar then stays, so that the picture does not jump at every angle."""
        prompt = self._feed.status.prompt
        self.request.setText(prompt or "Exposing…")
        self.done.setEnabled(bool(prompt))
        if prompt:
            self.show()
