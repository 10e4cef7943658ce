"""Finding and choosing a camera."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from thermogui.gui.widgets.builders import STRETCH, button, column, form, label, row
from thermogui.gui.widgets.dialogs import Dialog, file_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.host import StationHost
from thermogui.station.devices.discovery import Discovery, Listing

_NONE_FOUND = "No camera answered."


class CameraDialog(Dialog):
    """Finds and chooses a camera. It lasts as long as the window, so a search can finish after it closes."""

    def __init__(self, parent: QWidget, host: StationHost, futures: FutureDispatcher) -> None:
        super().__init__(parent, "Connect a camera")
        self.setMinimumWidth(640)
        self._host = host
        self._futures = futures
        self._listings: list[Listing] = []
        self.search = button("&Find cameras", self._find)
        self.found = QListWidget()
        self.found.currentRowChanged.connect(self._choose)
        warning = "Find cameras sends a broadcast on every network that this computer is on."
        self.problems = label(warning, "muted", wrap=True)
        self.spec = QLineEdit(placeholderText="genicam, genicam:SERIAL, gige, gige:ADDRESS or a rig file")
        producer = host.station.setup.acquisition.producer
        self.producer = QLineEdit(str(producer or ""), placeholderText="Those in GENICAM_GENTL64_PATH")
        self.use = button("Connect", self.accept, "primary")
        self.use.setEnabled(False)
        self.use.setDefault(True)
        self.spec.textChanged.connect(lambda text: self.use.setEnabled(bool(text.strip())))
        rig = button("&Rig file…", lambda: self._browse(self.spec, "*.toml"))
        browse = button("&Browse…", lambda: self._browse(self.producer, "*.cti"))
        fields = form({"Camera": row(self.spec, rig), "GenTL producer": row(self.producer, browse)})
        buttons = row(STRETCH, button("Cancel", self.reject), self.use)
        parts = row(self.search, STRETCH), self.found, self.problems, fields, buttons
        self.setLayout(column(*parts, margin=16))

    @property
    def producer_path(self) -> Path | None:
        text = self.producer.text().strip()
        return Path(text) if text else None

    def _browse(self, field: QLineEdit, kinds: str) -> None:
        if file := file_to_open(self, "Choose a file", kinds):
            field.setText(str(file))

    def _find(self) -> None:
        self.search.setEnabled(False)
        self.problems.setText("Looking…")
        search = self._host.find_cameras(self.producer_path)
        self._futures.follow(
            search, self._list, lambda: self.search.setEnabled(True), doing="Looking for cameras"
        )

    def _list(self, discovery: Discovery) -> None:
        self.found.clear()
        self._listings = discovery.cameras
        for camera in discovery.cameras:
            way = f"through {camera.producer.name}" if camera.producer else "no vendor software needed"
            self.found.addItem(f"{camera.name}  ·  {camera.spec}  ·  {way}")
        self.found.setCurrentRow(0)
        self.problems.setText("\n".join(discovery.problems) or ("" if discovery.cameras else _NONE_FOUND))

    def _choose(self, index: int) -> None:
        if index >= 0:
            listing = self._listings[index]
            self.spec.setText(listing.spec)
            if listing.producer:
                self.producer.setText(str(listing.producer))
