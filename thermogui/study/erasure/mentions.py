"""Taking an erased person, or a name that was wrong, out of the desk's log and out of people's notes."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.study import subjects
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.erasure import redaction
from thermogui.study.erasure.erasures import Erasure, Erasures
from thermogui.study.erasure.redaction import ERASED
from thermogui.study.records import MANIFEST, read_manifest
from thermogui.study.sessions import sessions_in


def erase_probes(root: Path, code: str) -> None:
    """Delete the kept probes that were or may have been theirs, and any of which the log says nothing."""
    log = DeskLog(root)
    entries = list(log.entries())
    theirs = {entry.about or entry.id for entry in entries if entry.concerns(code)}
    log.keep_only_probes({entry.id for entry in entries} - theirs)


def erase_mentions(root: Path, code: str, erasure: Erasure) -> None:
    """Replace their code where it is a field, and their full name where it stands in free text."""
    folders = [root / subjects.FOLDER / other for other in subjects.codes_in(root)]
    names = [name for folder in folders for name in subjects.readable_subject(folder).names]
    redact = partial(Erasures([erasure]).redact, other_names=names)

    def without_them(entry: Entry) -> Entry:
        is_about_them = entry.about and entry.subject == code
        entry = entry.recoded(code, ERASED)
        return entry.model_copy(update={"reason": ERASED if is_about_them else redact(entry.reason)})

    DeskLog(root).rewrite(without_them)
    if erasure.name_lengths:
        _redact_everyones_notes(root, redact)


def replace_name(root: Path, code: str, old: str, in_use: Iterable[str]) -> None:
    """Turn a person's former full name into their code in free text, unless it is or begins one `in_use`."""
    kept = redaction.spellings_of(*in_use)
    if not (dropped := redaction.spellings_of(old) - kept):
        return
    sought = dropped | kept

    def redact(text: str) -> str:
        spans = [span for span in redaction.find_any(text, sought) if span.spelling in dropped]
        return redaction.replaced(text, spans, lambda _: redaction.marked(code))

    DeskLog(root).rewrite(lambda entry: entry.model_copy(update={"reason": redact(entry.reason)}))
    _redact_everyones_notes(root, redact)


def _redact_everyones_notes(root: Path, redact: Callable[[str], str]) -> None:
    questions = read_manifest(root / MANIFEST).protocol.questions
    choices = {(question.key, choice) for question in questions for choice in question.choices}
    for code in subjects.codes_in(root):
        _redact_notes(root / subjects.FOLDER / code, redact, choices)


def _redact_notes(folder: Path, redact: Callable[[str], str], choices: set[tuple[str, str]]) -> None:
    """Redact one person's free text. A damaged file is left for `check` to report."""
    subject = subjects.readable_subject(folder)
    consents = [
        consent.model_copy(update={"note": redact(consent.note), "given_by": redact(consent.given_by)})
        for consent in subject.consents
    ]
    if consents != subject.consents:
        subjects.write_subject(folder, subject.model_copy(update={"consents": consents}))
    for session in sessions_in(folder):
        with suppress(ThermoguiError), session.changing_notes() as notes:
            notes.excluded = {number: redact(reason) for number, reason in notes.excluded.items()}
            for key, answer in notes.answers.items():
                if isinstance(answer, str) and (key, answer) not in choices:
                    notes.answers[key] = redact(answer)
