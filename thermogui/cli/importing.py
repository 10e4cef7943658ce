"""The command that fills a study from files."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thermogui.cli import options
from thermogui.cli.output import choose, emit, print_error, print_note, print_result
from thermogui.cli.progress import job_with_progress
from thermogui.cli.trait_options import TraitChoice
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_TRAIT
from thermogui.core.words import counted
from thermogui.files.read_options import ReadOptions
from thermogui.station.importing.columns import Role, read_columns
from thermogui.station.importing.importer import ImportPlan, ImportStatus, Permission, import_folder
from thermogui.station.importing.patterns import FIELDS


def import_(
    study: options.StudyPath,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where the files are.")],
    pattern: Annotated[
        str, Option(help=f"Such as '{{subject}}/{{session}}/*.csv'. Fields: {', '.join(FIELDS)}.")
    ],
    consent: options.Consent,
    trait: TraitChoice = DEFAULT_TRAIT,
    photos: Annotated[bool, Option("--photos", help="The files are visible photos of faces.")] = False,
    metadata: Annotated[
        Path | None, Option(metavar="TABLE", help="Names, consent and answers, by subject: CSV or .xlsx.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="HEADING=ROLE", help=f"What a column of the table holds: {', '.join(Role)}."),
    ] = None,
    consent_until: options.ConsentUntil = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would happen, and write nothing.")] = False,
    bring_back: options.BringBack = False,
    replace: Annotated[bool, Option("--replace", help="Put this scale and hand on stored frames.")] = False,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    contrast: options.Contrast = False,
    false_colour: options.FalseColour = False,
    frame_axis: options.FrameAxisChoice = None,
    taken_with: options.TakenWith = None,
    json: options.Json = False,
) -> None:
    """Bring files into a study, and enrol those that pass the quality check."""
    read_options = ReadOptions(
        unit, scale, takes_colour=false_colour, camera=taken_with, is_contrast=contrast, frame_axis=frame_axis
    )
    until = consent_until.date() if consent_until else None
    if column and not metadata:
        raise ThermoguiError("--column is about a table. Give one with --metadata.")
    roles = _settle_columns(metadata, dict(map(_heading_and_role, column or ()))) if metadata else {}
    given = {Permission.BRING_BACK: bring_back, Permission.REPLACE: replace}
    allowed = [permission for permission in given if given[permission]]
    plan = ImportPlan(
        folder,
        pattern,
        consent,
        read_options,
        trait,
        photos,
        metadata,
        until,
        dry_run,
        columns=roles,
        allowed=allowed,
    )
    counts = Counter[ImportStatus]()
    with job_with_progress() as job:
        for item in import_folder(study, plan, job, print_note):
            counts[item.status] += 1
            if item.status is ImportStatus.REFUSED:
                print_error(f"{item.path}: {item.detail}")
                continue
            hint = f" To import it all the same, give --{item.needs}." if item.needs else ""
            keys = item.facts | {"detail": item.detail + hint}
            line = f"{item.path}: {item.subject}, {item.session}: {item.status}. {item.detail}"
            emit(json, keys, line.strip() + hint)
    if not json:
        if unmatched := plan.unmatched:
            print_result(
                f"The pattern does not match {counted(len(unmatched), 'file')}, such as {unmatched[0]}."
            )
        summary = ", ".join(f"{counts[status]} {status}" for status in ImportStatus)
        print_result(f"Dry run, nothing written: {summary}." if dry_run else f"{summary}.")
    if counts[ImportStatus.REFUSED]:
        raise Exit(1)


def _heading_and_role(option: str) -> tuple[str, Role]:
    heading, _, role = option.rpartition("=")
    role = role.strip().lower().replace("_", "-").replace(" ", "-")
    if not heading or role not in list(Role):
        raise ThermoguiError(f"--column takes HEADING=ROLE, not {option!r}. The roles are {', '.join(Role)}.")
    return heading, Role(role)


def _settle_columns(table: Path, chosen: dict[str, Role]) -> dict[str, Role]:
    """Ask for the role of each column that is unclear."""
    while (columns := read_columns(table, chosen)).doubt:
        if not columns.unclear or not sys.stdin.isatty():
            raise ThermoguiError(
                f"{table}: {columns.doubt} Say which is what with --column 'HEADING=ROLE'. "
                f"The roles are {', '.join(Role)}."
            )
        heading = columns.unclear[0]
        role = Role(choose(f"{table}: {columns.doubt} What is {heading!r}?", list(Role)))
        chosen = chosen | {heading: role}
    return chosen
