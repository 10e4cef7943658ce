"""Beginning, resuming and ending visits."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.files.session_file import Circumstances
from thermogui.station.app.open_study import Holdings
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.guided_visit import GuidedVisit, Shot, Surroundings
from thermogui.station.enrolment.rescue import rescue, rescue_folder
from thermogui.station.live.analyser import Rig
from thermogui.station.preferences import remember
from thermogui.station.samples.thumbnails import stored_thumbnail
from thermogui.study.catalogue import Person, read_person
from thermogui.study.protocol import Answer
from thermogui.study.roster import standing_of
from thermogui.study.sessions import Session

_RESUMED_WITHIN = timedelta(hours=12)
_SPARE_BYTES = 100 * 2**20


class Reception:
    def __init__(self, holdings: Holdings, rig: Rig | None) -> None:
        self.visit: GuidedVisit | None = None
        self.rescued = ""
        """Where a burst went that the study could not take."""
        self._holdings, self._rig = holdings, rig
        self._worker = ThreadPoolExecutor(1, "reception")

    def begin(self, intake: Intake, circumstances: Circumstances) -> Future[GuidedVisit]:
        """Without a session's name, a visit that was interrupted today goes on where it stopped."""
        return self._worker.submit(self._begin, intake, circumstances)

    def finish(self) -> Future[str]:
        """Ends with a line for the operator."""
        return self._worker.submit(self._end, is_finished=True)

    def close(self) -> None:
        """A visit that is under way stays open to be resumed."""
        self._worker.shutdown()
        self._end(is_finished=False)

    def _begin(self, intake: Intake, circumstances: Circumstances) -> GuidedVisit:
        if self._rig is None:
            raise ThermoguiError("There is no camera. Choose one in the Camera menu.")
        self._end(is_finished=False)
        holdings = self._holdings
        protocol = self._holdings.study.manifest.protocol
        self._require_room(self._rig, protocol.presentations * len(protocol.steps(circumstances.trait)))
        for trait in protocol.traits or [circumstances.trait]:
            holdings.loaded(trait).result()
        enrolment, person, shots = holdings.changing(intake.code, lambda: self._open(intake)).result()
        remember(operator=circumstances.operator)
        around = Surroundings(
            self._rig, holdings.recogniser, holdings.storage, holdings.reread, holdings.label
        )
        self.visit = GuidedVisit(enrolment, circumstances, protocol, person, shots, around)
        return self.visit

    def _open(self, intake: Intake) -> tuple[Enrolment, Person, list[Shot]]:
        study = self._holdings.study
        known = self._holdings.catalogue.people.get(intake.code)
        if known and not intake.session and (name := standing_of(known, study.manifest.protocol).unfinished):
            is_recent = abs(now() - (known.notes[name].began_at or now())) < _RESUMED_WITHIN
            intake = replace(intake, session=name if is_recent else None)
        began_at = now()  # before the consent, so that `_discard` can tell a newcomer
        enrolment = Enrolment(study, self._holdings.recogniser, intake)
        enrolment.begin()
        with enrolment.session.changing_notes() as notes:
            notes.began_at = notes.began_at or began_at
            notes.is_unfinished = True
        person = read_person(study, enrolment.session.subject)
        bursts = [
            stored for stored in person.sessions.get(enrolment.session.name, ()) if not stored.exclusion
        ]
        return enrolment, person, [Shot(stored, stored_thumbnail(study, stored)) for stored in bursts]

    def _end(self, *, is_finished: bool) -> str:
        if (visit := self.visit) is None:
            return ""
        visit.close()
        self.visit = None
        session = visit.enrolment.session
        study = self._holdings.study
        if self._rig:
            self._rig.watcher.trait = self._holdings.trait
        if visit.unsaved:
            burst, step = visit.unsaved
            self.rescued = rescue(study, visit.code, burst, Circumstances(**vars(step)))
            if is_finished:
                raise ThermoguiError(self.rescued)  # a fault stays on screen, where news would fade
            return self.rescued

        def close() -> None:
            visit.enrolment.close()
            if is_finished and not session.bursts():  # a visit in which nothing was taken did not happen
                self._discard(session)
            elif is_finished:
                with session.changing_notes() as notes:
                    notes.is_unfinished = False

        closing = self._holdings.changing(visit.code, close)
        with suppress(*() if is_finished else (OSError, ThermoguiError)):  # the bursts are safe as they are
            closing.result()
        return (
            f"{visit.code}: {sum(shot.stored.is_enrolled for shot in visit.shots)} presentation(s) enrolled."
        )

    def _discard(self, session: Session) -> None:
        """Remove an empty visit, and with it a person whom only this visit brought into the study."""
        study, code = self._holdings.study, session.subject
        began_at = session.notes().began_at or now()
        session.discard_if_empty()
        is_newcomer = all(consent.recorded_at >= began_at for consent in study.subject(code).consents)
        if is_newcomer and not (study.sessions(code) or rescue_folder(study, code).exists()):
            study.discard_if_empty(code)

    def _require_room(self, rig: Rig, bursts: int) -> None:
        """For the visit with some retakes, uncompressed, and once more while it is packed."""
        self._holdings.study.require_present()
        frame = rig.feed.status.frame
        needed = _SPARE_BYTES + 3 * bursts * rig.frames * (frame.counts.nbytes if frame else 2**20)
        if (free := shutil.disk_usage(self._holdings.study.root).free) < needed:
            raise ThermoguiError(
                f"A visit needs {needed >> 20} MB, and the study's disk has {free >> 20} MB free."
            )


def suggested_answers(person: Person | None, keys: set[str]) -> dict[str, str]:
    """The latest answers to these questions, and all those of a visit that was interrupted."""
    answers: dict[str, Answer] = {}
    for notes in person.notes.values() if person else ():
        answers |= {
            key: answer for key, answer in notes.answers.items() if key in keys or notes.is_unfinished
        }
    return {key: answer if isinstance(answer, str) else f"{answer:g}" for key, answer in answers.items()}
