"""Commands about a study as a whole."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thermogui.cli import options
from thermogui.cli.output import answer, complain, say, tell
from thermogui.cli.progress import watched_job
from thermogui.core.frames import Origin, Trait
from thermogui.station import log_table
from thermogui.station.catalogue import read_catalogue
from thermogui.station.studies import adding_to, existing_study
from thermogui.study import backup as backups
from thermogui.study import exports
from thermogui.study.folder import Study, open_study
from thermogui.study.protocol import SHIPPED, read_protocol
from thermogui.study.verification import verify


def protocol(
    study: options.StudyPath,
    file: Annotated[str, Argument(metavar="PROTOCOL", help=f"A TOML file, or {' or '.join(SHIPPED)}.")],
    simulated: Annotated[
        bool, Option("--simulated", help="If the study is new, make it one to practise in.")
    ] = False,
) -> None:
    """Set what a study asks of each person."""
    chosen = read_protocol(file)
    known = existing_study(study, None)
    origin = known.origin if known else Origin.SIMULATED if simulated else Origin.REAL
    with adding_to(study, origin, tell) as opened:
        opened.manifest.protocol = chosen
        opened.save_manifest()
    steps = "; ".join(str(step).lower() for step in chosen.steps(Trait.PALM))
    say(
        f"{chosen.visits} visit(s), each with {chosen.presentations} of: {steps}. "
        f"{len(chosen.questions)} question(s)."
    )


def check(study: options.StudyPath, json: options.Json = False) -> None:
    """Verify every file of a study. Exits non-zero where one is damaged."""
    opened = open_study(study)
    found = verify(opened)
    counts = {"subjects": found.subjects, "sessions": found.sessions, "bursts": found.bursts}
    summary = ", ".join(f"{count} {name}" for name, count in counts.items()) + (
        f", {found.photos} photos" if found.photos else ""
    )
    verdict = f"{len(found.damaged)} damaged" if found.damaged else "all sound"
    if missing := opened.manifest.recognition.missing:
        verdict += f". Missing until `thermogui train`: {', '.join(missing)}"
    answer(json, {**counts, "damaged": list(map(str, found.damaged))}, f"{summary}: {verdict}.")
    for cause in found.damaged.values():
        complain(cause)
    if found.damaged:
        raise Exit(1)


def backup(study: options.StudyPath, out: Annotated[Path, Argument(metavar="OUT.zip")]) -> None:
    """Copy a study into one file, with checksums, and read that back."""
    opened = Study(study)
    with opened.writing(), watched_job() as job:
        count = backups.back_up(opened, out, job)
        damaged = verify(opened).damaged
    say(f"Saved and verified {count} files in {out}.")
    for cause in damaged.values():
        complain(f"Copied as it is, damaged: {cause}")
    if damaged:
        raise Exit(1)


def restore(
    file: Annotated[Path, Argument(metavar="BACKUP.zip")],
    study: Annotated[Path, Argument(metavar="STUDY", help="A new or empty folder.")],
) -> None:
    """Make a study from a backup, if every file matches its checksum."""
    with watched_job() as job:
        people = len(backups.restore(file, study, job).codes())
    say(f"Restored {people} people to {study}. Anyone erased since the backup must be erased again.")


def export(
    study: options.StudyPath,
    out: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")],
    recode: Annotated[bool, Option("--recode", help="Give everyone a new code.")] = False,
) -> None:
    """Copy a study without names, photos, free text or the desk's log."""
    with watched_job() as job:
        codes = exports.export_without_names(open_study(study), out, job, recode=recode)
    for before, after in codes.items():
        if before != after:
            say(f"{before} is {after} there.")
    say(f"Exported {len(codes)} people to {out}.")


def log(
    study: options.StudyPath,
    search: Annotated[
        str, Option(metavar="WORDS", help="Such as a code, a name, a date or an outcome.")
    ] = "",
    csv: Annotated[Path | None, Option(metavar="OUT.csv", help="Write it there.")] = None,
    json: options.Json = False,
) -> None:
    """Show the desk's decisions."""
    opened = open_study(study)
    entries = log_table.search_log(opened, read_catalogue(opened), search)
    if csv:
        log_table.export_log(csv, entries)
        say(f"Saved {csv}.")
    for entry in entries:
        answer(
            json,
            entry.model_dump(mode="json"),
            "  ".join(str(cell) for cell in log_table.log_row(entry)[:-2] if cell != ""),
        )
