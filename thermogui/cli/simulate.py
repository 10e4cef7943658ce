"""Commands that work on simulated people."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from thermogui.cli import options
from thermogui.cli.identify import in_words
from thermogui.cli.output import print_note, print_result
from thermogui.cli.weights import load_weights_for
from thermogui.core.frames import DEFAULT_FPS, Origin, Trait
from thermogui.simulator.presets import Drift
from thermogui.simulator.traits import simulated
from thermogui.station.demo import Trial, run_demo
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.simulated import Population, populate, simulated_codes
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.opening import adding_to


class Shown(StrEnum):
    """What simulated people show at each visit."""

    PALM = "palm"
    FACE = "face"
    BOTH = "both"


def demo() -> None:
    """Enrol and identify simulated people in the terminal."""
    print_result("Everything here is simulated, and nothing is kept. People enrol, and return minutes later.")
    for step in run_demo():
        if isinstance(step, Trial):
            print_result(f"At the desk: {step.presented:<26} {in_words(step.decision)}")
        else:
            print_result(f"Enrolled both hands of {step}.")


def simulate(
    study: options.StudyPath,
    trait: Annotated[Shown, Option(help="What is recognised.")] = Shown.PALM,
    subjects: Annotated[int, Option(min=1, max=100_000, help="People.")] = 8,
    sessions: Annotated[
        int | None,
        Option(min=1, max=100, help="Two on one day, then every two weeks. [default: 3; faces alone 1]"),
    ] = None,
    bursts: Annotated[
        int | None,
        Option(min=1, max=100, help="In each session, and of each hand. [default: 2; faces alone 4]"),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**63, help="Another seed gives other people.")] = 0,
    drift: Annotated[
        Drift, Option("--drift", "--preset", help="How much a palm's heat changes between sessions.")
    ] = Drift.PAPER,
    frames: Annotated[int | None, Option(help="In a burst. [default: 10; faces 2]")] = None,
    fps: options.Fps = DEFAULT_FPS,
    polarimetric: Annotated[
        bool | None,
        Option("--polarimetric/--plain", help="Through the polarisers. [default: faces alone are]"),
    ] = None,
    photos: Annotated[int, Option(min=0, max=100, help="Of each face.")] = 1,
    compact: Annotated[
        bool, Option("--compact", help="Hands through a cheap camera: 160x120, 8 bits, uncalibrated.")
    ] = False,
) -> None:
    """Fill a study with simulated people."""
    traits = [Trait.PALM, Trait.FACE] if trait is Shown.BOTH else [Trait(trait)]
    usual = simulated(traits[0])
    is_polarimetric = usual.is_polarimetric if polarimetric is None else polarimetric
    sessions, bursts = sessions or usual.sessions, bursts or usual.bursts
    populations = []
    for one in traits:
        acquisition = Acquisition(simulated(one).frames if frames is None else frames, fps)
        populations.append(
            Population(one, sessions, bursts, acquisition, drift, is_polarimetric, photos, compact)
        )
    for one in traits:
        load_weights_for(one)
    people = dict.fromkeys(simulated_codes(seed, subjects), "")
    with adding_to(study, Origin.SIMULATED, print_note) as opened:
        for number, code in enumerate(populate(opened, Recogniser(opened), people, *populations), 1):
            print_result(f"Simulated {code} ({number} of {subjects}).")
