"""One person's visit, led from step to step. The operator has to act only when something is amiss."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event, RLock, Thread
from typing import Any

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import CaptureConditions
from thermogui.station.enrolment.enrolment import Enrolment
from thermogui.station.enrolment.gate import NotAdmittedError, require_not_erased
from thermogui.station.enrolment.identity_check import IdentityCheck
from thermogui.station.enrolment.visit_status import STEP_OUT, Capture, Undoable, VisitStatus
from thermogui.station.error_log import reported
from thermogui.station.live.analyser import LiveCamera
from thermogui.station.matching.probes import Probe
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.thumbnails import thumbnail_of
from thermogui.study.catalogue import Person
from thermogui.study.protocol import Protocol, Step
from thermogui.study.sessions import IN_DOUBT

_STEADY_S = 0.5


@dataclass(frozen=True)
class VisitContext:
    """What a visit needs of its station."""

    live: LiveCamera
    recogniser: Recogniser
    change: Callable[[str, Callable[[], None]], Future[None]]
    """Runs a change to the person with this code on the storage thread."""
    label: Callable[[str], str]


class GuidedVisit:
    """Takes the protocol's bursts. Any thread may read `status` or act; slow actions return futures."""

    def __init__(
        self,
        enrolment: Enrolment,
        conditions: CaptureConditions,
        protocol: Protocol,
        person: Person,
        resumed: list[Capture],
        context: VisitContext,
        *,
        is_called: bool,
    ) -> None:
        """Start the visit. `resumed` are the captures of an interrupted one that it continues.

        With `is_called`, nothing is taken until the operator says that the person is at the camera.
        """
        self.enrolment = enrolment
        self.code = enrolment.session.subject
        self._conditions, self._context, self._live = conditions, context, context.live
        self._identity = IdentityCheck(context.recogniser, person, context.label)
        self._resumed = resumed
        self._in_doubt: Capture | None = None
        view = context.live.analyser.view
        may_be_another = is_called and not context.live.is_replay  # where nobody could leave
        steps = protocol.steps(conditions.trait)
        self.status = VisitStatus(
            steps=tuple(steps),
            wanted=protocol.presentations,
            preferred=steps[0],
            captures=tuple(resumed),
            undoable=tuple(Undoable(capture) for capture in resumed),
            acclimatised_s=time.monotonic() + enrolment.rest.remaining_s if enrolment.rest else 0.0,
            is_called=is_called,
            earlier_presentation=view.presentation if view and may_be_another else None,
            is_hands_free=not context.live.is_replay,
        )
        self._lock = RLock()  # over replacing `status`
        self._closing = Event()
        self._worker = ThreadPoolExecutor(1, "visit actions")
        self._announce_step()
        self._thread = Thread(target=self._capture_when_steady, name="hands-free")
        self._thread.start()

    def set_attended(self, is_attended: bool) -> None:
        self._update(is_attended=is_attended)

    def set_hands_free(self, is_hands_free: bool) -> None:
        self._update(is_hands_free=is_hands_free)

    def prefer(self, step: Step) -> None:
        self._update(preferred=step)
        self._announce_step()

    def prefer_next(self) -> None:
        status = self.status
        if step := status.step:
            steps = status.open_steps
            self.prefer(steps[(steps.index(step) + 1) % len(steps)])

    def skip_rest(self) -> None:
        self._update(acclimatised_s=0.0)

    def confirm_person(self) -> None:
        """Take the operator's word that the person who was called is at the camera."""
        self._update(is_called=False)

    def overrule_warning(self) -> Future[None]:
        """Take the operator's word that the code is right, and let the burst in doubt count."""
        return self._act(lambda: self._on_storage_thread(self._overrule))

    def capture(self) -> Future[None]:
        """Take a burst and save it, or try again to save the one that is held."""
        return self._act(self._capture)

    def retake(self, capture: Capture) -> Future[None]:
        """Stop a burst from counting. While the person is in doubt, delete it."""
        return self._act(lambda: self._on_storage_thread(lambda: self._retake(capture)))

    def undo(self) -> Future[None]:
        """Delete the last capture, or take back the last retake."""
        return self._act(lambda: self._on_storage_thread(self._undo))

    def wait_for_actions(self) -> None:
        """Wait for a burst that is being taken, or any other action. Never call it on the storage thread."""
        self._worker.submit(lambda: None).result()

    def close(self) -> None:
        """Wait for a burst that is being taken. Never call it on the storage thread."""
        self._closing.set()
        self._thread.join()
        self._worker.shutdown()

    def _update(self, **changes: Any) -> None:
        with self._lock:
            self.status = replace(self.status, **changes)

    def _count_actions(self, change: int) -> None:
        with self._lock:
            self._update(pending_actions=self.status.pending_actions + change)

    def _act(self, work: Callable[[], None]) -> Future[None]:
        def counted() -> None:
            try:
                work()
            finally:
                self._count_actions(-1)

        self._count_actions(+1)
        return self._worker.submit(counted)

    def _on_storage_thread(self, work: Callable[[], None]) -> None:
        self._context.change(self.code, work).result()
        self._announce_step()

    def _capture_when_steady(self) -> None:
        good_since_s, presentation = None, None
        while not self._closing.wait(0.03):
            view = self._live.analyser.view
            if view and view.detection.rejection is Rejection.TURNED_AWAY:
                self._update(captured_presentation=None)  # a face cannot be lowered like a hand
            if not (view and self.status.is_capture_due(view)):
                good_since_s = None
            elif good_since_s is None or view.presentation != presentation:
                good_since_s, presentation = time.monotonic(), view.presentation
            elif time.monotonic() - good_since_s > _STEADY_S and (error := self.capture().exception()):
                self._update(problem=reported(error))

    def _capture(self) -> None:
        burst, step = self.status.unsaved or self._take_burst()
        try:
            self._on_storage_thread(lambda: self._save(burst, step))
        except NotAdmittedError:
            self._update(unsaved=None)
            raise
        except (ThermoguiError, OSError) as error:
            self._update(unsaved=(burst, step))
            raise ThermoguiError(f"The burst is not saved yet, and is held. {explain(error)}") from error

    def _take_burst(self) -> tuple[Burst, Step]:
        step, view = self.status.step, self._live.analyser.view
        if step is None:
            raise ThermoguiError("The visit is complete.")
        if self.status.is_called:
            raise ThermoguiError(f"First confirm that {self._context.label(self.code)} is at the camera.")
        if view is None:
            raise ThermoguiError("The camera has no signal.")
        if self.status.is_from_before(view):
            raise ThermoguiError(f"This was in view before the call, and may be somebody else. {STEP_OUT}")
        # With nobody in view, a burst would only file a picture of the room, or of someone else.
        if (rejection := view.detection.rejection) and rejection.is_absence:
            raise ThermoguiError(rejection.advice)
        self._update(captured_presentation=view.presentation, problem=None)
        return self._live.feed.take_burst(self._live.frames), step

    def _announce_step(self) -> None:
        """Have the analysis seek the step's trait, and a simulated person follow the instruction."""
        if step := self.status.step:
            self._live.analyser.seek(step.trait)
            if simulator := self._live.simulator:
                simulator.present(self.code, step, simulator.shown.trouble)

    # The rest runs on the storage thread, which alone changes `captures` and `undoable`.

    def _save(self, burst: Burst, step: Step) -> None:
        if self._live.is_replay:
            require_not_erased(self.enrolment.study, [burst])
        admitted = self.enrolment.admit(burst, self._conditions.model_copy(update=vars(step)))
        capture = Capture(self.enrolment.store(admitted), thumbnail_of(burst))
        captures = (*self.status.captures, capture)
        self._update(captures=captures, undoable=(*self.status.undoable, Undoable(capture)), unsaved=None)
        if admitted.sample:
            probe = Probe.of(admitted.sample, self._context.recogniser.surface)
            just_taken = {other.stored.key for other in captures if other not in self._resumed}
            if warning := self._identity.check(probe, just_taken):
                self._update(warning=warning)
                self._in_doubt = capture
                # On disk, so that it does not count if the visit ends before the operator has decided.
                self.enrolment.exclude(capture.stored, IN_DOUBT)

    def _overrule(self) -> None:
        if self._in_doubt and self._in_doubt in self.status.captures:
            self.enrolment.include(self._in_doubt.stored)
            self._identity.overrule()
        self._in_doubt = None
        self._update(warning=None)

    def _retake(self, capture: Capture) -> None:
        if capture not in self.status.captures:  # the key was pressed twice
            return
        if self.status.warning:
            self._delete(capture)
        else:
            self.enrolment.exclude(capture.stored, "retaken")
            undoable = (*self.status.undoable, Undoable(capture, is_retake=True))
            self._update(captures=self._without(capture), undoable=undoable)

    def _undo(self) -> None:
        if not self.status.undoable:
            return
        *earlier, (capture, is_retake) = self.status.undoable
        if not is_retake:
            self._delete(capture)
        else:
            self.enrolment.include(replace(capture.stored, exclusion=None))
            captures = sorted((*self.status.captures, capture), key=lambda other: other.stored.number)
            self._update(captures=tuple(captures), undoable=tuple(earlier))
        self._update(warning=None)

    def _delete(self, capture: Capture) -> None:
        self.enrolment.delete(capture.stored)
        undoable = tuple(action for action in self.status.undoable if action.capture is not capture)
        self._update(captures=self._without(capture), undoable=undoable)

    def _without(self, capture: Capture) -> tuple[Capture, ...]:
        return tuple(other for other in self.status.captures if other is not capture)
