from contextlib import closing

from PySide6.QtWidgets import QFileDialog

from tests.gui.driver import running
from tests.support import hand
from thermogui.core.frames import Origin
from thermogui.files.session_file import CaptureConditions
from thermogui.gui.widgets.dialogs import ListDialog
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study


def test_the_study_menu_tells_of_changed_codes_and_of_damage_that_it_backed_up(
    qtbot, qapp, tmp_path, monkeypatch
):
    study = Study.create(tmp_path / "study", Origin.SIMULATED)
    with closing(Enrolment(study, Recogniser(study), Intake("quill", "signed"))) as enrolment:
        enrolment.save(hand(), CaptureConditions())
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "copy"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "copy.zip"), ""))
    with running(qtbot, qapp, study.root) as operator:
        menu, said = operator.window._study_menu, operator.window.notices.text.text
        menu.export()
        operator.answer()
        codes = operator.dialog(ListDialog)
        assert "quill is X0001 in the copy" in codes.lines.toPlainText()
        codes.accept()
        with (study.root / "subjects/quill/visit1.h5").open("ab") as file:
            file.write(b"!")
        menu.back_up()
        operator.until(lambda: said().startswith("The backup has this fault"))


def test_the_window_comes_back_as_it_was_left(qtbot, qapp, tmp_path):
    with running(qtbot, qapp, tmp_path / "s") as operator:
        operator.window.resize(1250, 700)
        operator.go_to("Review")
        qtbot.wait(100)
        splitter = operator.workspaces.review.splitter
        usual = splitter.sizes()
        splitter.moveSplitter(usual[0] + 40, 1)
        left = operator.window.size(), splitter.sizes()
        assert splitter.sizes() != usual
    with running(qtbot, qapp, tmp_path / "s") as operator:
        assert operator.workspaces.title == "Review"
        operator.until(
            lambda: (operator.window.size(), operator.workspaces.review.splitter.sizes()) == left, 5
        )
    with running(qtbot, qapp, tmp_path / "another", "simulator") as operator:
        assert operator.workspaces.title == "Enrol"
