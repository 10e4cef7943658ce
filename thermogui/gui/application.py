"""Starting and ending the window."""

import signal
from contextlib import closing

from PySide6.QtWidgets import QApplication

from thermogui.gui.main_window import MainWindow
from thermogui.gui.theme import apply_theme
from thermogui.station.setup import Setup
from thermogui.station.switchboard import Switchboard


def run(setup: Setup) -> None:
    application = QApplication(["thermogui"])
    apply_theme(application)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: application.quit())
    with closing(Switchboard(setup)) as switchboard:
        window = MainWindow(switchboard)
        window.show()
        application.exec()
