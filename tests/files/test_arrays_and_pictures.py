import h5py
import numpy as np
import pytest
import scipy.io
import tifffile
from PIL import Image

from tests.files.fff_writer import counts_for, fff, jpeg
from tests.support import hand, real_palm_c
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.files import session_file
from thermogui.files.session_file import CaptureConditions, describe

STACK_C = (20 + np.arange(3 * 12 * 16).reshape(3, 12, 16) / 50).astype(np.float32)


def matlab_7_3(path, celsius):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["temperatures"] = celsius.T


FORMS = {
    "float.tif": (tifffile.imwrite, {}),
    "double.tiff": (lambda path, c: tifffile.imwrite(path, c.astype(">f8"), compression="zlib"), {}),
    "kelvin.tif": (lambda path, c: tifffile.imwrite(path, c + 273.15), {"unit": "K"}),
    "counts.tif": (
        lambda path, c: tifffile.imwrite(path, np.rint(100 * c + 27315).astype("u2"), compression="lzw"),
        {"scale": 0.01},
    ),
    "counts.png": (
        lambda path, c: Image.fromarray(np.rint(100 * c + 27315).astype("u2")).save(path),
        {"scale": 0.01},
    ),
    "frames.mat": (
        lambda path, c: scipy.io.savemat(path, {"Frame0": c, "Frame0_DateTime": [2020, 1, 2, 3, 4, 5, 6]}),
        {},
    ),
    "one.mat": (
        lambda path, c: scipy.io.savemat(
            path, {"T": c * 1.8 + 32, "units": "F", "n": 3}, do_compression=True
        ),
        {},
    ),
    "new.mat": (matlab_7_3, {}),
    "array.npy": (lambda path, c: np.save(path, np.asfortranarray(c, float)), {}),
    "radiometric.jpg": (lambda path, c: path.write_bytes(jpeg(fff(counts_for(c), png=True))), {}),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_real_palm_reads_the_same_in_every_form(thermogui, data, tmp_path, name):
    (save, meaning), palm_c = FORMS[name], real_palm_c(data)
    save(tmp_path / name, palm_c)
    assert np.abs(api.open_file(tmp_path / name, **meaning).celsius() - palm_c).max() < 0.006
    options = [word for key, value in meaning.items() for word in (f"--{key}", value)]
    [found] = thermogui.ok("inspect", tmp_path / name, *options, "--json").records
    assert (found["accepted"], found["side"], round(found["mean_c"], 2)) == (True, "left", 26.04)
    if meaning:
        assert thermogui("inspect", tmp_path / name).failed_with("Give --")


@pytest.mark.parametrize("suffix", [".npy", ".tif", ".mat", ".csv"])
def test_what_convert_writes_reads_back_and_overwrites_nothing(thermogui, tmp_path, suffix):
    scipy.io.savemat(source := tmp_path / "in.mat", {"stack": np.moveaxis(STACK_C + 100, 0, 2)})
    out = tmp_path / f"out{suffix}"
    thermogui.ok("convert", source, out, "--unit", "C")
    if suffix == ".csv":
        found = [np.loadtxt(tmp_path / name, delimiter=",") for name in ("out.csv", "out_2.csv", "out_3.csv")]
    else:
        found = np.load(out) if suffix == ".npy" else api.open_file(out).celsius()
    assert np.array(found) == pytest.approx(STACK_C + 100, abs=0.001)
    assert thermogui("convert", source, out, "--unit", "C").failed_with("already exists")
    thermogui.ok("convert", source, out, "--unit", "C", "--overwrite", "--frame", 3)
    assert api.open_file(out, unit="C").celsius() == pytest.approx(STACK_C[2:] + 100, abs=0.001)


@pytest.mark.parametrize("suffix", [".tif", ".mat", ".csv"])
def test_simulated_frames_stay_simulated_through_an_export(thermogui, tmp_path, suffix):
    burst = hand(frames=1)
    session_file.write_burst(tmp_path / "a.h5", 1, burst, describe(burst, CaptureConditions(), None))
    thermogui.ok("convert", tmp_path / "a.h5", tmp_path / f"b{suffix}")
    assert api.open_file(tmp_path / f"b{suffix}").origin == "simulated"


def test_eight_bits_are_contrast_and_colours_are_refused(thermogui, tmp_path):
    grey = (5 * STACK_C[0]).astype(np.uint8)
    Image.fromarray(grey).convert("RGB").save(tmp_path / "grey.jpg")
    Image.fromarray(np.dstack([grey, grey // 2, 255 - grey])).save(tmp_path / "colour.jpg")
    assert thermogui.ok("inspect", tmp_path / "grey.jpg", "--json").records[0]["mean_c"] is None
    assert thermogui("convert", tmp_path / "grey.jpg", tmp_path / "out.npy").failed_with("no temperatures")
    assert thermogui("inspect", tmp_path / "colour.jpg").failed_with(
        "false-colour picture is not thermal data"
    )
    assert (
        thermogui.ok("inspect", tmp_path / "colour.jpg", "--false-colour", "--json").records[0]["mean_c"]
        is None
    )


@pytest.mark.parametrize("is_contiguous", [False, True])
def test_a_cut_off_stack_gives_its_whole_pages(tmp_path, is_contiguous):
    with tifffile.TiffWriter(path := tmp_path / "stack.tif") as file:
        for page in STACK_C:
            file.write(page, contiguous=is_contiguous, photometric="minisblack")
    assert api.open_file(path, unit="C").notes == ()
    data = path.read_bytes()
    path.write_bytes(data[: data.index(STACK_C[2].tobytes()) + 50])
    recording = api.open_file(path)
    assert "cut off" in recording.notes[0]
    assert np.array_equal(recording.celsius(), STACK_C[: len(recording)])


def huge_npy(path):
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f4", "fortran_order": False, "shape": (10**5, 10**5)}
        )


def linked_mat(path):
    with h5py.File(path, "w") as file:
        file["Frame0"] = h5py.ExternalLink("elsewhere.h5", "/x")


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        ("a.npy", lambda path: np.save(path, np.array([{}], object)), "objects"),
        ("a.npy", lambda path: np.save(path, np.zeros(50)), "no image"),
        ("a.npy", lambda path: np.save(path, np.full((9, 9), np.nan)), "not numbers"),
        ("a.npy", lambda path: np.save(path, np.zeros((9, 5000), "u1")), "up to"),
        ("a.npy", huge_npy, "a.npy"),
        (
            "a.mat",
            lambda path: scipy.io.savemat(path, {"a": STACK_C[0], "b": STACK_C[1]}),
            r"several images \(a, b\)",
        ),
        ("a.mat", linked_mat, "links to data elsewhere"),
        ("a.mat", lambda path: path.write_bytes(b"x" * 500), "a.mat"),
        ("a.tif", lambda path: tifffile.imwrite(path, shape=(5000, 5000), dtype="u1"), "up to"),
        ("a.png", lambda path: path.write_bytes(b"x" * 500), "not a picture"),
    ],
)
def test_a_file_that_holds_no_frames_is_refused_with_its_cause(tmp_path, name, save, cause):
    save(tmp_path / name)
    with pytest.raises(ThermoguiError, match=cause):
        api.open_file(tmp_path / name)
