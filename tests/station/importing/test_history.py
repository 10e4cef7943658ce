"""A second import undoes nothing, and puts a first one's mistakes right."""

import errno
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.study.people import import_command, palm_c, records_of
from tests.support import celsius
from thermogui import api
from thermogui.simulator.faces.scene import FaceTrouble, Sitting
from thermogui.simulator.rendering import render_burst
from thermogui.study.folder import Study


@pytest.mark.parametrize(
    "correction",
    [
        "consent 1 --consent shorter --until 2990-01-01",
        "consent 1 --consent longer --until 2999-06-01",
        "move 1 imported --to 2",
        "move 1 imported --burst 2 --to 2",
        "merge 1 --into 2 --yes",
        "exclude 1 imported 1 --reason blurred",
        "delete-burst 1 imported 1 --yes",
    ],
)
def test_importing_again_undoes_no_correction(thermogui, imported, importing, correction):
    command, *arguments = correction.split()
    thermogui.ok(command, imported, *arguments)
    before = records_of(imported)
    assert "6 skipped" in thermogui.ok(*importing).out
    assert records_of(imported) == before


def test_importing_again_is_no_consent_to_a_later_protocol(thermogui, imported, importing):
    assert "new to 3 people" in thermogui.ok("protocol", imported, "desk").err
    before = records_of(imported)
    assert "6 skipped" in thermogui.ok(*importing).out
    assert records_of(imported) == before


def test_a_new_file_does_not_revive_a_shortened_consent(thermogui, imported, importing):
    thermogui.ok("consent", imported, "1", "--consent", "shorter", "--until", "2990-01-01")
    np.save(importing[2] / "1/new.npy", palm_c("1", 5))
    assert "1 enrolled" in thermogui.ok(*importing[:-2], "--consent-until", "2999-01-01").out
    assert Study(imported).subject("1").consent_until.year == 2990


def only_burst(root):
    [burst] = api.open_study(root).bursts(only_enrolled=False)
    return burst


def test_a_wrong_scale_is_put_right_and_stays_so(thermogui, tmp_path):
    (tmp_path / "in/P1").mkdir(parents=True)
    np.save(tmp_path / "in/P1/a.npy", np.round((palm_c("P1") + 273.15) * 100).astype("u2"))
    command, warmest_c = import_command(tmp_path / "s", tmp_path / "in"), palm_c("P1").max()
    thermogui.ok(*command, "--scale", 0.0101)
    assert "Corrected" in thermogui.ok(*command, "--scale", 0.01, "--dry-run").out
    assert only_burst(tmp_path / "s").open().celsius().max() > warmest_c + 2
    assert "Corrected" in thermogui.ok(*command, "--scale", 0.01).out
    assert "--replace" in thermogui.ok(*command, "--scale", 0.0101).out
    assert only_burst(tmp_path / "s").open().celsius().max() == pytest.approx(warmest_c, abs=0.01)
    thermogui.ok(*command, "--scale", 0.0101, "--replace")
    assert only_burst(tmp_path / "s").open().celsius().max() > warmest_c + 2
    thermogui.ok("check", tmp_path / "s")


@pytest.mark.parametrize("mended", ["{subject}_{side}.npy", "{subject}_?.npy"])
def test_a_wrong_hand_is_put_right(thermogui, tmp_path, mended):
    np.save(wrong := tmp_path / "P1_R.npy", palm_c("P1"))
    command = "import", tmp_path / "s", tmp_path, "--consent", "y", "--pattern"
    assert "1 rejected" in thermogui.ok(*command, "{subject}_{side}.npy").out
    wrong.rename(tmp_path / "P1_L.npy")
    assert "1 enrolled" in thermogui.ok(*command, mended).out
    burst = only_burst(tmp_path / "s")
    assert (burst.side, burst.is_enrolled) == ("left", True)


