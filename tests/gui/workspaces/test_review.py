import csv
import io
from contextlib import closing
from datetime import date

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtWidgets import QFileDialog

from tests.files.fff_writer import counts_for, fff, jpeg
from tests.gui.driver import count_of, running
from tests.support import celsius, hand
from thermogui import api
from thermogui.core.frames import Origin, Side, Trait
from thermogui.files.session_file import CaptureConditions
from thermogui.gui.shell.import_dialog import ImportDialog
from thermogui.gui.widgets import theme
from thermogui.imaging.measuring import Shape
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study
from thermogui.study.query import BurstFilter, Quality, find


@pytest.fixture
def folder(tmp_path):
    for person, visit in (("A1", 0), ("A1", 1), ("B2", 0)):
        (path := tmp_path / f"in/{person}/day{visit}/palm.seq").parent.mkdir(parents=True)
        burst = hand(person, session=visit, frames=3)
        frames_c = burst.source.calibration.celsius(burst.counts)
        path.write_bytes(
            b"".join(fff(counts_for(c), time_s=86400 * visit + n / 5) for n, c in enumerate(frames_c))
        )
    (tmp_path / "people.csv").write_text("subject,name,age,sex\nA1,<b>Name</b>,30,female\nB2,,50,male\n")
    return tmp_path / "in"


@pytest.fixture
def study(thermogui, folder, tmp_path):
    thermogui.ok(
        "import",
        tmp_path / "s",
        folder,
        "--pattern",
        "{subject}/{session}/*",
        "--consent",
        "y",
        "--metadata",
        tmp_path / "people.csv",
    )
    return tmp_path / "s"


@pytest.mark.parametrize(
    ("wanted", "sessions"),
    [
        (BurstFilter("name day1"), ["A1 day1"]),
        (BurstFilter("age >= 40"), ["B2 day0"]),
        (BurstFilter("sex=male"), ["B2 day0"]),
        (BurstFilter("sex!=male age<30,5", first_day=date(2020, 9, 14)), ["A1 day1"]),
        (BurstFilter(side=Side.RIGHT), []),
        (BurstFilter("b2", quality=Quality.ENROLLED, last_day=date(2020, 9, 13)), ["B2 day0"]),
    ],
)
def test_filters(study, wanted, sessions):
    assert [
        f"{hit.person.code} {name}"
        for hit in find(read_catalogue(Study(study)), wanted)
        for name in hit.sessions
    ] == sessions


@pytest.fixture
def frames_c(folder):
    return api.open_file(folder / "A1/day0/palm.seq").celsius()


@pytest.fixture
def operator(qtbot, qapp, study):
    """Reviewing A1's first burst, whose record nothing that they do may change."""
    record = (study / "subjects/A1/day0.h5").read_bytes()
    with running(qtbot, qapp, study) as operator:
        operator.review("A1", "day0", "1")
        yield operator
    assert (study / "subjects/A1/day0.h5").read_bytes() == record


@pytest.fixture
def export(operator, tmp_path, monkeypatch):
    def exported(words, name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / name), ""))
        operator.do(words)
        operator.until((tmp_path / name).exists)
        return tmp_path / name

    return exported


STROKES = {
    Shape.SPOT: [(200, 120)],
    Shape.LINE: [(60, 300), (560, 300)],
    Shape.BOX: [(420, 360), (500, 440)],
    Shape.ELLIPSE: [(260, 200), (400, 280)],
    Shape.POLYGON: [(460, 60), (600, 60), (600, 200), (530, 130), (460, 200)],
}


def add_every_shape(operator):
    review = operator.workspaces.review
    review.tabs.setCurrentWidget(review.measure)
    for shape, stroke in STROKES.items():
        operator.click(review.measure.drawers[shape])
        operator.drag(review.player.picture, *stroke)
    assert [region.shape for region in review.reviewed.regions] == list(Shape)
    return review.measure


def place(measure, index, *numbers):
    measure.table.setCurrentItem(measure.table.topLevelItem(index))
    for field, value in zip(measure.fields.numbers, numbers, strict=False):
        field.setValue(value)


def test_a_dropped_folder_is_imported_after_a_dry_run_and_plays(qtbot, qapp, folder, tmp_path):
    study = tmp_path / "s"
    with running(qtbot, qapp, study) as operator:
        operator.drop(folder)
        wizard = operator.dialog(ImportDialog)
        operator.until(lambda: wizard.summary.text().startswith("3 presentations of 2 people"))
        operator.type_in(wizard.consent, "on file")
        operator.type_in(wizard.metadata, str(tmp_path / "people.csv"))
        operator.look("wizard")
        for action, words, people in (
            (wizard.dry_run, "Dry run, nothing written: 3 enrolled", 0),
            (wizard.start, "Done: 3 enrolled", 2),
        ):
            operator.click(action)
            operator.until(lambda words=words: wizard.summary.text().startswith(words))
            assert len(Study(study).codes()) == people
        wizard.reject()

        review = operator.review("A1", "day0", "1")
        player = review.player
        assert (review.facts["Name"], review.facts["Answers"]) == ("<b>Name</b>", "age 30\nsex female")
        operator.until(lambda: not review.browser.tree.currentItem().icon(0).isNull())
        operator.click(player.play)
        operator.until(lambda: "Frame 3 of 3  ·  0.40 s" in player.position.text())
        operator.click(player.play)
        player.slider.setValue(0)
        operator.until(lambda: "Frame 1" in player.position.text())


