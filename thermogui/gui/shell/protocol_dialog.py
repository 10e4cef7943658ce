"""Previewing a protocol, and putting it to use."""

from concurrent.futures import Future
from html import escape

from PySide6.QtWidgets import QTextBrowser, QWidget

from thermogui.core.errors import ThermoguiError, explain
from thermogui.gui.widgets.builders import button, choice, column, frame, row
from thermogui.gui.widgets.dialogs import FormDialog, file_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.protocol_preview import consequences, preview
from thermogui.station.app.station import Station
from thermogui.study.protocol import SHIPPED, Protocol, read_protocol

CURRENT = "This study's"


class ProtocolDialog(FormDialog):
    """Shows what a protocol would ask, or what is wrong with its file. Only its button changes the study."""

    def __init__(self, parent: QWidget, station: Station, futures: FutureDispatcher) -> None:
        self._station, self._futures, self._notices = station, futures, futures.notices
        self._previewed: Protocol | None = None
        self.protocols = choice("Protocol", [CURRENT, *SHIPPED])
        self.browse = button("A &file…", self._browse)
        self.reread = button("&Reload", self._preview)
        self.page = QTextBrowser()
        self.page.setAccessibleName("What the protocol asks")
        self.page.setMinimumSize(620, 200)
        choosing = row(self.protocols, self.browse, self.reread, grow=self.protocols)
        body = frame(column(choosing, self.page, grow=self.page))
        text = "A protocol sets what this study asks of each person. Choose one to see what that would be."
        super().__init__(parent, futures, "Use protocol", text, {}, self._use, self._used, body)
        self.protocols.currentIndexChanged.connect(self._preview)
        self.protocols.setFocus()
        self._preview()
        self.grow_to(720, 640)

    def _browse(self) -> None:
        if file := file_to_open(self, "Choose a protocol", "*.toml"):
            if self.protocols.findText(str(file)) < 0:
                self.protocols.addItem(str(file))
            self.protocols.setCurrentText(str(file))
            self._preview()  # it may be the file that was chosen already, and since edited

    def _preview(self) -> None:
        name, station = self.protocols.currentText(), self._station
        self.reread.setVisible(name not in (CURRENT, *SHIPPED))
        self.confirm.setEnabled(False)
        self.fault.hide()
        self.page.clear()
        try:
            protocol = station.study.manifest.protocol if name == CURRENT else read_protocol(name)
        except (ThermoguiError, OSError) as error:
            self.fault.setText(explain(error))
            self.fault.show()
            return
        self._previewed = protocol
        self.confirm.setEnabled(name != CURRENT)
        changes = consequences(station.catalogue, station.study.manifest.protocol, protocol)
        sections = {"For those who are in the study": changes} if changes else {}
        sections |= preview(protocol, station.trait, station.setup.acquisition)
        parts = (
            f"<h4>{title}</h4><p>{'<br>'.join(map(escape, lines))}</p>" for title, lines in sections.items()
        )
        self.page.setHtml(f"<h3>{escape(protocol.name)}</h3>{''.join(parts)}")

    def _use(self) -> Future[None]:
        """Use what was previewed, and not what the file may hold by now."""
        assert self._previewed
        return self._station.editor.use_protocol(self._previewed)

    def _used(self, _: None) -> None:
        self._notices.show_info(f"This study now follows: {self._station.study.manifest.protocol.name}.")
        if loading := self._station.use_protocols_trait():
            self._futures.follow(loading, self._notices.list_damage, doing="Loading the study")
