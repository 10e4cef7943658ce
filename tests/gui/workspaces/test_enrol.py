from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from tests.gui.driver import running
from tests.station.desk.attempts import step_up
from thermogui import api
from thermogui.core.frames import Trait
from thermogui.gui.widgets import typing_guard
from thermogui.gui.widgets.keys import Key
from thermogui.gui.widgets.theme import apply_theme
from thermogui.gui.workspaces.enrol.visit_panel import VisitPanel
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.prompts import visit_cue
from thermogui.station.enrolment.visit_status import Phase, VisitStatus
from thermogui.station.live.prompts import Cue
from thermogui.study.protocol import Step, read_protocol

CTRL = Qt.KeyboardModifier.ControlModifier


def test_an_operator_who_slips_loses_nothing(qtbot, qapp, tmp_path):
    api.create_study(tmp_path / "study", protocol="hand-paper", simulated=True)
    with running(qtbot, qapp, tmp_path / "study", acquisition=Acquisition(frames=1, fps=6)) as operator:
        operator.go_to("Enrol")
        operator.never_pauses()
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
        operator.until_active(screen)
        qtbot.keyClick(screen.focusWidget() or screen, Qt.Key.Key_Escape)
        qtbot.keyClicks(screen.focusWidget() or screen, "Mary Greene")
        assert visit.status.phase is Phase.ACCLIMATISING
        screen.hide()
        operator.window.activateWindow()
        operator.until_active(operator.window)

        enrol.panel.setFocus()
        operator.until(enrol.panel.hasFocus)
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
        operator.until(enrol.end_question.keep_going.hasFocus)
        qtbot.keyClicks(enrol.end_question.keep_going, "Edna End")
        assert enrol.end_question.isVisible()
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


def test_an_arrival_is_checked_in_while_a_visit_goes_on(qtbot, qapp, tmp_path):
    api.create_study(tmp_path / "study", protocol="hand-paper", simulated=True)
    with running(qtbot, qapp, tmp_path / "study", acquisition=Acquisition(frames=1, fps=6)) as operator:
        enrol, form = operator.workspaces.enrol, operator.workspaces.enrol.form
        assert form.answers  # before the window's timer has run, since keys can come sooner
        operator.fill_in("P1")
        operator.click(form.start)
        operator.until(lambda: enrol.visit)
        visit = enrol.visit

        operator.press(Qt.Key.Key_Return, CTRL)
        assert (form.code.hasFocus(), form.start.isVisible()) == (True, False)
        assert form.meanwhile.text().startswith("P1: Rest, and touch nothing")
        operator.fill_in("P2", "Mary Green")
        for target in (form.name, form.room, form.back):
            target.setFocus()
            operator.press(Qt.Key.Key_PageDown)
            for key in (Qt.Key.Key_B, Qt.Key.Key_E, Qt.Key.Key_W):
                operator.press(key, CTRL)
        assert enrol._intake_for_photos().code == "P2"
        operator.press(Qt.Key.Key_Escape)
        assert (enrol.panel.hasFocus(), enrol._intake_for_photos().code) == (True, "P1")
        operator.click(enrol.waiting.check_in)
        operator.press(Qt.Key.Key_Return)
        operator.until(lambda: enrol.panel.hasFocus() and enrol.waiting.chosen)

        arrival = enrol.waiting.chosen
        assert (arrival.person.label, arrival.notes.running_rest.asked_min) == ("Mary Green", 10)
        assert (operator.station.visits.visit, enrol.end_question.isVisible()) == (visit, False)
        assert (visit.status.phase, visit.status.is_hands_free) == (Phase.ACCLIMATISING, True)
        operator.press(Qt.Key.Key_Space)
        assert visit.status.phase is Phase.PRESENTING

        for _ in ("show the form", "send it empty"):
            operator.press(Qt.Key.Key_Return, CTRL)
        operator.until(enrol.panel.thumbnails.count)
        assert (form.isVisible(), operator.window.notices.isVisible()) == (True, True)


