"""What a newcomer meets."""

import re
from threading import Event

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QShortcut, QTextDocument
from PySide6.QtWidgets import QFileDialog

from tests.gui.driver import running
from tests.support import ROOT, wait_until
from thermogui import __version__
from thermogui.core.frames import Origin, now
from thermogui.core.jobs import Job
from thermogui.gui.shell.manual_window import ManualWindow
from thermogui.gui.widgets.dialogs import PageDialog
from thermogui.station.app import study_editor
from thermogui.station.app.guidance import Command, Workspace
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.error_log import log_path
from thermogui.station.preferences import load_preferences
from thermogui.study.checking.integrity import verify
from thermogui.study.copies.backup import back_up
from thermogui.study.folder import Study
from thermogui.study.records import Consent
from thermogui.study.roster import roster


@pytest.fixture
def operator(qtbot, qapp, tmp_path):
    """In a new real study, without a camera."""
    with running(qtbot, qapp, tmp_path / "real", is_new_user=True) as operator:
        yield operator


def statuses(station):
    return [one.status for one in roster(station.catalogue, station.study.manifest.protocol)]


def take(operator, offer):
    bar = operator.window.next_step
    operator.until(lambda: bar.isVisible() and offer in bar.offers)
    bar.offers[offer].click()


def test_from_the_demo_to_a_practice_study(qtbot, qapp):
    with running(qtbot, qapp, is_new_user=True) as operator:
        window, demo = operator.window, operator.workspaces
        assert demo.title == "Identify"
        operator.desk_names("demo-1", "Simulated person 1")
        assert statuses(operator.station) == ["complete"] * 4
        take(operator, Workspace.ENROL)
        assert demo.title == "Enrol"

        operator.go_to("Evaluate")
        take(operator, Command.PRACTISE)
        dialog = operator.dialog()
        dialog.people.setValue(1)
        dialog.visits.setValue(1)
        assert dialog.extent.text() == "4 bursts in all."
        dialog.confirm.click()
        operator.until(lambda: operator.workspaces is not demo and operator.station.loading.done())
        practice = operator.station.study
        assert (practice.origin, operator.workspaces.title) == (Origin.SIMULATED, "Identify")
        assert statuses(operator.station) == ["complete"]
        operator.go_to("Review")
        operator.until(lambda: operator.workspaces.review.browser.count.text() == "1 person, 1 session")

        window.next_step.dismiss.click()
        operator.until(window.next_step.isHidden)
    assert resolve_setup(None, None, Acquisition()).root == practice.root.resolve()
    assert not load_preferences().shows_next_steps


def test_an_empty_study_offers_ways_to_fill_it_and_shows_work_that_lasts(operator, monkeypatch):
    window = operator.window
    assert operator.workspaces.title == "Review"
    operator.until(lambda: {Command.CONNECT, Command.IMPORT, Command.DEMO} <= window.next_step.offers.keys())
    operator.until(lambda: operator.station.loading.done() and window.working.isHidden())

    may_go_on, height = Event(), window.statusBar().sizeHint().height()

    def slow_check(study, job):
        job.report("Checksums", 3, 1200)
        may_go_on.wait()
        return verify(study, job)

    monkeypatch.setattr(study_editor, "verify", slow_check)
    try:
        operator.menu_item("Check").trigger()
        operator.until(lambda: window.working.words.text() == "Checking the study…  Checksums: 3 of 1,200")
        assert window.working.isVisible()
        assert (window.working.bar.value(), window.working.bar.maximum()) == (3, 1200)
        assert (window.cancel.isVisible(), window.statusBar().sizeHint().height()) == (True, height)
    finally:
        may_go_on.set()
    operator.until(window.working.isHidden)
    assert window.notices.text.text().startswith("0 people, 0 sessions")


