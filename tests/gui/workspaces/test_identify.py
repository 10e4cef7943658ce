"""The desk in the real window, on a machine that cannot keep up."""

import time

import pytest

from tests.gui.driver import running_with
from tests.station.desk.relay import person_in, relay_setup
from tests.station.desk.test_turns import stalled
from thermogui.core.frames import Trait
from thermogui.gui.widgets import beeps
from thermogui.station.live import tracking
from thermogui.station.preferences import remember


def slow_tenfold(monkeypatch):
    look = tracking.analyse_frame

    def slowly(*arguments, **options):
        start_s = time.thread_time()  # not the wall's, or a busy machine would be slowed twice over
        view = look(*arguments, **options)
        time.sleep(9 * (time.thread_time() - start_s))
        return view

    monkeypatch.setattr(tracking, "analyse_frame", slowly)


def watch_for_wrong_names(workspaces, monkeypatch):
    """Returns a list that gains each refresh after which a name stands by someone else."""
    refresh, wrong = workspaces.refresh, []
    desk, screen = workspaces.identify, workspaces.subject_window

    def refresh_and_look():
        frames = [workspaces.station.live.feed.status.frame]
        refresh()
        if person_in(frames[0]) != person_in(workspaces.station.live.feed.status.frame):
            frames = []  # the swap fell within this very refresh
        shown = {
            person_in(picture.view.frame) for picture in (desk.live.picture, screen.picture) if picture.view
        }
        present = shown | set(map(person_in, frames))
        if desk.outcome.text() == "✓ MATCH" and present != {desk.verdict.text()}:
            wrong.append(("card", desk.verdict.text(), present))
        if screen.headline.text() == "✓ Recognised" and present != {desk.verdict.text()}:
            wrong.append(("the person's screen", present))
        last = desk._explained  # the desk itself may have decided since this refresh
        if desk.evidence.isVisible() and last and last.decision.subject:
            listed = desk.evidence.candidates.topLevelItem(0).text(1)
            if shown - {listed, "nobody"}:
                wrong.append(("last decision", listed, shown))

    monkeypatch.setattr(workspaces, "refresh", refresh_and_look)
    return wrong


@pytest.mark.parametrize("trait", list(Trait))
def test_with_analysis_slowed_tenfold_no_name_stands_by_anyone_else(
    qtbot, qapp, tmp_path, monkeypatch, request, trait
):
    if trait is Trait.FACE:
        request.getfixturevalue("locator")
    setup, relay = relay_setup(tmp_path, trait)
    remember(trait=trait)
    slow_tenfold(monkeypatch)
    heard = []
    monkeypatch.setattr(beeps, "beep", lambda _, times: heard.append(times))
    with running_with(qtbot, qapp, setup) as operator:
        operator.until(operator.workspaces.station.loading.done)
        operator.go_to("Identify")
        operator.workspaces.subject_window.show()
        wrong = watch_for_wrong_names(operator.workspaces, monkeypatch)
        for person, code, verdict in (
            ("A1", "A1", "A1"),
            ("stranger", None, "Not recognised"),
            ("B2", "B2", "B2"),
        ):
            relay.show(person)
            decision = operator.next_decision()
            assert (decision.subject, decision.rejection) == (code, None)
            operator.until(
                lambda verdict=verdict: wrong or operator.workspaces.identify.verdict.text() == verdict
            )
        assert not wrong
        assert heard == [beeps.GOOD, beeps.PROBLEM, beeps.GOOD]


def test_a_late_picture_says_so_and_the_last_decision_says_whom_it_is_about(qtbot, qapp, tmp_path):
    setup, relay = relay_setup(tmp_path)
    with running_with(qtbot, qapp, setup) as operator:
        desk, screen = operator.workspaces.identify, operator.workspaces.subject_window
        operator.go_to("Identify")
        operator.desk_names("A1")
        assert desk.about.text().endswith("about the person in the picture.")
        operator.look("named")
        with stalled(tracking, "analyse_frame") as is_held:
            operator.until(is_held.is_set)
            relay.show("stranger")
            operator.verdict_becomes("Checking…")
            operator.until(desk.live.delay.isVisible)
            assert desk.live.delay.text().startswith("NOT LIVE")
            assert not desk.evidence.candidates.isVisible()
            operator.look("late")
            screen.present()
            operator.until(screen.delay.isVisible)
            operator.look("late-person")
            screen.hide()
            relay.show("nobody")
        operator.until(lambda: "no longer in the picture" in desk.about.text())
        assert desk.evidence.candidates.isVisible()
        operator.until(desk.live.delay.isHidden)
        operator.look("left")
