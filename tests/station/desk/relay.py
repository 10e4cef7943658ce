"""A camera at which one person takes another's exact place between two frames."""

from contextlib import closing
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from tests.endurance.parade import with_camera
from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.pacing import Pacer
from thermogui.core.frames import Frame, Origin, Trait
from thermogui.files.session_file import CaptureConditions
from thermogui.simulator.faces.scene import Sitting
from thermogui.simulator.rendering import render_burst, simulated_source
from thermogui.simulator.scene import Presentation
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.live.tracking import analyse_frame
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

PEOPLE = ("A1", "B2", "stranger", "nobody")
FROZEN, SILENT = "frozen", "silent"
_FPS = 20


class Relay:
    """It is told what to show through a file, since a camera's controls wait for a burst to end."""

    def __init__(self, orders, trait):
        self._orders, self._scenes = orders, scenes(trait)
        self._info, self._pacer, self._number = CameraInfo(simulated_source(), 1 / _FPS), Pacer(), 0
        self.show("A1")

    def show(self, what):
        self._orders.write_text(what)

    def open(self, previous):
        return self._info

    def read(self, timeout_s):
        if not self._pacer.tick(self._info.interval_s, timeout_s):
            return None
        if (what := self._orders.read_text()) in ("", SILENT):  # empty while it is being written
            return None
        self._number += 1
        if what != FROZEN:
            self._person, self._moment = PEOPLE.index(what), self._number % 3
        counts = self._scenes[self._person][self._moment]
        return Frame(
            counts, self._info.source, self._number / _FPS, len(PEOPLE) * self._number + self._person
        )

    def close(self):
        pass


def person_in(frame):
    return PEOPLE[frame.frame_id % len(PEOPLE)] if frame else None


def laid_on(frame, source, target):
    """Moved and scaled from one place, a centre and a size, to another."""
    scale = target[1] / source[1]
    motion = np.column_stack([scale * np.eye(2), target[0] - scale * source[0]])
    counts = frame.counts.astype(np.float32)
    size = counts.shape[::-1]
    return replace(frame, counts=cv2.warpAffine(counts, motion, size, borderMode=cv2.BORDER_REPLICATE))


@cache
def burst_of(person, trait):
    """Three frames to show, and two to enrol."""
    return render_burst((Presentation if trait is Trait.PALM else Sitting)(person), 5, _FPS)


@cache
def scenes(trait):
    def place(burst):
        found = analyse_frame(burst.frame(0), trait).found
        return found.centre, found.size_px

    bursts = [burst_of(person, trait) for person in PEOPLE[:-1]]
    places = list(map(place, bursts))
    people = [
        [laid_on(burst.frame(index), own, places[0]).counts for index in range(3)]
        for burst, own in zip(bursts, places, strict=True)
    ]
    return np.rint([*people, render_burst(Presentation(None), 3).counts]).astype(np.uint16)


def relay_setup(folder, trait=Trait.PALM):
    """A study of A1 and B2, and a relay that shows A1."""
    study = Study.create(folder / "study", Origin.SIMULATED)
    for code in PEOPLE[:2]:
        with closing(Enrolment(study, Recogniser(study), Intake(code, "signed"))) as enrolment:
            enrolment.save(burst_of(code, trait).cut(3, 5), CaptureConditions(trait=trait))
    relay = Relay(folder / "orders", trait)
    return with_camera(resolve_setup(study.root, None, Acquisition(frames=4)), relay), relay
