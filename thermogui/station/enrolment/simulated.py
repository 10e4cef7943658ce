"""Studies full of simulated people."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from itertools import islice
from typing import Literal

from thermogui.core.ahead import map_ahead
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Origin, Surface, Trait, now
from thermogui.core.jobs import Job
from thermogui.core.polarisation import BlackbodyCalibration, Layout, Polarimetry
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.files.photos import Photo
from thermogui.files.session_file import CaptureConditions
from thermogui.simulator.compact_camera import through_compact_camera
from thermogui.simulator.faces.scene import Sitting, render_photo
from thermogui.simulator.filters import SWEEP_DEG
from thermogui.simulator.perfusion import Visit, room_k
from thermogui.simulator.polarimeter import render_polarised, simulated_blackbodies
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import Shown, render_burst
from thermogui.simulator.traits import simulated
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.gate import CheckedBurst, Gate, NotAdmittedError
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study
from thermogui.study.records import Simulation
from thermogui.study.roster import SIMULATED_CONSENT

DEMO_PEOPLE = {f"demo-{number}": f"Simulated person {number}" for number in range(1, 5)}
SIMULATING = "Simulating people"
_SWEEP = Polarimetry(Layout.SWEEP, SWEEP_DEG)


@dataclass(frozen=True)
class Population:
    """What each simulated person gives."""

    trait: Trait
    sessions: int
    bursts: int
    """In each session, and for palms of each hand."""
    acquisition: Acquisition
    drift: Drift = Drift.MILD
    is_polarimetric: bool = False
    photos: int = 0
    is_compact: bool = False
    """Taken by the cheap camera."""

    def __post_init__(self) -> None:
        if self.is_compact and not self.trait.has_sides:
            raise ThermoguiError(f"--compact is for hands, and cannot show a {self.trait}.")
        if self.is_compact and self.is_polarimetric:
            raise ThermoguiError("--compact has no polarisers, so it cannot go with --polarimetric.")


@dataclass(frozen=True)
class _Turn:
    """One presentation of a visit."""

    code: str
    population: Population
    shown: Shown
    conditions: CaptureConditions
    moment: datetime


def simulated_codes(seed: int, count: int) -> list[str]:
    """Return the codes of simulated people. The code alone seeds a person, so the seed is part of it."""
    return [f"sim{seed}-{number:03d}" for number in range(1, count + 1)]


def simulated_photo(person: str, number: int = 0) -> Photo:
    return Photo(render_photo(Sitting(person, number=number)), Origin.SIMULATED)


def populate(
    study: Study,
    recogniser: Recogniser,
    people: Mapping[str, str],
    each: Population,
    *also: Population,
    job: Job | None = None,
) -> Generator[str, None, None]:
    """Enrol `people` (name by code), and yield each code as it is done. `also` adds traits to each visit.

    As in the hand paper, the second session is minutes after the first, and later ones two weeks apart.
    """
    visits = [Visit(14 * max(0, index - 1), index, each.drift) for index in range(each.sessions)]
    first_day = now() - timedelta(days=visits[-1].day, minutes=15 * each.sessions)
    photos = max(one.photos if TRAITS[one.trait].takes_photos else 0 for one in (each, *also))
    gate = Gate(read_catalogue(study).people.values())
    _record_simulation(study, visits[-1])
    if any(one.is_polarimetric for one in (each, *also)):
        _blackbodies()  # before the threads start, or each would make a calibration of its own

    def turns_of(code: str, visit: Visit) -> list[_Turn]:
        began_at = first_day + timedelta(days=visit.day, minutes=15 * visit.session)
        return _turns(code, visit, (each, *also), study.surface, began_at)

    def admitted(turn: _Turn) -> CheckedBurst | None:
        with suppress(NotAdmittedError):
            return gate.admit(turn.code, _rendered(turn), turn.conditions).with_templates()
        return None

    every_turn = (turn for code in people for visit in visits for turn in turns_of(code, visit))
    with closing(map_ahead(admitted, every_turn)) as bursts:
        for done, (code, name) in enumerate(people.items()):
            for visit in visits:
                intake = Intake(code, SIMULATED_CONSENT, name, f"visit{visit.session + 1}")
                with closing(Enrolment(study, recogniser, intake, gate)) as enrolment:
                    for number in range(photos if visit is visits[0] else 0):
                        with suppress(NotAdmittedError):
                            enrolment.save_photo(simulated_photo(code, number))
                    for burst in filter(None, islice(bursts, len(turns_of(code, visit)))):
                        if job:  # at each burst, since one person can take a minute
                            job.report(SIMULATING, done, len(people))
                        enrolment.store(burst)
            yield code


def _record_simulation(study: Study, last: Visit) -> None:
    """Tell the live simulator how these people change. Of several kinds, it takes the harder."""
    known = study.manifest.simulation or Simulation()
    drift: Literal["mild", "paper"] = "paper" if Drift.PAPER in (last.drift, known.drift) else "mild"
    if (simulation := Simulation(drift=drift, last_day=max(last.day, known.last_day))) != known:
        with study.changing_manifest() as manifest:
            manifest.simulation = simulation


def _turns(
    code: str, visit: Visit, populations: Sequence[Population], surface: Surface, began_at: datetime
) -> list[_Turn]:
    room_c = round(room_k(code, visit) - ZERO_CELSIUS_K, 1)
    turns: list[_Turn] = []
    for each in populations:
        trait = simulated(each.trait)
        for usual, number in trait.schedule(each.bursts):
            step = replace(usual, surface=surface)
            conditions = CaptureConditions(**vars(step), room_temperature_c=room_c)
            moment = began_at + timedelta(seconds=10 * len(turns))
            turns.append(_Turn(code, each, trait.show(code, step, visit, number, ""), conditions, moment))
    return turns


def _rendered(turn: _Turn) -> Burst:
    each, frames = turn.population, turn.population.acquisition.frames
    if each.is_polarimetric:
        burst = render_polarised(turn.shown, replace(_SWEEP, blackbodies=_blackbodies()), frames)
    else:
        burst = render_burst(turn.shown, frames, each.acquisition.fps)
    return replace(through_compact_camera(burst) if each.is_compact else burst, started_at=turn.moment)


@cache
def _blackbodies() -> BlackbodyCalibration:
    return simulated_blackbodies(_SWEEP)
