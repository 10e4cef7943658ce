"""The Python API, against the commands that do the same."""

import pickle
from datetime import date

import h5py
import numpy as np
import pytest

from tests.own_matchers import Lines
from tests.study.people import palm_c, records_of
from thermogui import api
from thermogui.core.frames import now
from thermogui.study.folder import Study
from thermogui.study.records import Consent


def array_of(person, number=0):
    return api.open_array(palm_c(person, number), simulated=True)


def test_a_study_is_made_filled_and_searched_from_arrays(thermogui, tmp_path):
    study = api.create_study(root := tmp_path / "study", protocol="hand-paper", simulated=True)
    for code in "AB":
        [row] = study.enrol(
            code, array_of(code), consent="signed", answers={"age": np.int64(30), "sex": "Male", "x": np.nan}
        )
        assert (row["accepted"], row["side"], row["session"]) == (True, "left", "visit1")
    assert [(row["subject"], row["age"], row["sex"]) for row in study.rows()] == [
        ("A", 30, "male"),
        ("B", 30, "male"),
    ]
    assert study.identify(array_of("B", 1)).subject == "B"

    before = records_of(root)
    refused = {
        "already stored for A": lambda: study.enrol("C", array_of("C"), array_of("A"), consent="y"),
        "already stored for C": lambda: study.enrol("C", array_of("C"), array_of("C"), consent="y"),
        "how consent was given": lambda: study.enrol("C", array_of("C"), consent=" "),
        "Age must be a number": lambda: study.enrol("C", array_of("C"), consent="y", answers={"age": 300}),
        "cannot take real frames": lambda: study.enrol("C", api.open_array(palm_c("C")), consent="y"),
        "`open_array` takes an array": lambda: study.enrol("C", palm_c("C"), consent="y"),
        "The side is left or right": lambda: study.enrol("C", array_of("C"), consent="y", side="up"),
        "A day is a date": lambda: study.enrol("C", array_of("C"), consent="y", consent_until="next May"),
        "ended on 2020-01-01": lambda: study.enrol(7, array_of("C"), consent="y", consent_until="2020-01-01"),
        "The trait is palm or face": lambda: list(study.bursts(trait="hand")),
        "Only a class or an object": lambda: study.evaluate({"ours": "default"}),
        "1 to 100 splits": lambda: study.evaluate(splits=2.5),
        "No question has the key 'diet'": lambda: study.export_crops(tmp_path / "crops", share="diet"),
        "is a study already": lambda: api.create_study(root),
        "already a simulated study": lambda: api.create_study(root, exist_ok=True),
    }
    for cause, attempt in refused.items():
        with pytest.raises(api.ThermoguiError, match=cause):
            attempt()
    assert records_of(root) == before
    thermogui.ok("erase", root, "A", "--yes")
    with pytest.raises(api.ThermoguiError, match="were erased"):
        study.enrol("A", array_of("A"), consent="y")
    study.enrol(7, array_of("C"), consent="y")  # as pandas reads a column of codes
    assert [burst.subject for burst in study.bursts(subject=7)] == ["7"]
    assert study.identify(array_of("C", 1), claim=7).subject == "7"
    thermogui.ok("check", root)


def test_a_sample_has_its_arrays_in_one_geometry():
    image_c = palm_c("A")
    sample = api.align(api.open_array(image_c))
    assert sample.mean.shape == sample.mask.shape == image_c.shape
    assert sample.mean[sample.mask].mean() == pytest.approx(image_c[sample.mask].mean(), abs=0.05)
    x, y = np.rint(sample.to_picture @ [64, 64, 1]).astype(int)
    assert sample.crop[64, 64] == pytest.approx(image_c[y, x], abs=0.3)
    assert (sample.landmarks[:, 1] < y).all()
    turned = api.align(api.open_array(np.rot90(image_c))).crop
    assert np.nanmean(np.abs(turned - sample.crop)) < 0.1
    assert not api.align(api.open_array((image_c * 5).astype(np.uint8), contrast=True)).is_calibrated
    with pytest.raises(api.RejectedError, match="No hand found"):
        api.align(api.open_array(np.full((120, 160), 22.0)))


@pytest.mark.parametrize("method", ["default", Lines()])
def test_compare_gives_the_score_that_an_evaluation_has(answered, method):
    study = api.open_study(answered)
    bursts = {burst.id: burst for burst in study.bursts()}
    for row in study.evaluate(method, splits=1).scores()[:2]:
        score = api.compare(bursts[row["probe_id"]], bursts[row["reference_id"]], method=method)
        assert score == pytest.approx(row["score"], rel=1e-5)


