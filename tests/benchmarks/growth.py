"""Opening, searching and adding to a study, at ten times the people."""

import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from PySide6.QtWidgets import QApplication

from tests.benchmarks.window import application
from tests.support import hand
from thermogui.core.frames import Origin, Trait, now
from thermogui.files.session_file import CaptureConditions
from thermogui.gui.shell.main_window import MainWindow
from thermogui.station.app.host import StationHost
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study
from thermogui.study.records import Consent


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def crowded_study(root, people):
    """One person's session under every code, as hard links: the work is the same, and the disk is spared."""
    study, each = Study.create(root, Origin.SIMULATED), Population(Trait.PALM, 1, 1, Acquisition(frames=1))
    list(populate(study, Recogniser(study), {"P0": ""}, each))
    Recogniser(study).load()
    for code in (f"P{number}" for number in range(1, people)):
        study.record_consent(code, "", Consent(note="y", recorded_at=now()))
        for folder in [root / "subjects/P0", *root.glob("cache/*/P0")]:
            shutil.copytree(
                folder,
                folder.with_name(code),
                copy_function=lambda source, copy: Path(copy).hardlink_to(source),
                ignore=shutil.ignore_patterns("subject.json"),
                dirs_exist_ok=True,
            )
    return study


def measure(root, people):
    crowded_study(root, people)
    Recogniser(Study(root)).load()
    opening_s = timed(lambda: Recogniser(Study(root)).load())
    with closing(StationHost(resolve_setup(root, None, Acquisition()))) as host:
        station, window = host.station, MainWindow(host)
        window.workspaces.go_to("Enrol")  # or the desk would be at work meanwhile
        station.loading.result()
        assert len(station.open_study.recogniser.subjects(Trait.PALM)) == people

        def enrol(code):
            with closing(station.open_study.enrolment(Intake(code, "y"))) as enrolment:
                enrolment.save(hand(code), CaptureConditions())

        codes = [f"new{number}" for number in range(7) if hand(f"new{number}")]
        adding_s = median(
            timed(lambda c=c: station.open_study.changing(c, lambda: enrol(c)).result()) for c in codes
        )
        window.show()
        browser = window.workspaces.review.browser
        QApplication.processEvents()
        start = time.perf_counter()
        while not browser.is_current:
            browser.refresh()
            window.futures.deliver()
            time.sleep(0.001)
        listing_s = time.perf_counter() - start
        window.close()
    print(
        f"Simulated, {people} people with a session each: opening {opening_s:.2f} s, enrolling one more "
        f"{adding_s * 1e3:.0f} ms, listing them in Review {listing_s * 1e3:.0f} ms"
    )


def main():
    with application(), tempfile.TemporaryDirectory() as name:
        for people in (100, 1000):
            measure(Path(name, str(people)), people)


if __name__ == "__main__":
    main()
