"""Corrections, erasure, checking and exporting, in the window."""

import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from tests.gui.driver import running
from tests.study.people import TABLE, import_command, write_palms
from thermogui.core.jobs import Job
from thermogui.gui.shell.export_dialog import ExportDialog
from thermogui.gui.widgets.dialogs import ListDialog
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study


@pytest.fixture
def study(thermogui, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE, "utf-8")
    folder = write_palms(tmp_path / "in", ["1", "2", "12"], each=2)
    thermogui.ok(*import_command(tmp_path / "study", folder, "--metadata", tmp_path / "t.csv"))
    return tmp_path / "study"


def choose(operator, words):
    actions = (action for menu in operator.window.menuBar().findChildren(QMenu) for action in menu.actions())
    next(action for action in actions if action.text().replace("&", "").startswith(words)).trigger()


def bursts_of(study, code):
    return sum(len(session.bursts()) for session in Study(study).sessions(code))


def test_one_burst_is_moved_and_another_deleted(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        operator.review("1", "imported", "1")
        operator.do("Move the burst")
        operator.answer("2")
        operator.review("1", "imported", "2")
        operator.do("Delete the burst")
        operator.answer()
    assert (bursts_of(study, "1"), bursts_of(study, "2"), verify(Study(study)).damaged) == (0, 3, {})


def test_an_erasure_lists_what_is_left_and_a_restore_repeats_it(qtbot, qapp, thermogui, study, tmp_path):
    thermogui.ok("backup", study, tmp_path / "b.zip")
    with running(qtbot, qapp, study) as operator:
        people, window = operator.workspaces.people, operator.window
        operator.go_to("People")
        operator.until(lambda: people.table.topLevelItemCount() == 3)
        people.table.setCurrentItem(people.table.topLevelItem(2))
        operator.click(people.erase)
        operator.answer("12")
        left = operator.dialog(ListDialog)
        assert "operator: 'Otto Grey'" in left.lines.toPlainText()
        operator.look("erased")
        left.accept()
        window.switch(window.host.restore(tmp_path / "b.zip", tmp_path / "restored", Job()))
        operator.until(lambda: "Left out 1 person" in window.notices.text.text())


def test_a_change_that_was_meant_is_accepted(qtbot, qapp, study):
    shutil.rmtree(study / "subjects/2")
    with running(qtbot, qapp, study) as operator:
        choose(operator, "Check")
        assert "2: is missing" in operator.dialog().body.toPlainText()
        operator.look("check")
        operator.answer()
        operator.until(lambda: operator.window.notices.text.text().startswith("2 people"))


def test_an_export_carries_the_answers_that_are_ticked(qtbot, qapp, study, tmp_path):
    with running(qtbot, qapp, study) as operator:
        station = operator.workspaces.station
        operator.until(station.loading.done)
        dialog = ExportDialog(operator.window, station, operator.window.futures, tmp_path / "out")
        dialog.answers.item(2).setCheckState(Qt.CheckState.Checked)
        operator.look("export")
        operator.answer()
    assert Study(tmp_path / "out").sessions("1")[0].notes().answers == {"phone": 5550100}
