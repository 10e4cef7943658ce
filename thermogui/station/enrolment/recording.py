"""Recording without the window, and what a person's recording requires anywhere."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from thermogui.cameras.feed import Feed
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import DEFAULT_TRAIT
from thermogui.core.jobs import Tell
from thermogui.files.disk.atomic import make_private_folder
from thermogui.files.recording import require_new_hdf5
from thermogui.files.regions import Region
from thermogui.files.session_file import CaptureConditions
from thermogui.station.devices.factory import FIRST_DEMO_PERSON, CameraChoice
from thermogui.station.enrolment.enrolment import Intake, consent_for, consent_on_record
from thermogui.station.enrolment.gate import require_not_erased
from thermogui.station.enrolment.headless import await_picture, present_simulated
from thermogui.station.live.plan import RecordingPlan
from thermogui.station.live.recorder import Recorded, Recorder
from thermogui.study.folder import Study
from thermogui.study.opening import adding_to, existing_study
from thermogui.study.protocol import Step
from thermogui.study.recordings import FOLDER, StoredRecording, new_recording
from thermogui.study.records import Consent


@dataclass(frozen=True)
class RecordingRequest:
    """What to record, and what is stored with it."""

    choice: CameraChoice
    plan: RecordingPlan
    conditions: CaptureConditions
    regions: tuple[Region, ...]


Attend = Callable[[Feed, Recorder], None]
"""A callback that is polled while a recording runs, to show its progress and to pass on markers."""


def require_consent(study: Study, code: str) -> None:
    study.require_present()
    study.require_subject(code)
    consent_on_record(study, code)
    if (subject := study.subject(code)).has_expired:
        raise ThermoguiError(f"The consent of {code} ended on {subject.consent_until}. Renew it first.")


def prepare_for(study: Study, code: str) -> None:
    require_consent(study, code)
    make_private_folder(study.subject_folder(code) / FOLDER)


def admit(study: Study, intake: Intake) -> None:
    """Record the consent of someone who is to be recorded."""
    study.require_present()
    study.record_consent(intake.code, intake.name.strip(), _consent_to_record(study, intake))


def _consent_to_record(study: Study, intake: Intake) -> Consent:
    study.session(intake.code, None)  # refuses a code that differs from another only in case
    return consent_for(study, intake)


def keep(stored: StoredRecording, recorded: Recorded) -> Recorded:
    """Finish a person's recording. Where that fails it stays whole, for the next writer to finish."""
    if not recorded.frames:
        return recorded
    try:
        return replace(recorded, path=stored.finish().path)
    except OSError as error:
        return replace(recorded, fault=recorded.fault or explain(error))


def record_to_file(path: Path, request: RecordingRequest, tell: Tell, attend: Attend) -> Recorded:
    require_new_hdf5(path)
    with _streaming(request, tell) as feed:
        return _attended(feed, path, request, attend, lambda: require_new_hdf5(path))


def record_person(
    root: Path, intake: Intake, request: RecordingRequest, tell: Tell, attend: Attend
) -> Recorded:
    if known := existing_study(root, request.choice.origin):
        _consent_to_record(known, intake)  # before the camera is opened
        if request.choice.replays:
            require_not_erased(known, request.choice.recorded_bursts())
    with (
        _streaming(request, tell, intake.code) as feed,
        adding_to(root, request.choice.origin, tell) as study,
    ):
        stored = new_recording(study.subject_folder(intake.code))

        def prepare() -> None:
            admit(study, intake)
            prepare_for(study, intake.code)

        return keep(stored, _attended(feed, stored.path, request, attend, prepare))


@contextmanager
def _streaming(request: RecordingRequest, tell: Tell, person: str = FIRST_DEMO_PERSON) -> Iterator[Feed]:
    conditions = request.conditions
    with Feed(request.choice.camera, is_recorded=request.choice.replays is not None) as feed:
        feed.reel.keep_s = request.plan.before_s
        await_picture(feed, tell)
        step = Step(conditions.trait, surface=conditions.surface)
        if request.choice.is_simulator and (person, step) != (FIRST_DEMO_PERSON, Step(DEFAULT_TRAIT)):
            present_simulated(feed, person, step)
        yield feed


def _attended(
    feed: Feed, path: Path, request: RecordingRequest, attend: Attend, prepare: Callable[[], object]
) -> Recorded:
    """Record until the plan ends it, or Ctrl+C does."""
    recorder = Recorder(feed, path, request.plan, request.conditions, request.regions, prepare)
    ended = Event()
    recorder.done.add_done_callback(lambda _: ended.set())
    with closing(recorder), suppress(KeyboardInterrupt):
        # Ctrl+C inside a `wait` can leave its lock held, and the recorder would then never finish.
        while not ended.is_set():
            attend(feed, recorder)
            time.sleep(0.05)
    return recorder.done.result()
