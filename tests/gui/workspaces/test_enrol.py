from PySide6.QtCore import Qt

from tests.gui.driver import running
from tests.station.desk.attempts import step_up
from thermogui import api
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.visit_status import Phase

CTRL = Qt.KeyboardModifier.ControlModifier


def test_an_operator_who_slips_loses_nothing(qtbot, qapp, tmp_path):
    api.create_study(tmp_path / "study", protocol="hand-paper", simulated=True)
    with running(qtbot, qapp, tmp_path / "study", acquisition=Acquisition(frames=1, fps=6)) as operator:
        operator.go_to("Enrol")
        enrol, station = operator.workspaces.enrol, operator.station
        for code in ("P1", "P2"):
            operator.until(enrol.form.code.hasFocus)
            operator.fill_in(code, f"Mary Green {code}")
            operator.press(Qt.Key.Key_Return, CTRL)
            operator.until(lambda: not enrol.form.code.text())
        operator.until(enrol.waiting.call.isEnabled)
        operator.press(Qt.Key.Key_F5)
        operator.until(lambda: enrol.visit)
        visit = enrol.visit
        assert (visit.code, enrol.waiting.chosen.person.code) == ("P1", "P2")

        for target in (
            enrol.panel,
            enrol.panel.thumbnails,
            enrol.panel.finish,
            operator.workspaces.simulator.trouble,
        ):
            target.setFocus()
            qtbot.keyClicks(target, "The quick brown fox jumps over a lazy dog")
        assert (visit.status.phase, visit.status.is_hands_free) == (Phase.ACCLIMATISING, True)
        assert (enrol.end_question.isVisible(), station.live.simulator.shown.trouble) == (False, "none")

        screen = operator.workspaces.subject_window
        screen.present()
        screen.activateWindow()
        operator.until(screen.isActiveWindow)
        qtbot.keyClick(screen.focusWidget() or screen, Qt.Key.Key_Escape)
        qtbot.keyClicks(screen.focusWidget() or screen, "Mary Greene")
        assert visit.status.phase is Phase.ACCLIMATISING
        screen.hide()
        operator.window.activateWindow()

        enrol.panel.setFocus()
        operator.press(Qt.Key.Key_B, CTRL)
        for phase in (Phase.CALLED, Phase.PRESENTING):
            operator.press(Qt.Key.Key_Space)
            assert visit.status.phase is phase
        step_up(station, "P1", visit.status.step, operator.until)
        operator.capture()
        operator.press(Qt.Key.Key_F4)
        sheet = operator.dialog().body
        operator.type_in(sheet.name, "Mary Greene")
        operator.type_in(sheet.answers["age"], "44")
        operator.answer()
        operator.until(lambda: enrol.panel.who.text().startswith("Mary Greene"))

        operator.press(Qt.Key.Key_E, CTRL)
        assert "1 of its 10 bursts" in enrol.end_question.text.text()
        qtbot.keyClicks(enrol.end_question.keep_going, "Edna End")
        qtbot.keyClick(enrol.end_question.keep_going, Qt.Key.Key_Return)
        assert (enrol.end_question.isVisible(), enrol.panel.isEnabled()) == (False, True)
        operator.finish_visit()
        operator.type_in(enrol.form.code, "P1")
        assert enrol.form.goes_on.text() == "Go on &with visit1, 1 of 10 taken"
        operator.click(enrol.form.start)
        operator.until(lambda: enrol.visit)
        assert (len(enrol.visit.status.captures), enrol.visit.status.phase) == (1, Phase.CALLED)
        notes = station.catalogue.people["P1"].notes
        assert {name: one.answers for name, one in notes.items()} == {"visit1": {"age": 44}}
