"""Logging the desk's decisions, and what an operator does about one: an override, or a new template."""

from contextlib import closing

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.files.session_file import CaptureConditions, describe
from thermogui.station.desk.claims import as_logged
from thermogui.station.desk.status import Attempt
from thermogui.station.enrolment.enrolment import Enrolment, intake_on_record
from thermogui.station.enrolment.gate import Gate, require_not_erased
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import Catalogue
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.erasure.redaction import without_names
from thermogui.study.folder import Study
from thermogui.study.sessions import DESK_SESSION


def record(study: Study, catalogue: Catalogue, attempt: Attempt) -> None:
    entry, log = attempt.entry, DeskLog(study.root)
    study.require_present()
    erased = {code for code, _ in entry.candidates} - catalogue.people.keys()  # while the desk was deciding
    if any(map(entry.concerns, erased)):
        return
    entry = entry.model_copy(
        update={"candidates": [pair for pair in entry.candidates if pair[0] not in erased]}
    )
    if entry.claimed:
        entry = entry.model_copy(update={"claimed": as_logged(entry.claimed, catalogue.people, study.id)})
    log.append(entry)
    if study.manifest.desk.keep_probes and not study.erasures().of_burst(attempt.burst):
        conditions = CaptureConditions(trait=entry.trait, side=entry.side, surface=study.surface)
        header = describe(attempt.burst, conditions, attempt.decision.rejection)
        log.keep_probe(entry, attempt.burst, header)


def override(
    study: Study, catalogue: Catalogue, attempt: Attempt, code: str | None, reason: str, operator: str
) -> None:
    """Log that an operator took the person to be `code`, or nobody."""
    _log_action(study, catalogue, attempt.entry, "override", code, reason, operator)


def add_as_template(
    study: Study,
    catalogue: Catalogue,
    recogniser: Recogniser,
    attempt: Attempt,
    code: str,
    reason: str,
    operator: str,
) -> None:
    study.require_subject(code)
    if not reason.strip():
        raise ThermoguiError("Say how you made sure who this is.")
    if attempt.probe is None:
        raise ThermoguiError("Only a burst that passed the checks can be added.")
    intake = intake_on_record(study, code, DESK_SESSION.format(now()))
    require_not_erased(study, [attempt.burst])
    with closing(Enrolment(study, recogniser, intake, Gate(catalogue.people.values()))) as enrolment:
        enrolment.save(attempt.burst, CaptureConditions(trait=attempt.probe.part.trait, operator=operator))
    _log_action(study, catalogue, attempt.entry, "template added", code, reason, operator)


def _log_action(
    study: Study, catalogue: Catalogue, about: Entry, event: str, code: str | None, reason: str, operator: str
) -> None:
    if not reason.strip():
        raise ThermoguiError("An override needs a reason.")
    if code:
        study.require_subject(code)
    entry = Entry(
        event=event,
        trait=about.trait,
        side=about.side,
        outcome="match" if code else "no_match",
        subject=code,
        reason=without_names(reason.strip(), {code: p.subject.names for code, p in catalogue.people.items()}),
        operator=operator,
        about=about.id,
    )
    DeskLog(study.root).append(entry)
