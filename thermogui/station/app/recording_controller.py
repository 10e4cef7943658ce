"""The window's recordings and snapshots: where they go, and the one that is under way."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.events import Event, EventKind
from thermogui.core.frames import Frame, now
from thermogui.files.disk.outputs import require_output
from thermogui.files.disk.user_folder import make_user_folder, user_folder
from thermogui.files.regions import Region, checked
from thermogui.files.session_file import CaptureConditions
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.app.visit_controller import VisitController
from thermogui.station.enrolment import recording
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.gate import require_not_erased
from thermogui.station.live.analyser import LiveCamera
from thermogui.station.live.meter import LiveMeter
from thermogui.station.live.plan import RecordingPlan, roughly
from thermogui.station.live.prompts import Tone
from thermogui.station.live.recorder import Recorded, Recorder, disk_left_s, save_snapshot
from thermogui.station.preferences import last_operator, load_preferences, remember
from thermogui.study.recordings import StoredRecording, new_recording


@dataclass(frozen=True)
class Saved:
    """What became of a recording or a snapshot."""

    recorded: Recorded
    subject: str | None

    @property
    def item(self) -> StoredRecording | Path:
        return StoredRecording(self.recorded.path) if self.subject else self.recorded.path

    def __str__(self) -> str:
        return self.recorded.in_words(self.subject and f"{self.subject}, in the study")


def recordings_folder() -> Path:
    """Return where the recordings go that are nobody's in a study."""
    return load_preferences().recordings or user_folder() / "recordings"


