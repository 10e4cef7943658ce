"""Every shortcut of the window. Widgets bind them from here, and Help lists them from here."""

from collections.abc import Callable
from enum import Enum, StrEnum

from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget


class Place(StrEnum):
    """Where a key works."""

    ANYWHERE = "Anywhere"
    LIVE = "Under a live picture"
    ENROL = "In Enrol"
    VISIT = "During a visit"
    REVIEW = "In Review"
    MEASURING = "While measuring"


class Key(Enum):
    """A command's place, what it does, and the keys that give it."""

    MANUAL = Place.ANYWHERE, "Open the manual, at the workspace in view", "F1"
    WORKSPACE = Place.ANYWHERE, "Switch workspace", *(f"Ctrl+{number}" for number in range(1, 10))
    TRAIT = Place.ANYWHERE, "Switch between palms and faces", "Ctrl+T"
    # Not Escape, which anyone at an unattended desk would try.
    PERSONS_SCREEN = Place.ANYWHERE, "Show or hide the person's screen", "Ctrl+Shift+F"
    OPEN_STUDY = Place.ANYWHERE, "Open or create a study", "Ctrl+O"
    OPEN_FILES = Place.ANYWHERE, "Open files", "Ctrl+Shift+O"
    IMPORT = Place.ANYWHERE, "Import a folder", "Ctrl+I"
    CONNECT = Place.ANYWHERE, "Connect a camera", "Ctrl+K"
    QUIT = Place.ANYWHERE, "Quit", "Ctrl+Q"
    RECORD = Place.LIVE, "Start or stop a recording", "F9"
    SNAPSHOT = Place.LIVE, "Take a snapshot", "F8"
    MARK = Place.LIVE, "Drop a marker", "F7"
    POLARISER_TURNED = Place.LIVE, "Confirm that the polariser is turned", "F2"
    CHECK_IN = (
        Place.ENROL,
        "Check someone in to the waiting room, also in a visit",
        "Ctrl+Enter",
        "Ctrl+Return",
    )
    BACK_TO_VISIT = Place.ENROL, "Return from the form to the visit", "Esc"
    CALL = Place.ENROL, "Call the chosen person from the waiting room", "F5"
    # No letter is a key by itself, since a name that is typed too early would press it.
    PEDAL = Place.VISIT, "Capture, or continue. A foot pedal works too.", "Space", "PgDown"
    NEXT_STEP = Place.VISIT, "Change to the next hand or pose", "Ctrl+N"
    UNDO = Place.VISIT, "Undo the last burst", "Ctrl+Z"
    RETAKE = Place.VISIT, "Retake the chosen burst", "Ctrl+R"
    HANDS_FREE = Place.VISIT, "Turn automatic capture on or off", "Ctrl+B"
    CORRECT = Place.VISIT, "Correct the name or the answers", "F4"
    REST = Place.VISIT, "Send the person to the waiting room", "Ctrl+W"
    END_VISIT = Place.VISIT, "End the visit", "Ctrl+E"
    PLAY = Place.REVIEW, "Play or pause", "Ctrl+Space"
    ZOOM_IN = Place.REVIEW, "Zoom in", "Ctrl++"
    ZOOM_OUT = Place.REVIEW, "Zoom out", "Ctrl+-"
    ZOOM_TO_FIT = Place.REVIEW, "Show the whole picture", "Ctrl+0"
    FINISH_REGION = Place.MEASURING, "Finish the polygon", "Return"
    CANCEL_REGION = Place.MEASURING, "Stop drawing", "Esc"
    DELETE_REGION = Place.MEASURING, "Delete the region that is chosen in the table", "Del"

    def __init__(self, place: Place, does: str, *keys: str) -> None:
        self.place, self.does = place, does
        self.sequences = [QKeySequence(key) for key in keys]

    def __str__(self) -> str:
        """Return the first key, for a button's text."""
        return self.names[0]

    @property
    def names(self) -> list[str]:
        """Return the keys as this system writes them."""
        return [sequence.toString(QKeySequence.SequenceFormat.NativeText) for sequence in self.sequences]

    def bind(self, parent: QWidget, action: Callable[[], object], *, repeats: bool = False) -> QShortcut:
        """Call `action` on any of the keys, while `parent` is in view."""
        shortcut = QShortcut(parent)
        shortcut.setAutoRepeat(repeats)
        shortcut.setKeys(self.sequences)
        shortcut.activated.connect(action)
        return shortcut

    def bind_each(self, parent: QWidget, actions: list[Callable[[], object]]) -> None:
        """Give each key an action of its own, as far as there are actions."""
        for sequence, action in zip(self.sequences, actions, strict=False):
            QShortcut(sequence, parent, action)

    def add_to(self, menu: QMenu, text: str, action: Callable[[], object]) -> QAction:
        return menu.addAction(text, self.sequences[0], action)
