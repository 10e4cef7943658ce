import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from sklearn.cross_decomposition import PLSRegression

from tests.gui.driver import position_of, running
from thermogui.cli.main import run
from thermogui.core.frames import Trait
from thermogui.core.polarisation import Layout, Polarimetry
from thermogui.evaluation.cross_spectral import Splitter
from thermogui.evaluation.scenarios import PHOTO, Item
from thermogui.face.cross_spectral import CrossSpectralMatcher
from thermogui.face.paper.pls import pls_responses
from thermogui.files.photos import as_png
from thermogui.simulator.faces.scene import FaceScene, Sitting
from thermogui.simulator.filters import SWEEP_DEG
from thermogui.simulator.polarimeter import render_polarised
from thermogui.simulator.rendering import render_burst
from thermogui.station.enrolment.simulated import simulated_photo
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.traits import sample_burst
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study

PEOPLE = 22
TINY = "cpdcnn:width=0.06,steps=2,epochs=1,thermal_epochs=1,visible_epochs=1"


@pytest.fixture(scope="module")
def made(tmp_path_factory, locator):
    root = tmp_path_factory.mktemp("faces") / "study"
    simulate = f"--trait face --subjects {PEOPLE} --bursts 1 --frames 1 --plain --seed 98"
    assert run(["simulate", str(root), *simulate.split()]) == 0
    assert run(["evaluate", str(root), "--method", "pls", "--splits", "1"]) == 0  # which fills the cache
    return root


@pytest.fixture
def study(made, tmp_path):
    return shutil.copytree(made, tmp_path / "study")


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


def test_too_little_data_is_told_how_much_is_needed(thermogui, study):
    assert "at least 10 people" in thermogui("evaluate", study, "--method", TINY, "--train-people", 3).err
    for folder in sorted((study / "subjects").iterdir())[3:]:
        shutil.rmtree(folder)
    assert thermogui("train", study, "--method", "dpm").failed_with("at least 5 people who each have a photo")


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
    tested = {line.split(",")[-7] for line in (tmp_path / "s.csv").read_text().splitlines()[1:]}
    assert tested == {f"sim98-{number:03d}" for number in range(13, PEOPLE + 1)}


def ask(study, person, method=None):
    recogniser = Recogniser(Study(study))
    recogniser.load(Trait.FACE, method)
    return recogniser.identify(render_burst(Sitting(person, number=9), 1), Trait.FACE)


def without_thermal_faces(study):
    for path in [*study.glob("subjects/*/visit1.h5"), *study.glob("subjects/*/visit1.json")]:
        path.unlink()


def test_a_photo_gives_candidates_until_pairs_have_calibrated_a_threshold(thermogui, study, tmp_path):
    photos_only = shutil.copytree(study, tmp_path / "photos only")
    without_thermal_faces(photos_only)
    decision = ask(photos_only, "sim98-001")
    assert (decision.outcome, decision.subject, decision.threshold, decision.gallery) == (
        "unsure",
        None,
        None,
        "photos",
    )
    assert "sim98-001" in [candidate.subject for candidate in decision.candidates]
    assert (
        "No threshold was calibrated. That needs 20"
        in thermogui.ok("train", photos_only, "--trait", "face", "--method", "default").out
    )

    assert (
        f"Calibrated here on {PEOPLE} people"
        in thermogui.ok("train", study, "--trait", "face", "--method", "default").out
    )
    assert len(json.loads((study / "models/face-default.threshold.json").read_text())["people"]) == PEOPLE
    assert ask(study, "sim98-002").subject == "sim98-002"
    without_thermal_faces(study)
    stranger = ask(study, "a stranger")
    assert stranger.subject is None
    assert stranger.threshold > stranger.candidates[0].score

    assert (
        "face-default.safetensors, face-default.threshold.json"
        in thermogui.ok("erase", study, "sim98-003", "--yes").out
    )
    assert ask(study, "sim98-002").threshold is None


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
        CrossSpectralMatcher().template(replace(sample_burst(burst, Trait.FACE), is_probe=True))
        for burst in (
            render_burst(sitting, 1),
            render_polarised(sitting, Polarimetry(Layout.SWEEP, SWEEP_DEG), 1),
        )
    )
    assert set(polar) - set(plain) == {"polar_tokens", "polar_edges"}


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


