import h5py
import numpy as np
import pytest
from PIL import Image

from tests.support import save_csv
from thermogui.cameras.feed import Feed
from thermogui.core.radiometry import apparent_k
from thermogui.recognition.reduction import reduce_frame
from thermogui.station.devices.factory import Acquisition, choose_camera

ANGLES = "0,45,90,135"
PASSED = np.array([70, 65, 30, 35])  # S0 100, S1 40, S2 30


def save(path, value, dtype):
    Image.fromarray(np.broadcast_to(value, (12, 16)).astype(dtype)).save(path)
    return path


def centre(path):
    with h5py.File(path) as file:
        return [float(file[name][6, 8]) for name in ("s0", "s1", "s2", "dolp", "aolp")]


def expected(gain=1.0):
    return pytest.approx([100 * gain, 40 * gain, 30 * gain, 0.5, np.arctan2(30, 40) / 2], rel=1e-3)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(("dtype", "gain"), [("u1", 1), ("u2", 500)])
def test_one_picture_for_each_angle(thermogui, tmp_path, suffix, dtype, gain):
    files = [save(tmp_path / f"{n}.{suffix}", gain * value, dtype) for n, value in enumerate(PASSED)]
    thermogui.ok("stokes", *files, "--angles", ANGLES, "--out", tmp_path / "out.h5")
    assert centre(tmp_path / "out.h5") == expected(gain)


def test_a_stack_and_a_mosaic_in_any_order(thermogui, tmp_path):
    first, *rest = (Image.fromarray(np.full((12, 16), value, "u2")) for value in PASSED)
    first.save(tmp_path / "stack.tif", save_all=True, append_images=rest)
    thermogui.ok("stokes", tmp_path / "stack.tif", "--angles", ANGLES, "--out", tmp_path / "a.h5")
    mosaic = save(tmp_path / "mosaic.png", np.tile(PASSED[[1, 3, 0, 2]].reshape(2, 2), (6, 8)), "u1")
    thermogui.ok("stokes", mosaic, "--mosaic", "45,135,0,90", "--out", tmp_path / "b.h5")
    assert centre(tmp_path / "a.h5") == centre(tmp_path / "b.h5") == expected()


def test_temperatures_are_turned_into_radiance_first(thermogui, tmp_path):
    temperatures_c = apparent_k(PASSED / 5) - 273.15
    files = [
        save_csv(tmp_path / f"{n}.csv", np.full((12, 16), value)) for n, value in enumerate(temperatures_c)
    ]
    thermogui.ok("stokes", *files, "--angles", ANGLES, "--out", tmp_path / "out.h5")
    assert centre(tmp_path / "out.h5") == expected(1 / 5)


def test_ready_made_files_cameras_and_mosaics_all_replay(thermogui, tmp_path):
    files = [save(tmp_path / f"s{n}.tif", value, "f4") for n, value in enumerate((100, 40, 30))]
    thermogui.ok("stokes", *files, "--ready-made", "--out", tmp_path / "ready.h5")
    assert centre(tmp_path / "ready.h5") == expected()

    Image.fromarray(np.repeat([100, 32808, 32798], 12 * 16).reshape(36, 16).astype("u2")).save(
        tmp_path / "three.png"
    )
    (tmp_path / "three.toml").write_text('camera = "replay:three.png"\n[polarimeter]\nkind = "stokes"')
    save(tmp_path / "grid.png", np.tile(PASSED.reshape(2, 2), (6, 8)), "u1")
    (tmp_path / "grid.toml").write_text(
        f'camera = "replay:grid.png"\n[polarimeter]\nkind = "microgrid"\nangles_deg = [{ANGLES}]'
    )
    for spec in (f"replay:{tmp_path / 'ready.h5'}", tmp_path / "three.toml", tmp_path / "grid.toml"):
        with Feed(choose_camera(str(spec), Acquisition()).camera) as feed:
            stokes = reduce_frame(feed.wait_until_live()).stokes
        assert [
            plane[6, 8] for plane in (stokes.s0, stokes.s1, stokes.s2, stokes.dolp, stokes.aolp)
        ] == expected()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.png a.png a.png", "--angles, --mosaic"),
        ("a.png a.png --angles 0,90", "three or more"),
        ("a.png a.png --angles 0,45,90", "needs 3 files"),
        ("a.png a.png deep.png --angles 0,45,90", "bit depth"),
        ("a.png --angles x", "not a list of degrees"),
        ("a.png --mosaic 0,45,90", "four angles"),
        ("a.png --mosaic 0,45,90,135 --angles 0,45,90", "only one"),
        ("colour.png --mosaic 0,45,90,135", "not thermal data"),
        ("cut.png --mosaic 0,45,90,135", "cut.png"),
    ],
)
def test_bad_input_gets_one_line_and_no_file(thermogui, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cut.png").write_bytes(save(tmp_path / "a.png", 9, "u1").read_bytes()[:45])
    save(tmp_path / "deep.png", 9, "u2")
    Image.new("RGB", (16, 12), "orange").save("colour.png")
    result = thermogui("stokes", *arguments.split(), "--out", "out.h5")
    assert result.failed_with(cause), result.err
    assert not list(tmp_path.glob("*.h5"))


def test_pictures_are_never_shown_as_degrees_without_a_scale(thermogui, tmp_path):
    assert thermogui.ok("inspect", save(tmp_path / "a.png", 30, "u1"), "--json").records[0]["mean_c"] is None
    deep = save(tmp_path / "b.tif", 7500, "u2")
    assert thermogui("inspect", deep).failed_with("--scale")
    assert thermogui.ok("inspect", deep, "--scale", 0.04, "--json").records[0]["mean_c"] == pytest.approx(
        26.85
    )
