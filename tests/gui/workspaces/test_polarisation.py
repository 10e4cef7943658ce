import numpy as np
import pytest
import shiboken6
from PySide6.QtCore import QPointF, Qt

from tests.gui.driver import count_of, pixels, running
from tests.support import celsius, hand, save_csv
from thermogui.gui.views.stokes_view import TILED, StokesView
from thermogui.gui.widgets.theme import TONE_COLOURS
from thermogui.station.devices.factory import Acquisition
from thermogui.station.live.prompts import Tone


def position_of(view, name, x, y):
    return view.canvas.mapFromScene(view.tiles[name].box.mapViewToScene(QPointF(x, y)))


def colour_at(view, name, x, y):
    point, ratio = position_of(view, name, x, y), view.devicePixelRatio()
    return pixels(view.canvas)[int(point.y() * ratio), int(point.x() * ratio)]


@pytest.fixture
def operator(qtbot, qapp, tmp_path):
    """At a simulated rig that is not calibrated yet."""
    (rig := tmp_path / "rig.toml").write_text(
        'camera = "simulator"\n[polarimeter]\nkind = "simulated"\nsettle_s = 0.01\ncamera_fps = 15'
    )
    with running(qtbot, qapp, tmp_path / "study", str(rig), Acquisition(frames=2)) as operator:
        operator.go_to("Polarisation")
        operator.until(lambda: operator.workspaces.polarisation.state.text().startswith("Uncalibrated"))
        yield operator


def calibrate(operator):
    workspace = operator.workspaces.polarisation
    operator.click(workspace.calibration.measure)
    operator.until(lambda: "hot" in workspace.calibration.measure.text())
    operator.click(workspace.calibration.measure)
    operator.until(lambda: workspace.state.text().startswith("Calibrated 0 min ago"))


def test_a_rig_is_calibrated_and_shows_the_sphere(qtbot, operator, tmp_path):
    workspaces, view = operator.workspaces, operator.workspaces.polarisation.picture
    assert "sweeps a second" in operator.window.stream.text()
    assert "uncalibrated" in operator.window.stream.text()
    calibrate(operator)
    assert (tmp_path / "rig.calibration.h5").exists()

    operator.choose(workspaces.simulator.person, "A sphere at 34 °C")
    operator.until(lambda: view.shown.dolp[240, 508] > 0.005)
    qtbot.wait(100)
    side, top = colour_at(view, "S1", 506, 240), colour_at(view, "S1", 320, 54)
    assert side[0] > side[2] + 40  # red where S1 is positive
    assert top[2] > top[0] + 40
    operator.choose(view.choice, "DoLP")
    qtbot.wait(100)
    assert colour_at(view, "DoLP", 508, 240).sum() > colour_at(view, "DoLP", 320, 240).sum() + 100
    qtbot.mouseMove(view.canvas.viewport(), position_of(view, "DoLP", 320, 67))
    operator.until(lambda: "DoLP" in view.cursor_readout.text())
    words = view.cursor_readout.text().split()
    assert (float(words[7][:-1]), float(words[9][:-1])) == (
        pytest.approx(0.59, abs=0.2),
        pytest.approx(90, abs=12),
    )
    assert not view.mark.isVisible()


def test_a_calibrated_rig_enrols_a_palm_with_its_sweeps(operator):
    calibrate(operator)
    operator.go_to("Enrol")
    operator.start_visit("P1")
    operator.capture()
    operator.finish_visit()
    operator.go_to("Review")
    review = operator.workspaces.review
    operator.until(lambda: review.facts.get("Quality") == "✓ enrolled")
    assert review.facts["Analysers"] == "sweep 0°, 45°, 90°, 135°"
    review.player.mode.setCurrentText("Polarisation")
    operator.until(lambda: review.player.stokes.shown)
    assert not review.player.stokes.shown.is_synthetic


def test_synthetic_images_are_marked_and_never_stored(qtbot, qapp, tmp_path):
    still = save_csv(tmp_path / "palm.csv", celsius(hand()))
    with running(qtbot, qapp, tmp_path / "study", f"replay:{still}") as operator:
        workspaces = operator.workspaces
        operator.start_visit("P1")
        operator.go_to("Polarisation")
        operator.until(lambda: workspaces.polarisation.picture.shown)
        assert count_of(TONE_COLOURS[Tone.SIMULATED], workspaces.polarisation.picture) > 10_000
        capture = workspaces.enrol.visit.capture()
        operator.until(capture.done)
        stored = workspaces.enrol.visit.status.captures[0].stored.load()
        assert stored.source.polarimetry is None
        assert np.array_equal(stored.counts[0], np.loadtxt(still, delimiter=",", dtype="f4"))


def test_the_window_prompts_for_a_polariser_turned_by_hand(qtbot, qapp, tmp_path):
    live = tmp_path / "rig.toml"
    live.write_text(
        'camera = "simulator"\n[polarimeter]\nkind = "hand"\nangles_deg = [0, 60, 120]\nsettle_s = 0'
    )
    with running(qtbot, qapp, tmp_path / "study", str(live)) as operator:
        workspaces = operator.workspaces
        operator.go_to("Polarisation")
        for angle in (0, 60, 120):
            operator.until(lambda angle=angle: f"to {angle} degrees" in workspaces.prompt.request.text())
            assert workspaces.polarisation.picture.shown is None
            operator.press(Qt.Key.Key_F2)
        operator.until(lambda: workspaces.polarisation.picture.shown)


def test_images_that_are_not_in_view_come_back_and_end_with_the_view(qapp):
    view = StokesView()
    titles = [tile.title for tile in view.tiles.values()]
    for chosen, visible in (("DoLP", 1), (TILED, 5), ("S1", 1)):
        view.choice.setCurrentText(chosen)
        assert sum(title.isVisible() for title in titles) == visible
    shiboken6.delete(view)
    assert not any(map(shiboken6.isValid, titles))
