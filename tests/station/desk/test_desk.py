import re
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from tests.station.desk.attempts import step_away, step_up
from tests.support import wait_until
from thermogui.core.frames import Origin, Side, Trait, now
from thermogui.recognition.decision import Outcome
from thermogui.recognition.evidence import Part
from thermogui.station import error_log
from thermogui.station.app.station import Station
from thermogui.station.desk.claims import Claims, as_logged
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.preferences import own_study
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.folder import Study
from thermogui.study.protocol import Step


@pytest.fixture
def show(station, attempts):
    """Gives the desk's first attempt at a hand, which must not be refused."""

    def first_attempt(person, side=Side.LEFT):
        step_up(station, person, Step(Trait.PALM, side))
        station.desk.set_open(True)
        attempt = attempts.next()
        assert attempt.decision.rejection is None
        assert attempt is station.desk.last
        wait_until(lambda: station.desk.status.decision is attempt.decision)
        assert not attempts.unread
        return attempt

    return first_attempt


def logged(station):
    station.open_study.storage.submit(int).result()
    return list(DeskLog(station.study.root).entries())


def test_a_claim_is_verified_has_three_tries_and_betrays_no_codes(station, show):
    desk = station.desk
    desk.claims.are_required = True
    desk.claim(" a1 ")
    assert show("A1").decision.subject == "A1"
    assert not desk.claims.allows_a_try
    for claimed in ("A1", "A1", "A1", "Some Name"):
        desk.set_open(False)
        desk.claim(claimed)
        assert show("B2").decision.outcome is Outcome.NO_MATCH
    desk.claim("A1")
    assert (desk.claims.tries_left, desk.claims.allows_a_try) == (0, False)
    *known, unknown = (entry.claimed for entry in logged(station))
    assert known == ["A1"] * 4
    assert re.fullmatch(r"\[unknown code [0-9a-f]{4}\]", unknown)

    station.close()
    with closing(Station(station.setup)) as restarted:
        restarted.loading.result()
        restarted.desk.claims.are_required = True
        restarted.desk.claim("A1")
        assert not restarted.desk.claims.allows_a_try
        restarted.desk.claim("some NAME")
        assert restarted.desk.claims.tries_left == 2


@pytest.mark.parametrize(
    ("tries", "left"),
    [
        ([(9, False), (5, False), (1, False)], 0),
        ([(9, False), (8, False), (6, False)], 3),  # the lock has run out
        ([(9, False), (2, False), (1, False)], 1),
        ([(3, False), (2, True), (1, False)], 2),
        ([(-60, False)] * 3, 3),  # logged while the clock was an hour fast
    ],
)
@pytest.mark.parametrize("typed", ["A1", "nobody's"])
def test_tries_from_before_a_restart_count_as_they_would_have(tmp_path, tries, left, typed):
    study = Study.create(tmp_path, Origin.REAL)
    log, claims, claimed = (
        DeskLog(tmp_path),
        Claims(study, lambda: ["A1"]),
        as_logged(typed, ["A1"], study.id),
    )
    for minutes_ago, has_passed in tries:
        outcome = {"outcome": "match", "subject": "A1"} if has_passed else {"outcome": "no_match"}
        at = now() - timedelta(minutes=minutes_ago)
        log.append(Entry(at=at, event="verification", trait="palm", claimed=claimed, **outcome))
    claims.recall()
    claims.are_required = True
    claims.make(typed)
    assert claims.tries_left == left
    claims.make("B2")
    assert claims.tries_left == 3


def test_the_desk_asks_for_the_other_hand_and_logs_the_two_as_one_turn(station, show, faint):
    assert show("A1").decision.next == station.desk.status.wanted == Part(Trait.PALM, Side.RIGHT)
    assert not logged(station)
    assert show("A1", Side.RIGHT).decision.subject == "A1"
    assert [(entry.subject, entry.shown) for entry in logged(station)] == [("A1", ["left", "right"])]


@pytest.mark.parametrize(
    ("second", "side"), [("B2", Side.RIGHT), ("B2", Side.LEFT), ("stranger/1", Side.LEFT)]
)
def test_the_next_in_the_queue_inherits_nothing(station, show, faint, second, side):
    show("A1")
    decision = show(second, side).decision
    assert (decision.subject, len(decision.turn)) == (None, 1)
    assert (logged(station)[0].outcome, logged(station)[0].shown) == ("unsure", ["left"])


