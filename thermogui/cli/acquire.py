"""Commands that take bursts and recordings from a camera."""

from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogui.cli import options
from thermogui.cli.attending import Attendant
from thermogui.cli.measure import Follow, RegionsFile, regions_from
from thermogui.cli.output import ask, emit, print_note, print_result
from thermogui.cli.trait_options import SurfaceChoice, TraitChoice
from thermogui.cli.weights import load_weights_for
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_FPS, DEFAULT_FRAMES, DEFAULT_TRAIT, Side, Surface, Trait
from thermogui.core.words import counted
from thermogui.files.kinds import HDF5_SUFFIXES
from thermogui.files.read_options import ReadOptions
from thermogui.files.regions import Region
from thermogui.files.session_file import CaptureConditions
from thermogui.station.devices.factory import Acquisition, CameraChoice, choose_camera
from thermogui.station.enrolment import headless
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.recording import RecordingRequest, record_person, record_to_file
from thermogui.station.live.measurer import trait_of
from thermogui.station.live.plan import RecordingPlan, Trigger
from thermogui.station.preferences import login_name
from thermogui.station.samples.stokes import calibration_in_words
from thermogui.study.protocol import as_number
from thermogui.study.sessions import StoredBurst


def record(
    out: Annotated[
        Path, Argument(metavar="OUT.h5", help="A file that does not exist yet; with --subject, a study.")
    ],
    camera: options.Camera,
    seconds: Annotated[float | None, Option(help="Record for this long.")] = None,
    until_stopped: Annotated[bool, Option("--until-stopped", help="Record until Ctrl+C.")] = False,
    frames: Annotated[int | None, Option(help=f"[default: a burst of {DEFAULT_FRAMES}]")] = None,
    fps: Annotated[float | None, Option(help=f"Below 1 for a time-lapse. [default: {DEFAULT_FPS}]")] = None,
    above: Annotated[str | None, Option(metavar="REGION=C", help="Start once a mean is above this.")] = None,
    below: Annotated[str | None, Option(metavar="REGION=C", help="Start once a mean is below this.")] = None,
    before: Annotated[float, Option(metavar="SECONDS", help="Keep this much from before that.")] = 0.0,
    regions: RegionsFile = None,
    follow: Follow = None,
    markers: Annotated[bool, Option("--markers", help="Each line of input drops a marker.")] = False,
    subject: Annotated[str | None, Option(metavar="CODE", help="Store it with this person.")] = None,
    consent: Annotated[str, Option(metavar="NOTE", help="How that person's consent was given.")] = "",
    consent_until: options.ConsentUntil = None,
    trait: TraitChoice = DEFAULT_TRAIT,
    surface: SurfaceChoice = None,
    operator: options.Operator = None,
    room_temperature: options.RoomTemperature = None,
    producer: options.Producer = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    contrast: options.Contrast = False,
    frame_axis: options.FrameAxisChoice = None,
) -> None:
    """Save one burst of whatever is in view, or a recording of any length."""
    read_options = ReadOptions(unit, scale, is_contrast=contrast, frame_axis=frame_axis)
    wanted = regions_from(regions, follow)
    is_open_ended = seconds is not None or until_stopped
    frames = DEFAULT_FRAMES if frames is None and not is_open_ended else frames
    plan = RecordingPlan(seconds, frames, fps, before, _trigger(above, below, wanted))
    intake = _person_recorded(out, subject, consent, consent_until)
    is_burst = plan.fits_a_burst and not (is_open_ended or wanted or markers or intake)
    burst_frames = frames if frames and is_burst else DEFAULT_FRAMES
    acquisition = Acquisition(burst_frames, plan.camera_fps or DEFAULT_FPS, read_options, producer)
    choice = _camera(camera, acquisition)
    shown = surface or (choice.recorded[0].surface if choice.recorded else Surface.PALM)
    conditions = CaptureConditions(
        trait=trait, surface=shown, operator=_operator(operator), room_temperature_c=room_temperature
    )
    if not is_burst:
        _record_long(out, intake, RecordingRequest(choice, plan, conditions, wanted), markers)
        return
    burst = headless.record(out, choice, acquisition, conditions, print_note, ask)
    saved = counted(len(burst), f"{burst.source.origin} frame")
    print_result(f"Saved {saved} to {out}.")
    if polarimetry := burst.source.polarimetry:
        rate = f"{1 / burst.interval_s:.2f} Stokes frames a second. " if burst.interval_s else ""
        print_result(rate + calibration_in_words(polarimetry))


