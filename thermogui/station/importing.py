"""Bringing a folder of recordings into a study."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, Origin, Side
from thermogui.files.recording import Reading, open_recording
from thermogui.files.session_file import Circumstances
from thermogui.station.enrolment import Enrolment, Intake, judge, stored_bursts
from thermogui.station.patterns import Found, find_files
from thermogui.station.recogniser import Recogniser
from thermogui.station.studies import Tell, adding_to, existing_study

_DEFAULT_SESSION = "imported"


class Fate(StrEnum):
    ENROLLED = "enrolled"
    REJECTED = "rejected"
    """Stored with its verdict, and not enrolled."""
    SKIPPED = "skipped"
    REFUSED = "refused"


@dataclass(frozen=True)
class Imported:
    path: Path
    fate: Fate
    subject: str
    session: str
    detail: str = ""


def import_folder(
    root: Path, folder: Path, pattern: str, consent: str, reading: Reading, *, dry_run: bool, tell: Tell
) -> Iterator[Imported]:
    """Yield the fate of each presentation. A refused file changes nothing, and does not stop the rest."""
    template = Intake("anyone", consent)
    files = find_files(folder, pattern)
    with ExitStack() as stack:
        importer = _Importer(root, dry_run, tell, stack)
        for found in files:
            subject, session = found.fields["subject"], found.fields.get("session", _DEFAULT_SESSION)
            try:
                intake = replace(template, code=subject, session=session)
                presentations = importer.read(found, intake, reading)
            except (ThermoguiError, OSError) as error:
                cause = explain(error).removeprefix(f"{found.path}: ")
                yield Imported(found.path, Fate.REFUSED, subject, session, cause)
                continue
            for burst, circumstances in presentations:
                fate, detail = importer.add(intake, burst, circumstances)
                yield Imported(found.path, fate, subject, session, detail)


class _Importer:
    """Creates the study, and takes its lock, only once there is something to put in it."""

    def __init__(self, root: Path, dry_run: bool, tell: Tell, stack: ExitStack) -> None:
        self._root, self._dry_run, self._tell, self._stack = root, dry_run, tell, stack
        self._study = existing_study(root, None)
        self._origin: Origin | None = self._study.origin if self._study else None
        self._enrolment: Enrolment | None = None
        self._digests: dict[str, set[str]] = {}
        self._told: set[str] = set()

    def read(self, found: Found, intake: Intake, reading: Reading) -> list[tuple[Burst, Circumstances]]:
        """Everything in the file, checked, before any of it is stored."""
        recording = open_recording(found.path, reading)
        if self._origin not in (None, recording.origin):
            raise ThermoguiError(
                f"holds {recording.origin} frames, and {self._root} is a {self._origin} study."
            )
        if self._study:
            self._study.session(intake.code, intake.session)
        presentations = [(take.load(), take.circumstances or Circumstances()) for take in recording.takes]
        if side := found.fields.get("side"):
            update = {"side": Side.LEFT if side[0] in "lL" else Side.RIGHT}
            presentations = [(burst, known.model_copy(update=update)) for burst, known in presentations]
        for note in set(recording.notes) - self._told:
            self._told.add(note)
            self._tell(f"{found.path} (and any like it): {note}.")
        self._origin = recording.origin
        return presentations

    def add(self, intake: Intake, burst: Burst, circumstances: Circumstances) -> tuple[Fate, str]:
        if intake.code not in self._digests:
            self._digests[intake.code] = (
                {s.header.sha256 for s in stored_bursts(self._study, intake.code)} if self._study else set()
            )
        if burst.digest in self._digests[intake.code]:
            return Fate.SKIPPED, "Already in the study."
        self._digests[intake.code].add(burst.digest)
        if self._dry_run:
            header, _ = judge(burst, circumstances)
        else:
            header = self._enrolment_for(intake, burst.source.origin).save(burst, circumstances).header
        return (Fate.REJECTED, header.rejection.advice) if header.rejection else (Fate.ENROLLED, "")

    def _enrolment_for(self, intake: Intake, origin: Origin) -> Enrolment:
        if self._enrolment is None:
            self._study = self._stack.enter_context(adding_to(self._root, origin, self._tell))
            self._stack.callback(self._close_session)
        assert self._study
        if self._enrolment is None or self._enrolment.intake != intake:
            self._close_session()
            self._enrolment = Enrolment(self._study, Recogniser(self._study), intake)
        return self._enrolment

    def _close_session(self) -> None:
        if self._enrolment:
            self._enrolment.close()
