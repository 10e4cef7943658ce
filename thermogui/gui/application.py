"""Starting and ending the window."""

import gc
import signal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from thermogui.gui.shell import error_dialog
from thermogui.gui.shell.main_window import MainWindow
from thermogui.gui.widgets.theme import apply_theme
from thermogui.station.app.host import StationHost
from thermogui.station.preferences import load_preferences


def run(host: StationHost) -> None:
    """Show the window, and return once it has closed."""
    application = QApplication(["thermogui"])
    application.setDesktopFileName("thermogui")
    apply_theme(application, is_light=load_preferences().is_light)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.quit())
    window = MainWindow(host)
    window.show()
    error_dialog.install_exception_hooks()
    gc.enable()
    application.exec()
    if rescue := host.close():
        box = QMessageBox(QMessageBox.Icon.Warning, "A burst was rescued", rescue)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()