def test_nobody_is_told_to_hold_still_while_nothing_is_captured():
    steps = (Step(Trait.PALM),)
    status = VisitStatus(steps, 1, steps[0], (), (), 0.0, is_hands_free=True, is_attended=False)
    assert visit_cue(status, None) == Cue("One moment, please", "")
    assert visit_cue(replace(status, is_attended=True), None).headline == status.instruction


def test_an_impatient_pedal_works_three_seconds_after_the_last_letter(qtbot, monkeypatch):
    pedal, presses = QPushButton(), []
    qtbot.addWidget(pedal)
    pedal.clicked.connect(lambda: presses.append(second))
    typing_guard.TypingGuard(pedal)
    monkeypatch.setattr(typing_guard, "time", SimpleNamespace(monotonic=lambda: second + 0.5))
    for second, key in enumerate("x    "):  # noqa: B007
        qtbot.keyClicks(pedal, key)
    assert presses == [3, 4]


def test_a_name_is_no_pedal_in_a_window_that_is_entered_with_nothing_in_focus(qtbot, qapp, monkeypatch):
    """As the person's screen is, from another program."""
    monkeypatch.setattr(typing_guard, "_TYPING_S", float("inf"))
    window, presses = QWidget(), []
    qtbot.addWidget(window)
    typing_guard.TypingGuard(window)
    screen = QWidget(window, Qt.WindowType.Window)
    Key.PEDAL.bind(screen, lambda: presses.append(True))
    qtbot.waitUntil(lambda: qapp.focusWidget() is None)
    screen.show()
    screen.activateWindow()
    qtbot.waitUntil(lambda: qapp.activeWindow() is screen)
    qtbot.keyClicks(screen, " Mary Greene")
    assert presses == [True]


def test_a_steps_title_is_whole_or_ends_in_an_ellipsis(qtbot, qapp):
    apply_theme(qapp)
    steps = tuple(Step(Trait.FACE, None, 2.5, how) for how in ("neutral", "counting aloud", "W" * 80))
    visit = Mock(status=VisitStatus(steps, 10, steps[0], (), (), 0.0, is_hands_free=False))
    panel = VisitPanel(Mock(), visit, Mock(), Mock(), Mock())
    qtbot.addWidget(panel)
    panel.setFixedWidth(376)
    panel.show()
    _, counting, longest = panel.steps.values()
    assert counting.text() == "2.5 m, counting aloud  0/10"
    assert longest.text().endswith("W…  0/10")
    for step in (counting, longest):
        assert step.sizeHint().width() <= step.width() == step.visibleRegion().boundingRect().width()


def test_the_window_keeps_up_with_whoever_is_at_the_camera(qtbot, qapp, tmp_path):
    api.create_study(tmp_path / "study", protocol="hand-paper", simulated=True)
    with running(qtbot, qapp, tmp_path / "study", acquisition=Acquisition(frames=6, fps=6)) as operator:
        enrol, form = operator.workspaces.enrol, operator.workspaces.enrol.form
        operator.until(form.code.hasFocus)
        operator.fill_in("P1")
        form.answers["outdoor_c"].setText("warm")
        operator.click(form.start)
        assert form.answers["outdoor_c"].hasFocus()
        form.answers["outdoor_c"].clear()
        operator.click(form.start)
        operator.until(lambda: enrol.visit)
        visit = enrol.visit

        operator.menu_item("Quit").trigger()
        assert "P1 is at the camera" in operator.window.quit_question.text.text()
        operator.window.quit_question.keep_going.click()
        assert operator.window.isVisible()
        operator.go_to("People")
        operator.until(lambda: "1 at the camera" in operator.workspaces.people.summary.text())
        operator.go_to("Enrol")
        operator.click(enrol.waiting.check_in)
        operator.type_in(form.code, "P1")
        assert "At the camera" in form.known.text()
        operator.click(form.back)

        visit.skip_rest()
        operator.until(lambda: visit.status.is_busy)
        enrol.panel.rest.click()  # while the burst is being taken
        operator.until(lambda: "In the waiting room" in form.known.text())
        assert form.goes_on.text().endswith("1 of 10 taken")

        operator.station.editor.use_protocol(read_protocol("face-paper")).result()
        operator.until(lambda: enrol.waiting.table.topLevelItem(0).text(1) == "no consent")
        assert form.consent.text() == ""
