"""Taking bursts without the window."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from thermogui.cameras.feed import Ask, Feed
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst, Surface, Trait, now
from thermogui.core.jobs import Tell
from thermogui.core.words import counted
from thermogui.files import session_file
from thermogui.files.recording import require_new_hdf5
from thermogui.files.session_file import CaptureConditions
from thermogui.station.devices.factory import FIRST_DEMO_PERSON, Acquisition, CameraChoice
from thermogui.station.devices.simulator_control import SimulatorControl
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.gate import NotAdmittedError, check_quality, require_not_erased
from thermogui.station.enrolment.rescue import rescue
from thermogui.station.enrolment.waiting_room import current_visit, rest_due
from thermogui.station.live.analyser import LiveAnalyser
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Person, read_person
from thermogui.study.folder import Study
from thermogui.study.opening import adding_to, existing_study, surface_of
from thermogui.study.protocol import Step
from thermogui.study.records import Rest
from thermogui.study.sessions import StoredBurst

_TURNING_S = 15.0
_MAX_REST_MIN = 1440


def record(
    path: Path,
    choice: CameraChoice,
    acquisition: Acquisition,
    conditions: CaptureConditions,
    tell: Tell,
    ask: Ask,
) -> Burst:
    """Save one burst of whatever is in view."""
    require_new_hdf5(path)
    with Feed(choice.camera, ask) as feed:
        await_picture(feed, tell)
        if choice.is_simulator and conditions.surface is Surface.BACK:
            present_simulated(feed, FIRST_DEMO_PERSON, Step(Trait.PALM, surface=Surface.BACK))
        burst = feed.take_burst(acquisition.frames)
    session_file.write_burst(path, 1, burst, check_quality(burst, conditions).header)
    return burst


def capture(
    root: Path,
    intake: Intake,
    conditions: CaptureConditions,
    choice: CameraChoice,
    acquisition: Acquisition,
    *,
    bursts: int,
    wait_s: float,
    rested_min: float | None = None,
    tell: Tell,
    ask: Ask,
) -> Generator[StoredBurst, None, None]:
    """Add presentations to a person's session, and yield each once it is safe on disk.

    This waits for no acclimatisation. `rested_min` says how long the person has rested.
    """
    if rested_min is not None and not 0 <= rested_min <= _MAX_REST_MIN:
        raise ThermoguiError(f"A rest is 0 to {_MAX_REST_MIN} minutes, not {rested_min:g}.")
    if conditions.side and not conditions.trait.has_sides:
        raise ThermoguiError(f"A {conditions.trait} has no side to ask for.")
    known = existing_study(root, choice.origin)
    if known and choice.replays:
        require_not_erased(known, choice.recorded_bursts())
    surface = surface_of(known)
    choice.require_surface(surface)
    conditions = conditions.model_copy(update={"surface": surface})
    advice = TRAITS[conditions.trait].showing(surface).advice
    step = Step(conditions.trait, conditions.side, conditions.range_m, conditions.expression)
    if choice.replays is not None and choice.replays < bursts:
        tell(f"The replay holds {counted(choice.replays, 'presentation')}, and each counts once.")
        bursts = choice.replays
    with Feed(choice.camera, ask) as feed, closing(LiveAnalyser(feed, conditions.trait)) as analyser:
        await_picture(feed, tell)
        with (
            adding_to(root, choice.origin, tell) as study,
            closing(Enrolment(study, Recogniser(study), _going_on(study, intake, tell))) as enrolment,
        ):
            if choice.replays is None or rested_min is not None:  # nobody rests for a replay
                enrolment.rest = _rest_of(study, enrolment, rested_min, tell)
            simulation = study.manifest.simulation
            simulator = SimulatorControl(feed, surface, simulation) if choice.is_simulator else None
            last: int | None = None
            for turn in range(bursts):
                if simulator:
                    simulator.present(intake.code, step).result()
                    analyser.wait_for(lambda view: view.presentation is None, wait_s)
                elif choice.replays is None:
                    tell(f"{advice.withdraw} {advice.show} again." if turn else f"{advice.show}.")
                if choice.replays is None:
                    last = _next_presentation(analyser, last, wait_s)
                else:
                    _next_clip(analyser, turn)
                burst = feed.take_burst(acquisition.frames)
                try:
                    stored = enrolment.save(burst, conditions)
                except NotAdmittedError as error:
                    tell(str(error))
                except (ThermoguiError, OSError) as error:
                    rescued = rescue(study, intake.code, burst, conditions)
                    raise ThermoguiError(f"{explain(error)} {rescued}") from error
                else:
                    yield stored
            if enrolment.session.loose_files():  # they have left the waiting room
                with enrolment.session.changing_notes() as notes:
                    notes.is_unfinished = False


def await_picture(feed: Feed, tell: Tell) -> None:
    feed.wait_until_live()
    for note in feed.notes:
        tell(note)


def present_simulated(feed: Feed, person: str, step: Step) -> None:
    """Have the simulator, which starts with the first demo person's palm, show something else."""
    with closing(LiveAnalyser(feed, step.trait)) as analyser:
        SimulatorControl(feed, step.surface).present(person, step).result()
        analyser.wait_for(lambda view: view.presentation is None, _TURNING_S)
        analyser.wait_for(lambda view: view.is_ready, _TURNING_S)


def _on_record(study: Study, code: str) -> Person:
    return read_person(study, code) if code in study.codes() else Person(code)


def _going_on(study: Study, intake: Intake, tell: Tell) -> Intake:
    """Join a visit that the window began today. As two, its bursts would be compared across visits."""
    visit = current_visit(_on_record(study, intake.code), study.manifest.protocol)
    if intake.session or visit is None or visit.is_complete:
        return intake
    tell(f"Going on with {visit.session}, which is incomplete. For a new visit, name a session.")
    return replace(intake, session=visit.session)


def _rest_of(study: Study, enrolment: Enrolment, rested_min: float | None, tell: Tell) -> Rest | None:
    """Return the rest to record: as stated, by the waiting room's clock, or else as skipped."""
    person, session = _on_record(study, enrolment.intake.code), enrolment.session
    due = rest_due(person, session.name, study.manifest.protocol, anew=rested_min is not None)
    if rested_min is not None:
        rest = Rest(began_at=now(), asked_min=due.asked_min if due else 0.0, rested_min=rested_min)
    elif due is None:
        return None
    else:
        is_timed = due == session.notes().running_rest
        rest = due if is_timed else due.model_copy(update={"rested_min": 0.0})
    if rest.ended().is_skipped:
        hint = " If they have rested, say for how many minutes (--rested)." if rested_min is None else ""
        tell(f"The rest of {rest.asked_min:g} min is recorded as skipped.{hint}")
    return rest


def _next_presentation(analyser: LiveAnalyser, last: int | None, wait_s: float) -> int | None:
    """Wait for a good hand or face that is newly presented, and return its presentation's number.

    When the time is up, the burst shows what was there.
    """
    ready = analyser.wait_for(lambda view: view.is_ready and view.presentation != last, wait_s)
    view = ready or analyser.view
    return view.presentation if view else None


def _next_clip(analyser: LiveAnalyser, number: int) -> None:
    analyser.wait_for(lambda view: view.frame.clip is not None and view.frame.clip.number == number, math.inf)
