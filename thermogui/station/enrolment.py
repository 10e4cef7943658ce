"""One person's session: checking bursts, saving them and enrolling the good ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import BurstHeader, Circumstances, describe
from thermogui.palm.sample import PalmSample, sample_palm
from thermogui.station.polarised import as_thermal
from thermogui.station.recogniser import Recogniser
from thermogui.study import names
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst


class AlreadyStoredError(ThermoguiError):
    """The very same frames again: a still, or a file imported before. They count as one presentation."""


@dataclass(frozen=True)
class Intake:
    """Who is being enrolled. Made before anything is written, so that a mistake here changes nothing."""

    code: str
    consent: str
    name: str = ""
    session: str | None = None

    def __post_init__(self) -> None:
        names.subject_code(self.code)
        if self.session is not None:
            names.session_name(self.session)
        if not self.consent.strip():
            raise ThermoguiError("Say how consent was given, for example 'signed form, 2026-03-01'.")


class Enrolment:
    """Use it inside `study.writing()`. Nothing is written until the first burst is saved."""

    def __init__(self, study: Study, recogniser: Recogniser, intake: Intake) -> None:
        self._study, self._recogniser, self.intake = study, recogniser, intake
        self.session = study.session(intake.code, intake.session)
        study.known_subject(intake.code, intake.name.strip())
        self._stored = {
            stored.header.sha256 for stored in stored_bursts(study, intake.code) if _is_final(stored)
        }

    def save(self, burst: Burst, circumstances: Circumstances) -> StoredBurst:
        """Store a burst with its verdict."""
        self._study.require_origin(burst.source.origin)
        if burst.digest in self._stored:
            raise AlreadyStoredError(f"These frames are already stored for {self.intake.code}.")
        header, sample = judge(burst, circumstances)
        self._study.record_consent(self.intake.code, self.intake.name.strip(), self.intake.consent.strip())
        stored = self.session.add(burst, header)
        if sample:
            self._recogniser.enrol(stored, sample)
        if _is_final(stored):
            self._stored.add(burst.digest)
        return stored

    def retake(self, stored: StoredBurst) -> None:
        """The frames stay on record, and stop counting."""
        self.session.exclude(stored.number, "retaken")
        self._recogniser.withdraw(stored)
        self._stored.discard(stored.header.sha256)

    def close(self) -> None:
        self.session.close()


def stored_bursts(study: Study, code: str) -> Iterator[StoredBurst]:
    for session in study.sessions(code):
        with suppress(ThermoguiError):  # a damaged session must not bar new ones
            yield from session.bursts()


def judge(burst: Burst, circumstances: Circumstances) -> tuple[BurstHeader, PalmSample | None]:
    """Run the quality check. `circumstances.side` is the hand that was asked for, if one was."""
    sample = sample_palm(as_thermal(burst), circumstances.side)
    if isinstance(sample, Rejection):
        return describe(burst, circumstances, sample), None
    return describe(burst, circumstances.model_copy(update={"side": sample.palm.side}), None), sample


def _is_final(stored: StoredBurst) -> bool:
    """Frames that were retaken, or offered as the wrong hand, may be offered again."""
    return stored.exclusion is None and stored.header.rejection is not Rejection.WRONG_HAND
