"""Dialogs that never block the window's timer, and that stay open when what they ask for is refused."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from datetime import date
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QDialog, QFileDialog, QLabel, QPlainTextEdit, QTextBrowser, QWidget

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.gui.widgets.builders import (
    STRETCH,
    button,
    choice,
    column,
    form,
    label,
    row,
    scrolling,
    set_tone,
)
from thermogui.gui.widgets.futures import WORKING, FutureDispatcher
from thermogui.gui.widgets.progress_line import ProgressLine
from thermogui.gui.widgets.screen import fit_to_screen
from thermogui.station.error_log import reported
from thermogui.station.live.prompts import Tone
from thermogui.study.catalogue import Catalogue, Person

_Result = TypeVar("_Result")
_MAX_UNSCROLLED = 600  # characters


class Dialog(QDialog):
    """A dialog that stays within the screen."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        fit_to_screen(self)

    def grow_to(self, width_px: int, height_px: int) -> None:
        """Resize a dialog that is shown already, about its centre."""
        area = QRect(0, 0, width_px, height_px)
        area.moveCenter(self.geometry().center())
        self.setGeometry(area)
        fit_to_screen(self)


class FormDialog(Dialog):
    """A form whose button calls `act`. It shows an error, or else closes and passes the result to `then`."""

    job: Job | None = None
    """Set by an `act` whose progress is to be shown, and which closing the dialog cancels."""

    def __init__(
        self,
        parent: QWidget,
        futures: FutureDispatcher,
        title: str,
        text: str,
        fields: Mapping[str, QWidget],
        act: Callable[[], Future[_Result]],
        then: Callable[[_Result], object] | None = None,
        body: QWidget | None = None,
    ) -> None:
        super().__init__(parent, title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.fields = fields
        self.body = body
        self._is_open = True
        self.fault = fault_label()
        self.progress = ProgressLine()
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._show_progress)

        def finished(work: Future[_Result]) -> None:
            if (error := work.exception()) and self._is_open:
                self._show_error(error)
            elif error:
                futures.show_fault(error)
            else:
                if self._is_open:
                    self.accept()
                if then:
                    then(work.result())

        def begin() -> None:
            try:
                work = act()
            except ThermoguiError as error:
                self._show_error(error)
                return
            futures.when_done(work, finished, job=self.job)
            self.confirm.setEnabled(False)
            self.cancel.setText("Cancel" if self.job else "Close")  # other work goes on regardless
            self.fault.hide()
            self._timer.start()

        self.confirm = button(title, begin, "primary")
        self.confirm.setDefault(True)
        self.cancel = button("Cancel", self.reject)
        buttons = row(STRETCH, self.cancel, self.confirm)
        parts = _paragraph(text), body, form(fields, spacing=10), self.fault, self.progress, buttons
        self.setLayout(column(*parts, margin=16, grow=body))
        self.open()

    def done(self, result: int) -> None:
        self._is_open = False
        self._timer.stop()
        if self.job:
            self.job.cancel()
        super().done(result)

    def _show_progress(self) -> None:
        self.progress.display(WORKING, self.job.progress if self.job else None)

    def _show_error(self, error: BaseException) -> None:
        self._timer.stop()
        self.progress.display(None)
        self.fault.setText(reported(error))
        self.fault.show()
        self.confirm.setEnabled(True)
        self.cancel.setText("Cancel")


def fault_label() -> QLabel:
    """Return a hidden label for why a dialog's request was refused."""
    fault = label(style="notice", wrap=True)
    set_tone(fault, Tone.BAD)
    fault.hide()
    return fault


def _paragraph(text: str) -> QWidget:
    """Return a dialog's text. A long one, such as a protocol's terms of consent, scrolls."""
    words = label(text, wrap=True)
    return words if len(text) <= _MAX_UNSCROLLED else scrolling(words)


class ListDialog(Dialog):
    """Lines that the operator should read, too many or too important for the notice bar."""

    def __init__(self, parent: QWidget, title: str, text: str, lines: list[str]) -> None:
        super().__init__(parent, title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.lines = line_list(lines)
        buttons = row(STRETCH, button("Close", self.accept, "primary"))
        self.setLayout(column(label(text, wrap=True), self.lines, buttons, margin=16, grow=self.lines))
        self.open()


class PageDialog(Dialog):
    """A page of HTML to read."""

    def __init__(self, parent: QWidget, title: str, html: str) -> None:
        super().__init__(parent, title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.page = QTextBrowser()
        self.page.setHtml(html)
        buttons = row(STRETCH, button("Close", self.accept, "primary"))
        self.setLayout(column(self.page, buttons, margin=16, grow=self.page))
        self.resize(680, 720)
        self.open()


def line_list(lines: list[str]) -> QPlainTextEdit:
    view = QPlainTextEdit("\n".join(lines), readOnly=True)
    view.setMinimumSize(640, 200)
    return view


def code_and_name(person: Person) -> str:
    return person.code if person.label == person.code else f"{person.code}  {person.label}"


def people_choice(catalogue: Catalogue, *, but: str | None = None, first: str | None = None) -> QComboBox:
    """Return a combo box of people, whose current data is the chosen code."""
    people = choice("Person")
    for code, person in catalogue.people.items():
        if code != but:
            people.addItem(code_and_name(person), code)
    people.setCurrentIndex(people.findData(first))
    return people


def chosen_code(people: QComboBox) -> str:
    if people.currentIndex() < 0:
        raise ThermoguiError("Choose a person.")
    return str(people.currentData())


def parse_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError:
        raise ThermoguiError(f"{text[:20]!r} is not a date. Write it as 2026-03-01.") from None


def file_to_save(parent: QWidget, name: str, kinds: str, *, may_replace: bool = True) -> Path | None:
    options = QFileDialog.Option(0) if may_replace else QFileDialog.Option.DontConfirmOverwrite
    chosen, _ = QFileDialog.getSaveFileName(parent, "Save as", name, kinds, options=options)
    return Path(chosen) if chosen else None


def file_to_open(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, "", kinds)
    return Path(chosen) if chosen else None


def files_to_open(parent: QWidget, title: str, kind: str, suffixes: Iterable[str]) -> list[Path]:
    patterns = " ".join(f"*{suffix}" for suffix in suffixes)
    chosen, _ = QFileDialog.getOpenFileNames(parent, title, "", f"{kind} ({patterns});;All files (*)")
    return [Path(file) for file in chosen]


def folder_to_open(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title)
    return Path(chosen) if chosen else None
