import errno
import re
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

from tests.station.desk.attempts import step_away, step_up
from tests.study.people import records_of
from tests.support import wait_until
from thermogui.core.frames import Origin, Side, Trait, now
from thermogui.files.session_file import CaptureConditions
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.recognition.calibration import Threshold
from thermogui.recognition.decision import Candidate, Decision, Outcome
from thermogui.recognition.fusion import combine
from thermogui.station import error_log
from thermogui.station.app.startup import resolve_setup
from thermogui.station.app.station import Station
from thermogui.station.desk.claims import Claims
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.guided_visit import Phase
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.preferences import own_study
from thermogui.study.cache import checkpoint_folder
from thermogui.study.checking.integrity import verify
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.folder import Study
from thermogui.study.protocol import Step
from thermogui.study.records import DeskRules

BRISK = Acquisition(frames=2, fps=15)


@pytest.fixture
def station(tmp_path):
    study = Study.create(tmp_path / "study", Origin.SIMULATED)
    list(populate(study, Recogniser(study), {"A1": "", "B2": ""}, Population(Trait.PALM, 1, 1, BRISK)))
    with closing(Station(resolve_setup(study.root, None, BRISK))) as station:
        station.loading.result()
        yield station


@pytest.fixture
def show(station, attempts):
    """Gives the desk's first attempt at a hand, which must not be refused."""

    def first_attempt(person, side=Side.LEFT):
        step_up(station, person, Step(Trait.PALM, side))
        station.desk.set_open(True)
        attempt = attempts.next()
        assert attempt.decision.rejection is None
        assert attempt is station.desk.last
        wait_until(lambda: station.desk.decision is attempt.decision)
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
    assert [entry.claimed for entry in logged(station)] == ["A1"] * 4 + ["[unknown code]"]

    station.close()
    with closing(Station(station.setup)) as restarted:
        restarted.loading.result()
        restarted.desk.claims.are_required = True
        restarted.desk.claim("A1")
        assert not restarted.desk.claims.allows_a_try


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
def test_tries_from_before_a_restart_count_as_they_would_have(tmp_path, tries, left):
    log, claims = DeskLog(tmp_path), Claims(DeskRules, lambda: ["A1"])
    for minutes_ago, has_passed in tries:
        outcome = {"outcome": "match", "subject": "A1"} if has_passed else {"outcome": "no_match"}
        at = now() - timedelta(minutes=minutes_ago)
        log.append(Entry(at=at, event="verification", trait="palm", claimed="A1", **outcome))
    claims.recall(log)
    claims.are_required = True
    claims.make("A1")
    assert claims.tries_left == left


def test_unsure_asks_for_the_other_hand_and_the_two_together_give_the_name(station, show, monkeypatch):
    search = Recogniser.search

    def just_short(self, probe, question):
        found = search(self, probe, question)
        best = replace(found.candidates[0], score=found.threshold - 0.3)
        return replace(found, outcome=Outcome.UNSURE, candidates=(best, *found.candidates[1:]))

    monkeypatch.setattr(Recogniser, "search", just_short)
    assert show("A1").wants is station.desk.wanted_hand is Side.RIGHT
    assert show("B2", Side.RIGHT).decision.subject is None  # the next in the queue
    show("A1")
    assert show("A1", Side.RIGHT).decision.subject == "A1"
    assert logged(station)[-1].reason == "both hands"


def test_two_hands_stay_within_the_false_alarm_rate_even_if_the_floor_were_exact():
    """Scores are drawn so that a stranger passes each threshold exactly as often as it is set for."""
    rng, threshold, people, fpir = np.random.default_rng(0), Threshold(LineCodeMatcher()), 20, 0.01

    def search(share):
        scores = [threshold.at(chance) for chance in rng.random(people)]
        ranked = sorted((Candidate(str(n), score) for n, score in enumerate(scores)), key=lambda c: -c.score)
        bar = threshold.at(share * fpir / people)
        outcome = Outcome.MATCH if ranked[0].score >= bar else Outcome.UNSURE
        return Decision(outcome, tuple(ranked[:5]), bar, fpir=share * fpir)

    turns = ((search(1 / 2), search(1 / 4)) for _ in range(4000))
    named = sum(
        bool(one.subject or other.subject or combine(one, other, threshold, people, fpir / 4).subject)
        for one, other in turns
    )
    assert 10 < named <= 40


def test_a_probe_is_kept_only_when_asked_and_never_becomes_a_template_by_itself(station, show):
    verdict, log = show("stranger/1"), DeskLog(station.study.root)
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


def visiting(station, code="C3"):
    visit = station.visits.begin(Intake(code, "signed"), CaptureConditions()).result()
    step_up(station, code, visit.step)
    return visit


