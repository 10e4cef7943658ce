import csv
import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tests.gui.driver import running
from tests.gui.recording_process import EMPTY_FRAMES, FPS, HAND_FRAMES, bear_with_a_slow_computer
from tests.support import ROOT
from thermogui import api
from thermogui.core.frames import Origin
from thermogui.core.jobs import Job
from thermogui.files.recording_file import open_recording_file
from thermogui.gui.shell.plan_dialog import FRAMES, PlanDialog
from thermogui.imaging.measuring import Shape
from thermogui.palm.following.model import TIPS
from thermogui.simulator.scene import Scene
from thermogui.station.app.recording_controller import recordings_folder
from thermogui.station.enrolment.enrolment import Intake
from thermogui.study.folder import Study


@pytest.fixture(autouse=True)
def _at_any_speed(monkeypatch):
    bear_with_a_slow_computer(monkeypatch)


@pytest.fixture
def study(tmp_path):
    return Study.create(tmp_path / "study", Origin.SIMULATED).root


@pytest.fixture
def saved(tmp_path, monkeypatch):
    def saved(operator, action, name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / name), ""))
        operator.do(action) if isinstance(action, str) else operator.click(action)
        operator.until((tmp_path / name).exists)
        return tmp_path / name

    return saved


def test_a_rewarming_hand_is_recorded_marked_killed_and_measured(qtbot, qapp, thermogui, study, saved):
    command = [sys.executable, "-m", "tests.gui.recording_process", study]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            safe_frames, shown = process.stdout.readline().split()
        finally:
            process.kill()

    with running(qtbot, qapp, study) as operator:
        review = operator.workspaces.review
        operator.go_to("Review")
        operator.until(lambda: review.player.picture.view)
        kept = review.reviewed.kept
        assert (review.facts["Name"], "not stopped in good order" in review.facts["Notes"]) == ("Rita", True)
        operator.look("recording-restarted")
        review.tabs.setCurrentWidget(review.measure)
        operator.click(review.measure.followers["fingertips"])
        rows = list(
            csv.DictReader(saved(operator, review.export_button, "tips.csv").read_text().splitlines())
        )
        operator.until(lambda: len(review.player.chart.curves) == 5)
        review.player.slider.setValue(review.player.slider.maximum() - 10)
        operator.look("recording-curves")
    assert thermogui.ok("check", study, "--json").records[0]["damaged"] == []

    burst = open_recording_file(kept.path).sequence().load()
    assert len(burst) >= int(safe_frames)
    assert set(np.diff(burst.frame_ids)) == {1}
    scene = Scene(pickle.loads(bytes.fromhex(shown)))
    truth_c = np.array([scene.fingertips_k((n + 1) / FPS) for n in range(HAND_FRAMES)]) - 273.15
    assert [row["region"] for row in rows[:5]] == list(TIPS)
    measured_c = np.array([float(row["mean_c"] or "nan") for row in rows]).reshape(-1, 5)
    assert np.isnan(measured_c[:EMPTY_FRAMES]).all()
    assert np.abs(measured_c[EMPTY_FRAMES:][:HAND_FRAMES] - truth_c).max() < 0.2
    assert np.ptp(truth_c, axis=0).min() > 2
    sways = [scene.homography(n / FPS) @ [180, 100, 1] for n in range(len(truth_c))]
    assert np.ptp([(x / w, y / w) for x, y, w in sways], axis=0).max() > 3
    [marked] = {int(row["frame"]) for row in rows if row["marker"] == "hand in view"}
    assert marked > EMPTY_FRAMES


