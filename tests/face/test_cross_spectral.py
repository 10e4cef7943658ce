import json
import shutil

import numpy as np
import pytest
from PIL import Image
from sklearn.cross_decomposition import PLSRegression

from tests.support import FACE_PEOPLE
from thermogui.core.frames import Trait
from thermogui.core.polarisation import Layout, Polarimetry
from thermogui.evaluation.cross_spectral import Splitter
from thermogui.evaluation.scenarios import PHOTO, Item
from thermogui.face.cross_spectral import CrossSpectralMatcher
from thermogui.face.paper.pls import pls_responses
from thermogui.simulator.faces.scene import FaceScene, Sitting
from thermogui.simulator.filters import SWEEP_DEG
from thermogui.simulator.polarimeter import render_polarised
from thermogui.simulator.rendering import render_burst
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.traits import sample_burst
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study

TINY = "cpdcnn:width=0.06,steps=2,epochs=1,thermal_epochs=1,visible_epochs=1"


@pytest.fixture
def study(face_study, tmp_path):
    return shutil.copytree(face_study, tmp_path / "study")


def test_pls_is_scikit_learns():
    rng = np.random.default_rng(0)
    examples, probes, targets = rng.normal(size=(30, 80)), rng.normal(size=(5, 80)), np.eye(30)[:, :3]
    expected = [PLSRegression(4, scale=False).fit(examples, target).predict(probes) for target in targets.T]
    assert pls_responses(examples, targets, probes, 4) == pytest.approx(np.column_stack(expected), abs=1e-6)


def test_a_split_is_25_against_35_and_never_tests_anyone_who_was_trained_on():
    items = [Item(f"p{n}", "", session, "s", 1, None, True) for n in range(60) for session in (PHOTO, 1)]
    draws = [Splitter(items, {"p7", "p8"}, None).draw(seed) for seed in range(20)]
    assert {(len(training), len(testing), len({*training, *testing})) for training, testing in draws} == {
        (25, 35, 60)
    }
    assert not {"p7", "p8"} & {code for _, testing in draws for code in testing}
    assert len({frozenset(testing) for _, testing in draws}) == 20


def test_every_method_gives_its_row_and_the_report_has_the_papers_figures(thermogui, study, tmp_path):
    methods = [
        "default",
        "pls",
        *(f"{name}:epochs=12" for name in ("dpm", "cpnn", "pls-dpm", "pls-cpnn")),
        TINY,
    ]
    options = [word for method in methods for word in ("--method", method)]
    result = thermogui.ok(
        "evaluate",
        study,
        *options,
        "--splits",
        1,
        "--train-people",
        10,
        "--report",
        tmp_path / "r.html",
        "--json",
    )
    rank1 = {r["method"]: r["rank1"] for r in result.records if r["scenario"] == "thermal-overall"}
    assert list(rank1) == methods
    assert rank1["default"] >= 0.75
    assert min(rank1[method] for method in methods[:-1]) >= 0.3  # chance is 1 in 12
    page = (tmp_path / "r.html").read_text()
    assert all(
        words in page
        for words in (
            "SIMULATED",
            "Rank-1 against photos",
            "CMC, overall",
            "t-SNE of cpdcnn",
            "0.06 of the width",
        )
    )


def test_too_little_data_is_told_how_much_is_needed_and_not_how_long_it_would_take(
    thermogui, study, face_study
):
    refusals = [thermogui("evaluate", study, "--method", TINY, "--train-people", 3)]
    for folder in sorted((study / "subjects").iterdir())[3:]:
        shutil.rmtree(folder)
    refusals.append(thermogui("train", study, "--method", TINY))
    refusals.append(thermogui("train", face_study, "--method", TINY, "--thermal-study", study))
    for refusal in refusals:
        assert "at least 10 people" in refusal.err
        assert "Expect" not in refusal.err
    assert thermogui("train", study, "--method", "dpm").failed_with("at least 5 people who each have a photo")
    without_thermal_faces(study)
    assert thermogui("train", study, "--method", "pls").failed_with("nothing to be trained on")


def test_the_people_of_an_earlier_stage_are_never_tested_even_under_another_code(thermogui, study, tmp_path):
    earlier = shutil.copytree(study, tmp_path / "earlier")
    for number, folder in enumerate(sorted((earlier / "subjects").iterdir())):
        if number >= 12:
            shutil.rmtree(folder)
        elif number == 0:
            folder.rename(folder.with_name("renamed"))
    stages = "--visible-study", earlier, "--thermal-study", earlier
    result = thermogui.ok(
        "evaluate", study, "--method", TINY, *stages, "--splits", 2, "--scores", tmp_path / "s.csv", "--json"
    )
    assert "visible stage on 12 people, thermal stage on 12 people" in result.records[0]["remark"]
    tested = {line.split(",")[-11] for line in (tmp_path / "s.csv").read_text().splitlines()[1:]}
    assert tested == {f"sim98-{number:03d}" for number in range(13, FACE_PEOPLE + 1)}


def ask(study, person, method=None):
    recogniser = Recogniser(Study(study))
    recogniser.load(Trait.FACE, method)
    return recogniser.identify(render_burst(Sitting(person, number=9), 1), Trait.FACE)


