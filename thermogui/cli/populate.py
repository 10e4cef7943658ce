"""Commands that fill a study from files, or from the simulator."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thermogui.cli import options
from thermogui.cli.examine import in_words
from thermogui.cli.output import answer, choose, complain, say, tell
from thermogui.cli.progress import load_weights_for, watched_job
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_FPS, DEFAULT_FRAMES, Origin, Trait
from thermogui.files.reading import Reading
from thermogui.simulator.presets import Drift
from thermogui.station.demo import Trial, run_demo
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.simulated import Population, populate, simulated_codes
from thermogui.station.importing.columns import Role, read_columns
from thermogui.station.importing.importer import Fate, ImportPlan, Permission, import_folder
from thermogui.station.importing.patterns import FIELDS
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.opening import adding_to


def demo() -> None:
    """Enrol and identify simulated people in the terminal."""
    say("Everything here is simulated, and nothing is kept. People enrol, and return minutes later.")
    for step in run_demo():
        if isinstance(step, Trial):
            say(f"At the desk: {step.presented:<26} {in_words(step.decision)}")
        else:
            say(f"Enrolled both hands of {step}.")


def simulate(
    study: options.StudyPath,
    trait: options.TraitChoice = Trait.PALM,
    subjects: Annotated[int, Option(min=1, max=100_000, help="People.")] = 8,
    sessions: Annotated[
        int | None, Option(min=1, max=100, help="Two on one day, then every two weeks. [default: 3; faces 1]")
    ] = None,
    bursts: Annotated[
        int | None, Option(min=1, max=100, help="In each session, and of each hand. [default: 2; faces 4]")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**63, help="Another seed gives other people.")] = 0,
    drift: Annotated[
        Drift, Option("--drift", "--preset", help="How much a palm's heat changes between sessions.")
    ] = Drift.PAPER,
    frames: Annotated[int | None, Option(help="In a burst. [default: 10; faces 2]")] = None,
    fps: options.Fps = DEFAULT_FPS,
    polarimetric: Annotated[
        bool | None, Option("--polarimetric/--plain", help="Through the polarisers. [default: faces are]")
    ] = None,
    photos: Annotated[int, Option(min=0, max=100, help="Of each face.")] = 1,
) -> None:
    """Fill a study with simulated people."""
    is_face = trait is Trait.FACE
    each = Population(
        trait,
        sessions or (1 if is_face else 3),
        bursts or (4 if is_face else 2),
        Acquisition((2 if is_face else DEFAULT_FRAMES) if frames is None else frames, fps),
        drift,
        is_face if polarimetric is None else polarimetric,
        photos if is_face else 0,
    )
    load_weights_for(trait)
    people = dict.fromkeys(simulated_codes(seed, subjects), "")
    with adding_to(study, Origin.SIMULATED, tell) as opened:
        for number, code in enumerate(populate(opened, Recogniser(opened), people, each), 1):
            say(f"Simulated {code} ({number} of {subjects}).")


def import_(
    study: options.StudyPath,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where the files are.")],
    pattern: Annotated[
        str, Option(help=f"Such as '{{subject}}/{{session}}/*.csv'. Fields: {', '.join(FIELDS)}.")
    ],
    consent: options.Consent,
    trait: options.TraitChoice = Trait.PALM,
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
    false_colour: options.FalseColour = False,
    taken_with: options.TakenWith = None,
    json: options.Json = False,
) -> None:
    """Bring files into a study, and enrol those that pass the quality check."""
    reading = Reading(unit, scale, takes_colour=false_colour, camera=taken_with)
    until = consent_until and consent_until.date()
    if column and not metadata:
        raise ThermoguiError("--column is about a table. Give one with --metadata.")
    roles = _settle_columns(metadata, dict(map(_heading_and_role, column or ()))) if metadata else {}
    given = {Permission.BRING_BACK: bring_back, Permission.REPLACE: replace}
    allowed = [permission for permission in given if given[permission]]
    plan = ImportPlan(
        folder,
        pattern,
        consent,
        reading,
        trait,
        photos,
        metadata,
        until,
        dry_run,
        columns=roles,
        allowed=allowed,
    )
    fates = Counter[Fate]()
    with watched_job() as job:
        for item in import_folder(study, plan, job, tell):
            fates[item.fate] += 1
            if item.fate is Fate.REFUSED:
                complain(f"{item.path}: {item.detail}")
                continue
            keys = {
                "file": str(item.path),
                "subject": item.subject,
                "session": item.session,
                "fate": item.fate,
            }
            line = f"{item.path}: {item.subject}, {item.session}: {item.fate}. {item.detail}"
            hint = f" To import it all the same, give --{item.needs}." if item.needs else ""
            answer(json, keys | {"detail": item.detail + hint}, line.strip() + hint)
    if not json:
        if plan.unmatched:
            say(f"{len(plan.unmatched)} file(s) do not match the pattern, such as {plan.unmatched[0]}.")
        summary = ", ".join(f"{fates[fate]} {fate}" for fate in Fate)
        say(f"Dry run, nothing written: {summary}." if dry_run else f"{summary}.")
    if fates[Fate.REFUSED]:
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
