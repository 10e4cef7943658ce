"""A visit under way: where it stands, and the one key that moves it on."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QGridLayout, QListWidget, QListWidgetItem, QWidget

from thermogui.gui.views.colour_maps import icon_of
from thermogui.gui.widgets import beeps
from thermogui.gui.widgets.builders import button, column, label, row, set_tone
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.enrolment.guided_visit import GuidedVisit
from thermogui.station.enrolment.visit_status import Capture, Phase
from thermogui.station.live.prompts import Tone

_NEXT_TEXTS = {
    Phase.ACCLIMATISING: "Skip the wait",
    Phase.PRESENTING: "Capture now",
    Phase.WARNED: "Go on anyway",
    Phase.UNSAVED: "Try saving again",
    Phase.COMPLETE: "Finish visit",
}


class VisitPanel(QWidget):
    """Shows a visit's status, and passes the operator's keys on to it."""

    def __init__(
        self, visit: GuidedVisit, who: str, futures: FutureDispatcher, finish: Callable[[], None]
    ) -> None:
        super().__init__()
        self._visit = visit
        self._futures, self._notices = futures, futures.notices
        self._finish = finish
        status = self._shown = visit.status
        self._phase = status.phase  # kept apart, since a snapshot's phase follows the clock
        self.instruction = label(style="instruction", wrap=True)
        self.warning = label(style="notice", wrap=True)
        set_tone(self.warning, Tone.CAUTION)
        self.steps = {step: button("", partial(visit.prefer, step), "small") for step in status.steps}
        grid = QGridLayout()
        for index, step in enumerate(self.steps.values()):
            step.setCheckable(True)
            step.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            grid.addWidget(step, *divmod(index, 2))
        self.next = button("", self._go_on, "primary")
        self.undo = button("Undo  (U)", lambda: self._follow(visit.undo()))
        self.retake = button("Retake  (R)", self._retake)
        self.finish = button("End  (E)", finish)
        self.hands_free = QCheckBox("Capture by itself  (H)")
        self.hands_free.setChecked(status.is_hands_free)
        self.hands_free.toggled.connect(visit.set_hands_free)
        self.thumbnails = QListWidget()
        self.thumbnails.setViewMode(QListWidget.ViewMode.IconMode)
        self.thumbnails.setIconSize(QSize(96, 72))
        self.thumbnails.setGridSize(QSize(102, 100))
        self.thumbnails.setMovement(QListWidget.Movement.Static)
        self.thumbnails.setResizeMode(QListWidget.ResizeMode.Adjust)
        top = label(who, "muted", wrap=True), self.instruction, self.warning, grid, self.next, self.hands_free
        buttons = row(self.undo, self.retake, self.finish)
        self.setLayout(column(*top, self.thumbnails, buttons, spacing=8, grow=self.thumbnails))
        pedal_keys = {"Space": self.next, "PgDown": self.next}  # a foot pedal types one of these
        keys = {"U": self.undo, "Ctrl+Z": self.undo, "R": self.retake, "E": self.finish, "H": self.hands_free}
        for key, target in (pedal_keys | keys).items():
            QShortcut(QKeySequence(key), self, target.click, autoRepeat=False)
        QShortcut(QKeySequence("N"), self, visit.prefer_next, autoRepeat=False)
        self._show_captures(status.captures)

    def refresh(self) -> None:
        status, before = self._visit.status, self._shown
        phase = status.phase
        self.instruction.setText(status.instruction)
        self.warning.setText(f"! {status.warning} If the code is wrong, Undo deletes the burst.")
        self.warning.setVisible(status.warning is not None)
        for step, widget in self.steps.items():
            title = str(step).removeprefix("Face at ")[:19].replace("&", "&&")
            widget.setText(f"{title}  {status.accepted(step)}/{status.wanted}")
            widget.setChecked(step == status.step)
        self.next.setText(f"{_NEXT_TEXTS[phase]}   (Space)")
        # Ending and retaking wait for a burst that is under way. An undo would hit that burst instead.
        self.next.setEnabled(not status.is_busy)
        self.undo.setEnabled(bool(status.undoable) and not status.is_busy)
        self.retake.setEnabled(bool(status.captures))
        times = 0
        if status.captures != before.captures:
            self._show_captures(status.captures)
        if len(status.captures) > len(before.captures):
            if rejection := status.captures[-1].stored.header.rejection:
                self._notices.show_error(f"Saved, but not enrolled. {rejection.advice}")
            else:
                self._notices.hide()
            times = beeps.PROBLEM if rejection else beeps.GOOD
        if phase is not self._phase:
            times = {Phase.COMPLETE: beeps.DONE, Phase.PRESENTING: beeps.GOOD}.get(phase, beeps.PROBLEM)
        if status.problem and status.problem != before.problem:
            self._notices.show_error(status.problem)
        self._shown, self._phase = status, phase
        beeps.beep(self, times)

    def _go_on(self) -> None:
        if (phase := self._visit.status.phase) is Phase.COMPLETE:
            self._finish()
        elif phase in (Phase.PRESENTING, Phase.UNSAVED):
            self._follow(self._visit.capture())
        else:
            self._visit.go_on()

    def _retake(self) -> None:
        if captures := self._shown.captures:
            self._follow(self._visit.retake(captures[self.thumbnails.currentRow()]))

    def _follow(self, work: Future[None]) -> None:
        self._futures.follow(work)
        self.refresh()

    def _show_captures(self, captures: tuple[Capture, ...]) -> None:
        self.thumbnails.clear()
        for capture in captures:
            header = capture.stored.header
            if header.rejection:
                caption = f"✗ {header.rejection.replace('_', ' ')}"
            else:
                caption = f"✓ {header.side or header.trait}"
            self.thumbnails.addItem(QListWidgetItem(icon_of(capture.thumbnail), caption))
        self.thumbnails.setCurrentRow(len(captures) - 1)
