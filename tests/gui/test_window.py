import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.gui.driver import brightness_at, count_of, pixels, position_of, running
from tests.support import altered, celsius, hand, real_palm_c, save_csv
from thermogui.core.frames import Origin
from thermogui.gui.widgets import theme
from thermogui.gui.widgets.theme import Tone
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study

NAME = "<b>Test</b> & co"


def shows_a_segmented_hand(picture, palm):
    return (
        count_of(theme.OUTLINE, picture.canvas) > 300
        and count_of(theme.CIRCLE, picture.canvas) > 150
        and brightness_at(picture, *palm.circle.centre) > brightness_at(picture, 15, 15) + 250
    )


def test_a_newcomer_enrols_is_identified_restarts_and_reviews(qtbot, qapp):
    with running(qtbot, qapp) as operator:
        workspaces, enrol, desk = operator.workspaces, operator.workspaces.enrol, operator.workspaces.identify
        operator.until(lambda: "Good" in enrol.live.advice.text())
        assert "SIMULATOR" in workspaces.banner.text()
        assert count_of(Tone.SIMULATED, workspaces.banner) > 20_000
        assert shows_a_segmented_hand(enrol.live.picture, workspaces.station.view.found)

        operator.go_to("Identify")
        operator.verdict_becomes("Simulated person 1")

        operator.go_to("Enrol")
        operator.click(enrol.form.start)
        assert "cannot be a subject code" in operator.window.notices.text.text()
        operator.start_visit("P1", NAME)
        operator.until(lambda: "No hand" in enrol.live.advice.text())
        operator.capture()
        operator.until(enrol.panel.retake.isEnabled)
        operator.press(Qt.Key.Key_R)
        operator.until(lambda: enrol.panel.thumbnails.count() == 0)
        operator.press(Qt.Key.Key_H)
        operator.until(lambda: enrol.panel.instruction.text().startswith("All done"))
        operator.look("enrolled")
        operator.finish_visit()

        operator.go_to("Identify")
        operator.verdict_becomes(NAME)
        assert desk.verdict.textFormat() is Qt.TextFormat.PlainText
        assert count_of(Tone.GOOD, desk.card) > 50_000
        assert desk.candidates.topLevelItemCount() == 5
        operator.until(lambda: desk.explanation.captions[3].text())
        assert desk.explanation.captions[1].text().startswith("P1")
        assert "above the threshold" in desk.reasons.text()
        operator.look("identify")
        last = workspaces.station.desk.last
        qtbot.wait(1000)
        assert workspaces.station.desk.last is last

        operator.choose(workspaces.simulator.person, "Nobody")
        operator.verdict_becomes("Show your palm")
        assert count_of(Tone.GOOD, desk.card) == 0
        operator.choose(workspaces.simulator.person, "A stranger")
        operator.verdict_becomes("Not recognised")
        operator.choose(workspaces.simulator.trouble, "too far")
        operator.until(lambda: "Too far" in desk.live.advice.text())

    with running(qtbot, qapp) as operator:
        workspaces, review = operator.workspaces, operator.workspaces.review
        operator.go_to("Identify")
        operator.choose(workspaces.simulator.person, NAME)
        operator.verdict_becomes(NAME)

        operator.review("P1", "visit1", "1")
        assert (review.facts["Name"], review.facts["Quality"]) == (NAME, "✗ retaken")
        assert review.browser.tree.topLevelItem(4).child(0).childCount() == 7
        qtbot.wait(100)
        assert shows_a_segmented_hand(review.player.picture, review.player.picture.view.found)
        first = pixels(review.player.picture.canvas)
        qtbot.keyClick(review.player.slider, Qt.Key.Key_End)
        operator.until(lambda: review.player.position.text().startswith("Frame 3 of 3"))
        assert not np.array_equal(first, pixels(review.player.picture.canvas))
        review.player.overlay.setChecked(False)
        operator.until(lambda: count_of(theme.OUTLINE, review.player.picture.canvas) == 0)
        assert not verify(workspaces.station.study).damaged


def test_the_real_palm_is_enrolled_and_identified_through_replay(qtbot, qapp, data, tmp_path):
    palm_c = real_palm_c(data)
    with running(qtbot, qapp, tmp_path / "study", f"replay:{data / 'palm/left-palm.csv'}") as operator:
        enrol = operator.workspaces.enrol
        assert operator.workspaces.banner.text().startswith("REPLAY")
        assert count_of(Tone.REPLAY, operator.workspaces.banner) > 20_000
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
        for number, (image_c, verdict) in enumerate(
            [(altered(palm_c, 130, 0.7, 0.1), "P1"), (altered(cut_out, noise_k=0.1), "Try again")]
        ):
            before = operator.workspaces
            probe = save_csv(tmp_path / f"{number}.csv", image_c)
            operator.window.switch(operator.window.host.use_camera(f"replay:{probe}"))
            operator.until(lambda before=before: operator.workspaces is not before)
            operator.verdict_becomes(verdict)


def test_a_replayed_folder_gets_one_decision_for_each_file(qtbot, qapp, thermogui, tmp_path):
    for person in "AB":
        save_csv(tmp_path / f"in/{person}.csv", celsius(hand(person)))
        save_csv(tmp_path / f"later/{person}.csv", celsius(hand(person, session=1)))
    thermogui.ok("import", tmp_path / "s", tmp_path / "in", "--pattern", "{subject}.csv", "--consent", "y")
    with running(qtbot, qapp, tmp_path / "s", f"replay:{tmp_path / 'later'}") as operator:
        operator.go_to("Identify")
        operator.verdict_becomes("A")
        operator.verdict_becomes("B")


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