class RecordingController:
    """Records the station's camera, and measures its live picture. It is for the window's thread."""

    def __init__(self, open_study: OpenStudy, live: LiveCamera, visits: VisitController) -> None:
        self.plan = RecordingPlan()
        self.folder = recordings_folder()
        self.chosen: str | None = None
        """The person whom recordings go to outside a visit. None is the folder."""
        self.meter = LiveMeter(live.analyser)
        self.recorder: Recorder | None = None
        """The one that is under way. It is None again once its file is safe."""
        self.last: Saved | None = None
        self.markers: tuple[Event, ...] = ()
        """The recording's markers, on the clock of the meter's trends."""
        self._target: tuple[Path, str | None] | None = None
        self._open_study, self._live, self._visits = open_study, live, visits
        self._named: set[Path] = set()
        self._worker = ThreadPoolExecutor(1, "recordings")

    @property
    def subject(self) -> str | None:
        """Return whose recording is under way, or whose the next would be: in a visit, its person's."""
        if target := self._target:
            return target[1]
        if visit := self._visits.visit:
            return visit.code
        return self.chosen if self.chosen in self._open_study.catalogue.people else None

    @property
    def can_choose(self) -> bool:
        return not (self.recorder or self._visits.visit)

    @property
    def unfinished(self) -> Path | None:
        target = self._target
        return target[0] if target else None

    @property
    def camera_fps(self) -> float:
        status = self._live.feed.status
        return status.fps or (1 / status.info.interval_s if status.info else 0.0)

    def use_plan(self, plan: RecordingPlan) -> None:
        self.plan, self._live.feed.reel.keep_s = plan, plan.before_s

    def use_folder(self, folder: Path) -> None:
        require_output(folder / f"{now():%f}.h5")
        self.folder, self.chosen = folder, None
        remember(recordings=folder)

    def use_regions(self, regions: tuple[Region, ...]) -> None:
        if not self.meter.regions and not self.recorder:
            self._restart_trends()
        self.meter.regions = checked(regions)
        if recorder := self.recorder:
            recorder.regions = self.meter.regions

    def add_person(self, intake: Intake) -> Future[None]:
        """Take someone's consent, and send the next recordings to them."""

        def add() -> None:
            recording.admit(self._open_study.study, intake)
            self.chosen = intake.code

        return self._open_study.changing(intake.code, add)

    def start(self) -> Future[Saved]:
        """Start to record, with the camera's next frame. The result comes once it has ended."""
        if self.recorder:
            raise ThermoguiError("A recording is under way.")
        plan = self._plan_for_regions()
        self._target = path, code = self._new_target("recording")
        prepare = partial(self._prepare, path, code)
        self._restart_trends()
        self.recorder = Recorder(self._live.feed, path, plan, self._conditions(), self.meter.regions, prepare)
        return self._worker.submit(self._see_through, self.recorder, code)

    def stop(self) -> None:
        if recorder := self.recorder:
            recorder.stop()

    def mark(self, name: str) -> str:
        if not (recorder := self.recorder):
            raise ThermoguiError("A marker needs a recording that is under way.")
        marker = Event(EventKind.MARKER, time.monotonic() - self.meter.trends.since_s, recorder.mark(name))
        self.markers += (marker,)
        return marker.text

    def snapshot(self) -> Future[Saved]:
        frame, conditions, regions = self._require_picture(), self._conditions(), self.meter.regions
        path, code = self._new_target("snapshot")

        def save() -> Saved:
            self._prepare(path, code)
            return self._keep(save_snapshot(frame, path, conditions, regions), code)

        return self._open_study.storage.submit(save)

    def disk_left(self, fps: float | None) -> str:
        """Say roughly for how long the disk could record. Empty where that is not known."""
        frame, rate = self._live.feed.reel.newest, min(fps or self.camera_fps, self.camera_fps)
        place = self._open_study.study.root if self.subject else self.folder
        with suppress(OSError):
            if frame and rate:
                existing = next(folder for folder in (place, *place.resolve().parents) if folder.exists())
                return f"The disk has room for about {roughly(disk_left_s(existing, frame, rate))} of this."
        return ""

    def state(self) -> tuple[str, Tone]:
        """Describe the recording that is under way, or else the plan of the next."""
        if not (recorder := self.recorder):
            return f"Ready to record {self.plan}", Tone.NEUTRAL
        status, plan = recorder.status, recorder.plan
        if recorder.done.done():
            return "Saving…", Tone.NEUTRAL
        if status.is_waiting:
            return f"Waiting until {plan.trigger}" if plan.trigger else "Waiting for a picture…", Tone.CAUTION
        signal = "" if self._live.feed.status.frame else "  ·  NO SIGNAL"
        return f"● {recorder.progress()}{signal}", Tone.BAD

    def require_idle(self, code: str | None = None) -> None:
        """Refuse a change while this person is recorded, or without a code while anyone in the study is."""
        if (target := self._target) and target[1] and code in (None, target[1]):
            raise ThermoguiError(f"Stop the recording of {target[1]} first.")

    def close(self) -> None:
        self.stop()
        self._worker.shutdown()
        self.meter.close()

    def _restart_trends(self) -> None:
        self.markers = ()
        self.meter.restart_trends(time.monotonic())

    def _plan_for_regions(self) -> RecordingPlan:
        """Return the plan with its trigger's region as it now lies."""
        if not (trigger := self.plan.trigger):
            return self.plan
        for region in self.meter.regions:
            if region.name == trigger.region.name:
                return replace(self.plan, trigger=replace(trigger, region=region))
        raise ThermoguiError(
            f"The recording waits for {trigger.region.name!r}, and no region is called so now."
        )

    def _require_picture(self) -> Frame:
        feed = self._live.feed
        if feed.status.frame is None:
            raise ThermoguiError("There is no live picture to save.")
        if feed.reel.newest is None:
            raise ThermoguiError("There is nothing to save before the first sweep is complete.")
        return feed.reel.newest

    def _conditions(self) -> CaptureConditions:
        open_study = self._open_study
        return CaptureConditions(
            trait=open_study.trait, surface=open_study.study.surface, operator=last_operator()
        )

    def _new_target(self, kind: str) -> tuple[Path, str | None]:
        if code := self.subject:
            recording.require_consent(self._open_study.study, code)
            return new_recording(self._open_study.study.subject_folder(code)).path, code
        stem = f"{now():%Y-%m-%d_%H%M%S}_{kind}"
        paths = (self.folder / (f"{stem}.h5" if n == 1 else f"{stem}_{n}.h5") for n in count(1))
        path = next(one for one in paths if not (one in self._named or one.exists()))
        self._named.add(path)  # its file may not be made before the next is named
        return path, None

    def _prepare(self, path: Path, code: str | None) -> None:
        if code:
            require_not_erased(self._open_study.study, self._live.recorded_bursts())
            recording.prepare_for(self._open_study.study, code)
            return
        # A chosen folder that is missing may be an unplugged disk, whose place must not be taken.
        if path.parent.parent == user_folder():
            make_user_folder(path.parent.name)
        require_output(path)

    def _see_through(self, recorder: Recorder, code: str | None) -> Saved:
        try:
            with closing(recorder):
                recorded = recorder.done.result()
            if code is None:
                return self._keep(recorded, None)
            return self._open_study.storage.submit(self._keep, recorded, code).result()
        finally:
            self._target = self.recorder = None

    def _keep(self, recorded: Recorded, code: str | None) -> Saved:
        """List what was saved. For a person, only the storage thread may."""
        if code:
            recorded = recording.keep(StoredRecording(recorded.path), recorded)
            self._open_study.reread(code)
        saved = Saved(recorded, code)
        if recorded.frames:
            self.last = saved
        return saved
