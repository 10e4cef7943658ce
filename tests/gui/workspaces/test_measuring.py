import csv

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tests.gui.driver import running
from tests.support import celsius, hand, save_csv
from thermogui import api
from thermogui.core.frames import Origin, Source
from thermogui.core.radiometry import LinearRadiometry
from thermogui.files.regions import Region
from thermogui.gui.views.colour_maps import scale_of
from thermogui.gui.widgets.dialogs import ListDialog
from thermogui.imaging.measuring import Shape
from thermogui.station.review.applied import applied_to

RAMP_C = 20 + np.add.outer(np.arange(60), np.arange(80)).astype(np.float32) / 10


@pytest.fixture
def operator(qtbot, qapp, tmp_path):
    """Reviewing three small frames, each a degree warmer than the last."""
    np.save(tmp_path / "ramp.npy", [RAMP_C + step for step in range(3)])
    with running(qtbot, qapp, tmp_path / "study") as operator:
        review = operator.workspaces.review
        operator.drop(tmp_path / "ramp.npy")
        operator.until(lambda: review.player.picture.view)
        review.tabs.setCurrentWidget(review.measure)
        yield operator


@pytest.fixture
def save_as(tmp_path, monkeypatch):
    def save_as(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / name), ""))
        return tmp_path / name

    return save_as


def test_a_name_stays_within_the_picture_and_off_its_region(operator):
    tools, picture = operator.workspaces.review.measure, operator.workspaces.review.player.picture
    corners = [(0, 0), (76, 0), (0, 56), (76, 56)]
    tools._apply(
        [Region(name=f"corner {x} {y}", shape="box", x=x, y=y, width=4, height=4) for x, y in corners]
    )
    operator.until(lambda: len(tools.layer.labels) == len(corners))
    for zoom in (None, 0.7):
        picture.zoom(zoom)
        picture.grab()  # which brings the view's transform up to date
        whole = picture.image.sceneBoundingRect().adjusted(-1, -1, 1, 1)
        for label, curve in zip(tools.layer.labels, tools.layer.curves, strict=True):
            assert whole.contains(label.sceneBoundingRect())
            assert not label.sceneBoundingRect().intersects(curve.sceneBoundingRect())


def test_regions_are_drawn_reshaped_saved_and_applied_to_other_files(
    operator, save_as, tmp_path, monkeypatch
):
    review = operator.workspaces.review
    tools, picture = review.measure, review.player.picture
    operator.click(tools.drawers[Shape.POLYGON])
    for corner in ((50, 10), (70, 10), (60, 40), (50, 10)):
        operator.drag(picture, corner)
    operator.until(review.player.chart.isVisible)
    operator.click(tools.drawers[Shape.BOX])
    operator.drag(picture, (29, 24), (10, 15))
    assert tools.table.topLevelItem(1).text(2) == f"{RAMP_C[15:25, 10:30].mean():.2f}"
    operator.drag(picture, (29.5, 24.5), (39.5, 34.5))
    polygon, box = review.reviewed.regions
    assert (len(polygon.points), box.x, box.y, box.width, box.height) == (3, 10, 15, 30, 20)
    operator.type_in(tools.fields.name, "polygon 1")
    operator.qtbot.keyClick(tools.fields.name, Qt.Key.Key_Return)
    assert (tools.fields.name.text(), "Two regions" in operator.window.notices.text.text()) == ("box 1", True)

    saved = save_as("regions.json")
    operator.click(tools.save_button)
    operator.until(saved.exists)
    operator.click(tools.clear_button)
    operator.drop(saved)
    operator.until(lambda: review.reviewed.regions == (polygon, box))

    others = [save_csv(tmp_path / "warm.csv", RAMP_C + 5), save_csv(tmp_path / "tiny.csv", RAMP_C[:9, :9])]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (list(map(str, others)), ""))
    out = save_as("out.csv")
    operator.do("Measure other files")
    assert (
        "tiny.csv: The region 'polygon 1' holds no pixel" in operator.dialog(ListDialog).lines.toPlainText()
    )
    _, row = csv.DictReader(out.read_text().splitlines())
    assert float(row["mean_c"]) == pytest.approx(RAMP_C[15:35, 10:40].mean() + 5, abs=1e-3)


