import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.gui.driver import QUICK, brightness_at, count_of, pixels, position_of, running
from tests.support import altered, celsius, hand, real_palm_c, save_csv
from thermogui.core.frames import Origin, Trait
from thermogui.core.rejection import Rejection
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.theme import TONE_COLOURS
from thermogui.recognition.decision import Outcome
from thermogui.station.enrolment.simulated import DEMO_PEOPLE, Population, populate
from thermogui.station.live.prompts import Tone
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study

NAME = "<b>Test</b> & co"


def shows_a_segmented_hand(picture, palm):
    return (
        count_of(theme.OUTLINE, picture.canvas) > 300
        and count_of(theme.CIRCLE, picture.canvas) > 150
        and brightness_at(picture, *palm.circle.centre) > brightness_at(picture, 15, 15) + 250
    )


@pytest.fixture(scope="module")
def four_people(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("four") / "study", Origin.SIMULATED)
    list(populate(study, Recogniser(study), DEMO_PEOPLE, Population(Trait.PALM, 1, 1, QUICK)))
    return study.root


@pytest.fixture
def study(four_people, tmp_path):
    return shutil.copytree(four_people, tmp_path / "study")


def test_the_first_start_shows_the_simulator_and_names_a_simulated_person(qtbot, qapp):
    with running(qtbot, qapp) as operator:
        workspaces, enrol = operator.workspaces, operator.workspaces.enrol
        operator.until(lambda: "Good" in enrol.live.advice.text())
        assert "SIMULATOR" in workspaces.banner.text()
        assert count_of(TONE_COLOURS[Tone.SIMULATED], workspaces.banner) > 20_000
        assert shows_a_segmented_hand(enrol.live.picture, workspaces.station.view.found)

        operator.go_to("Identify")
        operator.desk_names("demo-1", "Simulated person 1")
        last = operator.station.desk.last
        qtbot.wait(1000)
        assert operator.station.desk.last is last


