"""Simulated people: studies full of them, and the choice of who stands at the camera."""

import secrets
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from datetime import timedelta

from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.feed import Feed
from thermogui.core.frames import Side, now
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.files.session_file import Circumstances
from thermogui.simulator.camera import PRESENTATION
from thermogui.simulator.perfusion import Visit, room_k
from thermogui.simulator.presets import Drift
from thermogui.simulator.scene import Presentation, Trouble, render_burst
from thermogui.simulator.targets import Target
from thermogui.station.cameras import FIRST_DEMO_PERSON, Acquisition
from thermogui.station.enrolment import AlreadyStoredError, Enrolment, Intake
from thermogui.station.recogniser import Recogniser
from thermogui.study.folder import Study

CONSENT = "simulated person"
DEMO_PEOPLE = {f"demo-{number}": f"Simulated person {number}" for number in range(1, 5)}


def simulated_codes(seed: int, count: int) -> list[str]:
    """The code alone seeds a person, so the seed is part of it."""
    return [f"sim{seed}-{number:03d}" for number in range(1, count + 1)]


def populate(
    study: Study,
    recogniser: Recogniser,
    people: Mapping[str, str],
    *,
    sessions: int,
    bursts: int,
    acquisition: Acquisition,
    drift: Drift = Drift.MILD,
) -> Iterator[str]:
    """Enrol both hands of `people` (name by code), and yield each code as it is done.

    As in the hand paper, the second session is minutes after the first, and later ones two weeks apart.
    """
    visits = [Visit(14 * max(0, index - 1), index, drift) for index in range(sessions)]
    first_day = now() - timedelta(days=visits[-1].day, minutes=15 * sessions)
    for code, name in people.items():
        for visit in visits:
            enrolment = Enrolment(study, recogniser, Intake(code, CONSENT, name, f"visit{visit.session + 1}"))
            room_c = round(room_k(code, visit) - ZERO_CELSIUS_K, 1)
            for turn in range(2 * bursts):
                side, number = list(Side)[turn // bursts], turn % bursts
                burst = render_burst(
                    Presentation(code, side, visit, number), acquisition.frames, acquisition.fps
                )
                moment = first_day + timedelta(days=visit.day, minutes=15 * visit.session, seconds=10 * turn)
                try:
                    enrolment.save(
                        replace(burst, started_at=moment), Circumstances(side=side, room_temperature_c=room_c)
                    )
                except AlreadyStoredError:
                    continue
            enrolment.close()
        yield code


class Director:
    """Tells the live simulator who shows which hand. Each presentation is a new one."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._visit = Visit(session=1000 + secrets.randbits(32))
        self.presentation = Presentation(FIRST_DEMO_PERSON)

    def present(
        self, person: str | Target | None, side: Side, trouble: Trouble = Trouble.NONE
    ) -> Future[CameraInfo]:
        self.presentation = Presentation(person, side, self._visit, self.presentation.number + 1, trouble)
        return self._feed.adjust(PRESENTATION, self.presentation)


def new_stranger() -> str:
    """A person whom no study can hold, since this is no valid subject code."""
    return f"stranger/{secrets.token_hex(8)}"
