"""Making a study of simulated people."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.gui.widgets.builders import button, choice, frame, label, row
from thermogui.gui.widgets.dialogs import FormDialog, folder_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.host import StationHost
from thermogui.station.app.practice import PracticePlan, unused_practice_folder

_TRAITS = {"Palms": (Trait.PALM,), "Faces": (Trait.FACE,), "Palms and faces": (Trait.PALM, Trait.FACE)}
_ABOUT = (
    "Simulates people, so that you can practise enrolling, identifying and evaluating. Their first two "
    "visits are minutes apart, and later ones two weeks. No real camera can add to this study."
)


class PracticeDialog(FormDialog):
    """Asks for a practice study's trait and size, simulates it, and passes its folder on to be opened."""

    def __init__(
        self, parent: QWidget, host: StationHost, futures: FutureDispatcher, open_it: Callable[[Path], None]
    ) -> None:
        self._host = host
        self._planned = usual = PracticePlan(unused_practice_folder())
        self.traits = choice("Trait", _TRAITS)
        self.people = QSpinBox(minimum=1, maximum=1000, value=usual.people)
        self.visits = QSpinBox(minimum=1, maximum=10, value=usual.visits)
        self.folder = QLineEdit(str(usual.root))
        self.extent = label(style="muted", wrap=True)
        place = frame(row(self.folder, button("&Browse…", self._browse)))
        place.setFocusProxy(self.folder)
        fields = {"&Trait": self.traits, "&People": self.people, "&Visits": self.visits, "&Folder": place}
        super().__init__(
            parent,
            futures,
            "Make a practice study",
            _ABOUT,
            {**fields, "": self.extent},
            self._make,
            lambda _: open_it(self._planned.root),
        )
        self.traits.currentIndexChanged.connect(self._describe)
        for field in (self.people, self.visits):
            field.valueChanged.connect(self._describe)
        self._describe()

    def _plan(self) -> PracticePlan:
        root = Path(self.folder.text().strip())
        return PracticePlan(
            root, _TRAITS[self.traits.currentText()], self.people.value(), self.visits.value()
        )

    def _describe(self) -> None:
        plan = self._plan()
        weights = " Faces need a download of 88 MB, once." if Trait.FACE in plan.traits else ""
        self.extent.setText(f"{counted(plan.bursts, 'burst')} in all.{weights}")

    def _browse(self) -> None:
        if folder := folder_to_open(self, "Choose an empty folder"):
            self.folder.setText(str(folder))

    def _make(self) -> Future[None]:
        self._planned = self._plan()
        if not self._planned.root.is_absolute():
            raise ThermoguiError("Give the folder's whole path, or choose it with Browse.")
        self.job = Job()
        return self._host.make_practice_study(self._planned, self.job)
