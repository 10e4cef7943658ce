"""Everything fits a screen of 1366x768, between a title bar and a task bar, whatever it is called.

The camera dialog can broadcast, so the rig's isolated tests measure that one.
"""

from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QWidget

from tests.gui.driver import running
from tests.gui.small_screen import ROOM, assert_fits
from tests.support import hand
from thermogui.core.frames import Origin, Side
from thermogui.core.rejection import Rejection
from thermogui.files.photos import Photo
from thermogui.files.session_file import CaptureConditions
from thermogui.gui.widgets import screen
from thermogui.gui.widgets.dialogs import ListDialog
from thermogui.gui.widgets.saved_layout import save_state
from thermogui.station.app.study_editor import PhotoDraft
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.faces import propose_landmarks
from thermogui.study.folder import Study
from thermogui.study.protocol import ConsentTerms, Protocol, Question

WORD, CODE = "W" * 200, "W" * 100
PIXELS = np.zeros((3000, 2000, 3), np.uint8)
WORDY = Protocol(
    title=WORD,
    acclimatisation_min=5,
    consent=ConsentTerms(purpose="What they agree to, at great length. " * 100),
    questions=[Question(key=f"q{number}", label=WORD, choices=[WORD]) for number in range(20)],
)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(screen, "room_for", lambda _: ROOM)
    study = Study.create(tmp_path / ("W" * 30), Origin.SIMULATED)
    with study.changing_manifest() as manifest:
        manifest.protocol = WORDY
    for code in (CODE, "B"):
        intake = Intake(code, WORD, WORD + code, "V" * 20, answers={"q0": WORD})
        with closing(Enrolment(study, Recogniser(study), intake)) as enrolment:
            enrolment.save(hand(code, frames=1), CaptureConditions(side=Side.LEFT))
    return study


def save_layout_of_a_larger_screen():
    with closing(QWidget()) as large:
        large.setGeometry(100, 50, 1500, 1000)
        save_state("window", large.saveGeometry())
    large.deleteLater()


def test_every_workspace_and_dialog_fits(qtbot, qapp, study, tmp_path, monkeypatch):
    save_layout_of_a_larger_screen()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "copy"))
    with running(qtbot, qapp, study.root) as operator:
        window, workspaces, tabs = operator.window, operator.workspaces, operator.workspaces.tabs
        assert_fits(window, "at the start")
        operator.until(operator.station.loading.done)
        operator.until_active(window)
        window.notices.show_error(f"{WORD}: an error.")
        for index in reversed(range(tabs.count())):
            qtbot.keyClick(window, str(index + 1), Qt.KeyboardModifier.ControlModifier)
            assert tabs.currentIndex() == index
            window._tick()
            assert_fits(window, workspaces.title)
            operator.look(f"small-{workspaces.title}")

        def try_dialog(open_it, what):
            open_it()
            dialog = operator.dialog(QDialog)
            assert_fits(dialog, what)
            operator.look(f"small-{what}")
            dialog.reject()

        for text in ("Make a", "Protocol", "Import", "Export w", "Bursts", "Manual", "Keys", "About"):
            try_dialog(operator.menu_item(text).trigger, text)
        try_dialog(workspaces.record_bar.options.click, "Options")
        try_dialog(workspaces.record_bar._add_person, "Add person")
        try_dialog(lambda: ListDialog(window, "List", WORD, [WORD] * 100), "List")

        operator.go_to("People")
        people = workspaces.people
        people.refresh()
        QApplication.sendEvent(people.table, QFocusEvent(QEvent.Type.FocusIn))  # as when a dialog closes
        people.refresh()
        assert people.table.currentItem()
        assert not people.erase.isEnabled()  # for a row that nobody can see to be chosen
        people.table.setCurrentItem(people.table.topLevelItem(1))
        people.refresh()
        for action in (people.correct, people.renew, people.merge, people.erase):
            try_dialog(action.click, action.text())

        operator.review(CODE, "V" * 20, "1")
        assert_fits(window, "a burst")
        for text in ("Compare with", "Compare to", "Exclude", "Move the burst", "Move the session", "Delete"):
            try_dialog(lambda text=text: operator.do(text), text)

        draft = PhotoDraft(
            Photo(PIXELS, Origin.SIMULATED), propose_landmarks(None, PIXELS, Rejection.NO_FACE)
        )
        try_dialog(lambda: workspaces.enrol._confirm_photo(Intake(CODE, WORD), draft, []), "Photo")
        try_dialog(lambda: workspaces.review.menu._edit(None, draft.proposed), "Points")

        operator.go_to("Enrol")
        workspaces.enrol.expect(CODE)
        window._tick()
        assert_fits(window, "someone returns")
        operator.look("small-returning")
        operator.click(workspaces.enrol.form.start)
        operator.until(lambda: workspaces.enrol.visit)
        window.notices.show_error(f"{WORD}: an error.")
        assert_fits(window, "a visit")
        operator.look("small-visit")
        try_dialog(workspaces.enrol.panel.finish.click, "End")
        workspaces.enrol.expect("B")
        assert_fits(window, "an arrival")
        operator.look("small-arrival")
