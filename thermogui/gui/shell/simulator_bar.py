"""Choosing who stands at the simulated camera, and what goes wrong."""

from PySide6.QtWidgets import QComboBox, QFrame

from thermogui.core.frames import DEFAULT_TRAIT, Trait
from thermogui.gui.widgets.builders import STRETCH, button, label, row
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.simulator.rendering import Shown
from thermogui.simulator.targets import Blackbody, Sphere, Target
from thermogui.simulator.traits import simulated
from thermogui.station.app.station import Station
from thermogui.station.devices.simulator_control import SimulatorControl, new_stranger
from thermogui.study.catalogue import Catalogue
from thermogui.study.protocol import Step

STRANGER, NOBODY = "A stranger", "Nobody"


class SimulatorBar(QFrame):
    """A strip that chooses the simulated person, their pose and a fault."""

    def __init__(self, station: Station, simulator: SimulatorControl, futures: FutureDispatcher) -> None:
        super().__init__()
        self.setObjectName("header")
        self._station = station
        self._simulator = simulator
        self._futures = futures
        self._shown: tuple[Catalogue, Shown, Trait] | None = None
        self._stranger = new_stranger()
        self.person = QComboBox()
        self.step = QComboBox()
        self.trouble = QComboBox()
        self.person.setMinimumWidth(220)
        self.trouble.setMinimumWidth(140)
        self.person.activated.connect(self._next_person)
        self.step.activated.connect(self._present)
        self.trouble.activated.connect(self._present)
        self.again = button("Present again", self._present, "small")
        who = label("At the camera", "muted"), self.person, self.step
        trouble = label("What goes wrong", "muted"), self.trouble
        self.setLayout(row(*who, *trouble, self.again, STRETCH, margin=(16, 4, 16, 4)))

    def refresh(self) -> None:
        catalogue, now, trait = state = self._station.catalogue, self._simulator.shown, self._trait
        if self._shown and all(before is after for before, after in zip(self._shown, state, strict=True)):
            return
        self._shown = state
        choices: dict[str | Target | None, str] = {code: one.label for code, one in catalogue.people.items()}
        choices |= {self._stranger: STRANGER, None: NOBODY}
        choices |= {Sphere(): "A sphere at 34 °C", Blackbody(30): "A blackbody at 30 °C"}
        choices.setdefault(now.person, now.person if isinstance(now.person, str) else "A blackbody")
        for choice in (self.person, self.step, self.trouble):
            choice.clear()
        for person, text in choices.items():
            self.person.addItem(text, person)
        self.trouble.addItems(simulated(trait).troubles)
        step = self._simulator.step
        for text, pose in simulated(trait).poses.items():
            self.step.addItem(text)
            if (pose.side, pose.range_m) == (step.side, step.range_m):
                self.step.setCurrentText(text)
        self.person.setCurrentIndex(list(choices).index(now.person))
        self.trouble.setCurrentText(now.trouble)

    @property
    def _trait(self) -> Trait:
        return self._station.live.analyser.trait if self._station.live else DEFAULT_TRAIT

    def _next_person(self) -> None:
        if self.person.currentData() == self._stranger:
            self._stranger = new_stranger()
            self.person.setItemData(self.person.currentIndex(), self._stranger)
        self._present()

    def _present(self) -> None:
        step = simulated(self._trait).poses.get(self.step.currentText(), Step(self._trait))
        person, trouble = self.person.currentData(), self.trouble.currentText()
        self._futures.follow(self._simulator.present(person, step, trouble))
