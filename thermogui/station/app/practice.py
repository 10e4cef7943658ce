"""A study of simulated people, to practise in."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin, Trait
from thermogui.core.jobs import Job
from thermogui.files.disk.staging import staged_folder
from thermogui.files.disk.user_folder import user_folder
from thermogui.simulator.presets import Drift
from thermogui.simulator.traits import simulated
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.simulated import SIMULATING, Population, populate, simulated_codes
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.traits import TRAITS
from thermogui.study.folder import Study, is_study, require_room_for_study
from thermogui.study.protocol import Protocol

BURSTS = 2
"""Of each hand or face, at each visit."""


@dataclass(frozen=True)
class PracticePlan:
    """Where a practice study goes, and what it holds."""

    root: Path
    traits: tuple[Trait, ...] = (Trait.PALM,)
    people: int = 8
    visits: int = 3

    @property
    def protocol(self) -> Protocol:
        """Return the protocol that its people have completed, so that a new person's visits are alike."""
        return Protocol(
            title="Practice",
            traits=list(self.traits),
            presentations=BURSTS,
            visits=self.visits,
            spacing_days=[0 if visit == 2 else 14 for visit in range(2, self.visits + 1)],
        )

    @property
    def bursts(self) -> int:
        return self.people * self.visits * BURSTS * len(self.protocol.steps(self.traits[0]))


def unused_practice_folder() -> Path:
    folders = (user_folder() / f"practice-{number}" for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def make_practice_study(plan: PracticePlan, job: Job) -> None:
    """Simulate a new study. It appears only once it is whole."""
    if is_study(plan.root):
        raise ThermoguiError(f"{plan.root}: is a study already. Name a new or empty folder.")
    require_room_for_study(plan.root)
    for trait in plan.traits:
        TRAITS[trait].prepare(job)
    with staged_folder(plan.root) as folder:
        study = Study.create(folder, Origin.SIMULATED)
        with study.writing():
            _fill(study, plan, job)


def _fill(study: Study, plan: PracticePlan, job: Job) -> None:
    with study.changing_manifest() as manifest:
        manifest.protocol = plan.protocol
    # Without polarisers, like the simulator that the study opens with.
    populations = [
        Population(trait, plan.visits, BURSTS, Acquisition(simulated(trait).frames), Drift.PAPER, photos=1)
        for trait in plan.traits
    ]
    people = dict.fromkeys(simulated_codes(0, plan.people), "")
    job.report(SIMULATING, 0, plan.people)
    list(populate(study, Recogniser(study), people, *populations, job=job))
