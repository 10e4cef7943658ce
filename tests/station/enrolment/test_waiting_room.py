import csv
import io
import shutil
import zipfile
from contextlib import closing
from datetime import date, timedelta

import h5py
import pytest

from tests.station.desk.attempts import step_up
from tests.study.test_released_formats import RELEASED
from tests.study.traces import Traces
from tests.support import hand, wait_until
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Side, Trait, now
from thermogui.core.jobs import Job
from thermogui.files.session_file import CaptureConditions
from thermogui.station.app.open_study import OpenStudy
from thermogui.station.app.protocol_preview import consequences
from thermogui.station.app.visit_controller import VisitController
from thermogui.station.enrolment import edits, recording
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.returning import returning
from thermogui.station.enrolment.visit_status import Phase
from thermogui.station.experiments.covariates import BurstFacts
from thermogui.station.experiments.visits import numbered_visits
from thermogui.study.catalogue import read_catalogue
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study
from thermogui.study.protocol import Protocol, Question, Step, read_protocol
from thermogui.study.query import BurstFilter, find
from thermogui.study.roster import progress_of

AGE = Question(key="age", label="Age", kind="number")
PROTOCOL = Protocol(presentations=1, visits=2, spacing_days=[1 / 48], acclimatisation_min=10, questions=[AGE])


@pytest.fixture
def room(tmp_path):
    """A station without a camera, which is all that checking in needs."""
    study = Study(shutil.copytree(RELEASED / "format-2", tmp_path / "study"))
    edits.use_protocol(study, PROTOCOL)
    with closing(OpenStudy(study, None, None)) as opened, closing(VisitController(opened, None)) as visits:
        yield opened, visits


@pytest.fixture
def later(monkeypatch):
    """Stops the waiting room's clock, at some time after the test's start."""
    start = now()

    def let_pass(**duration):
        moment = start + timedelta(**duration)
        for module in ("study.records", "station.enrolment.waiting_room"):
            monkeypatch.setattr(f"thermogui.{module}.now", lambda: moment)

    return let_pass


def states(visits):
    return [(one.person.code, one.session, one.state.partition(":")[0]) for one in visits.waiting]


def test_each_has_a_clock_that_a_restart_and_a_second_check_in_leave_alone(room, later):
    opened, visits = room
    later(minutes=0)
    visits.check_in(Intake("P2", "signed")).result()
    later(minutes=4.5)
    for code in ("P1", "P2"):
        visits.check_in(Intake(code, "signed")).result()
    later(minutes=11)
    opened.storage.submit(opened.reload).result()  # from the disk alone
    assert states(visits) == [("P2", "visit1", "✓ ready"), ("P1", "visit1", "3")]
    assert progress_of(opened.catalogue.people["P1"], PROTOCOL).status == "checked in"
    later(minutes=132)
    assert states(visits) == [("P1", "visit1", "✓ ready"), ("P2", "visit1", "rest again")]


def test_who_waits_can_withdraw_be_erased_or_go_home(room):
    opened, visits = room
    for code in ("P-one", "P-two", "P-three"):
        visits.check_in(Intake(code, "signed", f"{code} Quillon", answers={"age": 30.0})).result()
    study, yesterday = opened.study, now().date() - timedelta(days=1)
    traces = [Traces(study.root, code) for code in ("P-one", "P-two")]
    opened.changing("P-one", lambda: edits.erase(study, "P-one")).result()
    visits.send_home("P-two").result()
    opened.changing("P-three", lambda: edits.set_consent_end(study, "P-three", "said so", yesterday)).result()
    assert states(visits) == [("P-three", "visit1", "no consent")]
    assert [one.found() for one in traces] == [set(), set()]
    assert "not in the waiting room" in str(visits.call("P-one", CaptureConditions()).exception())
    assert not verify(study).damaged


def test_consent_to_one_purpose_is_not_taken_for_another(room):
    opened, visits = room
    study, faces = opened.study, read_protocol("face-paper")
    visits.check_in(Intake("P1", "signed")).result()
    assert "new to 3 people" in consequences(opened.catalogue, PROTOCOL, faces)[0]
    opened.changing(None, lambda: edits.use_protocol(study, faces)).result()
    opened.changing("P1", lambda: edits.set_consent_end(study, "P1", "signed", date(2999, 1, 1))).result()
    assert states(visits) == [("P1", "visit1", "no consent")]
    assert "No consent of P1" in str(visits.call("P1", CaptureConditions()).exception())
    with pytest.raises(ThermoguiError, match="No consent of P1"):
        recording.require_consent(study, "P1")
    assert returning(opened.catalogue.people["P1"], faces).consent_note == ""
    visits.check_in(Intake("P1", "signed")).result()
    assert study.subject("P1").consents[-1].purpose == faces.consent.purpose
    assert visits.waiting[0].has_consent


def test_a_visit_that_ended_early_goes_on_today_unless_a_new_one_is_asked_for(room, later):
    opened, visits = room

    def check_in(**how):
        visits.check_in(Intake("P1", "signed"), **how).result()
        return visits.waiting[0].session

    def take_one_and_leave(number):
        enrolment = opened.enrolment(Intake("P1", "signed", session=visits.waiting[0].session))
        opened.changing(
            "P1", lambda: enrolment.save(hand(number=number, frames=1), CaptureConditions())
        ).result()
        visits.send_home("P1").result()

    assert check_in(is_new=True) == check_in(is_new=True) == "visit1"  # of which nothing is taken yet
    take_one_and_leave(0)
    assert (check_in(), check_in(is_new=True)) == ("visit1", "visit2")
    take_one_and_leave(1)
    later(hours=13)
    assert check_in() == "visit3"
    assert len(visits.waiting) == 1


