"""Checking people in, and beginning, resuming and ending their visits."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.core.words import counted
from thermogui.files.session_file import CaptureConditions
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.enrolment.enrolment import Enrolment, Intake, intake_on_record
from thermogui.station.enrolment.guided_visit import GuidedVisit, VisitContext
from thermogui.station.enrolment.rescue import rescue, rescue_folder
from thermogui.station.enrolment.visit_status import Capture
from thermogui.station.enrolment.waiting_room import (
    OpenVisit,
    current_visit,
    minutes_until_due,
    rest_due,
    waiting_room,
)
from thermogui.station.live.analyser import LiveCamera
from thermogui.station.live.recorder import SPARE_BYTES
from thermogui.station.preferences import remember
from thermogui.station.samples.thumbnails import stored_thumbnail
from thermogui.study.catalogue import Person, read_person
from thermogui.study.protocol import Protocol
from thermogui.study.sessions import Session


class VisitController:
    """Holds the one visit that is at the camera. Those that wait for it are in the study alone."""

    def __init__(self, open_study: OpenStudy, live: LiveCamera | None) -> None:
        self.visit: GuidedVisit | None = None
        self.rescued = ""
        """Where a burst went that the study could not take."""
        self._open_study, self._live = open_study, live
        self._worker = ThreadPoolExecutor(1, "visits")

    @property
    def at_camera(self) -> str | None:
        return visit.code if (visit := self.visit) else None

    @property
    def waiting(self) -> list[OpenVisit]:
        room = waiting_room(self._open_study.catalogue, self._protocol)
        return [one for one in room if one.person.code != self.at_camera]

    @property
    def if_ended(self) -> str:
        """Say what ending the visit at the camera would mean."""
        if (visit := self.visit) is None:
            return ""
        person, session = self._open_study.catalogue.people.get(visit.code), visit.enrolment.session.name
        is_listed = person and session in person.notes  # unless the study's disk has gone
        text = OpenVisit(person, session, self._protocol).if_ended if person and is_listed else ""
        if visit.status.unsaved:
            return f"The last burst is not saved yet, and will be put outside the study. {text}"
        if visit.status.warning:
            return f"{text} The last burst may show somebody else, and will not count."
        return text

    @property
    def may_send_to_rest(self) -> bool:
        """Return whether the person at the camera can step aside now, and has a visit to wait for."""
        visit = self.visit
        if visit is None or not visit.status.may_step_aside:
            return False
        return visit.status.step is not None or self.is_next_visit_soon

    @property
    def is_next_visit_soon(self) -> bool:
        """Say whether the person at the camera is done, and could wait for their next visit."""
        visit = self.visit
        person = self._open_study.catalogue.people.get(visit.code) if visit else None
        if visit is None or person is None or visit.status.step:
            return False
        return minutes_until_due(person, self._protocol) is not None

    def begin(
        self, intake: Intake, conditions: CaptureConditions, *, is_new: bool = False
    ) -> Future[GuidedVisit]:
        """Begin a visit. Without a session's name or `is_new`, today's incomplete one goes on."""
        return self._worker.submit(self._begin, intake, conditions, is_new=is_new, is_called=False)

    def check_in(self, intake: Intake, *, is_new: bool = False) -> Future[str]:
        """Put a person in the waiting room, and start their rest. The result is a line for the operator."""
        return self._worker.submit(self._check_in, intake, is_new=is_new)

    def call(self, code: str, conditions: CaptureConditions) -> Future[GuidedVisit]:
        """Bring someone from the waiting room to the camera."""

        def call() -> GuidedVisit:
            if self.visit:
                raise ThermoguiError(f"Finish the visit of {self.visit.code} first.")
            waiting = self._find_waiting(code)
            intake = intake_on_record(self._open_study.study, code, waiting.session)
            return self._begin(intake, conditions, is_new=False, is_called=True)

        return self._worker.submit(call)

    def send_to_rest(self) -> Future[str]:
        """Free the camera. Its person waits for the rest of this visit, or once that is done for the next."""
        return self._worker.submit(self._send_to_rest)

    def send_home(self, code: str) -> Future[str]:
        """End the visit of someone in the waiting room."""

        def send_home() -> str:
            session = self._open_study.study.session(code, self._find_waiting(code).session)
            self._open_study.changing(code, lambda: self._mark_finished(session)).result()
            return f"{code} has left the waiting room."

        return self._worker.submit(send_home)

    def finish(self) -> Future[str]:
        """End the visit. The result is a line for the operator."""
        return self._worker.submit(self._end, is_finished=True)

    def close(self) -> None:
        """Leave a visit that is under way open, to be resumed."""
        self._worker.shutdown()
        self._end(is_finished=False)

    @property
    def _protocol(self) -> Protocol:
        return self._open_study.study.manifest.protocol

    def _find_waiting(self, code: str) -> OpenVisit:
        for waiting in self.waiting:
            if waiting.person.code == code:
                return waiting
        raise ThermoguiError(f"{code} is not in the waiting room.")

    def _begin(
        self, intake: Intake, conditions: CaptureConditions, *, is_new: bool, is_called: bool
    ) -> GuidedVisit:
        if self._live is None:
            raise ThermoguiError("There is no camera. Choose one in the Camera menu.")
        self._end(is_finished=False)
        open_study, protocol = self._open_study, self._protocol
        self._require_room(self._live, protocol.presentations * len(protocol.steps(conditions.trait)))
        for trait in protocol.traits or [conditions.trait]:
            open_study.loaded(trait).result()

        def open_with_captures() -> tuple[Enrolment, Person, list[Capture]]:
            if is_called:  # again, since they may have been erased while the galleries loaded
                self._find_waiting(intake.code)
            enrolment, person = self._open(intake, is_new=is_new, rests_anew=False)
            counting = (one for one in person.sessions.get(enrolment.session.name, ()) if not one.exclusion)
            captures = [Capture(one, stored_thumbnail(open_study.study, one)) for one in counting]
            return enrolment, person, captures

        enrolment, person, resumed = open_study.changing(intake.code, open_with_captures).result()
        remember(operator=conditions.operator)
        context = VisitContext(self._live, open_study.recogniser, open_study.changing, open_study.label)
        is_shared = is_called or any(other.person.code != person.code for other in self.waiting)
        self.visit = GuidedVisit(
            enrolment, conditions, protocol, person, resumed, context, is_called=is_shared
        )
        return self.visit

    def _check_in(self, intake: Intake, *, is_new: bool) -> str:
        if self.at_camera == intake.code:
            raise ThermoguiError(f"{intake.code} is at the camera.")
        current = current_visit(self._open_study.catalogue.people.get(intake.code), self._protocol)
        if current and current.is_complete and intake.session in (None, current.session):
            intake, is_new = replace(intake, session=None), True  # nobody rests for a visit that is done
        opening = self._open_study.changing(
            intake.code, lambda: self._open(intake, is_new=is_new, rests_anew=True)
        )
        enrolment, _ = opening.result()
        return f"{enrolment.session.subject} is in the waiting room, for {enrolment.session.name}."

    def _send_to_rest(self) -> str:
        if (visit := self.visit) is None:
            return ""
        visit.set_attended(False)
        visit.wait_for_actions()
        if not visit.status.may_step_aside:
            raise ThermoguiError("First save, confirm or undo the last burst.")
        if not self.may_send_to_rest:
            raise ThermoguiError("That burst completed the visit. Finish it.")
        code, session = visit.code, visit.enrolment.session.name
        is_for_next = self.is_next_visit_soon
        ended = self._end(is_finished=is_for_next)
        if visit.status.unsaved:
            raise ThermoguiError(ended)
        study, person = self._open_study.study, self._open_study.catalogue.people[code]
        if not is_for_next:
            return self._check_in(intake_on_record(study, code, session), is_new=False)
        intake = replace(intake_on_record(study, code), answers=person.notes[session].answers)
        return f"{ended} {self._check_in(intake, is_new=True)} Their answers are carried over."

    def _open(self, intake: Intake, *, is_new: bool, rests_anew: bool) -> tuple[Enrolment, Person]:
        study, protocol = self._open_study.study, self._protocol
        current = current_visit(self._open_study.catalogue.people.get(intake.code), protocol)
        if current and not intake.session and not (is_new and current.has_bursts):
            intake = replace(intake, session=current.session)
        began_at = now()  # before the consent, so that `_discard` can tell a newcomer
        enrolment = self._open_study.enrolment(intake)
        enrolment.begin()
        session = enrolment.session
        person = read_person(study, session.subject)
        enrolment.rest = rest_due(person, session.name, protocol, anew=rests_anew)
        with session.changing_notes() as notes:
            notes.began_at = notes.began_at or began_at
            notes.is_unfinished = True
            notes.rests = [*notes.finished_rests, enrolment.rest] if enrolment.rest else notes.finished_rests
        for name, notes in person.notes.items():  # a person has one visit under way
            if notes.is_unfinished and name != session.name:
                self._mark_finished(Session(session.folder, name))
        return enrolment, person

    def _end(self, *, is_finished: bool) -> str:
        if (visit := self.visit) is None:
            return ""
        visit.close()
        self.visit = None
        study = self._open_study.study
        if self._live:
            self._live.analyser.seek(self._open_study.trait)
            if self._live.simulator:  # or the desk would see the very heat that was enrolled
                self._live.simulator.begin_visit()
        if unsaved := visit.status.unsaved:
            burst, step = unsaved
            self.rescued = rescue(study, visit.code, burst, CaptureConditions(**vars(step)))
            if is_finished:
                raise ThermoguiError(self.rescued)  # a fault stays on screen, where a notice would fade
            return self.rescued

        def close() -> int:
            visit.enrolment.close()
            enrolled = sum(stored.is_enrolled for stored in visit.enrolment.session.bursts())
            if is_finished:
                self._mark_finished(visit.enrolment.session)
            return enrolled

        try:
            enrolled = self._open_study.changing(visit.code, close).result()
        except (OSError, ThermoguiError):
            if is_finished:
                raise
            return ""  # nobody is waiting, and the bursts are safe as they are
        line = f"{visit.code}: {counted(enrolled, 'presentation')} enrolled."
        is_incomplete = enrolled and visit.status.step
        return f"{line} The visit is incomplete: enter the code again to go on." if is_incomplete else line

    def _mark_finished(self, session: Session) -> None:
        if not session.bursts():  # a visit in which nothing was taken did not happen
            self._discard(session)
            return
        with session.changing_notes() as notes:
            notes.is_unfinished = False
            notes.rests = notes.finished_rests

    def _discard(self, session: Session) -> None:
        """Remove an empty visit, and with it a person whom only this visit brought into the study."""
        study, code = self._open_study.study, session.subject
        began_at = session.notes().began_at or now()
        session.discard_if_empty()
        is_newcomer = all(consent.recorded_at >= began_at for consent in study.subject(code).consents)
        if is_newcomer and not (study.sessions(code) or rescue_folder(study, code).exists()):
            study.discard_if_empty(code)

    def _require_room(self, live: LiveCamera, bursts: int) -> None:
        """Require disk space for the visit with some retakes, uncompressed, and again while it is packed."""
        self._open_study.study.require_present()
        frame = live.feed.status.frame
        needed = SPARE_BYTES + 3 * bursts * live.frames * (frame.counts.nbytes if frame else 2**20)
        if (free := shutil.disk_usage(self._open_study.study.root).free) < needed:
            needed_mb, free_mb = needed // 2**20, free // 2**20
            raise ThermoguiError(f"A visit needs {needed_mb} MB, and the study's disk has {free_mb} MB free.")