def test_undo_takes_back_a_capture_or_a_retake(station):
    visit = visiting(station)
    visit.capture().result()
    [shot] = visit.shots
    for action, counts in (
        (lambda: visit.retake(shot), False),
        (lambda: visit.retake(shot), False),  # pressed twice, it is one thing to undo
        (visit.undo, True),
        (visit.undo, False),
    ):
        action().result()
        assert ("C3" in station.open_study.recogniser.subjects(Trait.PALM)) == bool(visit.shots) == counts
    assert not [
        path
        for path in station.study.root.rglob("*")
        if "C3" in path.parts and path.suffix in (".h5", ".npz")
    ]
    assert not verify(station.study).damaged


def test_a_returning_person_who_shows_a_strangers_hands_gets_a_warning(station, monkeypatch):
    present = station.live.simulator.present
    monkeypatch.setattr(station.live.simulator, "present", lambda who, *rest: present(who and "other", *rest))
    visit = visiting(station, "A1")
    visit.is_attended = True
    wait_until(lambda: visit.phase is Phase.WARNED)
    assert (visit.warning, len(visit.shots)) == ("This does not look like the earlier visits of A1.", 2)


def test_a_burst_that_is_retaken_while_its_owner_is_in_doubt_is_deleted(station):
    visit = visiting(station)
    visit.capture().result()
    visit.warning = "This looks like A1, who is enrolled already."
    visit.retake(visit.shots[0]).result()
    assert not list(station.catalogue.people["C3"].bursts())


def test_ending_an_empty_visit_is_no_erasure(station):
    checkpoint = checkpoint_folder(station.study.root) / "epoch"
    checkpoint.write_bytes(b"hours of training")
    with station.study.sessions("A1")[0].changing_notes() as notes:
        notes.answers["remark"] = "came with C3, Cora Finch"
    before = records_of(station.study.root)
    station.visits.begin(Intake("C3", "signed", "Cora Finch"), CaptureConditions()).result()
    station.visits.finish().result()
    assert checkpoint.exists()
    assert records_of(station.study.root) == before


def test_a_probe_that_became_a_template_is_no_visit(station, show, thermogui):
    station.editor.add_as_template(show("A1"), "A1", "passport", "op").result()
    assert station.study.session("A1", None).name == "visit2"
    assert thermogui("evaluate", station.study.root, "--method", "default").failed_with("too small")


def test_a_visit_without_a_capture_leaves_nothing_and_a_full_disk_starts_none(station, monkeypatch):
    visiting(station)
    station.visits.finish().result()
    assert station.study.codes() == list(station.catalogue.people) == ["A1", "B2"]
    usage = shutil.disk_usage(".")._replace(free=2**20)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage)
    assert "has 1 MB free" in str(
        station.visits.begin(Intake("C3", "signed"), CaptureConditions()).exception()
    )


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS, "vanished"])
def test_a_burst_that_cannot_be_saved_is_held_until_it_can(station, monkeypatch, fault):
    def refuse(_):
        raise OSError(fault, "The disk says no")

    visit, root = visiting(station), station.study.root
    with monkeypatch.context() as patch:
        if fault == "vanished":
            root.rename(root.with_name("away"))
        else:
            patch.setattr("os.fsync", refuse)
        assert "is held" in str(visit.capture().exception())
        assert visit.phase is Phase.UNSAVED
        if fault == "vanished":
            root.with_name("away").rename(root)
    held = visit.unsaved[0]
    visit.capture().result()
    assert [shot.stored.load().digest for shot in visit.shots] == [held.digest]


def rescued(station, tmp_path):
    """Take a burst of C3 while the study is away, and close the station. Returns the folder that it names."""
    visit, root = visiting(station), station.study.root
    root.rename(tmp_path / "away")
    assert visit.capture().exception()
    folder = Path(re.search("is in (.*) for now", station.close())[1])
    assert not root.exists()
    (tmp_path / "away").rename(root)
    return folder


def test_a_held_burst_is_rescued_when_the_station_closes(station, thermogui, tmp_path):
    folder, how = rescued(station, tmp_path), ["--pattern", "{subject}/{session}/*.h5", "--consent", "y"]
    assert "1 enrolled" in thermogui.ok("import", station.study.root, folder, *how).out


@pytest.mark.parametrize("code", ["C3", "A1"])
def test_erasure_reaches_a_rescued_burst_also_after_a_merge(station, thermogui, tmp_path, code):
    folder, root = rescued(station, tmp_path), station.study.root
    root = root.rename(tmp_path / "moved")
    other = Study.create(tmp_path / "other", Origin.SIMULATED)
    Enrolment(other, Recogniser(other), Intake("C3", "signed")).begin()
    thermogui.ok("erase", other.root, "C3", "--yes")
    thermogui.ok("erase", root, "B2", "--yes")
    if code != "C3":
        thermogui.ok("merge", root, "C3", "--into", code, "--yes")
    assert len(list(folder.rglob("*.h5"))) == 1
    thermogui.ok("erase", root, code, "--yes")
    assert not list(folder.iterdir())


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
    assert "KeyError" in station.desk.problem
    assert show("A1").decision.subject == "A1"
    log = own_study(Origin.REAL).with_name("errors.log").read_text()
    assert (log.count("in fail\nKeyError"), "Private" in log) == (1, False)
    assert "errors.log" in error_log.unseen.get_nowait()
