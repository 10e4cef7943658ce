"""From the command to the first live frame, beside importing the libraries and showing an empty window."""

import os
import subprocess
import sys

from tests.benchmarks.timing import race
from tests.benchmarks.window import application
from thermogui.cli.main import run
from thermogui.core.frames import Origin
from thermogui.station.preferences import own_study

_EMPTY = """
import os, PySide6.QtWidgets as qt, pyqtgraph, cv2, h5py
application = qt.QApplication([])
(window := qt.QMainWindow()).show()
application.processEvents()
os._exit(0)
"""
_OURS = """
import os, sys, threading, time
def leave_once_shown():
    while not (pane := getattr(sys.modules.get("thermogui.gui.views.live_view"), "LiveView", None)):
        time.sleep(0.02)
    show = pane.display_saying
    def shown(self, *words):
        show(self, *words)
        if self.picture.view:
            self.repaint()
            os._exit(0)
    pane.display_saying = shown
threading.Thread(target=leave_once_shown).start()
from thermogui.__main__ import main
main()
"""


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is compiled once, as its peer is
    with application():
        study = own_study(Origin.SIMULATED).with_name("timed")
        assert run(["simulate", str(study), "--subjects", "4", "--sessions", "1", "--frames", "1"]) == 0

        def starter(program):
            return lambda _: subprocess.run(
                [sys.executable, "-c", program, "--study", study], check=True, timeout=60
            )

        ours_s, theirs_s = race(starter(_OURS), starter(_EMPTY), [None], repeats=5)
    print(
        f"Simulator, start to first live frame: {ours_s:.2f} s against {theirs_s:.2f} s for an empty window, "
        f"{ours_s / theirs_s:.1f} times as long."
    )


if __name__ == "__main__":
    main()