def test_shapes_measure_every_frame_and_are_exported(operator, export, frames_c):
    measure = add_every_shape(operator)
    place(measure, 2, 300, 280, 40, 30)
    box_c = frames_c[:, 280:310, 300:340]
    assert [float(measure.table.topLevelItem(2).text(n)) for n in (1, 2, 3)] == pytest.approx(
        [box_c[0].min(), box_c[0].mean(), box_c[0].max()], abs=0.006
    )
    place(measure, 0, 100, 50)
    operator.until(lambda: measure.table.topLevelItem(0).text(2) == f"{frames_c[0, 50, 100]:.2f}")
    operator.until(lambda: len(operator.workspaces.review.player.chart.curves) == 5)
    operator.look("measure")
    rows = list(csv.DictReader(export("Export measurements", "m.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["mean_c"]) for row in rows if row["region"] == "box 1"] == pytest.approx(
        box_c.mean(axis=(1, 2)), abs=0.001
    )


def test_the_display_has_an_isotherm_and_other_units_and_is_saved(operator, export, frames_c):
    review, measure = operator.workspaces.review, add_every_shape(operator)
    place(measure, 0, 100, 50)
    operator.until(lambda: measure.table.topLevelItem(0).text(2) == f"{frames_c[0, 50, 100]:.2f}")
    review.tabs.setCurrentWidget(review.display)
    review.display.has_isotherm.setChecked(True)
    review.display.unit.setCurrentText("°F")
    assert count_of("#3cff5a", review.player.picture.canvas) > 1000
    assert float(measure.table.topLevelItem(0).text(2)) == pytest.approx(
        frames_c[0, 50, 100] * 1.8 + 32, abs=0.006
    )
    operator.look("display")
    assert export("Save the picture", "p.png").stat().st_size > 20_000


def test_a_correction_gives_what_the_camera_would_have(operator, export, frames_c, tmp_path):
    review = operator.workspaces.review
    for emissivity in (0.5, 0.9):
        review.objects.fields["emissivity"].setValue(emissivity)
    (tmp_path / "direct.seq").write_bytes(fff(counts_for(frames_c[0]), emissivity=0.9))
    corrected_c = tifffile.imread(export("Export this frame", "f.tif"))
    assert corrected_c == pytest.approx(api.open_file(tmp_path / "direct.seq")[0].celsius, abs=0.001)
    assert corrected_c.max() > frames_c.max() + 1


def test_a_burst_shows_its_steps_is_compared_and_is_excluded(operator):
    review, player = operator.workspaces.review, operator.workspaces.review.player
    player.mode.setCurrentText("Steps of recognition")
    operator.until(lambda: player.steps.titles)
    assert {"Mask", "Distance map", "Line code by the valleys", "Stability over 2 bursts"} <= set(
        player.steps.titles
    )
    operator.look("steps")
    operator.do("Compare with")
    operator.answer("A1", "day1")
    assert player.comparison.bars[0].levels() == player.comparison.bars[1].levels()
    operator.look("compare")
    operator.do("Exclude")
    operator.answer("<i>ring</i>")
    operator.until(lambda: review.facts.get("Quality") == "✗ <i>ring</i>")


def test_shapes_and_a_correction_outlast_the_window(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        review = operator.review("A1", "day0", "1")
        add_every_shape(operator)
        for emissivity in (0.5, 0.9):
            review.objects.fields["emissivity"].setValue(emissivity)
    with running(qtbot, qapp, study) as operator:
        assert operator.workspaces.review.isVisible()
        reviewed = operator.review("A1", "day0", "1").reviewed
        assert (len(reviewed.regions), reviewed.correction.objects.emissivity) == (5, 0.9)
    stored = next(api.open_study(study).bursts())
    assert stored.open().object_parameters["emissivity"] == 1
    assert np.array_equal(stored.open(corrected=True)[0].celsius, reviewed.frame(0).values())


def test_a_dropped_file_is_asked_about_and_never_corrected_twice(qtbot, qapp, tmp_path):
    palm_c = celsius(hand())
    tifffile.imwrite(tmp_path / "counts.tif", np.rint((palm_c + 273.15) / 0.04).astype(np.uint16))
    Image.new("RGB", (20, 20), "red").save(tmp_path / "colour.png")
    with running(qtbot, qapp, tmp_path / "s") as operator:
        review, picture = operator.workspaces.review, operator.workspaces.review.player.picture
        operator.drop(tmp_path / "colour.png")
        operator.until(lambda: "not thermal data" in operator.window.notices.text.text())
        operator.drop(tmp_path / "counts.tif")
        operator.answer("As the file", "0.04")
        operator.until(lambda: picture.view and picture.view.found)
        before = picture.view
        review.tabs.setCurrentWidget(review.objects)
        review.objects.fields["emissivity"].setValue(0.9)
        assert review.reviewed.correction is None
        operator.click(review.objects.declare)
        operator.until(lambda: picture.view is not before)
        assert picture.image.image == pytest.approx(palm_c, abs=0.021)
        review.objects.fields["emissivity"].setValue(1)
        operator.until(lambda: picture.image.image.max() < palm_c.max() - 1)


def test_unknown_pixels_have_their_own_colour_and_a_jpegs_photo_is_shown(qtbot, qapp, tmp_path):
    palm_c = celsius(hand())
    palm_c[:, :320][palm_c[:, :320] < 25] = -45
    Image.new("RGB", (64, 48), "#0000ff").save(photo := io.BytesIO(), "JPEG")
    (tmp_path / "a.jpg").write_bytes(jpeg(fff(counts_for(palm_c), clip_c=(-40, 150), photo=photo.getvalue())))
    with running(qtbot, qapp, tmp_path / "s") as operator:
        review, picture = operator.workspaces.review, operator.workspaces.review.player.picture
        operator.drop(tmp_path / "a.jpg")
        operator.until(lambda: picture.view and picture.view.found)
        assert "below the file's range" in review.facts["Notes"]
        operator.look("unknown")
        assert count_of(theme.UNKNOWN, picture.canvas) > 10_000
        assert picture.bar.levels()[0] > 15
        measure = add_every_shape(operator)
        place(measure, 2, 0, 0, 640, 480)
        assert float(measure.table.topLevelItem(2).text(2)) == pytest.approx(
            palm_c[palm_c > 0].mean(), abs=0.01
        )
        place(measure, 0, 5, 5)
        operator.until(lambda: measure.table.topLevelItem(0).text(2) == "")
        operator.until(lambda: len(operator.workspaces.review.player.chart.curves) == 5)
        operator.look("unknown-measured")
        review.tabs.setCurrentWidget(review.display)
        operator.do("Show the photo")
        operator.until(lambda: review.player.other.photo.isVisible())
        assert review.player.other.photo.image[0, 0] == pytest.approx([0, 0, 255], abs=2)
        operator.look("photo-inside")


def test_a_stack_whose_axes_are_in_doubt_is_asked_about(qtbot, qapp, tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).uniform(20, 30, (20, 22, 26)))
    with running(qtbot, qapp, tmp_path / "s") as operator:
        operator.drop(tmp_path / "a.npy")
        operator.dialog()
        operator.look("axes")
        operator.answer("As the file", "", "Rows x columns")
        operator.until(lambda: operator.workspaces.review.facts.get("Frames") == "26 of 22x20")


def test_a_dropped_file_can_be_read_as_contrast(qtbot, qapp, tmp_path):
    tifffile.imwrite(tmp_path / "counts.tif", np.rint(celsius(hand()) * 37 + 5000).astype(np.uint16))
    with running(qtbot, qapp, tmp_path / "s") as operator:
        review, picture = operator.workspaces.review, operator.workspaces.review.player.picture
        operator.drop(tmp_path / "counts.tif")
        operator.answer("None: contrast", "")
        operator.until(lambda: picture.view and picture.view.found)
        assert review.facts["Scale"] == "uncalibrated"
        operator.look("contrast")


def test_a_burst_without_a_face_is_not_enrolled_by_confirming_points_that_nobody_placed(
    qtbot, qapp, locator, tmp_path
):
    study = Study.create(tmp_path / "study", Origin.SIMULATED)
    with closing(Enrolment(study, Recogniser(study), Intake("A1", "signed"))) as enrolment:
        assert enrolment.save(hand(None), CaptureConditions(trait=Trait.FACE)).header.rejection == "no_face"
    with running(qtbot, qapp, study.root) as operator:
        operator.review("A1", "visit1", "1")
        operator.do("Move the points")
        dialog = operator.dialog()
        operator.click(dialog.confirm)
        assert "move the points to overrule" in dialog.fault.text()
        operator.look("points-refused")
        assert not operator.workspaces.station.catalogue.people["A1"].enrolled(Trait.FACE)
        dialog.reject()


def test_a_sequence_that_is_chosen_again_is_shown_again(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        player = operator.review("A1", "day0", "1").player
        reviewed = player.reviewed
        player.load(None)
        player.load(reviewed)
        operator.until(lambda: player.picture.view)
