"""One person's visit, led from step to step. The operator has to act only when something is amiss."""

import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from enum import StrEnum
from threading import Event, Thread
from typing import TypeVar

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, now
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import CaptureConditions
from thermogui.station.enrolment.enrolment import Enrolment
from thermogui.station.enrolment.gate import NotAdmittedError
from thermogui.station.enrolment.identity_check import IdentityCheck
from thermogui.station.error_log import reported
from thermogui.station.live.analyser import LiveCamera
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.thumbnails import thumbnail_of
from thermogui.study.catalogue import Person
from thermogui.study.protocol import Protocol, Step
from thermogui.study.roster import counts_for
from thermogui.study.sessions import StoredBurst

_STEADY_S = 0.5
_Result = TypeVar("_Result")


class Phase(StrEnum):
    ACCLIMATISING = "acclimatising"
    PRESENTING = "presenting"
    WARNED = "warned"
    UNSAVED = "unsaved"
    COMPLETE = "complete"


@dataclass(frozen=True)
class Capture:
    stored: StoredBurst
    thumbnail: Image


@dataclass(frozen=True)
class VisitContext:
    """What a visit needs of its station."""

    live: LiveCamera
    recogniser: Recogniser
    storage: Executor
    changed: Callable[[str], None]
    """Called on the storage thread, with the code of the person."""
    label: Callable[[str], str]


