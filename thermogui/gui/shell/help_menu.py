"""The Help menu: the manual, the keys, and what this program is."""

import platform
from collections.abc import Callable
from html import escape

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QMenu, QWidget

from thermogui import __version__
from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.user_folder import user_folder
from thermogui.gui.shell.manual_window import ManualWindow
from thermogui.gui.widgets.dialogs import PageDialog
from thermogui.gui.widgets.keys import Key, Place
from thermogui.gui.widgets.notice_bar import NoticeBar
from thermogui.station.app.guidance import Workspace
from thermogui.station.app.manual import PAGE_OF, manual_folder
from thermogui.station.error_log import log_path
from thermogui.station.preferences import load_preferences, remember

_CREDITS = (
    "Palms follow Bartuzi, Roszczewska, Czajka and Pacut, <i>Unconstrained Biometric Recognition based on "
    "Thermal Hand Images</i>.",
    "Faces follow Iranmanesh, Dabouei, Kazemi and Nasrabadi, <i>Deep Cross Polarimetric Thermal-to-visible "
    "Face Recognition</i>. They are found with Meta's DINOv2 (Apache 2.0), by a locator that was fitted on "
    "pictures from ISSAI's SpeakingFaces and TFW (MIT).",
    "The window is built on Qt and PySide6 (LGPL 3) and pyqtgraph. The rest stands on NumPy, SciPy, OpenCV, "
    "scikit-image, scikit-learn, h5py and other libraries, each under its own licence.",
)


class HelpMenu(QMenu):
    """Opens the manual, the keys and About, and turns the line of next steps on or off."""

    def __init__(self, parent: QWidget, notices: NoticeBar, workspace: Callable[[], Workspace]) -> None:
        super().__init__("He&lp", parent)
        self._parent, self._notices = parent, notices
        self.manual: ManualWindow | None = None
        self.addAction("&Manual", lambda: self._open_manual("docs/window.md"))
        Key.MANUAL.add_to(self, "This &workspace", lambda: self._open_manual(PAGE_OF[workspace()]))
        self.addAction("&Keys", lambda: PageDialog(parent, "Keys", keys_page()))
        self.next_steps = self.addAction("&Next steps")
        self.next_steps.setCheckable(True)
        self.next_steps.setChecked(load_preferences().shows_next_steps)
        self.next_steps.toggled.connect(lambda is_on: remember(shows_next_steps=is_on))
        self.addSeparator()
        self.addAction("&About", self._about)

    def _open_manual(self, page: str) -> None:
        try:
            self.manual = self.manual or ManualWindow(self._parent)
        except ThermoguiError as error:
            self._notices.show_error(str(error))
        else:
            self.manual.present(page)

    def _about(self) -> None:
        PageDialog(self._parent, "About thermogui", about_page())


def keys_page() -> str:
    rows = []
    for place in Place:
        rows.append(f"<tr><td colspan=2 style='padding-top: 10px'><b>{place}</b></td></tr>")
        for key in (key for key in Key if key.place is place):
            names = key.names if len(key.names) < 4 else [*key.names[:2], "…"]
            rows.append(f"<tr><td width=170>{escape(', '.join(names))}</td><td>{escape(key.does)}</td></tr>")
    others = "Tab, or Alt and an underlined letter, reaches every menu and control."
    return f"<p>{others}</p><table cellpadding=2>{''.join(rows)}</table>"


def about_page() -> str:
    try:
        licence = (manual_folder() / "LICENSE").read_text("utf-8")
    except (ThermoguiError, OSError):
        licence = "MIT License"
    paragraphs = [
        f"A desktop station for thermal biometrics. Python {platform.python_version()}, Qt {qVersion()}.",
        f"Unexpected errors are logged, without names, in {escape(str(log_path()))}",
        f"The demo, and whatever you gave no other place, is in {escape(str(user_folder()))}",
    ]
    sections = {
        f"thermogui {__version__}": paragraphs,
        "Credits": _CREDITS,
        "Licence": [escape(paragraph) for paragraph in licence.split("\n\n")],
    }
    return "".join(f"<h3>{title}</h3><p>{'</p><p>'.join(lines)}</p>" for title, lines in sections.items())
