"""People walking up to the desk in the real window, with nobody choosing between hand and face."""

import shutil

import pytest

from tests.gui.driver import running
from thermogui.gui.shell.simulator_bar import STRANGER
from thermogui.simulator.presets import Drift
from thermogui.station.app.guidance import Command
from thermogui.station.live.prompts import Tone
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study

A, B = "sim97-001", "sim97-002"


@pytest.fixture
def operator(qtbot, qapp, desk_study, tmp_path):
    with running(qtbot, qapp, shutil.copytree(desk_study, tmp_path / "study")) as operator:
        operator.until(operator.station.loading.done)
        operator.step_away()
        operator.go_to("Identify")
        yield operator


def send(operator, person, what):
    bar = operator.workspaces.simulator
    operator.step_away()
    operator.attempts.unread.clear()
    operator.until(lambda: bar.person.currentText() == "Nobody")
    bar.step.setCurrentText(what)
    bar.person.setCurrentText(person)
    bar.again.click()


def once_shown(operator, decision):
    assert decision.rejection is None
    operator.until(lambda: operator.station.desk.status.decision is decision)
    operator.workspaces.refresh()
    return decision


def show(operator, person, what):
    """Returns the desk's next decision, once the window shows it."""
    send(operator, person, what)
    return once_shown(operator, operator.next_decision())


def logged(operator):
    operator.station.open_study.storage.submit(int).result()
    return [(entry.subject, entry.shown) for entry in DeskLog(operator.station.study.root).entries()]


def test_a_known_person_a_stranger_and_two_in_quick_succession(operator, faint):
    desk = operator.workspaces.identify
    operator.until(operator.workspaces.trait.isHidden)  # at the window's next refresh

    show(operator, A, "left hand")
    assert (desk.outcome.text(), desk.cue.headline) == ("? MORE NEEDED", "Now look at the camera")
    assert "step away" not in desk.live.advice.text()
    operator.look("turn-open")
    operator.until(lambda: Command.SHOW_WANTED in operator.window.next_step.offers)
    operator.window.next_step.offers[Command.SHOW_WANTED].click()
    assert once_shown(operator, operator.next_decision()).subject == A
    operator.verdict_becomes(A)
    table = desk.evidence.evidence
    rows = [table.topLevelItem(row).text(0).strip() for row in range(table.topLevelItemCount())]
    assert rows == [
        "Left palm",
        "fine lines",
        "coarse lines",
        "outline",
        "Face",
        "fine pattern",
        "coarse pattern",
    ]
    assert f"Is it {A}? The odds are" in desk.reasons.text()
    operator.look("turn-named")

    send(operator, STRANGER, "face at 2.5 m")
    decision = once_shown(operator, operator.end_of_turn())
    assert decision.outcome == "no_match"
    assert (desk.cue.headline, desk.cue.tone) == ("✗ Not recognised", Tone.BAD)
    operator.look("turn-stranger")

    show(operator, A, "left hand")
    assert len(show(operator, B, "right hand").turn) == 1
    assert show(operator, B, "left hand").subject == B
    known, *strangers, unfinished, second = logged(operator)
    assert (known, unfinished, second) == ((A, ["left", "face"]), (None, ["left"]), (B, ["right", "left"]))
    # A hand that is a little like someone's may be a newcomer's, and then gets a turn of its own.
    assert [name for name, _ in strangers] in ([None], [None, None])
    assert strangers[0][1][0] == "face"
    assert strangers[-1][1] == [str(evidence.part) for evidence in decision.turn]


def test_the_rate_is_set_in_the_window_and_a_failed_claim_is_explained_by_the_claimed_person(operator):
    desk = operator.workspaces.identify
    operator.choose(desk.fpir, "1 in 1,000")
    operator.until(lambda: Study(operator.station.study.root).manifest.desk.fpir == 0.001)
    desk.verifies.setChecked(True)
    operator.station.desk.claim(A)
    assert show(operator, B, "face at 2.5 m").outcome == "no_match"
    assert desk.reasons.text().startswith(f"Is it {A}? The odds are")
    assert "against, and a name needs 3,000 to 1" in desk.reasons.text()
    operator.until(desk.explanation.captions[1].text)
    assert desk.explanation.captions[1].text().startswith(A)
    operator.look("turn-claim")


def test_the_simulator_shows_the_studys_own_people_with_its_drift(qtbot, qapp, small_study, tmp_path):
    with running(qtbot, qapp, shutil.copytree(small_study, tmp_path / "study")) as operator:
        simulator = operator.station.live.simulator
        assert (simulator.shown.person, simulator.shown.visit.drift) == ("sim99-001", Drift.PAPER)
        minutes_later = simulator.shown.visit
        operator.until(lambda: operator.workspaces.simulator.person.currentText() == "sim99-001")
        operator.choose(operator.workspaces.simulator.since, "Two weeks")
        assert (minutes_later.day, simulator.shown.visit.day) == (14, 28)
        assert len({0, 1, 2, minutes_later.session, simulator.shown.visit.session}) == 5


def test_one_visit_enrols_the_face_and_both_hands(qtbot, qapp, thermogui, desk_study, tmp_path):
    root = shutil.copytree(desk_study, tmp_path / "study")
    thermogui.ok("protocol", root, "desk")
    with Study(root).changing_manifest() as manifest:
        manifest.protocol.presentations = 1
    with running(qtbot, qapp, root) as operator:
        operator.until(operator.station.loading.done)
        operator.start_visit("new", hands_free=True)
        visit = operator.workspaces.enrol.visit
        operator.until(lambda: visit.status.step is None, 60)
        assert [str(one.stored.side or one.stored.trait) for one in visit.status.captures] == [
            "face",
            "left",
            "right",
        ]
        operator.finish_visit()
        operator.step_away()
        operator.go_to("Identify")
        assert show(operator, "new", "right hand").subject == "new"
