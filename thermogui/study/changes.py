"""Changes that touch many files: erasing a person, moving a session, merging two people.

Each is written down before it starts, and every step can be repeated. So whoever next writes to the study
finishes one that was interrupted.
"""

import shutil
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from thermogui.core.errors import ThermoguiError
from thermogui.files.atomic import PARTIAL_SUFFIX, make_private_folder, sync_folder
from thermogui.study import cache, photos
from thermogui.study.desk_log import DeskLog
from thermogui.study.mentions import erase_mentions
from thermogui.study.models import drop_models
from thermogui.study.records import SUBJECT_FILE, Subject, read_json, write_json
from thermogui.study.sessions import Session

JOURNAL = ".unfinished.json"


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
        erase_mentions(root, change.code)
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
