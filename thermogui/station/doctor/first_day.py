"""The first-day check of a camera, which needs only a wall and a hand. It keeps no picture."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from thermogui.cameras.camera import SHUTTER
from thermogui.cameras.feed import PACKET_LOSS, Feed
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame, Side, Trait
from thermogui.core.jobs import Tell
from thermogui.core.radiometry import LIVING_SKIN_K, ZERO_CELSIUS_K
from thermogui.palm.locating.shape import Palm
from thermogui.station.devices.factory import FIRST_DEMO_PERSON
from thermogui.station.devices.simulator_control import SimulatorControl
from thermogui.station.samples.traits import TRAITS
from thermogui.study.protocol import Step

AT_THE_WALL = "Point the camera at a plain indoor wall, and stay out of the picture."
WITH_A_HAND = "Hold your RIGHT hand in front of the wall, palm to the camera, fingers spread."

_PATIENCE_S = 30.0
_FRAMES = 12
_AGREEING_FRAMES = 3
_EVEN_WALL_K = 3.0
_ROOM_C = (10.0, 35.0)
_RATE_TOLERANCE = 0.2  # a camera's nearest rate is taken as it is: 7.5 Hz for 6.3
_MAX_LOST_SHARE = 0.1
_MAX_NOISE_K = 0.15  # three times the 50 mK that such cameras are sold with
_MAX_SHUTTER_STEP_K = 1.0


class Verdict(StrEnum):
    """How one part of the check went."""

    PASSED = "passed"
    FAILED = "FAILED"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Finding:
    """One part of the check, with its figure and, where it failed, what to do."""

    topic: str
    verdict: Verdict
    text: str

    @classmethod
    def of(cls, topic: str, is_sound: bool, text: str, remedy: str) -> "Finding":
        return (
            cls(topic, Verdict.PASSED, text) if is_sound else cls(topic, Verdict.FAILED, f"{text} {remedy}")
        )

    def __str__(self) -> str:
        return f"{self.topic}: {self.verdict}. {self.text}"


def check_camera(feed: Feed, tell: Tell, simulator: SimulatorControl | None = None) -> Iterator[Finding]:
    """Yield the findings as they come. It says what to do, and sees for itself when that is done."""
    if feed.wait_until_live().source.polarimetry:
        raise ThermoguiError("The first-day check is for a plain camera, without a polariser.")
    tell(AT_THE_WALL)
    if simulator:  # a simulated operator does as told
        simulator.present(None).result()
    is_wall = _await(feed, _shows_a_wall)
    before = feed.status
    began_s = time.monotonic()
    wall = feed.take_burst(_FRAMES)
    missing = feed.status.lost + feed.status.incomplete - before.lost - before.incomplete
    assert before.info
    yield _rate(wall, 1 / before.info.interval_s)
    yield _loss(wall, missing, time.monotonic() - began_s)
    yield _noise(wall)
    yield _wall_temperature(wall, is_plain=is_wall)
    yield _shutter(feed, wall)
    tell(WITH_A_HAND)
    if simulator:
        simulator.present(FIRST_DEMO_PERSON, Step(Trait.PALM, Side.RIGHT)).result()
    yield from _hand(feed)


def _await(feed: Feed, is_wanted: Callable[[Frame], bool]) -> bool:
    """Return whether a frame as wanted came in time."""
    deadline_s, status, seen = time.monotonic() + _PATIENCE_S, feed.status, feed.status.frame
    while time.monotonic() < deadline_s:
        status = feed.next_status(status, 0.2)
        if status.has_failed:
            raise ThermoguiError(status.problem)
        if status.frame and status.frame is not seen:
            seen = status.frame
            if not seen.fault and is_wanted(seen):
                return True
    return False


def _shows_a_wall(frame: Frame) -> bool:
    if frame.source.calibration:
        return bool(np.ptp(np.percentile(frame.values(), [5, 95])) < _EVEN_WALL_K)
    return TRAITS[Trait.PALM].locate(frame).found is None


def _rate(wall: Burst, wanted_hz: float) -> Finding:
    rate_hz = (len(wall) - 1) / max(np.ptp(wall.timestamps_s), 1e-9)
    text = f"{rate_hz:.2f} frames a second, for {wanted_hz:.2f} asked."
    remedy = "Choose a rate that the camera has, and see that nothing outside triggers it."
    return Finding.of("Rate", abs(rate_hz / wanted_hz - 1) <= _RATE_TOLERANCE, text, remedy)


def _loss(wall: Burst, missing: int, elapsed_s: float) -> Finding:
    # The ids count every frame that the camera sent, of which a burst may pick only some.
    sent_hz = np.median(np.diff(wall.frame_ids)) / (wall.interval_s or 1.0)
    sent = max(round(sent_hz * elapsed_s), len(wall) + missing)
    text = f"{missing} of about {sent} frames were lost or incomplete."
    return Finding.of("Loss", missing <= _MAX_LOST_SHARE * sent, text, PACKET_LOSS)


def _noise(wall: Burst) -> Finding:
    values = np.stack([wall.frame(index).values() for index in range(len(wall))])
    values -= values.mean(axis=(1, 2), keepdims=True)  # a drift of the whole picture is no noise
    noise = float(np.median(values.std(axis=0, ddof=1)))
    if not wall.source.calibration:
        return Finding(
            "Noise", Verdict.NOT_CHECKED, f"{noise:.1f} counts, which cannot be judged without degrees."
        )
    remedy = "That hides a palm's pattern. Let the camera warm up, and use its narrowest range."
    return Finding.of("Noise", noise <= _MAX_NOISE_K, f"{1000 * noise:.0f} mK from frame to frame.", remedy)


def _wall_temperature(wall: Burst, *, is_plain: bool) -> Finding:
    if not wall.source.calibration:
        return Finding("Wall", Verdict.NOT_CHECKED, "The camera gives no degrees.")
    wall_c, (low_c, high_c) = _median(wall), _ROOM_C
    is_plausible = low_c <= wall_c <= high_c
    if is_plausible and not is_plain:  # a wrong scale, though, can be just why no wall looked plain
        return Finding("Wall", Verdict.NOT_CHECKED, "No plain wall was seen.")
    remedy = f"A room is {low_c:g} to {high_c:g} C. Check the scale, the range and the object parameters."
    return Finding.of("Wall", is_plausible, f"It reads {wall_c:.1f} C.", remedy)


def _shutter(feed: Feed, wall: Burst) -> Finding:
    before, began_s = feed.status, time.monotonic()
    if not (before.info and any(control.key == SHUTTER for control in before.info.controls)):
        return Finding("Shutter", Verdict.NOT_CHECKED, "The camera takes no command to correct itself.")
    try:
        feed.adjust(SHUTTER, None).result()
        after = feed.take_burst(2)
    except ThermoguiError as error:
        return Finding("Shutter", Verdict.FAILED, str(error))
    if feed.status.held == before.held:
        return Finding(
            "Shutter", Verdict.NOT_CHECKED, "The picture never paused. Listen for the shutter's click."
        )
    text = f"The picture was live again within {time.monotonic() - began_s:.1f} s."
    if not (wall.source.calibration and after.source.calibration):
        return Finding("Shutter", Verdict.PASSED, text)
    step_k = _median(after) - _median(wall)
    remedy = "The camera is still warming up, or its shutter sticks. Check again in half an hour."
    text = f"{text} The wall moved by {step_k:+z.2f} K."
    return Finding.of("Shutter", abs(step_k) <= _MAX_SHUTTER_STEP_K, text, remedy)


def _hand(feed: Feed) -> Iterator[Finding]:
    seen: list[tuple[Frame, Palm]] = []

    def is_steady(frame: Frame) -> bool:
        # By contrast alone, or temperatures that are far out would hide the hand that shows it.
        detection = TRAITS[Trait.PALM].locate(replace(frame, source=replace(frame.source, calibration=None)))
        if detection.found and not detection.rejection:
            seen.append((frame, detection.found))
        sides = [palm.side for _, palm in seen[-_AGREEING_FRAMES:]]
        return len(sides) == _AGREEING_FRAMES and len(set(sides)) == 1

    if not _await(feed, is_steady):
        for topic in ("Hand", "Mirroring"):
            yield Finding(topic, Verdict.NOT_CHECKED, "No open, sharp hand was seen.")
        return
    frame, palm = seen[-1]
    yield _hand_temperature(frame, palm)
    if palm.side is Side.RIGHT:
        yield Finding("Mirroring", Verdict.PASSED, "The right palm is seen as a right one.")
    else:
        remedy = "If it was the right palm, the picture is mirrored: set mirrored in a rig file."
        yield Finding("Mirroring", Verdict.FAILED, f"The hand is seen as a left palm. {remedy}")


def _hand_temperature(frame: Frame, palm: Palm) -> Finding:
    if not frame.source.calibration:
        return Finding("Hand", Verdict.NOT_CHECKED, "The camera gives no degrees.")
    rows, columns = np.indices(frame.counts.shape)
    is_palm = np.hypot(columns - palm.centre[0], rows - palm.centre[1]) < palm.size_px / 2
    palm_c = float(np.median(frame.values()[is_palm]))
    low_c, high_c = (kelvin - ZERO_CELSIUS_K for kelvin in LIVING_SKIN_K)
    # Not the figure itself, which is about a person.
    place = "below" if palm_c < low_c else "above" if palm_c > high_c else "within"
    text = f"It reads {place} the {low_c:.0f} to {high_c:.0f} C of living skin."
    return Finding.of("Hand", place == "within", text, "Check the range, the lens and the object parameters.")


def _median(burst: Burst) -> float:
    return float(np.median(burst.frame(len(burst) - 1).values()))