def test_a_newcomer_enrols_with_a_retake_and_is_identified_also_after_a_restart(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        enrol, desk = operator.workspaces.enrol, operator.workspaces.identify
        operator.click(enrol.form.start)
        assert "cannot be a subject code" in operator.window.notices.text.text()
        operator.start_visit("P1", NAME)
        operator.capture()
        operator.until(enrol.panel.retake.isEnabled)
        operator.press(Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
        operator.until(lambda: enrol.panel.thumbnails.count() == 0)
        operator.press(Qt.Key.Key_B, Qt.KeyboardModifier.ControlModifier)
        operator.until(lambda: enrol.panel.instruction.text().startswith("All done"))
        operator.look("enrolled")
        operator.finish_visit()

        operator.go_to("Identify")
        assert operator.decision_on(NAME).subject == "P1"
        operator.verdict_becomes(NAME)
        assert desk.verdict.textFormat() is Qt.TextFormat.PlainText
        assert count_of(TONE_COLOURS[Tone.GOOD], desk.card) > 50_000
        assert desk.evidence.candidates.topLevelItemCount() == 5
        operator.until(lambda: desk.explanation.captions[3].text())
        assert desk.explanation.captions[1].text().startswith("P1")
        assert "to 1 for" in desk.reasons.text()
        operator.look("identify")

    with running(qtbot, qapp, study) as operator:
        operator.go_to("Identify")
        assert operator.decision_on(NAME).subject == "P1"
        operator.verdict_becomes(NAME)
        review = operator.review("P1", "visit1", "1")
        assert (review.facts["Name"], review.facts["Quality"]) == (NAME, "✗ retaken")
        assert review.browser.tree.topLevelItem(4).child(0).childCount() == 7
        assert not verify(operator.station.study).damaged


def test_the_window_answers_an_empty_room_a_stranger_and_a_hand_that_is_too_far(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        workspaces, desk = operator.workspaces, operator.workspaces.identify
        operator.go_to("Identify")
        operator.desk_names("demo-1", "Simulated person 1")
        operator.choose(workspaces.simulator.person, "Nobody")
        operator.verdict_becomes("Show your palm")
        assert count_of(TONE_COLOURS[Tone.GOOD], desk.card) == 0
        assert operator.decision_on("A stranger").outcome is Outcome.NO_MATCH
        operator.verdict_becomes("Not recognised")
        operator.choose(workspaces.simulator.trouble, "too far")
        operator.until(lambda: "Too far" in desk.live.advice.text())

        operator.go_to("Enrol")
        operator.start_visit("P1")
        operator.step_away()
        operator.until(lambda: "No hand" in workspaces.enrol.live.advice.text())


def test_review_shows_each_frame_of_a_burst_with_the_overlay_or_without(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        review = operator.review("demo-1", "visit1", "1")
        qtbot.wait(100)
        assert shows_a_segmented_hand(review.player.picture, review.player.picture.view.found)
        first = pixels(review.player.picture.canvas)
        qtbot.keyClick(review.player.slider, Qt.Key.Key_End)
        operator.until(lambda: review.player.position.text().startswith("Frame 3 of 3"))
        assert not np.array_equal(first, pixels(review.player.picture.canvas))
        review.player.overlay.setChecked(False)
        operator.until(lambda: count_of(theme.OUTLINE, review.player.picture.canvas) == 0)


def test_the_real_palm_is_enrolled_and_identified_through_replay(qtbot, qapp, data, tmp_path):
    palm_c = real_palm_c(data)
    with running(qtbot, qapp, tmp_path / "study", f"replay:{data / 'palm/left-palm.csv'}") as operator:
        enrol = operator.workspaces.enrol
        assert operator.workspaces.banner.text().startswith("REPLAY")
        assert count_of(TONE_COLOURS[Tone.REPLAY], operator.workspaces.banner) > 20_000
        operator.start_visit("P1")
        operator.capture()
        operator.click(enrol.panel.next)
        operator.until(lambda: "already stored" in operator.window.notices.text.text())

        picture = enrol.live.picture
        qtbot.wait(100)
        qtbot.mouseMove(picture.canvas.viewport(), position_of(picture, 170, 216))
        operator.until(picture.cursor_readout.text)
        reading, *_, x, _, y = picture.cursor_readout.text().replace(",", "").split()
        assert (int(x), int(y)) == pytest.approx((170, 216), abs=1)
        assert float(reading) == pytest.approx(palm_c[int(y), int(x)], abs=0.005)
        operator.finish_visit()

        operator.go_to("Identify")
        cut_out = np.where(palm_c > 27, 30.7, 23.8).astype(np.float32)
        operator.desk_names("P1")
        operator.use_camera(f"replay:{save_csv(tmp_path / 'turned.csv', altered(palm_c, 130, 0.7, 0.1))}")
        operator.desk_names("P1")
        operator.use_camera(f"replay:{save_csv(tmp_path / 'cut-out.csv', altered(cut_out, noise_k=0.1))}")
        assert operator.next_decision().rejection is Rejection.NOT_ALIVE
        operator.verdict_becomes("Try again")


def test_a_replayed_folder_gets_one_decision_for_each_file(qtbot, qapp, thermogui, tmp_path):
    for person in "AB":
        save_csv(tmp_path / f"in/{person}.csv", celsius(hand(person)))
        save_csv(tmp_path / f"later/{person}.csv", celsius(hand(person, session=1)))
    thermogui.ok("import", tmp_path / "s", tmp_path / "in", "--pattern", "{subject}.csv", "--consent", "y")
    with running(qtbot, qapp, tmp_path / "s", f"replay:{tmp_path / 'later'}") as operator:
        operator.go_to("Identify")
        operator.desk_names("A")
        operator.desk_names("B")


def test_a_real_study_without_a_camera_says_so_and_survives_a_bad_choice(qtbot, qapp, tmp_path):
    with running(qtbot, qapp, Study.create(tmp_path / "real", Origin.REAL).root) as operator:
        window, workspaces = operator.window, operator.workspaces
        assert workspaces.enrol.live.picture.absent.text().startswith("No camera")
        assert workspaces.simulator is None
        assert not workspaces.banner.isVisible()
        window.switch(window.host.use_camera("replay:missing.csv"))
        operator.until(lambda: "no such file" in window.notices.text.text())
        assert operator.workspaces is workspaces
        assert workspaces.isEnabled()
