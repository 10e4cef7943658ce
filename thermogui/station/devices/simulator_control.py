"""The choice of who stands at the simulated camera."""

import secrets
from concurrent.futures import Future
from dataclasses import replace

from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.feed import Feed
from thermogui.core.frames import DEFAULT_TRAIT, Surface
from thermogui.simulator.camera import PRESENTATION
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.rendering import Shown
from thermogui.simulator.scene import Presentation, Trouble
from thermogui.simulator.targets import Target
from thermogui.simulator.traits import show_hand, simulated
from thermogui.station.devices.factory import FIRST_DEMO_PERSON
from thermogui.study.protocol import Step


class SimulatorControl:
    """Tells the live simulator who shows what. Each presentation is a new one."""

    def __init__(self, feed: Feed, surface: Surface = Surface.PALM) -> None:
        self._feed = feed
        self.surface = surface
        self._visit = Visit(session=1000 + secrets.randbits(32))
        self.shown: Shown = Presentation(FIRST_DEMO_PERSON)
        self.step = Step(DEFAULT_TRAIT)

    def present(
        self, person: str | Target | None, step: Step | None = None, trouble: str = Trouble.NONE
    ) -> Future[CameraInfo]:
        """Show the camera a person or a target. A trouble that does not apply to the trait is left out."""
        self.step = replace(step or Step(DEFAULT_TRAIT), surface=self.surface)
        number = self.shown.number + 1
        if isinstance(person, str):
            self.shown = simulated(self.step.trait).show(person, self.step, self._visit, number, trouble)
        else:
            self.shown = show_hand(person, self.step, self._visit, number, trouble)
        return self._feed.adjust(PRESENTATION, self.shown)


def new_stranger() -> str:
    """Return a person whom no study can hold, since this is not a valid subject code."""
    return f"stranger/{secrets.token_hex(8)}"