def test_results_are_the_commands_rows_made_flat(thermogui, answered, tmp_path):
    results = api.open_study(answered).evaluate("default", {"mine": Lines()}, splits=2, seed=3)
    [printed, *_] = thermogui.ok(
        "evaluate", answered, "--method", "default", "--splits", 2, "--seed", 3, "--json"
    ).records
    row = results.rows()[0]
    assert [row["eer_low"], row["eer_high"]] == printed.pop("intervals")["eer"]
    assert row | printed == row
    tables = results.rows(), results.by("sex"), results.people(), results.paired("mine", "default")
    for table in (*tables, results.scores(), results.splits()):
        assert len({tuple(row) for row in table}) == 1
        assert {type(cell) for row in table for cell in row.values()} <= {str, int, float, type(None)}
    results.save_figure(tmp_path / "sex.svg", "sex")
    with pytest.raises(api.ThermoguiError, match="already exists"):
        results.save_figure(tmp_path / "sex.svg", "Scores")
    with pytest.raises(api.ThermoguiError, match="There are default, mine"):
        results.paired("Lines", "default")
    thermogui.ok("erase", answered, "sim99-002", "--yes")
    with pytest.raises(api.ThermoguiError, match="sim99-002 has since left"):
        results.save_scores(tmp_path / "scores.csv")


def test_a_script_may_change_its_folder_and_notes_do_not_give_away_the_studys(answered, monkeypatch):
    (damaged := answered / "subjects/sim99-001/visit3.h5").unlink()  # first, since it is a link
    damaged.write_bytes(b"damaged")
    monkeypatch.chdir(answered.parent)
    study = api.open_study(answered.name)
    monkeypatch.chdir(answered)
    notes = study.evaluate(splits=1).notes
    assert notes[0].startswith("Could not be used: subjects")


@pytest.mark.parametrize("is_erased", [False, True])
def test_whoever_withdraws_or_is_erased_is_gone_from_an_open_study(answered, is_erased):
    study, code = api.open_study(answered), "sim99-001"
    dataset, burst, (_, last_label) = study.dataset(), next(study.bursts(subject=code)), study[-1]
    with (other := Study(answered)).writing():
        if is_erased:
            other.erase(code)
        else:
            other.record_consent(code, "", Consent(note="ended", recorded_at=now(), until=date(2020, 1, 1)))
    assert (len(study.subjects), list(study.bursts(subject=code))) == (7, [])
    assert code not in {row["subject"] for row in study.rows()}
    assert (study[0][1], len(study), len(study.dataset()), study[-1][1]) == (2, 84, 84, last_label)
    for attempt in (burst.open, burst.align, lambda: dataset[0]):
        with pytest.raises(api.ThermoguiError, match=f"{code} has since left"):
            attempt()


def test_a_study_is_a_torch_dataset(answered):
    loader = pytest.importorskip("torch.utils.data", reason="needs torch").DataLoader
    study = api.open_study(answered)
    study.identify(next(study.bursts()))
    crops, labels = next(iter(loader(pickle.loads(pickle.dumps(study)), batch_size=len(study))))
    assert (tuple(crops.shape), bool(crops.isfinite().all())) == ((96, 1, 128, 128), True)
    assert labels.bincount().tolist() == [6] * 16
    first = study.dataset(where=lambda burst: burst.session == "visit1", transform=lambda sample: sample.crop)
    assert (len(first), first.classes[first[-1][1]]) == (32, ("sim99-008", "right"))
    np.testing.assert_array_equal(first[0][0], first.bursts[0].align().crop)


def test_a_burst_from_a_camera_is_saved_and_a_person_captured(thermogui, tmp_path):
    recording = api.take_burst("simulator", frames=2, fps=15)
    recording.save(tmp_path / "burst.h5")
    [found] = thermogui.ok("inspect", tmp_path / "burst.h5", "--json").records
    assert (found["frames"], found["origin"]) == (2, "simulated")
    np.testing.assert_array_equal(api.open_file(tmp_path / "burst.h5").celsius(), recording.celsius())
    study = api.create_study(tmp_path / "study", simulated=True)
    [row] = study.capture("A", "simulator", consent="y", bursts=1, frames=2, fps=15)
    assert [(burst.subject, burst.number) for burst in study.bursts(only_enrolled=False)] == [
        ("A", row["burst"])
    ]


def test_stokes_images_of_arrays_are_those_of_the_command(thermogui, tmp_path):
    angles = np.array([0, 45, 90, 135])
    images = [
        np.full((16, 16), 500 + 100 * np.cos(np.radians(2 * (angle - 30))), np.float32) for angle in angles
    ]
    found = api.stokes(*images, angles=angles)
    assert (found.s0[8, 8], found.dolp[8, 8], found.aolp[8, 8]) == pytest.approx(
        (1000, 0.2, np.pi / 6), rel=1e-3
    )
    np.save(tmp_path / "all.npy", images)
    thermogui.ok(
        "stokes", tmp_path / "all.npy", "--angles", "0,45,90,135", "--linear", "--out", tmp_path / "s.h5"
    )
    with h5py.File(tmp_path / "s.h5") as file:
        np.testing.assert_array_equal(
            file["s1"], api.stokes(tmp_path / "all.npy", angles=angles, linear=True).s1
        )
    with pytest.raises(api.ThermoguiError, match="three or more angles"):
        api.stokes(*images[:2], angles=[0, 90])