def test_a_newcomer_is_not_refused_for_what_the_stranger_before_them_showed(station, show, monkeypatch):
    weigh, ratios = Recogniser.weigh, iter([{"A1": 1, "B2": -3}, {"A1": -3, "B2": 1.9}])

    def as_told(*arguments):
        evidence, told = weigh(*arguments), next(ratios)
        return replace(
            evidence,
            findings={code: replace(one, log_ratio=told[code]) for code, one in evidence.findings.items()},
        )

    monkeypatch.setattr(Recogniser, "weigh", as_told)
    assert show("stranger/1").decision.next
    decision = show("B2", Side.RIGHT).decision
    assert (len(decision.turn), decision.next.side, decision.fpir) == (1, Side.LEFT, pytest.approx(0.0005))
    assert [entry.shown for entry in logged(station)] == [["left"]]


def test_a_turn_is_logged_although_a_lesser_candidate_is_erased_during_it(station, show, faint):
    show("A1")
    station.editor.erase("B2").result()
    assert [[code for code, _ in entry.candidates] for entry in logged(station)] == [["A1"]]


def test_a_turn_that_is_given_up_is_logged_and_costs_its_claim_a_try(station, show, faint, monkeypatch):
    station.desk.require_claims(True)
    station.desk.claim("A1")
    assert show("A1").decision.next
    monkeypatch.setattr("thermogui.station.desk.desk.GONE_AFTER_S", 0.0)
    step_away(station)
    [entry] = wait_until(lambda: logged(station))
    assert (entry.outcome, entry.claimed_score, station.desk.status.tries_left) == ("unsure", 4.5, 2)


def test_a_failed_claim_logs_the_claimed_persons_score(station, show):
    station.desk.require_claims(True)
    station.desk.claim("A1")
    show("B2")
    [entry] = logged(station)
    assert entry.candidates[0][0] == "B2"
    assert entry.claimed_score == dict(entry.candidates)["A1"] < 0


def test_the_rate_that_is_set_holds_from_the_next_turn_and_after_a_restart(station, show):
    usual = show("A1").decision
    station.editor.set_fpir(0.0001).result()
    assert show("A1").decision.threshold == pytest.approx(usual.threshold + np.log(100), abs=0.1)
    assert Study(station.study.root).manifest.desk.fpir == 0.0001
    assert "fraction" in str(station.editor.set_fpir(1).exception())


def test_a_probe_is_kept_only_when_asked_and_never_becomes_a_template_by_itself(station, show):
    verdict, log = show("stranger/1"), DeskLog(station.study.root)
    station.desk.set_open(False)  # which ends their turn
    assert len(logged(station)) == 1
    assert (log.probes(), list(station.catalogue.people["A1"].sessions)) == ([], ["visit1"])
    station.editor.keep_probes(True).result()
    assert "how you made sure" in str(station.editor.add_as_template(verdict, "A1", " ", "op").exception())
    station.editor.add_as_template(verdict, "A1", "passport", "op").result()
    assert show("stranger/1").decision.subject == "A1"
    assert [entry.event for entry in logged(station)] == [
        "identification",
        "template added",
        "identification",
    ]
    assert len(log.probes()) == 1


def test_a_probe_that_became_a_template_is_no_visit(station, show, thermogui):
    station.editor.add_as_template(show("A1"), "A1", "passport", "op").result()
    assert station.study.session("A1", None).name == "visit2"
    assert thermogui("evaluate", station.study.root, "--method", "default").failed_with("too small")


def test_a_fault_in_a_worker_is_logged_once_and_the_desk_goes_on(station, show, monkeypatch, worker_errors):
    worker_errors.expect(KeyError)
    calls = []

    def fail(*_):
        calls.append(True)
        raise KeyError("Private" + " Name")

    with monkeypatch.context() as patch:
        patch.setattr(Recogniser, "examine", fail)
        station.desk.set_open(True)
        wait_until(lambda: len(calls) > 2)
        step_away(station)
    assert "KeyError" in station.desk.status.problem
    assert show("A1").decision.subject == "A1"
    log = own_study(Origin.REAL).with_name("errors.log").read_text()
    assert (log.count("in fail\nKeyError"), "Private" in log) == (1, False)
    assert "errors.log" in error_log.unseen.get_nowait()