def test_a_frame_is_subtracted_and_a_picture_has_whole_pixels_and_no_handles(operator, save_as):
    review = operator.workspaces.review
    tools, player = review.measure, review.player
    operator.click(tools.drawers[Shape.BOX])
    tools.layer.finish()
    out = save_as("picture.png")
    operator.do("Save the picture")
    operator.until(out.exists)
    with Image.open(out) as saved:
        frame = np.array(saved.convert("RGB"))[28 : 28 + 720, 12 : 12 + 960]
    assert np.array_equal(frame[:120], player.picture.panel.colours()[:10].repeat(12, 0).repeat(12, 1))
    assert (frame == (0x5E, 0xEA, 0xD4)).all(axis=2).sum() > 500  # the region's line
    assert not (frame == (0xE8, 0xEB, 0xF0)).all(axis=2).any()  # a handle

    assert player.picture.extremes.text() == "Min 20.00   Max 33.80 °C"
    review.display.subtracts.click()
    player.slider.setValue(2)
    operator.until(lambda: tools.table.topLevelItem(0).text(4) == "+2.00")
    assert player.picture.image.image == pytest.approx(np.full(RAMP_C.shape, 2), abs=1e-4)
    operator.until(
        lambda: player.chart.curves and np.allclose(player.chart.curves[0].yData, [0, 1, 2], atol=1e-4)
    )
    operator.look("subtracted")


def test_any_two_files_are_compared_and_an_empty_view_says_why(operator, tmp_path):
    review = operator.workspaces.review
    player = review.player
    for mode, words in (
        ("Comparison", "Actions > Compare"),
        ("Steps of recognition", "stops at the quality check"),
    ):
        player.mode.setCurrentText(mode)
        operator.until(lambda words=words: player.absent.isVisible() and words in player.absent.text())
    operator.look("empty")
    operator.do("Compare to a file")
    operator.dialog().fields["&Frame"].setValue(3)
    operator.look("compare-dialog")
    operator.answer()
    assert player.comparison.panels[2].values == pytest.approx(np.full(RAMP_C.shape, 2), abs=1e-4)
    for name, session in (("one.npy", 0), ("other.npy", 1)):
        np.save(tmp_path / name, celsius(hand(session=session)))
        operator.drop(tmp_path / name)
        operator.until(lambda name=name: review.reviewed.title == name)
    for other, words, pictures in (("ramp.npy", "sizes differ", 2), ("one.npy", "Aligned. Score", 3)):
        operator.do("Compare to a file")
        operator.answer(other)
        assert (words in player.comparison.summary, len(player.comparison.panels)) == (True, pictures)
        operator.look(f"compared-{pictures}")


def test_the_automatic_scale_spreads_a_faint_real_scene_and_not_a_walls_noise(data):
    def spread(values_c):
        low, high = scale_of(values_c)
        return (np.percentile(values_c, [5, 50, 95]) - low) / (high - low)

    darkest, middle, brightest = spread(api.open_file(data / "flir/ax8.jpg")[0].celsius)
    assert (0.35 < middle < 0.65, brightest - darkest > 0.4) == (True, True)
    assert np.ptp(spread(np.random.default_rng(0).normal(22, 0.05, (480, 640)))) < 0.15


def test_the_window_that_is_set_on_an_a35_is_among_the_object_parameters():
    settings = {"ObjectEmissivity": 0.98, "WindowTransmission": 0.8, "WindowTemperature": 300.0}
    applied = applied_to(Source("A35", Origin.REAL, LinearRadiometry(0.04), settings))
    assert (applied.window_transmission, applied.window_k) == (0.8, 300)