class GuidedVisit:
    """Its properties answer at once, and its actions return futures."""

    def __init__(
        self,
        enrolment: Enrolment,
        conditions: CaptureConditions,
        protocol: Protocol,
        person: Person,
        shots: list[Capture],
        around: VisitContext,
    ) -> None:
        """`shots` are those of an interrupted visit that this one resumes."""
        self.enrolment = enrolment
        self.wanted = protocol.presentations
        self.steps = protocol.steps(conditions.trait)
        self.shots = tuple(shots)
        self.is_hands_free = not around.live.is_replay
        self.is_attended = False
        """Nothing is captured by itself while the operator is looking at something else."""
        self.warning: str | None = None
        self.problem: str | None = None
        self.unsaved: tuple[Burst, Step] | None = None
        self._conditions = conditions
        self._around = around
        self._first = self.steps[0]
        self._identity_check = IdentityCheck(around.recogniser, person, enrolment.session.name)
        self._undoing: list[tuple[Capture, bool]] = [(shot, True) for shot in shots]
        self._used: int | None = None
        self._pending = 0
        began_at = enrolment.session.notes().began_at or now()
        waited_s = float("inf") if shots else max(0.0, (now() - began_at).total_seconds())
        self._acclimatised_s = time.monotonic() + 60 * protocol.acclimatisation_min - waited_s
        self._closing = Event()
        self._worker = ThreadPoolExecutor(1, "visit")
        self._cue()
        self._thread = Thread(target=self._watch, name="hands-free")
        self._thread.start()

    @property
    def code(self) -> str:
        return self.enrolment.session.subject

    @property
    def is_busy(self) -> bool:
        return self._pending > 0

    @property
    def step(self) -> Step | None:
        """What to show next; None once all is complete."""
        order = sorted(self.steps, key=lambda step: step != self._first)
        return next((step for step in order if self.accepted(step) < self.wanted), None)

    @property
    def waiting_s(self) -> float:
        return max(0.0, self._acclimatised_s - time.monotonic())

    @property
    def phase(self) -> Phase:
        if self.unsaved or self.warning:
            return Phase.UNSAVED if self.unsaved else Phase.WARNED
        if self.step is None:
            return Phase.COMPLETE
        return Phase.ACCLIMATISING if self.waiting_s else Phase.PRESENTING

    @property
    def instruction(self) -> str:
        """For the person, who may read it."""
        if (step := self.step) is None:
            return "All done. Thank you."
        if self.waiting_s:
            return "Rest, and touch nothing: {}:{:02d}".format(*divmod(round(self.waiting_s), 60))
        return f"{step}, {self.accepted(step) + 1} of {self.wanted}"

    @property
    def can_undo(self) -> bool:
        return bool(self._undoing)

    def accepted(self, step: Step) -> int:
        return sum(counts_for(shot.stored, step) for shot in self.shots)

    def must_withdraw(self, view: AnalysedFrame) -> bool:
        return self._used is not None and view.presentation == self._used

    def rejection(self, view: AnalysedFrame) -> Rejection | None:
        step, found = self.step, view.found
        return view.detection.rejection or (
            Rejection.WRONG_HAND if found and step and found.side != step.side else None
        )

    def prefer(self, step: Step) -> None:
        self._first = step
        self._cue()

    def go_on(self) -> None:
        """Skip the rest of the wait, or take note of the warning."""
        if not self.warning:
            self._acclimatised_s = 0.0
        self.warning = None

    def capture(self) -> Future[None]:
        """Or, after a burst could not be saved, try that again."""
        return self._act(self._capture)

    def retake(self, shot: Capture) -> Future[None]:
        """Stop a burst from counting. While the person is in doubt, delete it."""
        return self._act(lambda: self._storing(lambda: self._retake(shot)))

    def undo(self) -> Future[None]:
        """Delete the last capture, or take back the last retake."""
        return self._act(lambda: self._storing(self._undo))

    def close(self) -> None:
        """Waits for a burst that is being taken. Never call it on the storage thread."""
        self._closing.set()
        self._thread.join()
        self._worker.shutdown()

    def _act(self, work: Callable[[], None]) -> Future[None]:
        def counted() -> None:
            try:
                work()
            finally:
                self._pending -= 1

        self._pending += 1
        return self._worker.submit(counted)

    def _storing(self, work: Callable[[], _Result]) -> _Result:
        def noted() -> _Result:
            try:
                return work()
            finally:
                self._around.changed(self.code)

        result = self._around.storage.submit(noted).result()
        self._cue()
        return result

    def _watch(self) -> None:
        good_since_s, seen = None, None
        while not self._closing.wait(0.03):
            view, step = self._around.live.analyser.view, self.step
            if view and view.detection.rejection is Rejection.TURNED_AWAY:
                self._used = None  # a face cannot be lowered like a hand
            is_due = (
                self.is_hands_free
                and self.is_attended
                and self.phase is Phase.PRESENTING
                and not self.is_busy
            )
            if (
                not (is_due and view and step and view.trait is step.trait)
                or self.rejection(view)
                or self.must_withdraw(view)
            ):
                good_since_s = None
            elif good_since_s is None or view.presentation != seen:
                good_since_s, seen = time.monotonic(), view.presentation
            elif time.monotonic() - good_since_s > _STEADY_S and (error := self.capture().exception()):
                self.problem = reported(error)

    def _capture(self) -> None:
        if self.unsaved is None:
            step, view = self.step, self._around.live.analyser.view
            if step is None:
                raise ThermoguiError("The visit is complete.")
            if view is None:
                raise ThermoguiError("The camera has no signal.")
            # With nobody in view, a burst would only file a picture of the room, or of someone else.
            if (rejection := view.detection.rejection) and rejection.is_absence:
                raise ThermoguiError(rejection.advice)
            self._used, self.problem = view.presentation, None
            burst = self._around.live.feed.take_burst(self._around.live.frames)
        else:
            burst, step = self.unsaved
        try:
            self._storing(lambda: self._save(burst, step))
        except NotAdmittedError:
            self.unsaved = None
            raise
        except (ThermoguiError, OSError) as error:
            self.unsaved = burst, step
            raise ThermoguiError(f"The burst is not saved yet, and is held. {explain(error)}") from error
        self.unsaved = None

    def _save(self, burst: Burst, step: Step) -> None:
        admitted = self.enrolment.admit(burst, self._conditions.model_copy(update=vars(step)))
        shot, sample = Capture(self.enrolment.store(admitted), thumbnail_of(burst)), admitted.sample
        self.shots += (shot,)
        self._undoing.append((shot, True))
        recogniser = self._around.recogniser
        keys = {other.stored.key for other in self.shots}
        if sample and (warning := self._identity_check.check(recogniser.probe_of(sample), keys)):
            self.warning = warning[0].format(self._around.label(warning[1] or ""))

    def _retake(self, shot: Capture) -> None:
        if not any(other is shot for other in self.shots):  # the key was pressed twice
            return
        if self.warning:
            self._delete(shot)
            return
        self.enrolment.exclude(shot.stored, "retaken")
        self.shots = tuple(other for other in self.shots if other is not shot)
        self._undoing.append((shot, False))

    def _undo(self) -> None:
        if not self._undoing:
            return
        shot, was_taken = self._undoing[-1]
        if was_taken:
            self._delete(shot)
        else:
            self.enrolment.include(replace(shot.stored, exclusion=None))
            self.shots = tuple(sorted((*self.shots, shot), key=lambda other: other.stored.number))
            self._undoing.pop()
        self.warning = None

    def _delete(self, shot: Capture) -> None:
        self.enrolment.delete(shot.stored)
        self.shots = tuple(other for other in self.shots if other is not shot)
        self._undoing = [step for step in self._undoing if step[0] is not shot]

    def _cue(self) -> None:
        """A simulated person follows the operator's instructions."""
        if step := self.step:
            self._around.live.analyser.trait = step.trait
            if simulator := self._around.live.simulator:
                simulator.present(self.code, step, simulator.shown.trouble)
