"""Commands that fill a study from files, or from the simulator."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from thermogui.cli import options
from thermogui.cli.examine import in_words
from thermogui.cli.output import answer, complain, say, tell
from thermogui.core.frames import DEFAULT_FPS, DEFAULT_FRAMES, Origin, Trait
from thermogui.files.recording import Reading
from thermogui.simulator.presets import Drift
from thermogui.station.cameras import Acquisition
from thermogui.station.demo import Trial, run_demo
from thermogui.station.importing import Fate, import_folder
from thermogui.station.recogniser import Recogniser
from thermogui.station.simulation import populate, simulated_codes
from thermogui.station.studies import adding_to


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
    sessions: Annotated[int, Option(min=1, max=100, help="Two on one day, then every two weeks.")] = 3,
    bursts: Annotated[int, Option(min=1, max=100, help="Of each hand in each session.")] = 2,
    seed: Annotated[int, Option(min=0, max=2**63, help="Another seed gives other people.")] = 0,
    drift: Annotated[
        Drift, Option("--drift", "--preset", help="How much the heat pattern changes between sessions.")
    ] = Drift.PAPER,
    frames: options.Frames = DEFAULT_FRAMES,
    fps: options.Fps = DEFAULT_FPS,
) -> None:
    """Fill a study with simulated people."""
    acquisition = Acquisition(frames, fps)
    people = dict.fromkeys(simulated_codes(seed, subjects), "")
    with adding_to(study, Origin.SIMULATED, tell) as opened:
        done = populate(
            opened,
            Recogniser(opened),
            people,
            sessions=sessions,
            bursts=bursts,
            acquisition=acquisition,
            drift=drift,
        )
        for number, code in enumerate(done, 1):
            say(f"Simulated {code} ({number} of {subjects}).")


def import_(
    study: options.StudyPath,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Where the files are.")],
    pattern: Annotated[str, Option(help="Such as '{subject}/{session}/*.csv'; also {side}, ** and ?.")],
    consent: options.Consent,
    trait: options.TraitChoice = Trait.PALM,
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would happen, and write nothing.")] = False,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    json: options.Json = False,
) -> None:
    """Bring files into a study, and enrol those that pass the quality check."""
    fates = Counter[Fate]()
    for item in import_folder(
        study, folder, pattern, consent, Reading(unit, scale), dry_run=dry_run, tell=tell
    ):
        fates[item.fate] += 1
        if item.fate is Fate.REFUSED:
            complain(f"{item.path}: {item.detail}")
            continue
        keys = {"file": str(item.path), "subject": item.subject, "session": item.session, "fate": item.fate}
        line = f"{item.path}: {item.subject}, {item.session}: {item.fate}. {item.detail}"
        answer(json, keys | {"detail": item.detail}, line.strip())
    if not json:
        summary = ", ".join(f"{fates[fate]} {fate}" for fate in Fate)
        say(f"Dry run, nothing written: {summary}." if dry_run else f"{summary}.")
    if fates[Fate.REFUSED]:
        raise Exit(1)