def capture(
    study: options.StudyPath,
    subject: Annotated[str, Option(metavar="CODE", help="The person's code.")],
    consent: options.Consent,
    camera: options.Camera,
    trait: TraitChoice = DEFAULT_TRAIT,
    session: Annotated[
        str | None, Option(metavar="NAME", help="[default: the visit under way, or the next]")
    ] = None,
    name: Annotated[str, Option(help="Shown at the desk. Stored in subject.json alone.")] = "",
    side: Annotated[Side | None, Option(help="Refuse the other hand. [default: take either]")] = None,
    bursts: Annotated[int, Option(min=1, max=1000, help="Presentations to take.")] = 3,
    consent_until: options.ConsentUntil = None,
    wait: options.Wait = 15.0,
    rested: Annotated[
        float | None, Option(metavar="MINUTES", help="How long they have acclimatised. [default: not at all]")
    ] = None,
    frames: options.Frames = DEFAULT_FRAMES,
    fps: options.Fps = DEFAULT_FPS,
    operator: options.Operator = None,
    room_temperature: options.RoomTemperature = None,
    producer: options.Producer = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    contrast: options.Contrast = False,
    frame_axis: options.FrameAxisChoice = None,
    json: options.Json = False,
) -> None:
    """Add a person's presentations to a study, and enrol those that pass the quality check."""
    read_options = ReadOptions(unit, scale, is_contrast=contrast, frame_axis=frame_axis)
    acquisition = Acquisition(frames, fps, read_options, producer)
    intake = Intake(subject, consent, name, session, consent_until.date() if consent_until else None)
    load_weights_for(trait)
    conditions = CaptureConditions(
        trait=trait, side=side, operator=_operator(operator), room_temperature_c=room_temperature
    )
    choice = _camera(camera, acquisition)
    saved = headless.capture(
        study,
        intake,
        conditions,
        choice,
        acquisition,
        bursts=bursts,
        wait_s=wait,
        rested_min=rested,
        tell=print_note,
        ask=ask,
    )
    with closing(saved):
        for stored in saved:
            _print_burst(stored, trait, json)


def _person_recorded(out: Path, subject: str | None, consent: str, until: datetime | None) -> Intake | None:
    if subject is None:
        if consent or until:
            raise ThermoguiError("A file keeps no consent. Give a study and --subject, or leave it out.")
        return None
    if out.suffix.lower() in HDF5_SUFFIXES and not out.is_dir():
        raise ThermoguiError(f"{out}: with --subject, give a study's folder instead of a file.")
    return Intake(subject, consent, consent_until=until.date() if until else None)


def _trigger(above: str | None, below: str | None, regions: tuple[Region, ...]) -> Trigger | None:
    if above and below:
        raise ThermoguiError("Give --above or --below, not both.")
    if (text := above or below) is None:
        return None
    name, _, degrees = text.rpartition("=")
    if not name.strip() or (celsius := as_number(degrees.strip())) is None:
        raise ThermoguiError(f"{text[:40]!r} is not a region and degrees C, such as palm=30.")
    region = next((one for one in regions if one.name == name.strip()), None)
    if region is None:
        raise ThermoguiError(f"No region is called {name[:40]!r}. Give it with --regions or --follow.")
    return Trigger(region, above is not None, celsius)


def _record_long(out: Path, intake: Intake | None, request: RecordingRequest, takes_markers: bool) -> None:
    if (trigger := request.plan.trigger) and trigger.region.follows:
        load_weights_for(trait_of(trigger.region.follows))
    attend = Attendant(takes_markers=takes_markers)
    if intake:
        recorded = record_person(out, intake, request, print_note, attend)
    else:
        recorded = record_to_file(out, request, print_note, attend)
    if recorded.fault or not recorded.frames:
        raise ThermoguiError(recorded.in_words())
    print_result(recorded.in_words())


def _print_burst(stored: StoredBurst, trait: Trait, as_json: bool) -> None:
    header, session = stored.header, stored.session
    keys = {
        "subject": session.subject,
        "session": session.name,
        "burst": stored.number,
        "accepted": header.accepted,
        "reasons": [header.rejection] if header.rejection else [],
        "side": header.side,
    }
    shown = trait.in_words(header.surface, header.side)
    outcome = f"rejected. {header.rejection.advice}" if header.rejection else f"{shown} enrolled."
    emit(as_json, keys, f"{session.subject}, {session.name}, burst {stored.number}: {outcome}")


def _camera(spec: str, acquisition: Acquisition) -> CameraChoice:
    choice = choose_camera(spec, acquisition)
    for note in choice.notes:
        print_note(note)
    return choice


def _operator(given: str | None) -> str:
    return login_name() if given is None else given
