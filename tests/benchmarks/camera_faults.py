"""How long the window's event loop stalls while the camera misbehaves, beside the same window at rest."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from tests.rig.handle import EmulatedCamera, build_producer
from tests.rig.namespace import is_inside, isolated, what_is_missing
from tests.support import wait_until
from thermogui.files.session_file import CaptureConditions
from thermogui.gui.shell.main_window import MainWindow
from thermogui.gui.widgets.theme import apply_theme
from thermogui.station.app.host import StationHost
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Intake


def misbehave(station, camera, ticks):
    feed = station.live.feed

    def report(title, action):
        start = len(ticks)
        run_notes = action()
        wait_until(lambda: feed.status.frame, 60)
        print(f"  {title}: longest stall {1e3 * np.diff(ticks[start - 1 :]).max():.0f} ms{run_notes or ''}")

    def capture_across_the_wrap():
        wait_until(lambda: station.view and station.view.frame.frame_id > 65530)
        visit.capture().result()
        ids = visit.status.captures[-1].stored.load().frame_ids
        assert ids[0] > ids[-1]

    def pull_the_cable():
        capture = visit.capture()
        wait_until(lambda: feed.burst_progress)
        camera.power_off()
        pulled_s = time.monotonic()
        wait_until(lambda: station.view is None)
        noticed_s = time.monotonic() - pulled_s
        assert capture.exception()
        camera.power_on()
        camera.show_hand("A")
        return f"; no signal shown after {noticed_s:.1f} s"

    def kill_the_child():
        multiprocessing.active_children()[0].kill()
        wait_until(lambda: feed.status.has_failed)

    wait_until(lambda: station.view)
    visit = station.visits.begin(Intake("P1", "benchmark"), CaptureConditions()).result()
    report("at rest", lambda: time.sleep(3))
    report("capturing and saving across a wrap of the frame id", capture_across_the_wrap)
    report("camera killed mid-burst, and restarted", pull_the_cable)
    report("child process killed", kill_the_child)


def measure(application, folder, spec, producer):
    camera, ticks = EmulatedCamera(folder), []
    camera.power_on()
    camera.show_hand("A")
    camera.count_from(65495)
    setup = resolve_setup(folder / spec, spec, Acquisition(producer=producer))
    with closing(StationHost(setup)) as host, ThreadPoolExecutor() as pool:
        window = MainWindow(host)
        window.show()
        script = pool.submit(misbehave, host.station, camera, ticks)
        timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(
            lambda: application.exit() if script.done() else ticks.append(time.perf_counter())
        )
        timer.start()
        application.exec()
        timer.stop()
        window.close()
    camera.power_off()
    script.result()


def main():
    if missing := what_is_missing():
        print(f"Camera faults: skipped, as the rig needs {missing}.")
    elif not is_inside():
        subprocess.run(isolated([sys.executable, "-m", __spec__.name]), check=True)
    else:
        with tempfile.TemporaryDirectory() as name:
            os.environ.update(XDG_CONFIG_HOME=name)
            os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
            apply_theme(application := QApplication([]))
            producer = build_producer(Path(name))
            for spec in ("genicam", "gige"):
                print(f"Emulated SC645 through {spec}:", flush=True)
                measure(application, Path(name), spec, producer)


if __name__ == "__main__":
    main()
