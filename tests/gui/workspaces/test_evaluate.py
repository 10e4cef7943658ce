import shutil
import tomllib

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from tests.gui.driver import count_of, running
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.gui.shell.export_dialog import ExportDialog
from thermogui.gui.widgets import theme
from thermogui.gui.workspaces.evaluate.results_view import TABS
from thermogui.learning import availability
from thermogui.station.matching.methods import matcher_for

WAITING = """
import time

class Waiting(Lines):
    def template(self, sample):
        while not Path(__file__).with_name("go").exists():
            time.sleep(0.01)
        return super().template(sample)
"""


@pytest.fixture
def study(small_study, tmp_path):
    return shutil.copytree(small_study, tmp_path / "study")


def test_the_window_evaluates_opens_a_worst_pair_and_trains(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        workspaces, workspace = operator.workspaces, operator.workspaces.evaluate
        results = workspace.results
        operator.go_to("Evaluate")
        for index in range(1, workspace.methods.count()):
            workspace.methods.item(index).setCheckState(Qt.CheckState.Unchecked)
        operator.until(workspaces.station.loading.done)
        operator.click(workspace.start)
        operator.until(lambda: results.table.rowCount() == 1, 120)
        assert results.table.columnCount() == 4
        for tab in range(6):
            results.tabs.setCurrentIndex(tab)
            qtbot.wait(30)
            assert count_of(theme.ACCENT, results.chart) > 100

        pair = results.evaluation.results[-1].worst[5]
        place = results.pairs.visualItemRect(results.pairs.topLevelItem(5)).center()
        qtbot.mouseClick(results.pairs.viewport(), Qt.MouseButton.LeftButton, pos=place)
        operator.until(
            lambda: workspaces.review.player.other.canvas.isVisible() and workspaces.review.reviewed
        )
        assert workspaces.review.facts["Code"] == pair.probe.subject != pair.reference.subject
        assert str(pair.reference) in workspaces.review.player.other_caption.text()

        operator.go_to("Evaluate")
        workspace.desk_method.setCurrentText("simplenet:width=0.25,size=32,epochs=2000")
        operator.click(workspace.train)
        operator.until(
            lambda: len(workspace.job.losses) > 1 and TABS[results.tabs.currentIndex()] == "Loss", 120
        )
        assert workspace.outlook.text().startswith("Expect about")
        operator.look("evaluate-training")
        operator.click(workspace.cancel)
        operator.until(lambda: "Cancelled" in operator.window.notices.text.text())
        assert not list(study.glob("models/*"))

        workspace.desk_method.setCurrentText("default")
        operator.click(workspace.train)
        operator.until(lambda: "Calibrated here on 16 people" in workspace.desk_state.text(), 120)
        operator.go_to("Identify")
        operator.until(lambda: "Calibrated here" in workspaces.identify.reasons.text())
    assert tomllib.loads((study / "study.toml").read_text())["recognition"]["method"] == "default"


def test_own_methods_show_as_they_finish_and_runs_are_kept_until_an_erasure(
    qtbot, qapp, thermogui, answered, own_file, tmp_path, monkeypatch
):
    own_file.write_text(own_file.read_text().partition("class Projected")[0] + WAITING)
    monkeypatch.setattr("thermogui.gui.workspaces.evaluate.workspace.file_to_open", lambda *_: own_file)
    monkeypatch.setattr(
        "thermogui.gui.workspaces.evaluate.runs_bar.file_to_save", lambda *_: tmp_path / "t.csv"
    )
    with running(qtbot, qapp, answered) as operator:
        workspace = operator.workspaces.evaluate
        results, runs = workspace.results, workspace.runs
        operator.go_to("Evaluate")
        for index in range(1, workspace.methods.count()):
            workspace.methods.item(index).setCheckState(Qt.CheckState.Unchecked)
        operator.click(workspace.own)
        assert not own_file.with_name("ran").exists()
        workspace.splits.setValue(2)
        workspace.seed.setValue(5)
        operator.click(workspace.start)
        try:
            operator.until(lambda: results.table.rowCount() == 2)
            assert workspace.job
        finally:
            own_file.with_name("go").touch()
        operator.until(lambda: runs.runs.currentIndex() == 0)
        assert "2 splits from seed 5" in results.detail.text()
        assert "FNMR at 0.1 % FMR n/a" in results.detail.text()
        cells = [results.table.item(line, 2).text() for line in range(3)]

        results.tabs.setCurrentIndex(TABS.index("Groups"))
        operator.until(lambda: results.by.count() and results.by.isEnabled())
        operator.choose(results.by, "sex")
        results.by.textActivated.emit("sex")
        operator.until(lambda: results.breakdown.topLevelItemCount() == 2)
        assert results.breakdown.topLevelItem(0).text(0) == "female"
        operator.look("evaluate-groups")
        for tab, lines in (("People", 8), ("Paired", 2), ("Scores", 0)):
            results.tabs.setCurrentIndex(TABS.index(tab))
            assert results.breakdown.topLevelItemCount() == lines
            operator.look(f"evaluate-{tab.lower()}")
        assert "threshold" in results.chart.legend.text()
        shown = QTextDocumentFragment.fromHtml(QLabel.text(results.chart.legend)).toPlainText()
        assert shown.split()[:6] == ["●", "genuine", "●", "impostor", "¦", "threshold"]

        own_file.with_name("ran").unlink()
        workspace.seed.setValue(0)
        runs.runs.activated.emit(0)
        operator.until(lambda: results.evaluation)
        assert workspace.seed.value() == 5
        assert [results.table.item(line, 2).text() for line in range(3)] == cells
        assert not own_file.with_name("ran").exists()
        next(action for action in runs.menu.actions() if action.text() == "Table…").trigger()
        operator.until(lambda: "Saved" in operator.window.notices.text.text())
        assert len((tmp_path / "t.csv").read_text().splitlines()) == 13

        ExportDialog(operator.window, operator.station, operator.window.futures, tmp_path / "crops")
        operator.answer("Aligned palms")
        assert len(list(tmp_path.glob("crops/*/*.npy"))) == 96

        operator.station.editor.erase("sim99-004").result()
        operator.until(lambda: results.evaluation is None and runs.runs.count() == 0)
    assert not list(answered.glob("runs/*"))


def test_without_pytorch_the_window_opens_and_a_network_says_what_it_needs(qtbot, qapp, monkeypatch):
    monkeypatch.setattr(availability, "has_torch", lambda: False)
    with running(qtbot, qapp) as operator:
        operator.until(operator.station.loading.done)
        operator.go_to("Evaluate")
        assert operator.workspaces.evaluate.methods.findItems("vgg16", Qt.MatchFlag.MatchExactly)
    with pytest.raises(ThermoguiError, match="vgg16 needs PyTorch"):
        matcher_for(Trait.PALM, "vgg16")
