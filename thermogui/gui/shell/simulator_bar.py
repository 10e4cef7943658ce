"""Choosing who stands at the simulated camera, and what goes wrong."""

from PySide6.QtWidgets import QFrame

from thermogui.gui.widgets.builders import STRETCH, button, choice, label, row
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.simulator.rendering import Shown
from thermogui.simulator.targets import Blackbody, Sphere, Target
from thermogui.simulator.traits import POSES, simulated
from thermogui.station.app.station import Station
from thermogui.station.devices.simulator_control import TIMES_SINCE, SimulatorControl, new_stranger
from thermogui.study.catalogue import Catalogue

STRANGER, NOBODY = "A stranger", "Nobody"


class SimulatorBar(QFrame):
    """A strip that chooses the simulated person, what they show, a fault, and how long it has been."""

    def __init__(self, station: Station, simulator: SimulatorControl, futures: FutureDispatcher) -> None:
        super().__init__()
        self.setObjectName("header")
        self._station = station
        self._simulator = simulator
        self._futures = futures
        self._shown: tuple[Catalogue, Shown] | None = None
        self._stranger = new_stranger()
        self.person = choice("At the camera")
        self.step = choice("What they show")
        self.trouble = choice("What goes wrong")
        self.since = choice("Since enrolment", TIMES_SINCE)
        self.since.activated.connect(self._let_time_pass)
        self.person.setMinimumWidth(220)
        self.step.setMinimumWidth(130)
        self.trouble.setMinimumWidth(140)
        self.person.activated.connect(self._next_person)
        self.step.activated.connect(self._present)
        self.trouble.activated.connect(self._present)
        self.again = button("Present again", self._present, "small")
        who = label("At the camera", "muted"), self.person, self.step
        trouble = label("What goes wrong", "muted"), self.trouble
        since = label("Since enrolment", "muted"), self.since
        self.setLayout(row(*who, *trouble, *since, self.again, STRETCH, margin=(16, 4, 16, 4)))

    def refresh(self) -> None:
        catalogue, now = state = self._station.catalogue, self._simulator.shown
        if self._shown and all(before is after for before, after in zip(self._shown, state, strict=True)):
            return
        self._shown = state
        choices: dict[str | Target | None, str] = {code: one.label for code, one in catalogue.people.items()}
        choices |= {self._stranger: STRANGER, None: NOBODY}
        choices |= {Sphere(): "A sphere at 34 °C", Blackbody(30): "A blackbody at 30 °C"}
        choices.setdefault(now.person, now.person if isinstance(now.person, str) else "A blackbody")
        for combo in (self.person, self.step, self.trouble):
            combo.clear()
        for person, text in choices.items():
            self.person.addItem(text, person)
        step = self._simulator.step
        self.trouble.addItems(simulated(step.trait).troubles)
        self.step.addItems(list(POSES))
        alike = [text for text, pose in POSES.items() if pose.trait is step.trait]
        same = [
            text for text in alike if (POSES[text].side, POSES[text].range_m) == (step.side, step.range_m)
        ]
        self.step.setCurrentText((same or alike)[0])
        self.person.setCurrentIndex(list(choices).index(now.person))
        self.trouble.setCurrentText(now.trouble)

    def _let_time_pass(self) -> None:
        self._simulator.begin_visit(TIMES_SINCE[self.since.currentText()])
        self._present()

    def _next_person(self) -> None:
        if self.person.currentData() == self._stranger:
            self._stranger = new_stranger()
            self.person.setItemData(self.person.currentIndex(), self._stranger)
        self._present()

    def _present(self) -> None:
        step = POSES[self.step.currentText()]
        person, trouble = self.person.currentData(), self.trouble.currentText()
        self._futures.follow(self._simulator.present(person, step, trouble))