@pytest.mark.parametrize("hand", ["left", "right"])
def test_one_file_under_both_hands_is_enrolled_once_by_the_first_import(thermogui, tmp_path, hand):
    for side in "LR":
        np.save(tmp_path / f"P1_{side}.npy", palm_c("P1")[..., :: 1 if hand == "left" else -1])
    command = "import", tmp_path / "s", tmp_path, "--consent", "y", "--pattern", "{subject}_{side}.npy"
    assert "1 enrolled" in thermogui.ok(*command).out
    assert [burst.side for burst in api.open_study(tmp_path / "s").bursts()] == [hand]
    before = records_of(tmp_path / "s")
    assert "2 skipped" in thermogui.ok(*command).out
    assert records_of(tmp_path / "s") == before


def test_one_file_in_two_folders_is_one_person(thermogui, importing):
    shutil.copy(importing[2] / "1/0.npy", importing[2] / "2/copy.npy")
    assert "Already in the study, under 1." in thermogui.ok(*importing).out


def test_an_import_that_fails_leaves_no_empty_person(thermogui, importing, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("thermogui.files.session_file.write_burst", refuse)
    assert "No space left" in thermogui(*importing).err
    assert thermogui.ok("check", importing[1], "--json").records[0]["subjects"] == 0
    assert not any(b"Ines" in data for data in records_of(importing[1]).values())


def test_frames_with_two_faces_are_not_stored(thermogui, locator, tmp_path):
    (tmp_path / "in/P1").mkdir(parents=True)
    burst = render_burst(Sitting("P1", range_m=5, trouble=FaceTrouble.TWO_PEOPLE), 1)
    np.save(tmp_path / "in/P1/a.npy", celsius(burst))
    said = thermogui.ok(*import_command(tmp_path / "s", tmp_path / "in", "--trait", "face")).out
    assert "more than one face" in said
    assert not (tmp_path / "s").exists()


def test_grouping_the_files_otherwise_undoes_no_correction(thermogui, imported, importing):
    thermogui.ok("move", imported, "1", "imported", "--to", "2")
    thermogui.ok("delete-burst", imported, "12", "imported", 1, "--yes")
    shutil.rmtree(importing[2] / "2")
    pattern = "--pattern", "{subject}/?.{burst}", "--consent", "y"
    assert "2 skipped" in thermogui.ok(*importing[:3], *pattern).out


def test_templates_that_are_made_ahead_are_those_that_a_rebuild_gives(thermogui, imported):
    def templates():
        return {path: dict(np.load(path)) for path in imported.glob("cache/line-codes-*/*/*.npz")}

    made_ahead = templates()
    shutil.rmtree(imported / "cache")
    thermogui.ok("identify", imported, imported / "subjects/1/imported.h5")
    assert len(made_ahead) == 6
    np.testing.assert_equal(templates(), made_ahead)


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:900])])
def test_a_damaged_session_is_refused_and_the_rest_goes_on(thermogui, imported, importing, harm):
    harm(imported / "subjects/1/imported.h5")
    np.save(importing[2] / "2/new.npy", palm_c("2", 5))
    before = records_of(imported / "subjects/1")
    result = thermogui(*importing)
    assert "1 enrolled" in result.out
    assert "2 refused" in result.out
    assert "imported.h5" in result.err
    assert records_of(imported / "subjects/1") == before


@pytest.mark.parametrize("files", [("b_day_0", "B_day_1"), ("b_day_0", "b_Day_1")])
def test_a_dry_run_foresees_names_that_differ_only_in_case(thermogui, tmp_path, files):
    for number, name in enumerate(files):
        np.save(tmp_path / name, palm_c("b", number))
    command = "import", tmp_path / "s", tmp_path, "--consent", "y", "--pattern", "{subject}_{session}_*.npy"
    for result in (thermogui(*command, "--dry-run"), thermogui(*command)):
        assert "1 enrolled" in result.out
        assert "1 refused" in result.out
        assert "only in case" in result.err