def without_thermal_faces(study):
    for path in [*study.glob("subjects/*/visit1.h5"), *study.glob("subjects/*/visit1.json")]:
        path.unlink()


def test_people_with_a_photo_alone_are_named_on_the_same_scale_and_strangers_get_no_match(study):
    alone = [f"sim98-00{number}" for number in range(1, 7)]
    for code in alone:
        for path in study.glob(f"subjects/{code}/visit1.*"):
            path.unlink()
    recogniser = Recogniser(Study(study))
    recogniser.load(Trait.FACE)

    def decision_on(person):
        return recogniser.identify(render_burst(Sitting(person, number=9), 1), Trait.FACE)

    by_photo = {code: decision_on(code) for code in alone}
    assert all(decision.subject in (code, None) for code, decision in by_photo.items())
    assert any(decision.subject and decision.is_by_photo(decision.subject) for decision in by_photo.values())
    paired = decision_on("sim98-012")
    assert (paired.subject, paired.is_by_photo("sim98-012")) == ("sim98-012", False)
    assert [decision_on(f"stranger {number}").outcome for number in range(3)] == ["no_match"] * 3


def test_training_calibrates_photos_and_thermal_faces_and_erasure_takes_both(thermogui, study, tmp_path):
    photos_only = shutil.copytree(study, tmp_path / "photos only")
    without_thermal_faces(photos_only)
    assert "sim98-001" in [candidate.subject for candidate in ask(photos_only, "sim98-001").candidates]
    said = thermogui.ok("train", photos_only, "--trait", "face", "--method", "default").out
    assert "Photos: no calibration was made. That needs a photo and a thermal face of 20 people" in said

    said = thermogui.ok("train", study, "--trait", "face", "--method", "default").out
    assert said.count(f"Calibrated here on {FACE_PEOPLE} people") == 2
    files = "face-default.threshold.json", "face-thermal.threshold.json"
    assert [len(json.loads((study / "models" / name).read_text())["people"]) for name in files] == [
        FACE_PEOPLE
    ] * 2
    known = ask(study, "sim98-002")
    assert (known.subject, known.basis[:15]) == ("sim98-002", "Calibrated here")
    assert ", ".join(files) in thermogui.ok("erase", study, "sim98-003", "--yes").out
    assert ask(study, "sim98-002").basis.startswith("The built-in")


def test_the_coupled_network_serves_the_desk_and_names_nobody_without_a_threshold(thermogui, study):
    assert "It will name nobody" in thermogui.ok("train", study, "--method", TINY, "--use").out
    without_thermal_faces(study)
    decision = ask(study, "sim98-001")
    assert (decision.outcome, decision.subject, len(decision.candidates)) == ("unsure", None, 5)
    thermogui.ok("erase", study, "sim98-002", "--yes")
    assert thermogui("identify", study, "any.csv", "--trait", "face").failed_with("Train it again")


def test_s1_and_s2_are_used_only_where_a_rig_measured_them(locator):
    sitting = Sitting("unseen 1")
    plain, polar = (
        CrossSpectralMatcher().template(sample_burst(burst, Trait.FACE))
        for burst in (
            render_burst(sitting, 1),
            render_polarised(sitting, Polarimetry(Layout.SWEEP, SWEEP_DEG), 1),
        )
    )
    assert set(polar) - set(plain) == {"polar_tokens"}


def test_the_documented_patterns_import_files_named_as_in_the_arl_set(thermogui, locator, tmp_path):
    (tmp_path / "Polarimetric").mkdir()
    for frame in (1, 2):
        s0, s1, s2 = FaceScene(Sitting("A01")).stokes(frame / 10)[:, 90:400, 200:440]
        for name, plane in (
            ("S0", (s0 - 8.8) * 100),
            ("S1", 128 + 800 * s1),
            ("S2", 128 + 800 * s2),
            ("DP", 0 * s0),
        ):
            Image.fromarray(plane.clip(0, 254).astype(np.uint8)).save(
                tmp_path / f"Polarimetric/A01_R2_B_{name}_f0{frame}.png"
            )
    pattern = "Polarimetric/{subject}_{range}_{expression}_{stokes}_f*.png"
    thermogui.ok(
        "import", tmp_path / "s", tmp_path, "--pattern", pattern, "--consent", "y", "--trait", "face"
    )
    [stored] = read_catalogue(Study(tmp_path / "s")).people["A01"].enrolled(Trait.FACE)
    assert (stored.header.range_m, stored.header.expression, stored.load().counts.shape[:2]) == (
        5,
        "neutral",
        (2, 3),
    )


def test_thermal_faces_are_evaluated_against_each_other_beside_the_photos(thermogui, desk_study):
    rows = thermogui.ok(
        "evaluate", desk_study, "--trait", "face", "--method", "default", "--splits", 1, "--json"
    )
    [later] = [row for row in rows.records if row["scenario"] == "S1-S2"]
    assert (later["rank1"], later["desk_fnir"], later["desk_fpir"]) == (1, 0, 0)