def test_work_on_the_whole_study_can_be_cancelled_and_leaves_nothing(qtbot, qapp, tmp_path, monkeypatch):
    study = Study.create(tmp_path / "real", Origin.REAL)
    study.record_consent("A1", "", Consent(note="signed", recorded_at=now()))
    backup, copies = tmp_path / "earlier.zip", tmp_path / "copies"
    with study.writing():
        back_up(study, backup, Job())
    copies.mkdir()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(copies / "new.zip"), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(backup), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(copies / "new"))
    each = Job.each

    def once_cancelled(job, *what):
        wait_until(lambda: job.is_cancelled)
        return each(job, *what)

    with running(qtbot, qapp, study.root) as operator:
        window, workspaces = operator.window, operator.workspaces
        operator.until(operator.station.loading.done)
        monkeypatch.setattr(Job, "each", once_cancelled)
        for command in ("Check", "Back up", "Restore", "Export w"):
            window.notices.text.clear()
            operator.menu_item(command).trigger()
            if command == "Export w":
                dialog = operator.dialog()
                dialog.confirm.click()
                dialog.cancel.click()
            else:
                operator.until(window.cancel.isVisible)
                window.cancel.click()
            operator.until(lambda: window.notices.text.text() and window.cancel.isHidden())
            assert (window.notices.text.text(), list(copies.iterdir())) == ("Cancelled.", []), command
        assert (operator.workspaces, workspaces.isVisible()) == (workspaces, True)


def test_a_protocol_is_previewed_and_its_faults_are_named_before_it_is_used(operator, tmp_path, monkeypatch):
    file, root = tmp_path / "own.toml", operator.station.study.root
    file.write_text('title = "<b>Mine</b>"\npresentation = 4')
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(file), ""))
    operator.menu_item("Protocol").trigger()
    dialog = operator.dialog()
    dialog.browse.click()
    assert "Did you mean presentations?" in dialog.fault.text()
    assert not dialog.confirm.isEnabled()

    file.write_text('title = "<b>Mine</b>"\npresentations = 4')
    dialog.reread.click()
    assert dialog.page.toPlainText().startswith("<b>Mine</b>\nEach visit\n1. Left hand: 4 bursts")
    assert not Study(root).manifest.protocol.is_chosen
    file.write_text("presentations = 9")  # after the preview, so not what was agreed to
    operator.answer()
    assert Study(root).manifest.protocol.presentations == 4

    operator.until(operator.station.loading.done)
    monkeypatch.setattr(
        operator.station.open_study, "_load", lambda _: []
    )  # which spares loading the face network
    operator.menu_item("Protocol").trigger()
    operator.dialog().protocols.setCurrentText("face-paper")
    operator.answer()
    operator.until(lambda: operator.workspaces.trait.currentText() == "Face")


def test_help_has_the_manual_every_key_and_about(operator, qtbot):
    window = operator.window
    operator.press(Qt.Key.Key_F1)
    manual = operator.dialog(ManualWindow)
    assert manual.titles.currentItem().text() == "Review"
    manual.view.anchorClicked.emit(QUrl("window.md#when-something-goes-wrong"))
    assert manual.titles.currentItem().text() == "The window"
    assert manual.view.verticalScrollBar().value() > 0
    manual.view.anchorClicked.emit(QUrl("../README.md"))
    picture = manual.view.document().resource(
        QTextDocument.ResourceType.ImageResource.value, QUrl("resources/identify.png")
    )
    assert picture.width() > 500
    manual.back.click()
    assert manual.view.toPlainText().startswith("The window")
    manual.search.setText("SPACING_DAYS")
    assert manual.view.textCursor().selectedText() == "spacing_days"
    manual.accept()

    operator.menu_item("Keys").trigger()
    keys = operator.dialog(PageDialog)
    listed = keys.page.toPlainText()
    keys.accept()
    bound = [key for one in window.findChildren(QShortcut) for key in one.keys()]  # noqa: SIM118
    bound += [key for one in window.findChildren(QAction) for key in one.shortcuts()]
    names = {key.toString(key.SequenceFormat.NativeText) for key in bound} - {
        f"Ctrl+{n}" for n in range(3, 10)
    }
    assert len(names) > 12
    assert [name for name in names if name not in listed] == []

    operator.menu_item("About").trigger()
    about = operator.dialog(PageDialog).page.toPlainText()
    assert all(fact in about for fact in (__version__, "MIT License", "Bartuzi", str(log_path())))


def test_every_shortcut_is_made_from_the_table_that_help_lists():
    sources = (ROOT / "thermogui" / "gui").rglob("*.py")
    makers = [
        path.name
        for path in sources
        if re.search("QKeySequence|QShortcut|setShortcut", path.read_text("utf-8"))
    ]
    assert makers == ["keys.py"]
