import numpy as np
import pytest
import tifffile

from tests.support import celsius, hand, still
from thermogui import api
from thermogui.core.frames import Trait
from thermogui.core.rejection import Rejection
from thermogui.station.samples.traits import sample_burst

SCENE_C = np.add.outer(np.linspace(20, 30, 12), np.linspace(0, 5, 16)).astype(np.float32)
IS_UNKNOWN = np.eye(12, 16, dtype=bool)
COUNTS = np.rint(100 * SCENE_C + 27315).astype(np.uint16)


@pytest.mark.parametrize(
    ("values", "tags", "options"),
    [
        *((np.where(IS_UNKNOWN, mark, SCENE_C), {}, {}) for mark in (np.nan, np.inf, -9999, -3.4e38)),
        *((np.where(IS_UNKNOWN, mark, COUNTS), {}, {"scale": 0.01}) for mark in (0, 65535)),
        (np.where(IS_UNKNOWN, 7, COUNTS), {"extratags": [(42113, "s", 0, "7")]}, {"scale": 0.01}),
        (np.dstack([SCENE_C, ~IS_UNKNOWN]), {"planarconfig": "contig", "extrasamples": [2]}, {}),
    ],
)
def test_each_way_to_mark_a_pixel_makes_it_unknown(tmp_path, values, tags, options):
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="minisblack", **tags)
    recording = api.open_file(tmp_path / "a.tif", **options)
    assert recording[0].celsius == pytest.approx(
        np.where(IS_UNKNOWN, np.nan, SCENE_C), abs=0.006, nan_ok=True
    )
    assert "has 12 unknown pixels of 192" in recording.notes


@pytest.mark.parametrize("suffix", [".npy", ".tif", ".mat", ".csv"])
def test_they_stay_out_of_statistics_and_export_as_nan(thermogui, tmp_path, suffix):
    np.save(tmp_path / "a.npy", scene_c := np.where(IS_UNKNOWN, np.nan, SCENE_C))
    thermogui.ok("convert", tmp_path / "a.npy", out := tmp_path / f"b{suffix}")
    assert api.open_file(out)[0].celsius == pytest.approx(scene_c, abs=0.001, nan_ok=True)
    [found] = thermogui.ok("inspect", out, "--json").records
    assert (found["unknown_pixels"], found["mean_c"]) == (12, pytest.approx(np.nanmean(scene_c), abs=0.001))
    assert any("states no unit" in note for note in found["notes"]) == (suffix == ".npy")


@pytest.mark.parametrize("options", [(), ("--contrast",)])
def test_they_survive_import_and_the_hand_is_still_known(thermogui, tmp_path, options):
    (tmp_path / "in").mkdir()
    for person in ("A1", "B2"):
        frame_c = celsius(hand(person))
        frame_c[:20] = frame_c[300] = frame_c[::17, ::13] = np.nan
        np.save(tmp_path / f"in/{person}.npy", frame_c)
    importing = "import", tmp_path / "s", tmp_path / "in", "--pattern", "{subject}.npy", "--consent", "y"
    fates = [[one["fate"] for one in thermogui.ok(*importing, *options, "--json").records] for _ in range(2)]
    assert fates == [["enrolled"] * 2, ["skipped"] * 2]
    thermogui.ok("check", tmp_path / "s")
    [stored] = api.open_study(tmp_path / "s").bursts(subject="B2")
    assert np.array_equal(stored.open()[0].counts, frame_c, equal_nan=True)
    np.save(tmp_path / "probe.npy", celsius(hand("B2", number=1)))
    assert (
        thermogui.ok("identify", tmp_path / "s", tmp_path / "probe.npy", "--json").records[0]["subject"]
        == "B2"
    )


def test_a_frame_of_them_is_blank_and_so_is_nobodys():
    assert still(np.full((8, 8), np.nan)).frame_digests == []
    assert len(still(np.where(IS_UNKNOWN, np.nan, SCENE_C)).frame_digests) == 1


def test_a_masked_background_is_a_wall_and_a_masked_palm_is_refused():
    frame_c = celsius(hand())
    whole = sample_burst(still(frame_c), Trait.PALM).palm.circle
    masked = sample_burst(still(np.where(frame_c < 27, np.nan, frame_c)), Trait.PALM).palm.circle
    assert [*masked.centre, masked.radius] == pytest.approx([*whole.centre, whole.radius], abs=3)
    x, y = whole.centre.round().astype(int)
    frame_c[y - 25 : y + 25, x - 25 : x + 25] = np.nan
    assert isinstance(sample_burst(still(frame_c), Trait.PALM), Rejection)