def test_live_regions_start_a_recording_which_review_shows_and_makes_a_video_of(qtbot, qapp, study, saved):
    with running(qtbot, qapp, study) as operator:
        operator.go_to("Record")
        live, bar, recordings = (
            operator.workspaces.record,
            operator.workspaces.record_bar,
            operator.station.recordings,
        )
        operator.until(lambda: live.picture.view)
        assert "Draw a region" in live.chart.absent.text()
        operator.click(live.tools.drawers[Shape.BOX])
        operator.drag(live.picture, (20, 20), (110, 90))
        operator.until(lambda: live.tools.readings)
        operator.drag(live.picture, (60, 60), (80, 100))
        [box] = live.tools.regions
        assert (box.x, box.y, box.width, box.height) == pytest.approx((40, 60, 91, 71), abs=3)
        operator.type_in(live.tools.fields.name, "<b>wall")
        operator.qtbot.keyClick(live.tools.fields.name, Qt.Key.Key_Return)
        operator.click(live.tools.followers["fingertips"])
        live.tools.has_marks.setChecked(True)
        operator.until(lambda: len(live.chart.curves) == 6 and live.tools.table.topLevelItem(5).text(2))
        x, y, width, height = (int(value) for value in (box.x, box.y, box.width, box.height))
        wall_c = live.picture.view.frame.values()[y : y + height, x : x + width]
        assert live.tools.table.topLevelItem(0).text(3) == f"{wall_c.max():.2f}"
        assert live.tools.marks[1][0] - [x, y] == pytest.approx(
            np.unravel_index(wall_c.argmax(), wall_c.shape)[::-1]
        )
        assert len({curve.opts["pen"].color().name() for curve in live.chart.curves}) == 6

        operator.click(bar.options)
        plan = operator.dialog(PlanDialog)
        plan.length_unit.setCurrentText(FRAMES)
        plan.length.setValue(6)
        plan.region.setCurrentText("When <b>wall")
        plan.celsius.setValue(27)
        operator.look("plan")
        operator.click(plan.confirm)
        operator.click(bar.record)
        operator.until(lambda: bar.state.text() == "Waiting until <b>wall is above 27 °C")
        operator.look("record-waiting")
        assert "Stop the recording" in str(operator.window.host.use_camera("simulator").exception())
        assert not recordings_folder().exists()
        operator.choose(operator.workspaces.simulator.person, "A blackbody at 30 °C")
        operator.until(lambda: "Saved 6 frames" in operator.window.notices.text.text())
        assert api.open_file(recordings.last.item).celsius().mean(axis=(1, 2)) == pytest.approx(
            [30] * 6, abs=0.6
        )

        operator.go_to("Review")
        review = operator.workspaces.review
        operator.until(lambda: review.player.picture.view and review.reviewed.path == recordings.last.item)
        assert review.reviewed.regions == live.tools.regions
        video = cv2.VideoCapture(str(saved(operator, "Export a video", "v.mp4")))
        pictures = [video.read()[1] for _ in range(7)]
        video.release()
        assert [picture is not None and picture.shape[1] > 640 for picture in pictures] == [True] * 6 + [
            False
        ]


def test_a_visits_snapshot_is_its_persons_and_a_stokes_image_can_be_saved(qtbot, qapp, study, saved):
    with running(qtbot, qapp, study, "simulator:microgrid") as operator:
        station, bar = operator.station, operator.workspaces.record_bar
        operator.go_to("Polarisation")
        operator.until(lambda: operator.workspaces.polarisation.picture.shown)
        operator.look("record-polarisation")
        assert cv2.imread(str(saved(operator, bar.picture, "stokes.png"))).shape[1] > 3 * 320
        station.visits.begin(Intake("V1", "signed"), operator.workspaces.enrol.form.conditions()).result()
        operator.until(lambda: bar.destination.currentText() == "To V1" and not bar.destination.isEnabled())
        operator.until(lambda: station.live.feed.status.frame)
        operator.press(Qt.Key.Key_F8)
        operator.until(lambda: station.catalogue.people["V1"].recordings)
        operator.press(Qt.Key.Key_F9)
        operator.until(bar.mark.isEnabled)
        bar.marker.setFocus()
        operator.until(bar.marker.hasFocus)
        operator.type_in(bar.marker, "cold water")
        operator.press(Qt.Key.Key_Return)
        assert operator.window.notices.text.text() == "Marked: cold water"
        assert not bar.marker.hasFocus()  # so Space is the pedal again
        station.visits.finish().result()
        for refused in (station.editor.erase("V1"), station.editor.back_up(study.parent / "b.zip", Job())):
            assert "Stop the recording of V1" in str(refused.exception())
        operator.press(Qt.Key.Key_F9)
        operator.until(lambda: not station.recordings.recorder)
        operator.go_to("Review")
        review, before = operator.workspaces.review, len(station.catalogue.people["V1"].recordings)
        operator.until(
            lambda: review.player.picture.view and review.reviewed.kept == station.recordings.last.item
        )
        exported = api.open_file(saved(operator, "Export the Stokes", "stokes.h5"))
        assert np.allclose(exported[0].stokes, api.open_file(review.reviewed.kept.path)[0].stokes, atol=1e-4)
        operator.do("Delete the recording")
        operator.answer()
        assert len(list(study.glob("subjects/V1/recordings/*.h5"))) == before - 1
    assert not recordings_folder().exists()
