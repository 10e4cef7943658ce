"""The process that gets killed. It says what it is about to do, and acknowledges what is safe on disk."""

import os
import random
import time
import traceback
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from itertools import count
from threading import Lock

import numpy as np

from tests.support import still
from thermogui.cameras import feed
from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.pacing import Pacer
from thermogui.core.frames import Frame
from thermogui.core.jobs import Job
from thermogui.core.unit import Unit
from thermogui.files.read_options import ReadOptions
from thermogui.files.session_file import CaptureConditions
from thermogui.station.app.startup import Setup
from thermogui.station.app.station import Station
from thermogui.station.desk import audit
from thermogui.station.devices.factory import SIMULATOR, Acquisition, choose_camera
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.importing.importer import ImportPlan, import_folder
from thermogui.station.live import recorder
from thermogui.station.live.plan import RecordingPlan
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

ADDING, CHANGING = ("capture", "import"), ("move", "merge", "erase")
LIVE = ("desk", "recording to a file", "recording to a person")
_MIN_PEOPLE, _MAX_PEOPLE = 2, 4
_BITS = 24
_INTERVAL_S = 0.01


def marked(image_c, serial, row=0):
    """A burst or a frame is known by a serial number in its corner, in binary."""
    assert serial < 2**_BITS
    copy = image_c.copy()
    copy[row, :_BITS] = 22 + (serial >> np.arange(_BITS) & 1) / 2
    return copy


def serial_in(image_c):
    return int((image_c[0, :_BITS] > 22.25) @ (1 << np.arange(_BITS)))


def work(root, image_c, round_number, target, pipe):
    """Bring the study to a size that suits the target, and then do that kind of work until killed."""
    try:
        victim = _Victim(Study(root), image_c, round_number, pipe)
        while True:
            codes = [code for code in victim.study.codes() if victim.study.sessions(code)]
            if len(codes) < _MIN_PEOPLE:
                victim.do("capture", [])
            else:
                victim.do("erase" if len(codes) > _MAX_PEOPLE and target in ADDING else target, codes)
    except Exception:
        traceback.print_exc()
        os._exit(1)  # or the station's threads would keep it alive


class _Victim:
    def __init__(self, study, image_c, round_number, pipe):
        self.study, self._image_c, self._pipe = study, image_c, pipe
        self._rng, self._serials = random.Random(round_number), count(1000 * round_number)
        self._sending, self._held = Lock(), ExitStack()
        self._held.enter_context(study.writing())

    def do(self, kind, codes):
        if kind in ADDING:
            self._add(kind, self._rng.choice([*codes, *[f"P{next(self._serials)}"] * 6]))
        elif kind in CHANGING:
            self._change(kind, *self._rng.sample(codes, 2))
        elif kind == "desk":
            self._take_turn()
        else:
            self._record(kind, self._rng.choice(codes) if kind.endswith("person") else None)

    def _say(self, word, detail=None):
        with self._sending:
            self._pipe.send((word, detail, time.monotonic()))

    def _add(self, kind, code):
        serials = [next(self._serials), next(self._serials)]
        self._say(kind)
        for serial, session in (self._capture if kind == "capture" else self._import)(code, serials):
            self._say("stored", {serial: (code, session)})
        self._say("done")

    def _capture(self, code, serials):
        with closing(Enrolment(self.study, Recogniser(self.study), Intake(code, "signed"))) as enrolment:
            for serial in serials:
                enrolment.save(still(marked(self._image_c, serial)), CaptureConditions())
                yield serial, enrolment.session.name

    def _import(self, code, serials):
        inbox = self.study.root.with_name("inbox") / str(serials[0])
        (folder := inbox / code / f"s{serials[0]}").mkdir(parents=True)
        for serial in serials:
            np.save(folder / f"{serial}.npy", marked(self._image_c, serial))
        plan = ImportPlan(inbox, "{subject}/{session}/*.npy", "signed", ReadOptions(Unit.CELSIUS))
        return ((int(one.path.stem), one.session) for one in import_folder(self.study, plan, Job(), print))

    def _change(self, kind, code, to):
        session = self.study.sessions(code)[0].name
        self._say(kind, (code, session if kind == "move" else None, None if kind == "erase" else to))
        if kind == "move":
            session = self.study.move_session(code, session, to).name
        elif kind == "merge":
            self.study.merge(code, to)
        else:
            self.study.erase(code)
        self._say("done", session if kind == "move" else None)

    @cached_property
    def _station(self):
        """The window's own station. Its recorder commits every frame, so that most kills meet a commit."""
        self._held.close()
        feed.CameraProcess, recorder._COMMIT_S, record = _CameraInThisProcess, 0, audit.record

        def announced(study, catalogue, attempt):
            self._say("desk")
            record(study, catalogue, attempt)
            self._say("logged", attempt.entry.id)
            self._say("done")

        audit.record = announced
        # Frames that an earlier process has shown may have been erased since, and those are not kept again.
        scene_c = marked(self._image_c, next(self._serials), row=1)
        choice = replace(choose_camera(SIMULATOR, Acquisition()), camera=scene_c, is_simulator=False)
        station = Station(Setup(self.study.root, self.study.origin, choice, Acquisition(frames=2), ()))
        station.loading.result()
        station.recordings.use_folder(self.study.root.with_name("recordings"))
        station.recordings.use_plan(RecordingPlan(frames=6))
        return station

    def _take_turn(self):
        desk = self._station.desk
        last = desk.last
        desk.set_open(True)
        while desk.last is last:
            time.sleep(0.001)
        desk.reset()  # the person leaves, and what they have shown is logged

    def _record(self, kind, code):
        recordings = self._station.recordings
        recordings.chosen = code
        self._say(kind)
        saved = recordings.start()
        taking, path, frames = recordings.recorder, recordings.unfinished, 0
        while not saved.done():
            if taking.status.frames > frames:
                frames = taking.status.frames
                self._say("recorded", (code, path.stem, frames))
            time.sleep(0.001)
        assert not saved.result().recorded.fault
        self._say("recorded", (code, path.stem, saved.result().recorded.frames))
        self._say("done")


class _CameraInThisProcess:
    """Shows one hand, with each frame's number. A driver's process is slow to start, and writes nothing."""

    def __init__(self, image_c, previous):
        self._image_c, self._source = image_c, still(image_c).source
        self._pacer, self._numbers = Pacer(), count()

    def receive(self, timeout_s):
        self._pacer.tick(_INTERVAL_S, timeout_s)
        if not (number := next(self._numbers)):
            return CameraInfo(self._source, _INTERVAL_S)
        return Frame(marked(self._image_c, number), self._source, number * _INTERVAL_S, number)
