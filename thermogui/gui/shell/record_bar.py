"""Record, Snapshot and Mark, under every live picture."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Origin, now
from thermogui.gui.shell.plan_dialog import PlanDialog
from thermogui.gui.views.rendering import Sheet, png_of
from thermogui.gui.widgets.builders import button, choice, label, row, set_tone
from thermogui.gui.widgets.dialogs import FormDialog, code_and_name, file_to_save, folder_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.station.app.recording_controller import Saved
from thermogui.station.app.station import Station
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.review.sequence import export_picture
from thermogui.study.catalogue import Catalogue

FOLDER, OTHER_FOLDER, NEW_PERSON = "To a file", "To another folder…", "To someone new…"


class RecordBar(QFrame):
    """A strip that starts and stops recordings, says where they go, and shows how far one is."""

    def __init__(
        self, station: Station, futures: FutureDispatcher, live_sheet: Callable[[], Sheet | None]
    ) -> None:
        super().__init__()
        assert station.recordings
        self.setObjectName("header")
        self._station, self._recordings = station, station.recordings
        self._futures, self._notices, self._live_sheet = futures, futures.notices, live_sheet
        self._listed_for: Catalogue | None = None
        self._listed_target: tuple[str | None, Path] | None = None
        self.record = button("", partial(self._trying, self._toggle), "small")
        self.record.setMinimumWidth(110)
        self.snapshot = button(f"Snapshot  {Key.SNAPSHOT}", partial(self._trying, self._snapshot), "small")
        self.snapshot.setToolTip("Saves this frame's data, to open in Review.")
        self.picture = button("Picture…", self._save_picture, "small")
        self.picture.setToolTip("Saves this frame as a coloured picture, with its scale.")
        self.destination = choice("Where recordings go")
        self.destination.setFixedWidth(190)
        self.destination.activated.connect(lambda: self._trying(self._choose))
        self.options = button("Options…", self._set_plan, "small")
        self.state = label()
        self.state.setContentsMargins(8, 0, 8, 0)
        self.state.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.marker = QLineEdit(placeholderText="Marker's name", maxLength=50)
        self.marker.setFixedWidth(180)
        self.mark = button(f"Mark  {Key.MARK}", partial(self._trying, self._mark), "small")
        self.marker.returnPressed.connect(self.mark.click)
        for key, target in {
            Key.RECORD: self.record,
            Key.SNAPSHOT: self.snapshot,
            Key.MARK: self.mark,
        }.items():
            key.bind(self, target.click)
        saving = self.record, self.snapshot, self.picture, self.destination, self.options
        for control in (*saving, self.mark):  # Space must stay the visit's key after a click here
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(
            row(
                *saving, self.state, self.marker, self.mark, margin=(12, 3, 12, 3), spacing=6, grow=self.state
            )
        )

    def refresh(self) -> None:
        recordings, recorder = self._recordings, self._recordings.recorder
        self.record.setText(f"■ Stop  {Key.RECORD}" if recorder else f"● Record  {Key.RECORD}")
        self.mark.setEnabled(bool(recorder and not recorder.status.is_waiting))
        self.options.setEnabled(not recorder)
        self.destination.setEnabled(recordings.can_choose)
        text, tone = recordings.state()
        self.state.setText(text)
        set_tone(self.state, tone)
        catalogue, target = self._station.catalogue, (recordings.subject, recordings.folder)
        if catalogue is not self._listed_for or target != self._listed_target:
            self._listed_for, self._listed_target = catalogue, target
            self._list_destinations()

    def _list_destinations(self) -> None:
        self.destination.clear()
        self.destination.addItems([FOLDER, OTHER_FOLDER, NEW_PERSON])
        subject = self._recordings.subject
        for code, person in self._station.catalogue.people.items():
            if person.may_be_used or code == subject:
                self.destination.addItem(f"To {code_and_name(person)}", code)
        self.destination.setCurrentIndex(self.destination.findData(subject) if subject else 0)
        # A tooltip is rich text, and a folder's name is the user's.
        self.destination.setToolTip(f"<p>Files go to {escape(str(self._recordings.folder))}</p>")

    def _trying(self, action: Callable[[], None]) -> None:
        try:
            action()
        except (ThermoguiError, OSError) as error:
            self._notices.show_error(explain(error))
        self.refresh()

    def _toggle(self) -> None:
        if self._recordings.recorder:
            self._recordings.stop()
        else:
            self._futures.follow(self._recordings.start(), self._saved, doing=None)

    def _snapshot(self) -> None:
        self._futures.follow(self._recordings.snapshot(), self._saved, doing="Saving")

    def _saved(self, saved: Saved) -> None:
        if saved.recorded.fault:
            self._notices.show_error(str(saved))
        else:
            text = f"{saved} Review shows it." if saved.recorded.frames else str(saved)
            self._notices.show_info(text, stays=saved.recorded.lost > 0)

    def _mark(self) -> None:
        self._notices.show_info(f"Marked: {self._recordings.mark(self.marker.text())}")
        if self._station.visits.visit:  # or the field would go on taking its pedal
            self.marker.clearFocus()

    def _save_picture(self) -> None:
        if (sheet := self._live_sheet()) is None:
            self._notices.show_error("There is no live picture to save.")
            return
        is_simulated = self._station.setup.origin is Origin.SIMULATED
        sheet = replace(
            sheet, caption=f"{now():%Y-%m-%d %H:%M:%S}  {sheet.caption}", is_simulated=is_simulated
        )
        if out := file_to_save(self, "picture.png", "*.png"):
            saving = self._station.loader.run(lambda _: export_picture(png_of(sheet), out))
            self._futures.announce(saving, f"Saved {out}.")

    def _set_plan(self) -> None:
        dialog = PlanDialog(self, self._recordings)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _choose(self) -> None:
        code, text = self.destination.currentData(), self.destination.currentText()
        self._listed_for = None  # so that the list is made anew, also if the dialog is cancelled
        if code or text == FOLDER:
            self._recordings.chosen = code
        elif text == NEW_PERSON:
            self._add_person()
        elif folder := folder_to_open(self, "Choose the folder for recordings"):
            self._recordings.use_folder(folder)

    def _add_person(self) -> None:
        code, name, consent = QLineEdit(), QLineEdit(), QLineEdit(placeholderText="How it was given")

        def add() -> Future[None]:
            return self._recordings.add_person(Intake(code.text().strip(), consent.text(), name.text()))

        purpose = self._station.study.purpose
        fields = {"&Code": code, "&Name": name, "C&onsent": consent}
        FormDialog(self, self._futures, "Add person", f"They agree to: {purpose}", fields, add)
