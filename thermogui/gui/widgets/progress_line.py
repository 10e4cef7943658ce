"""What is being done, and how far it is."""

from PySide6.QtWidgets import QProgressBar, QWidget

from thermogui.core.jobs import Progress
from thermogui.gui.widgets.builders import label, row


def progress_in_words(now: Progress) -> str:
    return f"{now.stage}: {now.done:,} of {now.total:,}" if now.total > 1 else now.stage


class ProgressLine(QWidget):
    """Words beside a bar, which keeps moving where the total is not known. Hidden while nothing is done."""

    def __init__(self) -> None:
        super().__init__()
        self.words = label()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMinimumWidth(160)
        self.setLayout(row(self.words, self.bar, grow=self.bar))
        self.hide()

    def display(self, doing: str | None, progress: Progress | None = None) -> None:
        self.setVisible(doing is not None)
        now = progress or Progress()
        how_far = progress_in_words(now)
        if now.stage == doing:
            how_far = how_far.removeprefix(now.stage).lstrip(": ")
        self.words.setText("" if doing is None else f"{doing}…  {how_far}".strip())
        # A bar without a range is animated, which would cost time even while it is hidden.
        is_animated = doing is not None and now.total <= 1
        self.bar.setRange(0, 0 if is_animated else max(now.total, 1))
        self.bar.setValue(now.done)