def test_a_complete_visit_that_was_never_ended_is_not_waited_for_again(room):
    opened, visits = room
    session = opened.study.session("A1", "visit1")
    with session.changing_notes() as notes:
        notes.is_unfinished, notes.began_at = True, now()
    opened.storage.submit(opened.reload).result()
    assert states(visits) == [("A1", "visit1", "✓ ready")]
    visits.check_in(Intake("A1", "signed", session="visit1")).result()
    assert [one.session for one in visits.waiting] == ["visit2"]
    assert not session.notes().is_unfinished


def test_two_people_take_turns_and_nothing_is_filed_under_the_other(station, monkeypatch, tmp_path):
    station.open_study.changing(None, lambda: edits.use_protocol(station.study, PROTOCOL)).result()
    visits, simulator, present = station.visits, station.live.simulator, station.live.simulator.present

    def call(code):
        visit = visits.call(code, CaptureConditions()).result()
        visit.skip_rest()
        assert visit.status.phase is Phase.CALLED
        assert "First confirm" in str(visit.capture().exception())
        visit.confirm_person()
        return visit

    def take(visit, person):
        step_up(station, person, visit.status.step)
        visit.capture().result()

    visits.check_in(Intake("C3", "signed", "Cora Flinch", answers={"age": 3.0})).result()
    visits.check_in(Intake("D4", "signed")).result()
    visit = call("C3")
    assert simulator.shown.person == "C3"
    station.editor.correct("C3", "Cora Finch", {"age": "30"}, "visit1").result()
    take(visit, "C3")
    visits.send_to_rest().result()
    assert [one.summary for one in visits.waiting] == ["visit1, 0 of 2 taken", "visit1, 1 of 2 taken"]

    step_up(station, "C3", Step(Trait.PALM, Side.LEFT))
    with monkeypatch.context() as patch:  # she stays at the camera, and then even comes back
        patch.setattr(simulator, "present", lambda who, *rest: None if who == "D4" else present(who, *rest))
        visit = call("D4")
        assert "may be somebody else" in str(visit.capture().exception())
        for _ in range(2):  # undoing it does not silence the warning
            visit.undo().result()
            assert visit.enrolment.session.notes().running_rest
            take(visit, "C3")
            assert "looks like Cora Finch" in visit.status.warning
        visits.finish().result()
    assert not station.catalogue.people["D4"].enrolled(Trait.PALM)
    station.editor.export_person("D4", tmp_path / "D4.zip").result()
    with (
        zipfile.ZipFile(tmp_path / "D4.zip") as archive,
        h5py.File(io.BytesIO(archive.read("visit1.h5"))) as own,
    ):
        assert len(own["bursts"]) == 0

    visit = call("C3")
    take(visit, "C3")
    wait_until(lambda: visits.is_next_visit_soon)
    visits.send_to_rest().result()
    [waiting] = visits.waiting
    assert (waiting.session, waiting.notes.answers) == ("visit2", {"age": 30})
    assert 25 < waiting.rest.remaining_s / 60 <= 30  # the protocol's spacing, which is longer than its rest
    assert not waiting.rest.model_copy(update={"rested_min": 10.0}).is_skipped
    own = [
        (one, number) for one, number in numbered_visits(station.catalogue, Trait.PALM) if one.subject == "C3"
    ]
    assert [(number, one.rest.asked_min, one.rest.is_skipped) for one, number in own] == [(1, 10, True)] * 2
    assert len({one.rest for one, _ in own}) == 2
    assert not verify(station.study).damaged


def test_capture_records_the_rest_and_it_can_be_split_by_sought_and_exported(thermogui, room, tmp_path):
    opened, visits = room
    root, how = opened.study.root, ("--consent", "y", "--camera", "simulator", "--bursts", 1, "--frames", 1)
    visits.check_in(Intake("P1", "signed")).result()
    assert "recorded as skipped" in thermogui.ok("capture", root, "--subject", "P1", *how, "--fps", 15).err
    api.open_study(root).capture("P2", "simulator", consent="y", bursts=1, frames=1, fps=15, rested_min=12)
    assert thermogui("capture", root, "--subject", "P3", *how, "--rested", "nan").failed_with(
        "A rest is 0 to"
    )

    catalogue = read_catalogue(opened.study)
    bursts = [burst for code in ("B2", "P1", "P2") for burst in catalogue.people[code].bursts()]
    assert [burst.session.name for burst in bursts] == ["visit1"] * 3
    facts = BurstFacts(opened.study, catalogue, bursts, Job())
    assert facts.covariate("acclimatisation").values == [None, "skipped", "full"]
    assert facts.subset("rested_min>=10") == [False, False, True]
    assert [hit.person.code for hit in find(catalogue, BurstFilter("acclimatisation=skipped"))] == ["P1"]
    thermogui.ok("export", root, tmp_path / "export")
    api.open_study(tmp_path / "export").export_crops(tmp_path / "crops")
    last = list(csv.DictReader((tmp_path / "crops/manifest.csv").read_text("utf-8-sig").splitlines()))[-1]
    assert [last[key] for key in ("acclimatisation", "rest_asked_min", "rested_min")] == [
        "full",
        "10.0",
        "12.0",
    ]
