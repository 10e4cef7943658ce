"""Taking people's names and codes out of free text."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.records import SUBJECT_FILE, Subject, read_json, write_json
from thermogui.study.sessions import sessions_in

ERASED = "[erased]"


def scrubber(*words: str, replacement: str = ERASED) -> Callable[[str], str]:
    """Takes these words out of free text, in any case."""
    listed = sorted({word for word in words if word}, key=len, reverse=True)
    pattern = re.compile(
        "|".join(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" for word in listed), re.IGNORECASE
    )
    return lambda text: pattern.sub(replacement, text) if listed else text


def name_words(name: str) -> list[str]:
    """The whole name, and each part of it that is more than an initial."""
    return [name, *(part for part in re.findall(r"\w+", name) if len(part) > 2 and not part.isdigit())]


def without_names(text: str, names: Mapping[str, str]) -> str:
    """A whole name becomes its code. Part of one could be several people's, and becomes [name]."""
    mentioned = {code: name for code, name in names.items() if name and name.casefold() in text.casefold()}
    for code in sorted(mentioned, key=lambda code: -len(mentioned[code])):
        text = scrubber(mentioned[code], replacement=code)(text)
    # A part in lower case, such as "van" or "della", names nobody.
    parts = (
        part
        for name in names.values()
        for part in name_words(name)[1:]
        if name.islower() or not part.islower()
    )
    codes = {word.casefold() for code in mentioned for word in name_words(code)}
    return scrubber(*(part for part in parts if part.casefold() not in codes), replacement="[name]")(text)


def erase_mentions(root: Path, code: str) -> None:
    """While their record still says what they were called."""
    names = {folder.name: _name_in(folder) for folder in (root / "subjects").glob("[!.]*")}
    name = names.pop(code, "")
    others = {word.casefold() for other in names.values() for word in name_words(other)[1:]}
    scrub = scrubber(code, name, *(word for word in name_words(name) if word.casefold() not in others))

    log = DeskLog(root)
    entries = list(log.entries())
    theirs = {entry.about or entry.id for entry in entries if entry.concerns(code)}
    kept = {log.probe_path(entry) for entry in entries if entry.id not in theirs}
    for probe in set(log.probes()) - kept:
        probe.unlink()

    def without_them(entry: Entry) -> Entry:
        is_theirs = (entry.about or entry.id) in theirs
        return entry.model_copy(
            update={
                "subject": ERASED if entry.subject == code else entry.subject,
                "claimed": ERASED if entry.claimed == code else entry.claimed,
                "candidates": [] if is_theirs else [pair for pair in entry.candidates if pair[0] != code],
                "reason": ERASED if is_theirs and entry.reason else scrub(entry.reason),
                "operator": scrub(entry.operator),
            }
        )

    log.rewrite(without_them)
    for other in names:
        _scrub_notes(root / "subjects" / other, scrub)


def _scrub_notes(folder: Path, scrub: Callable[[str], str]) -> None:
    """All the free text about one person, but their own name.

    A damaged file is left for `check` to report.
    """
    with suppress(ThermoguiError, FileNotFoundError):
        subject = read_json(folder / SUBJECT_FILE, Subject)
        consents = [
            c.model_copy(update={"note": scrub(c.note), "given_by": scrub(c.given_by)})
            for c in subject.consents
        ]
        if consents != subject.consents:
            write_json(folder / SUBJECT_FILE, subject.model_copy(update={"consents": consents}))
    for session in sessions_in(folder):
        with suppress(ThermoguiError), session.changing_notes() as notes:
            notes.excluded = {number: scrub(reason) for number, reason in notes.excluded.items()}
            notes.answers = {key: scrub(a) if isinstance(a, str) else a for key, a in notes.answers.items()}


def _name_in(folder: Path) -> str:
    try:
        return read_json(folder / SUBJECT_FILE, Subject).name
    except (ThermoguiError, OSError):
        return ""
