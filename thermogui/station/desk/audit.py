"""Logging the desk's decisions, and what an operator does about one: an override, or a new template."""

from contextlib import closing

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.files.session_file import Circumstances, describe
from thermogui.station.desk.desk import Verdict
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import Catalogue
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.erasure.redaction import without_names
from thermogui.study.folder import Study
from thermogui.study.sessions import DESK_SESSION

_UNKNOWN = "[unknown code]"


def record(study: Study, catalogue: Catalogue, verdict: Verdict) -> None:
    entry, log = verdict.entry, DeskLog(study.root)
    study.require_present()
    if any(code not in catalogue.people for code, _ in entry.candidates):
        return  # erased while the desk was deciding
    # What was typed may be anything, such as a name.
    if entry.claimed and entry.claimed not in catalogue.people:
        entry = entry.model_copy(update={"claimed": _UNKNOWN})
    log.append(entry)
    if study.manifest.desk.keep_probes:
        header = describe(
            verdict.burst, Circumstances(trait=entry.trait, side=entry.side), verdict.decision.rejection
        )
        log.keep_probe(entry, verdict.burst, header)


def override(
    study: Study, catalogue: Catalogue, verdict: Verdict, code: str | None, reason: str, operator: str
) -> None:
    """Log that an operator took the person to be `code`, or nobody."""
    _log_action(study, catalogue, verdict, "override", code, reason, operator)


def add_as_template(
    study: Study,
    catalogue: Catalogue,
    recogniser: Recogniser,
    verdict: Verdict,
    code: str,
    reason: str,
    operator: str,
) -> None:
    study.require_subject(code)
    if not reason.strip():
        raise ThermoguiError("Say how you made sure who this is.")
    if verdict.probe is None or not (consents := study.subject(code).consents):
        raise ThermoguiError(
            "Only a burst that passed the checks can be added, for someone who has consented."
        )
    intake = Intake(code, consents[-1].note, session=DESK_SESSION.format(now()))
    with closing(Enrolment(study, recogniser, intake)) as enrolment:
        enrolment.save(verdict.burst, Circumstances(trait=verdict.probe.trait, operator=operator))
    _log_action(study, catalogue, verdict, "template added", code, reason, operator)


def _log_action(
    study: Study,
    catalogue: Catalogue,
    verdict: Verdict,
    event: str,
    code: str | None,
    reason: str,
    operator: str,
) -> None:
    if not reason.strip():
        raise ThermoguiError("An override needs a reason.")
    if code:
        study.require_subject(code)
    entry = Entry(
        event=event,
        trait=verdict.entry.trait,
        side=verdict.entry.side,
        outcome="match" if code else "no_match",
        subject=code,
        reason=without_names(reason.strip(), {code: p.subject.name for code, p in catalogue.people.items()}),
        operator=operator,
        about=verdict.entry.id,
    )
    DeskLog(study.root).append(entry)
