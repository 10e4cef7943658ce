"""Commands that verify a study, back it up and restore it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thermogui.cli import options
from thermogui.cli.output import emit, print_error, print_note, print_result
from thermogui.cli.progress import job_with_progress
from thermogui.core.words import counted
from thermogui.study.checking.accepting import accept_changes
from thermogui.study.checking.integrity import verify
from thermogui.study.copies import backup as backups
from thermogui.study.copies import restoring
from thermogui.study.folder import Study, open_study


def check(
    study: options.StudyPath,
    accept: Annotated[
        bool, Option("--accept", help="The changes made outside thermogui were meant.")
    ] = False,
    deep: Annotated[bool, Option("--deep", help="Also unpack every frame, which takes far longer.")] = False,
    json: options.Json = False,
) -> None:
    """Verify every file of a study. Exits non-zero where one is damaged, missing, changed or copied."""
    opened = open_study(study, migrates=True)
    if accept:
        with opened.writing():
            print_note(f"Accepted {counted(accept_changes(opened), 'change')}.")
    with job_with_progress() as job:
        found = verify(opened, job, deep=deep)
    counts = {"subjects": found.subjects, "sessions": found.sessions, "bursts": found.bursts}
    parts = [
        counted(found.subjects, "subject"),
        counted(found.sessions, "session"),
        counted(found.bursts, "burst"),
    ]
    if found.photos:
        parts.append(counted(found.photos, "photo"))
    verdict = f"{len(found.damaged)} damaged" if found.damaged else "no damage found"
    if missing := opened.manifest.recognition.missing:
        verdict += f". Missing until `thermogui train`: {', '.join(missing)}"
    emit(json, {**counts, "damaged": list(map(str, found.damaged))}, f"{', '.join(parts)}: {verdict}.")
    for line in found.lines("If that was meant, give --accept."):
        print_error(line)
    if found.damaged:
        raise Exit(1)


def backup(study: options.StudyPath, out: Annotated[Path, Argument(metavar="OUT.zip")]) -> None:
    """Copy a study into one file, with checksums, and read that back."""
    opened = Study(study)
    with opened.writing(), job_with_progress() as job:
        copied = backups.back_up(opened, out, job)
    print_result(copied.summary)
    for line in copied.damaged:
        print_error(line)
    if copied.damaged:
        raise Exit(1)


def restore(
    file: Annotated[Path, Argument(metavar="BACKUP.zip")],
    study: Annotated[Path, Argument(metavar="STUDY", help="A new or empty folder.")],
    bring_back: options.BringBack = False,
) -> None:
    """Make a study from a backup, if every file matches its checksum."""
    with job_with_progress() as job:
        restored = restoring.restore(file, study, job, bring_back=bring_back)
    print_result(f"Restored {counted(restored.people, 'person')} to {study}.")
    if restored.left_out:
        print_result(f"{restored.left_out} To have them back, restore with --bring-back.")
    if restored.faults:
        print_note(restored.warning)
