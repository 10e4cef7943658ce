"""Choosing who stands at the simulated camera, and what goes wrong."""

from PySide6.QtWidgets import QComboBox, QFrame

from thermogui.core.frames import Side
from thermogui.gui.notices import Notices
from thermogui.gui.widgets import STRETCH, button, label, row
from thermogui.simulator.scene import Presentation, Trouble
from thermogui.simulator.targets import Blackbody, Sphere, Target
from thermogui.station.catalogue import Catalogue
from thermogui.station.simulation import Director, new_stranger
from thermogui.station.station import Station

STRANGER, NOBODY = "A stranger", "Nobody"


class SimulatorBar(QFrame):
    def __init__(self, station: Station, director: Director, notices: Notices) -> None:
        super().__init__()
        self.setObjectName("header")
        self._station, self._director, self._notices = station, director, notices
        self._shown: tuple[Catalogue, Presentation] | None = None
        self._stranger = new_stranger()
        self.person, self.side, self.trouble = QComboBox(), QComboBox(), QComboBox()
        self.person.setMinimumWidth(220)
        self.side.addItems(list(Side))
        self.trouble.addItems(list(Trouble))
        self.person.activated.connect(self._next_person)
        self.side.activated.connect(self._present)
        self.trouble.activated.connect(self._present)
        self.again = button("Show the hand again", self._present)
        layout = row(
            *(label("At the camera", "muted"), self.person, label("Hand", "muted"), self.side),
            *(label("What goes wrong", "muted"), self.trouble, self.again, STRETCH),
        )
        layout.setContentsMargins(16, 6, 16, 6)
        self.setLayout(layout)

    def refresh(self) -> None:
        catalogue, now = self._station.catalogue, self._director.presentation
        if self._shown and self._shown[0] is catalogue and self._shown[1] is now:
            return
        self._shown = catalogue, now
        choices: dict[str | Target | None, str] = {
            code: person.label for code, person in catalogue.people.items()
        }
        choices |= {
            self._stranger: STRANGER,
            None: NOBODY,
            Sphere(): "A sphere at 34 °C",
            Blackbody(30): "A blackbody at 30 °C",
        }
        choices.setdefault(now.person, now.person if isinstance(now.person, str) else "A blackbody")
        self.person.clear()
        for person, text in choices.items():
            self.person.addItem(text, person)
        self.person.setCurrentIndex(list(choices).index(now.person))
        self.side.setCurrentText(now.side)
        self.trouble.setCurrentText(now.trouble)

    def _next_person(self) -> None:
        if self.person.currentData() == self._stranger:
            self._stranger = new_stranger()
            self.person.setItemData(self.person.currentIndex(), self._stranger)
        self._present()

    def _present(self) -> None:
        side, trouble = Side(self.side.currentText()), Trouble(self.trouble.currentText())
        self._notices.follow(self._director.present(self.person.currentData(), side, trouble))
