"""What becomes of the desk's decisions: the log, overrides, and probes that an operator adds as templates."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.files import session_file
from thermogui.files.atomic import make_private_folder
from thermogui.files.session_file import Circumstances, describe
from thermogui.files.tables import write_table
from thermogui.station.catalogue import Catalogue
from thermogui.station.desk import Verdict
from thermogui.station.enrolment import Enrolment, Intake
from thermogui.station.recogniser import Recogniser
from thermogui.study.changes import name_words, scrubber
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.folder import Study

DESK_SESSION = "desk "
"""Starts the name of a session of probes that were added as templates. Such a session is no visit."""
_UNKNOWN = "[unknown code]"
_COLUMNS = "time event trait side outcome subject claimed best best_score threshold reason operator id about"


def record(study: Study, catalogue: Catalogue, verdict: Verdict) -> None:
    entry, log = verdict.entry, DeskLog(study.root)
    study.require_present()
    if any(code not in catalogue.people for code, _ in entry.candidates):
        return  # erased while the desk was deciding
    if (
        entry.claimed and entry.claimed not in catalogue.people
    ):  # what was typed may be anything, such as a name
        entry = entry.model_copy(update={"claimed": _UNKNOWN})
    log.append(entry)
    if study.manifest.desk.keep_probes:
        make_private_folder((path := log.probe_path(entry)).parent)
        header = describe(
            verdict.burst, Circumstances(trait=entry.trait, side=entry.side), verdict.decision.rejection
        )
        session_file.write_burst(path, 1, verdict.burst, header)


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
    intake = Intake(code, consents[-1].note, session=f"{DESK_SESSION}{now():%Y-%m-%d}")
    with closing(Enrolment(study, recogniser, intake)) as enrolment:
        enrolment.save(verdict.burst, Circumstances(trait=verdict.probe.trait, operator=operator))
    _log_action(study, catalogue, verdict, "template added", code, reason, operator)


def search_log(study: Study, catalogue: Catalogue, words: str) -> Iterator[Entry]:
    """Those that hold every word, oldest first. A person is found by their name too."""
    wanted = words.casefold().split()
    for entry in DeskLog(study.root).entries():
        people = filter(None, (catalogue.people.get(code or "") for code in (entry.subject, entry.claimed)))
        text = " ".join([*map(str, log_row(entry)[:-2]), *(person.label for person in people)]).casefold()
        if all(word in text for word in wanted):
            yield entry


def log_row(entry: Entry) -> list[object]:
    best, score = entry.candidates[0] if entry.candidates else (None, None)
    cells = [
        entry.at.isoformat(" ", "seconds"),
        entry.event,
        entry.trait,
        entry.side,
        entry.outcome,
        entry.subject,
    ]
    rest = [entry.claimed, best, score, entry.threshold, entry.reason, entry.operator, entry.id, entry.about]
    return ["" if cell is None else cell for cell in (*cells, *rest)]


def export_log(path: Path, entries: Iterable[Entry]) -> None:
    write_table(path, _COLUMNS.split(), map(log_row, entries))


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
    for person in catalogue.people.values():  # the log holds codes, whatever the operator types
        if person.subject.name.casefold() in reason.casefold():
            reason = scrubber(*name_words(person.subject.name), replacement=person.code)(reason)
    entry = Entry(
        event=event,
        trait=verdict.entry.trait,
        side=verdict.entry.side,
        outcome="match" if code else "no_match",
        subject=code,
        reason=reason.strip(),
        operator=operator,
        about=verdict.entry.id,
    )
    DeskLog(study.root).append(entry)
