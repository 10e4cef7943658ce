"""Starting and ending the window."""

import signal
from concurrent.futures import wait
from contextlib import ExitStack, closing

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from thermogui.core.starting import without_collecting
from thermogui.gui.shell import error_dialog
from thermogui.gui.widgets.futures import NOTICEABLE_S
from thermogui.gui.widgets.splash import splash
from thermogui.gui.widgets.theme import apply_theme
from thermogui.station.app.startup import Setup
from thermogui.station.preferences import load_preferences


def run(setup: Setup) -> None:
    """Open the station, show its window, and return once both have closed."""
    application = QApplication(["thermogui"])
    application.setDesktopFileName("thermogui")
    apply_theme(application, is_light=load_preferences().is_light)
    with ExitStack() as stack:
        # These two imports take most of the start. The camera connects during the second.
        with without_collecting(), splash("Opening the study"):
            from thermogui.station.app.host import StationHost

            host = stack.enter_context(closing(StationHost(setup)))
            from thermogui.gui.shell.main_window import MainWindow

            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: application.quit())
            window = MainWindow(host)
            window.show()
        error_dialog.install_exception_hooks()
        application.exec()
        ending = host.begin_closing()
        if wait([ending], NOTICEABLE_S).not_done:
            with splash("Saving and closing"):
                wait([ending])
        ending.result()
        if rescue := host.close():
            box = QMessageBox(QMessageBox.Icon.Warning, "A burst was rescued", rescue)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.exec()
