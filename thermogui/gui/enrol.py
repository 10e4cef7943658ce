"""The Enrol workspace."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QStackedWidget, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Side
from thermogui.gui.intake_form import IntakeForm
from thermogui.gui.live_pane import LivePane
from thermogui.gui.notices import Notices
from thermogui.gui.thermal_view import thumbnail
from thermogui.gui.widgets import button, column, label, panel, row
from thermogui.station.station import Station
from thermogui.station.visit import GuidedVisit, Shot


class EnrolWorkspace(QWidget):
    def __init__(self, station: Station, notices: Notices) -> None:
        super().__init__()
        self._station, self._notices = station, notices
        self.visit: GuidedVisit | None = None
        self._is_busy = False
        self._shots: tuple[Shot, ...] = ()

        self.live = LivePane(station)
        self.form = IntakeForm(self._start)
        self.who = label(style="muted", wrap=True)
        self.instruction = label(style="instruction", wrap=True)
        self.hands = {side: button("", partial(self._prefer, side)) for side in Side}
        self._bars = {side: QProgressBar(textVisible=False) for side in Side}
        for hand in self.hands.values():
            hand.setCheckable(True)
        self.capture = button("Capture   (Space)", self._capture, "primary")
        self.retake = button("Retake   (R)", self._retake)
        self.finish = button("Finish visit", self._finish)
        self.thumbnails = QListWidget()
        self.thumbnails.setViewMode(QListWidget.ViewMode.IconMode)
        self.thumbnails.setIconSize(QSize(96, 72))
        self.thumbnails.setGridSize(QSize(102, 100))
        self.thumbnails.setMovement(QListWidget.Movement.Static)
        self._progress = QWidget()
        self._progress.setLayout(
            column(
                self.who,
                self.instruction,
                row(*(column(self.hands[side], self._bars[side], spacing=4) for side in Side)),
                self.capture,
                self.thumbnails,
                row(self.retake, self.finish),
                grow=self.thumbnails,
            )
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.form)
        self._pages.addWidget(self._progress)
        self.setLayout(row(self.live, panel(self._pages, width=360), margin=12, spacing=12, grow=self.live))
        for key, target in ((Qt.Key.Key_Space, self.capture), (Qt.Key.Key_R, self.retake)):
            QShortcut(QKeySequence(key), self._progress, autoRepeat=False).activated.connect(target.click)

    def refresh(self) -> None:
        view, visit = self._station.view, self.visit
        self.form.start.setEnabled(not self._is_busy)
        if visit is None:
            self.live.refresh(
                view.sighting.rejection if view else None, "Good. Start a visit to enrol this hand."
            )
            return
        side = visit.side
        when_good = "Good. Press Space to capture." if side else "Done. You can lower your hand."
        self.live.refresh(visit.rejection(view) if view else None, when_good)
        self.instruction.setText(
            f"{side.capitalize()} hand, {visit.accepted(side) + 1} of {visit.wanted}"
            if side
            else "Both hands are enrolled."
        )
        for hand in Side:
            self.hands[hand].setText(f"{hand.capitalize()}  {visit.accepted(hand)} / {visit.wanted}")
            self.hands[hand].setChecked(hand is side)
            self.hands[hand].setEnabled(not self._is_busy)
            self._bars[hand].setValue(100 * visit.accepted(hand) // visit.wanted)
        self.capture.setEnabled(not self._is_busy and side is not None and view is not None)
        self.retake.setEnabled(not self._is_busy and bool(visit.shots))
        self.finish.setEnabled(not self._is_busy)
        if visit.shots is not self._shots:
            self._show_shots(visit.shots)

    def _show_shots(self, shots: tuple[Shot, ...]) -> None:
        self._shots = shots
        self.thumbnails.clear()
        for shot in shots:
            header = shot.stored.header
            caption = f"✗ {header.rejection.replace('_', ' ')}" if header.rejection else f"✓ {header.side}"
            picture, icon = thumbnail(shot.thumbnail), QIcon()
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or Qt tints the selected one
                icon.addPixmap(picture, mode)
            self.thumbnails.addItem(QListWidgetItem(icon, caption))
        self.thumbnails.setCurrentRow(len(shots) - 1)

    def _set_busy(self, is_busy: bool = False) -> None:
        self._is_busy = is_busy
        self.refresh()

    def _start(self) -> None:
        try:
            starting = self._station.begin_visit(self.form.intake(), self.form.circumstances())
        except ThermoguiError as error:
            self._notices.complain(str(error))
            return
        self._set_busy(True)
        self._notices.follow(starting, self._started, self._set_busy)

    def _started(self, visit: GuidedVisit) -> None:
        self.visit, session = visit, visit.enrolment.session
        name = visit.enrolment.intake.name or self._station.label(session.subject)
        self.who.setText("  ·  ".join(dict.fromkeys([name, session.subject, session.name])))
        self._notices.hide()
        self._pages.setCurrentWidget(self._progress)
        self._progress.setFocus()
        self.refresh()

    def _prefer(self, side: Side) -> None:
        if self.visit:
            self.visit.prefer(side)

    def _capture(self) -> None:
        if self.visit:
            self._set_busy(True)
            self._notices.follow(self.visit.capture(), self._captured, self._set_busy)

    def _captured(self, shot: Shot) -> None:
        if rejection := shot.stored.header.rejection:
            self._notices.complain(f"Saved, but not enrolled. {rejection.advice}")
        else:
            self._notices.hide()

    def _retake(self) -> None:
        if self.visit and self._shots:
            self._set_busy(True)
            self._notices.follow(
                self.visit.retake(self._shots[self.thumbnails.currentRow()]), None, self._set_busy
            )

    def _finish(self) -> None:
        if self.visit:
            self._set_busy(True)
            self._notices.follow(self.visit.finish(), self._finished, self._set_busy)
            self._notices.follow(self._station.refresh_catalogue())

    def _finished(self, _: None) -> None:
        if self.visit:
            enrolled = sum(map(self.visit.accepted, Side))
            self._notices.tell(
                f"{self.visit.enrolment.session.subject}: {enrolled} presentation(s) enrolled."
            )
        self.visit = None
        self._pages.setCurrentWidget(self.form)
        self.form.clear_person()
