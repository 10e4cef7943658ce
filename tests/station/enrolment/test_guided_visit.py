import errno
import re
import shutil
from pathlib import Path

import pytest

from tests.station.desk.attempts import step_up
from tests.study.people import records_of
from tests.support import wait_until
from thermogui.core.frames import Origin, Trait
from thermogui.files.session_file import CaptureConditions
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.visit_status import Phase
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.cache import checkpoint_folder
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study


def visiting(station, code="C3"):
    visit = station.visits.begin(Intake(code, "signed"), CaptureConditions()).result()
    step_up(station, code, visit.status.step)
    return visit


def test_undo_takes_back_a_capture_or_a_retake(station):
    visit = visiting(station)
    visit.capture().result()
    [shot] = visit.status.captures
    for action, counts in (
        (lambda: visit.retake(shot), False),
        (lambda: visit.retake(shot), False),  # pressed twice, it is one thing to undo
        (visit.undo, True),
        (visit.undo, False),
    ):
        action().result()
        assert (
            ("C3" in station.open_study.recogniser.subjects(Trait.PALM))
            == bool(visit.status.captures)
            == counts
        )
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
    visit.set_attended(True)
    wait_until(lambda: visit.status.phase is Phase.WARNED)
    assert (visit.status.warning, len(visit.status.captures)) == (
        "This does not look like the earlier visits of A1.",
        2,
    )


def test_a_burst_that_is_retaken_while_its_owner_is_in_doubt_is_deleted(station):
    visit = visiting(station)
    visit.capture().result()
    visit._update(warning="This looks like A1, who is enrolled already.")
    visit.retake(visit.status.captures[0]).result()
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
        assert visit.status.phase is Phase.UNSAVED
        if fault == "vanished":
            root.with_name("away").rename(root)
    held = visit.status.unsaved[0]
    visit.capture().result()
    assert [shot.stored.load().digest for shot in visit.status.captures] == [held.digest]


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
