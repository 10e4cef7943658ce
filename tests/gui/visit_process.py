"""The real window in a process of its own, part of the way through a visit, for a test to kill."""

import os
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from tests.support import fix_the_simulator
from thermogui.gui.shell.main_window import MainWindow
from thermogui.station.app.host import StationHost
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition

if __name__ == "__main__":
    fix_the_simulator(pytest.MonkeyPatch(), first_visit=100)
    application = QApplication([])
    window = MainWindow(StationHost(resolve_setup(Path(sys.argv[1]), None, Acquisition(frames=2, fps=12))))
    window.show()
    window.workspaces.tabs.setCurrentIndex(0)
    enrol, deadline_s = window.workspaces.enrol, time.monotonic() + 60

    def until(condition):
        while not condition():
            if time.monotonic() > deadline_s:
                os._exit(1)
            application.processEvents()
            time.sleep(0.01)

    until(lambda: window.workspaces.station.loading.done() and enrol.form.answers)
    enrol.form.code.setText(sys.argv[2])
    enrol.form.start.click()
    until(lambda: enrol.visit)
    enrol.visit.skip_rest()
    until(lambda: enrol.visit.status.is_busy or enrol.visit.status.captures)
    enrol.visit.set_hands_free(False)
    until(lambda: enrol.visit.status.captures)
    print(enrol.visit.status.captures[0].stored.header.sha256, flush=True)
    until(lambda: False)