def test_in_the_window_people_with_only_a_photo_lead_the_candidates(
    qtbot, qapp, study, tmp_path, monkeypatch
):
    monkeypatch.setattr("secrets.randbits", lambda _: 0)  # the same sitting every time
    for rival in study.glob("subjects/sim98-00?/visit1.*"):  # nine who have a photo alone, like the newcomer
        rival.unlink()
    (photo := tmp_path / "new.png").write_bytes(as_png(simulated_photo("new")))
    with running(qtbot, qapp, study) as operator:
        workspaces, desk = operator.workspaces, operator.workspaces.identify
        operator.until(workspaces.trait.isEnabled)
        operator.choose(workspaces.trait, "Face")
        operator.until(lambda: workspaces.station.view and workspaces.station.view.found)
        operator.fill_in("new", "A newcomer")
        operator.drop(photo)
        editor = operator.dialog().body
        found = editor.placed
        operator.look("photo")
        start = position_of(editor, *found[2])
        qtbot.mouseMove(editor.canvas.viewport(), start)
        qtbot.mousePress(editor.canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
        for step in (3, 6, 8):
            qtbot.wait(30)
            qtbot.mouseMove(editor.canvas.viewport(), position_of(editor, *(found[2] + [0, step])))
        qtbot.mouseRelease(
            editor.canvas.viewport(), Qt.MouseButton.LeftButton, pos=position_of(editor, *(found[2] + [0, 8]))
        )
        qtbot.keyClicks(editor, "1")
        qtbot.keyClick(editor, Qt.Key.Key_Left)
        operator.answer()
        [stored] = workspaces.station.catalogue.people["new"].photos
        assert np.array(stored.facts.points) - found == pytest.approx(
            np.array([[-1, 0], [0, 0], [0, 8], [0, 0], [0, 0]]), abs=2.5
        )
        assert stored.facts.points[0][0] == pytest.approx(found[0, 0] - 1, abs=0.01)

        operator.go_to("Identify")
        ranks = []
        for person in ("sim98-001", "sim98-002", "sim98-003", "A newcomer"):
            operator.decision_on(person)
            listed = [desk.candidates.topLevelItem(row).text(1) for row in range(5)]
            ranks += [rank for rank, text in enumerate(listed, 1) if text.startswith(person)]
        # Of ten people. About one search in seven puts someone else first, as it does for the newcomer.
        assert len(ranks) == 4
        assert max(ranks) <= 3
        assert ranks.count(1) >= 2
        assert desk.verdict.text() == "Candidates only"
        operator.until(desk.explanation.captions[1].text)
        operator.look("face-desk")

        operator.go_to("Enrol")
        operator.start_visit("new")
        # The simulated person steps away and back first, which the live view shows a moment late.
        back_at = workspaces.station.live.feed.status.frame.frame_id + 18
        operator.until(lambda: workspaces.station.view.frame.frame_id > back_at)
        operator.capture()
        assert workspaces.enrol.visit.shots[0].stored.header.accepted
        operator.finish_visit()
        review = operator.review("new", "visit1", "1")
        operator.do("Move the points")
        moved = operator.dialog().body.placed
        operator.answer()
        operator.until(lambda: review.reviewed.stored.landmarks)
        assert np.array(review.reviewed.stored.landmarks) == pytest.approx(moved, abs=0.01)
        operator.go_to("Identify")
        # One template does not name every sitting, so they step away and try again as the desk asks.
        for _ in range(8):
            if named := operator.decision_on("A newcomer").subject:
                break
        assert named == "new"
