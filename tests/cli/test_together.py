"""One turn from files, through the command, the API and the evaluator."""

import shutil

import numpy as np
import pytest

from tests.support import celsius, save_csv
from thermogui import api
from thermogui.core.frames import Side
from thermogui.simulator.faces.scene import Sitting
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation

A, B = "sim97-001", "sim97-002"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Plain matrices, which do not say what they show."""
    folder, later = tmp_path_factory.mktemp("turns"), Visit(0, 5, Drift.MILD)

    def file(person, part):
        if not (path := folder / f"{person} {part}.csv").exists():
            shown = Sitting(person, later) if part == "face" else Presentation(person, Side(part), later)
            save_csv(path, celsius(render_burst(shown, 1)))
        return path

    return file


@pytest.fixture
def together(thermogui, desk_study):
    def turn(*arguments):
        [record] = thermogui.ok("identify", desk_study, *arguments, "--together", "--json").records
        return record

    return turn


def test_hands_and_a_face_add_up_alike_in_the_command_and_the_api(together, desk_study, files):
    paths = [files(A, part) for part in ("face", "left", "right")]
    each, whole = [together(path) for path in paths], together(*paths)
    assert (whole["files"], whole["outcome"], whole["subject"], whole["next"]) == (
        list(map(str, paths)),
        "match",
        A,
        None,
    )
    assert whole["score"] == pytest.approx(sum(one["score"] for one in each), abs=0.01)
    found = api.open_study(desk_study).identify(paths[0], str(paths[1]), api.open_file(paths[2]))
    assert (found.outcome, found.subject, found.next) == ("match", A, None)
    assert found.candidates[0][1] == pytest.approx(whole["score"], abs=0.01)


def test_a_stricter_rate_asks_for_more_and_the_same_file_again_adds_nothing(
    together, desk_study, files, tmp_path
):
    palm_c = np.loadtxt(files(A, "left"), delimiter=",")
    noisy = save_csv(tmp_path / "noisy.csv", palm_c + np.random.default_rng(0).normal(0, 0.5, palm_c.shape))
    once = together(noisy, "--fpir", 1e-6)
    assert (once["outcome"], once["next"], together(noisy, "--fpir", 0.1)["subject"]) == ("unsure", "face", A)
    assert together(*[noisy] * 5, "--fpir", 1e-6)["score"] == once["score"]


@pytest.mark.parametrize(("other", "part"), [(B, "right"), (B, "face"), ("stranger", "left")])
def test_two_peoples_files_name_nobody(together, files, other, part):
    record = together(files(A, "left"), files(other, part))
    assert (record["subject"], record["reasons"], record["next"]) == (None, ["different_people"], None)


def test_a_stranger_gets_no_match(together, files):
    record = together(*(files("stranger", part) for part in ("face", "left", "right")))
    assert (record["outcome"], record["next"]) == ("no_match", None)


def test_a_cut_out_spoils_the_turn_and_an_empty_room_does_not(together, files, tmp_path):
    palm_c = np.loadtxt(files(A, "left"), delimiter=",")
    noise = np.random.default_rng(0).normal(0, 0.05, palm_c.shape)
    cut_out = save_csv(tmp_path / "cut-out.csv", np.where(palm_c > 26, 32, 22) + noise)
    room = save_csv(tmp_path / "room.csv", 22 + noise)
    assert together(cut_out)["outcome"] == together(room)["outcome"] == "rejected"
    assert together(room, files(A, "face"))["subject"] == A
    assert (together(cut_out, files(A, "face"))["reasons"], together(room)["reasons"]) == (
        ["not_alive"],
        ["no_hand"],
    )


def test_every_burst_of_a_session_file_is_used(together, desk_study):
    session = desk_study / "subjects" / A / "visit2.h5"
    assert together(session)["score"] > 2 * together(session, "--burst", 1)["score"]


def test_a_failed_claim_gives_the_claimed_persons_score(together, files):
    record = together(files(A, "face"), "--claim", B)
    assert (record["outcome"], record["candidates"][0]["subject"]) == ("no_match", A)
    assert record["score"] < 0


def test_bad_input_is_named(thermogui, desk_study, files):
    for rate in (0, 1, "nan"):
        assert thermogui("identify", desk_study, files(A, "left"), "--fpir", rate).failed_with(
            "is a fraction"
        )
    result = thermogui("identify", desk_study, "gone.csv", files(A, "left"), "--together", "--json")
    assert (result.status, result.records[0]["files"]) == (1, [str(files(A, "left"))])
    assert thermogui("evaluate", desk_study, "--desk", "--report", "r.html").failed_with(
        "--desk goes only with"
    )


def test_the_evaluator_reports_what_the_desk_does_with_the_later_visit(thermogui, desk_study, tmp_path):
    rows = {
        (r["scenario"], r["shown"]): r
        for r in thermogui.ok("evaluate", desk_study, "--desk", "--json").records
    }
    assert [shown for scenario, shown in rows if scenario == "S1-S2"] == [
        "one hand",
        "both hands",
        "face",
        "everything",
    ]
    everything = rows["S1-S2", "everything"]
    assert (everything["turns"], everything["fnir"], everything["fpir"], everything["presentations"]) == (
        5,
        0,
        0,
        1,
    )
    assert (rows["S1-S2", "one hand"]["turns"], rows["photo-alone", "face"]["turns"]) == (10, 3)

    # At a rate that some faces reach and others miss, the command must agree on how many.
    earlier = shutil.copytree(desk_study, tmp_path / "earlier")
    for path in earlier.glob("subjects/*/visit2.*"):
        path.unlink()
    options = "--trait", "face", "--fpir", 1e-6, "--json"
    row = thermogui.ok("evaluate", desk_study, "--desk", *options).records[0]
    sessions = sorted(desk_study.glob("subjects/*/visit2.h5"))
    names = [
        thermogui.ok("identify", earlier, path, "--together", *options).records[0]["subject"]
        for path in sessions
    ]
    assert 0 < row["named"] == sum(map(bool, names)) < 5


def test_a_hand_and_a_face_in_one_frame_both_count(together, files, tmp_path):
    hand_c, face_c = (np.loadtxt(files(A, part), delimiter=",") for part in ("left", "face"))
    np.save(both := tmp_path / "both.npy", np.hstack([hand_c, face_c]))
    alone = max(together(files(A, part))["score"] for part in ("left", "face"))
    assert together(both, "--method", "default")["score"] > alone + 3


def test_the_api_names_nobody_who_was_erased_after_it_opened_the_study(
    thermogui, desk_study, files, tmp_path
):
    root = shutil.copytree(desk_study, tmp_path / "study")
    study = api.open_study(root)
    assert study.identify(files(A, "left")).subject == A
    thermogui.ok("erase", root, A, "--yes")
    assert A not in dict(study.identify(files(A, "left")).candidates)


def test_a_method_for_photos_without_a_calibration_leaves_thermal_faces_their_names(
    thermogui, desk_study, files, tmp_path
):
    root = shutil.copytree(desk_study, tmp_path / "study")
    shutil.rmtree(root / "subjects" / A / "photos")
    thermogui.ok("train", root, "--method", "pls", "--use")
    found = thermogui.ok(
        "identify", root, files(A, "face"), files(B, "face"), "--trait", "face", "--json"
    ).records
    assert [(one["subject"], one["threshold"] is None) for one in found] == [(A, False), (None, True)]


def test_a_face_that_is_given_as_a_palm_is_told_the_option(thermogui, desk_study, files):
    assert "give --trait face" in thermogui.ok("identify", desk_study, files(A, "face")).err
    assert "give --trait face" not in thermogui.ok("identify", desk_study, files(A, "left")).err
