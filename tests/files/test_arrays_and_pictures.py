import h5py
import numpy as np
import pytest
import scipy.io
import tifffile
from PIL import Image, ImageOps

from tests.files.fff_writer import counts_for, fff, jpeg
from tests.support import hand, real_palm_c
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.files import session_file
from thermogui.files.photos import read_photo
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
        ("a.npy", lambda path: path.write_bytes(b"\x93NUMPY\x01\x00v"), "cut short"),
        ("a.npy", lambda path: np.save(path, np.zeros(50)), "no image"),
        ("a.npy", lambda path: np.save(path, np.full((9, 9), np.nan)), "none of its pixels"),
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


def moving_blob(frames, rows, columns):
    y, x = np.ogrid[:rows, :columns]
    blobs = [
        np.exp(-((y / rows - 0.4) ** 2 + (x / columns - 0.3 - n / 500) ** 2) / 0.04) for n in range(frames)
    ]
    return (22 + 10 * np.array(blobs)).astype(np.float32)


SAVERS = {
    "a.npy": np.save,
    "a.mat": lambda path, array: scipy.io.savemat(path, {"T": array}),
    "b.mat": matlab_7_3,
    "a.tif": lambda path, array: tifffile.imwrite(path, array, photometric="minisblack"),
    "b.tif": lambda path, array: tifffile.imwrite(path, array, photometric="minisblack", truncate=True),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("frames", [2, 3, 10, 24, 40, 100])
def test_a_stack_reads_alike_whichever_axis_counts_its_frames(tmp_path, name, axis, frames):
    stack_c = moving_blob(frames, 24, 32)
    SAVERS[name](tmp_path / name, np.moveaxis(stack_c, 0, axis))
    assert np.array_equal(api.open_file(tmp_path / name).celsius(), stack_c)


@pytest.mark.parametrize("name", SAVERS)
def test_axes_in_doubt_are_asked_for(thermogui, tmp_path, name):
    noise_c = np.random.default_rng(0).uniform(20, 30, (20, 22, 26)).astype(np.float32)
    SAVERS[name](tmp_path / name, noise_c)
    assert thermogui("inspect", tmp_path / name).failed_with("20 frames of 26x22, or 26 frames of 22x20")
    assert (
        thermogui.ok("inspect", tmp_path / name, "--frame-axis", "last", "--json").records[0]["frames"] == 26
    )
    assert np.array_equal(api.open_file(tmp_path / name, frame_axis="first").celsius(), noise_c)


@pytest.mark.parametrize("byteorder", "<>")
def test_every_page_of_a_large_imagej_stack_is_read(tmp_path, byteorder):
    counts = np.rint(100 * STACK_C).astype(np.uint16) + 5000
    calibration = {"axes": "TYX", "unit": "mm", "cf": 0, "c0": -50, "c1": 0.01, "vunit": "degC"}
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, counts, imagej=True, truncate=True, byteorder=byteorder, metadata=calibration)
    assert api.open_file(path).celsius() == pytest.approx(STACK_C, abs=0.006)
    path.write_bytes(path.read_bytes()[:-10])
    assert api.open_file(path).notes == ("is cut off; 2 whole frames could be read",)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_as_its_exif_says(tmp_path, suffix, orientation):
    picture = Image.fromarray(np.arange(12 * 16, dtype=np.uint8).reshape(12, 16))
    picture.getexif()[274] = orientation
    picture.save(tmp_path / f"a{suffix}", exif=picture.getexif())
    recording = api.open_file(tmp_path / f"a{suffix}")
    assert np.array_equal(recording[0].counts, np.array(ImageOps.exif_transpose(picture)))
    assert recording.shape[1:] == recording[0].counts.shape


def test_a_pgm_of_14_bits_keeps_its_counts(tmp_path):
    counts = np.rint(25 * (STACK_C[0] + 273.15)).astype(">u2")
    (tmp_path / "a.pgm").write_bytes(b"P5\n16 12\n16383\n" + counts.tobytes())
    assert api.open_file(tmp_path / "a.pgm", scale=0.04)[0].celsius == pytest.approx(STACK_C[0], abs=0.021)


@pytest.mark.parametrize("name", [name for name in FORMS if name != "new.mat"])
def test_the_kind_is_taken_from_the_content(tmp_path, name):
    save, meaning = FORMS[name]
    save(tmp_path / name, STACK_C[0])
    for other in ("a.csv", "a.png", "a.h5", "a"):
        (tmp_path / other).write_bytes((tmp_path / name).read_bytes())
        assert api.open_file(tmp_path / other, **meaning)[0].celsius == pytest.approx(STACK_C[0], abs=0.006)


@pytest.mark.parametrize(
    ("head", "named"),
    [
        (b"\0\0\0\x18ftypheic", "HEIC.*Save it as PNG"),
        (b"\0\0\0\x18ftypisom", "a video"),
        (b"\xffIRB\0", r"InfraTec's \.irb.*ASCII"),
        (b"\xd0\xcf\x11\xe0", r"\.xls.*Save it as \.xlsx"),
    ],
)
def test_a_format_that_is_not_read_is_named_with_the_way_out(tmp_path, head, named):
    (tmp_path / "a.jpg").write_bytes(head + bytes(500))
    for read in (api.open_file, read_photo):
        with pytest.raises(ThermoguiError, match=named):
            read(tmp_path / "a.jpg")
