"""The choice of who stands at the simulated camera."""

import secrets
from concurrent.futures import Future

from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.feed import Feed
from thermogui.core.frames import NEUTRAL, Side, Trait
from thermogui.simulator.camera import PRESENTATION
from thermogui.simulator.faces.scene import RANGES_M, FaceTrouble, Sitting
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.rendering import Shown
from thermogui.simulator.scene import Presentation, Trouble
from thermogui.simulator.targets import Target
from thermogui.station.devices.factory import FIRST_DEMO_PERSON
from thermogui.study.protocol import Step


class SimulatorControl:
    """Tells the live simulator who shows what. Each presentation is a new one."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._visit = Visit(session=1000 + secrets.randbits(32))
        self.shown: Shown = Presentation(FIRST_DEMO_PERSON)

    def present(
        self, person: str | Target | None, step: Step | None = None, trouble: str = Trouble.NONE
    ) -> Future[CameraInfo]:
        """A trouble that does not apply to the step's trait is left out."""
        step, number = step or Step(Trait.PALM), self.shown.number + 1
        if step.trait is Trait.FACE and isinstance(person, str):
            is_speaking = step.expression not in ("", NEUTRAL)
            wrong = FaceTrouble(trouble) if trouble in list(FaceTrouble) else FaceTrouble.NONE
            self.shown = Sitting(person, self._visit, number, step.range_m or RANGES_M[0], is_speaking, wrong)
        else:
            amiss = Trouble(trouble) if trouble in list(Trouble) else Trouble.NONE
            self.shown = Presentation(person, step.side or Side.LEFT, self._visit, number, amiss)
        return self._feed.adjust(PRESENTATION, self.shown)


def new_stranger() -> str:
    """A person whom no study can hold, since this is no valid subject code."""
    return f"stranger/{secrets.token_hex(8)}"
