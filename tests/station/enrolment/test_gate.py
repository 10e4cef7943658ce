import pytest

from tests.support import celsius, hand, save_csv, snapshot
from thermogui.core.frames import Origin, Side, Trait
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import CaptureConditions
from thermogui.simulator.faces.scene import FaceTrouble, Sitting
from thermogui.simulator.rendering import render_burst
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.gate import AlreadyStoredError, BystanderError, Gate
from thermogui.station.enrolment.simulated import simulated_photo
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

FACE = CaptureConditions(trait=Trait.FACE)


@pytest.fixture
def enrolment_of(tmp_path):
    study = Study.create(tmp_path / "study", Origin.SIMULATED)
    with study.writing():
        yield lambda code: Enrolment(study, Recogniser(study), Intake(code, "signed"))


def test_capture_and_import_agree_that_frames_have_one_owner(thermogui, tmp_path):
    study, still = tmp_path / "study", save_csv(tmp_path / "in/B/palm.csv", celsius(hand()))
    capture = "capture", study, "--consent", "y", "--camera", f"replay:{still}", "--json", "--subject"
    assert len(thermogui.ok(*capture, "A").records) == 1
    before = snapshot(study / "subjects")

    again = thermogui.ok(*capture, "B")
    imported = thermogui("import", study, tmp_path / "in", "--pattern", "{subject}/*.csv", "--consent", "y")

    assert again.records == []
    assert "already stored for A" in again.err
    assert "under A" in imported.out + imported.err
    assert snapshot(study / "subjects") == before


@pytest.mark.parametrize("is_reopened", [False, True])
def test_retaken_frames_may_be_offered_again_only_by_their_owner(enrolment_of, is_reopened):
    burst, own = hand(), enrolment_of("A")
    own.exclude(own.save(burst, CaptureConditions()), "retaken")
    with pytest.raises(AlreadyStoredError, match="for A"):
        enrolment_of("B").save(burst, CaptureConditions())
    own = enrolment_of("A") if is_reopened else own
    assert own.save(burst, CaptureConditions()).is_enrolled
    with pytest.raises(AlreadyStoredError):
        enrolment_of("A").save(burst, CaptureConditions())


def test_the_wrong_hand_may_be_offered_again_as_the_right_one(enrolment_of):
    burst, own = hand(side=Side.LEFT), enrolment_of("A")
    assert own.save(burst, CaptureConditions(side=Side.RIGHT)).header.rejection is Rejection.WRONG_HAND
    assert own.save(burst, CaptureConditions(side=Side.LEFT)).is_enrolled


def test_a_photo_has_one_owner(enrolment_of, locator):
    enrolment_of("A").save_photo(simulated_photo("A"))
    with pytest.raises(AlreadyStoredError, match="for A"):
        enrolment_of("B").save_photo(simulated_photo("A"))


@pytest.mark.parametrize("is_continuation", [False, True])
def test_a_bystander_is_never_admitted(locator, is_continuation):
    burst = render_burst(Sitting("unseen 1", trouble=FaceTrouble.TWO_PEOPLE), 1)
    with pytest.raises(BystanderError):
        Gate([]).admit("A", burst, FACE, is_continuation=is_continuation)


@pytest.mark.parametrize(("stored", "offered"), [((0, 4), (0, 2)), ((0, 2), (0, 4)), ((2, 4), (0, 4))])
def test_another_cut_of_the_same_frames_has_no_second_owner(enrolment_of, stored, offered):
    burst = hand(frames=4)
    enrolment_of("A").save(burst.cut(*stored), CaptureConditions())
    with pytest.raises(AlreadyStoredError, match="for A"):
        enrolment_of("B").save(burst.cut(*offered), CaptureConditions())


def test_a_blank_frame_is_nobodys(enrolment_of):
    for code in "AB":
        burst = hand(code, frames=4)
        burst.counts[0] = 0
        assert enrolment_of(code).save(burst, CaptureConditions()).subject == code


def test_an_erasure_names_a_copy_that_was_refused_as_somebody_elses_wrong_hand(thermogui, tmp_path):
    for path in ("A/right.csv", "X/left.csv"):
        save_csv(tmp_path / "in" / path, celsius(hand()))
    thermogui.ok(
        "import", tmp_path / "s", tmp_path / "in", "--pattern", "{subject}/{side}.csv", "--consent", "y"
    )
    erased = thermogui.ok("erase", tmp_path / "s", "X", "--yes")
    assert "A, imported, burst 1: has the same frames" in erased.out + erased.err
