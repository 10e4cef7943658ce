"""Two minutes of 640x480 at 50 Hz, with and without the window: frames lost, and memory.

The camera keeps a clock of its own and has few buffers, as a real one has, so a slow reader loses frames.
"""

import os
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from thermogui.cameras.camera import CameraInfo, Gap
from thermogui.cameras.feed import Feed
from thermogui.core.frames import Frame, Origin
from thermogui.files.recording_file import open_recording_file
from thermogui.files.session_file import CaptureConditions
from thermogui.simulator.rendering import render_burst, simulated_source
from thermogui.simulator.scene import Presentation
from thermogui.station.app.host import StationHost
from thermogui.station.app.startup import Setup
from thermogui.station.devices.factory import Acquisition, CameraChoice
from thermogui.station.live.plan import RecordingPlan
from thermogui.station.live.recorder import Recorder

FPS, BUFFERS = 50, 16
SECONDS = float(os.environ.get("THERMOGUI_RECORDING_SECONDS", "120"))


class FreeRunningCamera:
    def open(self, previous):
        self._counts = render_burst(Presentation("timed"), frames=25, fps=FPS).counts
        self._source, self._began_s, self._next = simulated_source(), time.monotonic(), 0
        return CameraInfo(self._source, 1 / FPS)

    def read(self, timeout_s):
        behind = (time.monotonic() - self._began_s) * FPS - self._next
        if (lost := int(behind) - BUFFERS) > 0:
            self._next += lost
            return Gap(lost, breach="frames were lost")
        time.sleep(max(0, -behind / FPS))
        self._next += 1
        return Frame(self._counts[self._next % len(self._counts)], self._source, self._next / FPS, self._next)

    def close(self):
        pass


def watch(name, done, result, step):
    process, memory_mb = psutil.Process(), []
    began_s, used_s = time.monotonic(), time.process_time()
    while not done():
        step()
        memory_mb.append(process.memory_info().rss / 2**20)
    cores = (time.process_time() - used_s) / (time.monotonic() - began_s)
    recorded = result()
    sequence = open_recording_file(recorded.path).sequence()
    ids = np.concatenate([part.frame_ids for part in sequence.parts()])
    missing = ids[-1] - ids[0] + 1 - len(ids)
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(memory_mb, 4))
    print(f"{name}: {len(ids)} frames read back, {missing} lost, {recorded.fault or 'no fault'}")
    print(f"  memory by quarter {quarters} MB, at most {max(memory_mb):.0f}; {cores:.2f} cores")
    print(
        f"  {recorded.path.stat().st_size / 2**20 / SECONDS:.1f} MB a second; load {os.getloadavg()[0]:.1f}"
    )
    recorded.path.unlink()
    return missing == 0 and len(ids) == SECONDS * FPS


def without_the_window(folder):
    with Feed(FreeRunningCamera()) as feed:
        feed.wait_until_live()
        with closing(
            Recorder(feed, folder / "r.h5", RecordingPlan(SECONDS), CaptureConditions())
        ) as recorder:
            return watch("alone", recorder.done.done, recorder.done.result, lambda: time.sleep(0.1))


def in_the_window(folder):
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from thermogui.gui.shell.main_window import MainWindow

    def run(milliseconds=100):
        QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
        loop.exec()

    application = QApplication([])
    camera = CameraChoice("timed", FreeRunningCamera(), Origin.SIMULATED)
    setup = Setup(folder / "study", Origin.SIMULATED, camera, replace(Acquisition(), fps=FPS), ())
    with closing(StationHost(setup)) as host:
        window, recordings = MainWindow(host), host.station.recordings
        window.show()
        window.workspaces.go_to("Record")
        window.workspaces.record.tools.followers["fingertips"].click()
        recordings.use_plan(RecordingPlan(SECONDS))
        while not recordings.meter.measured:
            run()
        run(1000)
        saving = recordings.start()
        is_whole = watch(
            "in the window, following five fingertips", saving.done, lambda: saving.result().recorded, run
        )
        window.close()
    application.quit()
    return is_whole


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(XDG_DATA_HOME=name, XDG_CONFIG_HOME=name, WIN_PD_OVERRIDE_LOCAL_APPDATA=name)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        are_whole = [way(Path(name)) for way in (without_the_window, in_the_window)]
    sys.exit(0 if all(are_whole) else "Frames were lost.")
