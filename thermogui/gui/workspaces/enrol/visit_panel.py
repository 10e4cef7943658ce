"""A visit under way: where it stands, and the one key that moves it on."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QListWidget, QListWidgetItem, QPushButton, QWidget

from thermogui.gui.views.colour_maps import icon_of
from thermogui.gui.widgets import beeps
from thermogui.gui.widgets.builders import button, column, frame, label, row, scrolling, set_tone
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.gui.workspaces.enrol.correction_dialog import ask_for_corrections
from thermogui.station.app.station import Station
from thermogui.station.enrolment.guided_visit import GuidedVisit
from thermogui.station.enrolment.visit_status import Capture, Phase, VisitStatus
from thermogui.station.live.prompts import Tone

_NEXT_TEXTS = {
    Phase.ACCLIMATISING: "Skip the wait",
    Phase.CALLED: "They are at the camera",
    Phase.PRESENTING: "Capture now",
    Phase.WARNED: "The code is right",
    Phase.UNSAVED: "Try saving again",
    Phase.COMPLETE: "Finish visit",
}
_MAX_STEPS_HEIGHT_PX = 90  # three rows; more would push the buttons off a small screen
_HALF_ROW_PX, _MAX_TITLE_PX = 170, 280
_BEEPS = {Phase.COMPLETE: beeps.DONE, Phase.CALLED: beeps.GOOD, Phase.PRESENTING: beeps.GOOD}


class VisitPanel(QWidget):
    """Shows a visit's status, and passes the operator's keys on to it."""

    def __init__(
        self,
        station: Station,
        visit: GuidedVisit,
        futures: FutureDispatcher,
        finish: Callable[[], None],
        send_to_rest: Callable[[], None],
    ) -> None:
        super().__init__()
        self._station, self._visit = station, visit
        self._futures, self._notices = futures, futures.notices
        self._finish = finish
        status = self._shown = visit.status
        self._phase = status.phase  # kept apart, since a snapshot's phase follows the clock
        self._is_resumed = bool(status.captures)
        self.who = label(style="muted", wrap=True)
        self.instruction = label(style="instruction", wrap=True)
        self.warning = label(style="notice", wrap=True)
        set_tone(self.warning, Tone.CAUTION)
        self.steps = {step: button("", partial(visit.prefer, step), "small") for step in status.steps}
        self._show_steps(status)
        grid = _grid_of(list(self.steps.values()))
        self._step_area = scrolling(frame(grid, "sheet"))
        self._step_area.ensurePolished()
        self._step_area.setFixedHeight(min(grid.sizeHint().height(), _MAX_STEPS_HEIGHT_PX))
        self.next = button("", self._go_on, "primary")
        self.undo = button(f"Undo  {Key.UNDO}", lambda: self._follow(visit.undo()), "small")
        self.retake = button(f"Retake  {Key.RETAKE}", self._retake, "small")
        self.finish = button(f"End  {Key.END_VISIT}", finish, "small")
        self.correct = button(f"Correct…  {Key.CORRECT}", self._correct, "small")
        self.correct.setToolTip("Their name or answers")
        self.rest = button("", send_to_rest, "small")
        self.rest.setToolTip("Frees the camera for somebody else.")
        self.hands_free = QCheckBox(f"Capture automatically  ({Key.HANDS_FREE})")
        self.hands_free.setChecked(status.is_hands_free)
        self.hands_free.toggled.connect(visit.set_hands_free)
        self.thumbnails = QListWidget()
        self.thumbnails.setViewMode(QListWidget.ViewMode.IconMode)
        self.thumbnails.setIconSize(QSize(96, 72))
        self.thumbnails.setGridSize(QSize(102, 100))
        self.thumbnails.setMovement(QListWidget.Movement.Static)
        self.thumbnails.setResizeMode(QListWidget.ResizeMode.Adjust)
        top = self.who, self.instruction, self.warning, self._step_area, self.next, self.hands_free
        bottom = row(self.undo, self.retake, self.finish, spacing=6), row(self.correct, self.rest, spacing=6)
        self.setLayout(column(*top, self.thumbnails, *bottom, spacing=6, grow=self.thumbnails))
        self.thumbnails.setMinimumHeight(40)
        keys = {
            Key.PEDAL: self.next,
            Key.UNDO: self.undo,
            Key.RETAKE: self.retake,
            Key.END_VISIT: self.finish,
            Key.HANDS_FREE: self.hands_free,
            Key.REST: self.rest,
            Key.CORRECT: self.correct,
        }
        for key, target in keys.items():
            key.bind(self, target.click)
        Key.NEXT_STEP.bind(self, visit.prefer_next)
        self._show_captures(status.captures)

    def refresh(self) -> None:
        status, before = self._visit.status, self._shown
        phase = status.phase
        code = self._visit.code
        person = dict.fromkeys([self._station.label(code), code])
        resumed = ["resumed"] if self._is_resumed else []
        self.who.setText("  ·  ".join([*person, self._visit.enrolment.session.name, *resumed]))
        self.instruction.setText(f"Call {', '.join(person)}" if phase is Phase.CALLED else status.instruction)
        self.warning.setText(f"! {status.warning} If the code is wrong, Undo deletes the burst.")
        self.warning.setVisible(status.warning is not None)
        self._show_steps(status)
        if status.step and status.step != before.step:
            self._step_area.ensureWidgetVisible(self.steps[status.step], 0, 0)
        self.next.setText(f"{_NEXT_TEXTS[phase]}   ({Key.PEDAL})")
        # Ending and retaking wait for a burst that is under way. An undo would hit that burst instead.
        self.next.setEnabled(not status.is_busy)
        self.undo.setEnabled(bool(status.undoable) and not status.is_busy)
        self.retake.setEnabled(bool(status.captures))
        where = "Rest for the next visit" if status.step is None else "To the waiting room"
        self.rest.setText(f"{where}  {Key.REST}")
        self.rest.setEnabled(self._station.visits.may_send_to_rest)
        times = 0
        if status.captures != before.captures:
            self._show_captures(status.captures)
        if len(status.captures) > len(before.captures):
            if rejection := status.captures[-1].stored.header.rejection:
                self._notices.show_error(f"Saved, but not enrolled. {rejection.advice}")
            elif self.isVisible():  # otherwise the notice may be about the person who is being checked in
                self._notices.hide()
            times = beeps.PROBLEM if rejection else beeps.GOOD
        if phase is not self._phase:
            times = _BEEPS.get(phase, beeps.PROBLEM)
        if status.problem and status.problem != before.problem:
            self._notices.show_error(status.problem)
        self._shown, self._phase = status, phase
        beeps.beep(self, times)

    def _go_on(self) -> None:
        match self._visit.status.phase:
            case Phase.ACCLIMATISING:
                self._visit.skip_rest()
            case Phase.CALLED:
                self._visit.confirm_person()
            case Phase.PRESENTING | Phase.UNSAVED:
                self._follow(self._visit.capture())
            case Phase.WARNED:
                self._follow(self._visit.overrule_warning())
            case Phase.COMPLETE:
                self._finish()

    def _correct(self) -> None:
        visit = self._visit
        ask_for_corrections(self, self._station, self._futures, visit.code, visit.enrolment.session.name)

    def _retake(self) -> None:
        if captures := self._shown.captures:
            self._follow(self._visit.retake(captures[self.thumbnails.currentRow()]))

    def _follow(self, work: Future[None]) -> None:
        self._futures.follow(work)
        self.refresh()

    def _show_steps(self, status: VisitStatus) -> None:
        for step, widget in self.steps.items():
            widget.ensurePolished()  # or its font would not yet be the style sheet's
            whole = str(step).removeprefix("Face at ")
            title = widget.fontMetrics().elidedText(whole, Qt.TextElideMode.ElideRight, _MAX_TITLE_PX)
            widget.setText(f"{title.replace('&', '&&')}  {status.accepted(step)}/{status.wanted}")
            widget.setChecked(step == status.step)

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


def _grid_of(steps: list[QPushButton]) -> QGridLayout:
    """Return the steps' buttons in two columns, or in one where a title needs it."""
    columns = 2 if all(step.sizeHint().width() <= _HALF_ROW_PX for step in steps) else 1
    grid = QGridLayout()
    grid.setSpacing(6)
    grid.setContentsMargins(0, 0, 0, 0)
    for index, step in enumerate(steps):
        step.setCheckable(True)
        step.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        grid.addWidget(step, *divmod(index, columns))
    return grid
