"""Changes that touch many files: erasing a person, moving a session, merging two people.

Each is written down before it starts, and every step can be repeated. So whoever next writes to the study
finishes one that was interrupted.
"""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from thermogui.core.errors import ThermoguiError
from thermogui.files.atomic import PARTIAL_SUFFIX, make_private_folder, sync_folder
from thermogui.study import cache, photos
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.models import drop_models
from thermogui.study.records import SUBJECT_FILE, Subject, read_json, write_json
from thermogui.study.sessions import Session, sessions_in

JOURNAL = ".unfinished.json"
ERASED = "[erased]"


class Change(BaseModel):
    kind: Literal["erase", "move", "merge"]
    code: str
    to: str = ""
    sessions: dict[str, str] = {}
    """Each one's name after the move, by its name before."""


def carry_out(root: Path, change: Change) -> None:
    write_json(root / JOURNAL, change)
    finish(root)


def unfinished(root: Path) -> Change | None:
    try:
        return read_json(root / JOURNAL, Change)
    except FileNotFoundError:
        return None


def finish(root: Path) -> None:
    if (change := unfinished(root)) is None:
        return
    source, target = (root / "subjects" / code for code in (change.code, change.to))
    if source.resolve().parent != (root / "subjects").resolve() or not target.resolve().is_relative_to(
        root.resolve()
    ):
        raise ThermoguiError(f"{root / JOURNAL}: names a folder outside the study.")
    drop_models(root, change.code)
    if change.kind == "erase":
        _erase_mentions(root, change.code)
    for before, after in change.sessions.items():
        Session(source, before).move_to(Session(target, after))
    if change.kind == "merge":
        _merge(root, source, target)
    if change.kind != "move" and source.exists():
        shutil.rmtree(source)
        sync_folder(source.parent)
    cache.forget(root, change.code)
    for partial in list(root.rglob(f".*{PARTIAL_SUFFIX}")):
        partial.unlink(missing_ok=True)
    (root / JOURNAL).unlink()
    sync_folder(root)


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


def _erase_mentions(root: Path, code: str) -> None:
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
        scrub_notes(root / "subjects" / other, scrub)


def scrub_notes(folder: Path, scrub: Callable[[str], str]) -> None:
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


def _merge(root: Path, source: Path, target: Path) -> None:
    for file in sorted((source / photos.FOLDER).glob("[!.]*"), key=lambda file: file.suffix == ".json"):
        make_private_folder(target / photos.FOLDER)
        file.replace(target / photos.FOLDER / file.name)
    if (source / SUBJECT_FILE).exists():
        duplicate, kept = (read_json(folder / SUBJECT_FILE, Subject) for folder in (source, target))
        kept.name = kept.name or duplicate.name
        kept.consents += [consent for consent in duplicate.consents if consent not in kept.consents]
        # The frames of each were given for only so long, so the earlier end holds for all.
        kept.consent_until = min(filter(None, (kept.consent_until, duplicate.consent_until)), default=None)
        write_json(target / SUBJECT_FILE, kept)

    def renamed(code: str | None) -> str | None:
        return target.name if code == source.name else code

    DeskLog(root).rewrite(
        lambda entry: entry.model_copy(
            update={
                "subject": renamed(entry.subject),
                "claimed": renamed(entry.claimed),
                "candidates": [(renamed(code), score) for code, score in entry.candidates],
            }
        )
    )


def _name_in(folder: Path) -> str:
    try:
        return read_json(folder / SUBJECT_FILE, Subject).name
    except (ThermoguiError, OSError):
        return ""
