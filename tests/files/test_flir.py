import io
import struct
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.files.fff_writer import counts_for, fff, jpeg
from tests.support import celsius, hand
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.files.photos import read_photo
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study

SCENE_C = np.add.outer(np.linspace(20, 30, 24), np.linspace(0, 5, 32))
COUNTS = counts_for(SCENE_C)


def opened(tmp_path, data, suffix=".seq"):
    (path := tmp_path / f"file{suffix}").write_bytes(data)
    return api.open_file(path)


def test_every_pixel_agrees_with_flir_tools(data):
    exports = sorted((data / "flir").glob("*.flirtools.csv"))
    assert len(exports) == 7
    for export in exports:
        ours = api.open_file(export.with_name(export.name.replace(".flirtools.csv", ".jpg")))[0].celsius
        theirs = api.open_file(export, unit="C")[0].celsius
        assert np.array_equal(np.isnan(ours), theirs < -40.005)  # where FLIR Tools stops at the file's clip
        assert np.nanmax(np.abs(ours - theirs)) < 0.006


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IR_2412.jpg", {"min_c": 22.729, "mean_c": 28.239, "max_c": 35.215}),
        (
            "SampleSEQ.seq",
            {"min_c": 18.605, "mean_c": 22.451, "max_c": 38.230, "frames": 2, "interval_s": 3.967},
        ),
        ("SampleCSQ.csq", {"min_c": 16.702, "mean_c": 22.556, "max_c": 35.257, "frames": 8}),
        ("frame_000000.fff", {"mean_c": 11.616}),
        ("frame_000000_le.fff", {"mean_c": 23.577}),
        ("ax8.jpg", {"mean_c": 25.019, "width": 80, "height": 60}),
    ],
)
def test_real_files_read_as_described(thermogui, data, name, expected):
    result = thermogui.ok("inspect", data / "flir" / name, "--json")
    assert {key: result.records[0][key] for key in expected} == pytest.approx(expected, abs=0.0011)
    assert ("with loss" in result.err) == ("cut off" in result.err) == name.endswith("csq")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("flir/DJI_H20T.jpg", "DJI"),
        ("flir/example_radiometric.tiff", "--scale"),
        ("faces/scenes/sf_aligned_session_one.png", "false-colour"),
    ],
)
def test_real_files_that_cannot_be_read_say_why(thermogui, data, name, cause):
    assert thermogui("inspect", data / name).failed_with(cause)


@pytest.mark.parametrize("png", [None, False, True])
@pytest.mark.parametrize("records", "<>")
@pytest.mark.parametrize("header", "<>")
def test_every_byte_order_reads_alike(tmp_path, header, records, png):
    frame = opened(tmp_path, jpeg(fff(COUNTS, header=header, records=records, png=png)), ".JPG")[0]
    assert np.array_equal(frame.counts, COUNTS)
    assert frame.celsius == pytest.approx(SCENE_C, abs=0.004)


def test_a_cut_off_recording_gives_its_whole_frames_and_says_so(tmp_path):
    frames = [fff(COUNTS + number, time_s=0.25 * number) for number in range(4)]
    for missing in (1, 500, len(frames[0]) - 1):
        recording = opened(tmp_path, b"".join(frames)[:-missing])
        assert recording.notes == ("is cut off; 3 whole frames could be read",)
        assert recording.times_s().tolist() == [0, 0.25, 0.5]
        assert np.array_equal(recording[-1].counts, COUNTS + 2)


def test_each_frame_keeps_its_own_calibration(tmp_path):
    first, second = opened(tmp_path, fff(COUNTS) + fff(COUNTS, emissivity=0.5)).celsius()
    assert first[-1, -1] == pytest.approx(35, abs=0.01)
    assert second[-1, -1] > 47


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"AFF\0" + bytes(999), "AFF"),
        (b"text" * 99, "no FLIR FFF frame"),
        (fff(COUNTS, shape=(60_000, 60_000)), "up to 4096 pixels"),
        (fff(COUNTS, shape=(4000, 4000)), "too few"),
        (fff(COUNTS, png=True, shape=(30, 30)), "not of the stated size"),
        (fff(COUNTS, emissivity=0), "emissivity"),
        (fff(COUNTS)[:300], "ends inside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, data, cause):
    with pytest.raises(ThermoguiError, match=cause):
        opened(tmp_path, data).celsius()


@settings(max_examples=500)
@given(
    st.sampled_from(
        [(".seq", fff(COUNTS) * 2), (".fff", fff(COUNTS, png=True)), (".jpg", jpeg(fff(COUNTS, records=">")))]
    ),
    st.lists(
        st.tuples(st.integers(0, 300) | st.integers(900, 1350), st.binary(min_size=1, max_size=4)), max_size=4
    ),
    st.none() | st.integers(0, 6000),
)
def test_a_damaged_file_gives_temperatures_or_a_clear_error(sample, damage, length):
    suffix, data = sample[0], bytearray(sample[1])
    for place, garbage in damage:
        data[place : place + len(garbage)] = garbage
    with tempfile.TemporaryDirectory() as folder:
        try:
            frames = [frame.celsius for frame in opened(Path(folder), data[:length], suffix)]
        except ThermoguiError as error:
            assert "Error" not in str(error)  # noqa: PT017
        else:
            assert not any(np.isinf(frame).any() for frame in frames)


def test_a_long_recording_is_kept_whole_and_raw_and_counts_once(thermogui, tmp_path):
    palm = counts_for(celsius(hand())[::2, 100:540:2])
    wall = np.full_like(palm, counts_for(22))
    frames = (fff((wall if n < 100 else palm) + n % 7 + n // 100, time_s=n / 10) for n in range(230))
    (tmp_path / "in").mkdir()
    (path := tmp_path / "in/P1.seq").write_bytes(b"".join(frames))
    command = (
        "import",
        tmp_path / "s",
        tmp_path / "in",
        "--pattern",
        "{subject}.seq",
        "--consent",
        "y",
        "--json",
    )
    assert [thermogui.ok(*command).records[0]["fate"] for _ in range(2)] == ["enrolled", "skipped"]
    person = read_catalogue(Study(tmp_path / "s")).people["P1"]
    assert [(s.header.frames, s.header.rejection) for s in person.bursts()] == [
        (100, "no_hand"),
        (100, None),
        (30, "continuation"),
    ]
    stored, original = person.enrolled(Trait.PALM)[0].load(), api.open_file(path)[100]
    assert np.array_equal(stored.counts[0], original.counts)
    assert np.array_equal(stored.source.calibration.celsius(stored.counts[0]), original.celsius)
    assert thermogui.ok("identify", tmp_path / "s", path, "--json").records[0]["subject"] == "P1"


def test_pixels_beyond_the_files_own_clip_are_unknown_and_the_note_says_which_way(tmp_path):
    scene_c = SCENE_C.copy()
    scene_c[0, :3] = -50, -30, 140
    wide = opened(tmp_path, fff(counts_for(scene_c), clip_c=(-60, 150)))
    assert wide[0].celsius == pytest.approx(scene_c, abs=0.02)
    assert wide.notes == ()
    for clip_c, unknown, where in (((-40, 150), [0], "below"), ((-60, 120), [2], "above")):
        recording = opened(tmp_path, fff(counts_for(scene_c), clip_c=clip_c))
        assert np.flatnonzero(np.isnan(recording[0].celsius)).tolist() == unknown
        assert f"{where} the file's range of {clip_c[0]} to {clip_c[1]} C" in recording.notes[0]


def test_the_clip_is_stored_with_an_imported_burst(thermogui, tmp_path):
    (tmp_path / "A1.fff").write_bytes(fff(COUNTS, clip_c=(25, 150)))
    thermogui.ok("import", tmp_path / "s", tmp_path, "--pattern", "{subject}.fff", "--consent", "y")
    [stored] = api.open_study(tmp_path / "s").bursts(only_enrolled=False)
    is_unknown = np.isnan(stored.open()[0].celsius)
    assert is_unknown[SCENE_C < 24.9].all()
    assert not is_unknown[SCENE_C > 25.1].any()


@pytest.mark.parametrize("near", [0, 5])
def test_only_jpeg_ls_with_an_error_bound_is_called_lossy(tmp_path, near):
    recording = opened(tmp_path, fff(COUNTS, near=near), ".img")
    assert np.abs(recording[0].counts.astype(int) - COUNTS).max() == near
    assert any("with loss" in note for note in recording.notes) == bool(near)


def test_a_vue_without_a_calibration_is_contrast(tmp_path):
    hot = counts_for(SCENE_C + 80)
    recording = opened(tmp_path, fff(hot, camera=b"Vue Pro 640 13mm"))
    assert not recording.is_calibrated
    assert "no calibration unless it is an R model" in recording.notes[0]
    recording = opened(tmp_path, fff(hot, camera=b"Vue Pro R 640 13mm"))
    assert recording.is_calibrated
    assert "implausible" in recording.notes[0]


def test_a_mistyped_parameter_is_named_shown_and_overridden(thermogui, tmp_path):
    seen = np.rint(0.95 * COUNTS + 0.05 * counts_for(20)).astype(np.uint16)
    (path := tmp_path / "a.jpg").write_bytes(jpeg(fff(seen, emissivity=0.95, reflected_c=298)))
    result = thermogui.ok("inspect", path, "--json")
    assert result.records[0]["object_parameters"]["reflected_k"] == pytest.approx(571.15)
    assert "unusual reflected temperature 298 C" in result.err
    assert "emissivity 0.95" in thermogui.ok("inspect", path).out
    assert thermogui.ok("convert", path, tmp_path / "a.npy", "--reflected", 20).err == ""
    assert np.load(tmp_path / "a.npy")[0] == pytest.approx(SCENE_C, abs=0.01)
    mended = api.open_file(path).with_parameters(reflected_k=293.15)
    assert (mended.notes, mended.object_parameters["reflected_k"]) == ((), 293.15)
    assert np.array_equal(mended.celsius(), np.load(tmp_path / "a.npy"))
    with pytest.raises(ThermoguiError, match="reflected is no object parameter"):
        mended.with_parameters(reflected=20)


def test_an_override_leaves_each_frames_other_parameters(tmp_path):
    frames = [fff(COUNTS, emissivity=0.8, reflected_c=c) for c in (10, 40)]
    wanted = [opened(tmp_path, fff(COUNTS, emissivity=0.5, reflected_c=c))[0].celsius for c in (10, 40)]
    assert np.array_equal(
        opened(tmp_path, b"".join(frames)).with_parameters(emissivity=0.5).celsius(), wanted
    )


def test_bare_temperatures_are_corrected_only_once_it_is_said_what_they_include(thermogui, tmp_path):
    np.save(path := tmp_path / "a.npy", SCENE_C)
    assert thermogui("convert", path, tmp_path / "b.npy", "--emissivity", 0.9).failed_with("does not say")
    known = api.open_file(path).with_parameters(applied={"emissivity": 0.9})
    assert known[0].celsius == pytest.approx(SCENE_C, abs=1e-3)
    assert known.with_parameters(emissivity=1.0)[0].celsius[-1, -1] == pytest.approx(33.6, abs=0.05)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_the_photo_inside_a_jpeg_is_its_photo(thermogui, tmp_path, kind):
    photo = Image.new("RGB", (64, 48), (200, 120, 60))
    stored = photo if kind == "JPEG" else Image.merge("RGB", photo.convert("YCbCr").split())
    stored.save(stream := io.BytesIO(), kind)
    recording = opened(tmp_path, jpeg(fff(COUNTS, photo=stream.getvalue())), ".jpg")
    assert recording.photo() == pytest.approx(np.array(photo), abs=3)
    assert thermogui.ok("inspect", tmp_path / "file.jpg", "--json").records[0]["has_photo"]
    assert opened(tmp_path, jpeg(fff(COUNTS)), ".jpg").photo() is None
    with pytest.raises(ThermoguiError, match="no visible photo inside"):
        read_photo(tmp_path / "file.jpg")


def test_real_jpegs_give_their_photos(data):
    assert api.open_file(data / "flir/ax8.jpg").photo().shape == (480, 640, 3)
    tower = api.open_file(data / "flir/05_Aqua_Tower_thermal_image.jpg").photo()
    red, _, blue = tower[:60].mean(axis=(0, 1))
    assert blue > red + 20  # the sky


@pytest.mark.parametrize(
    ("shape", "has_header"), [((192, 256), False), ((256, 192), True), ((120, 160), True)]
)
def test_infirays_jpeg_is_read_at_its_stated_size(tmp_path, shape, has_header):
    scene_c = np.add.outer(np.linspace(20, 30, shape[0]), np.linspace(0, 5, shape[1]))
    counts = np.rint(64 * (scene_c + 273.15)).astype("<u2")
    data = bytes(counts.nbytes) + counts.tobytes()
    segments = [(0xE3, data[start : start + 65_000]) for start in range(0, len(data), 65_000)]
    header = struct.pack("<4x6s22xQ18x2H", b"IJPEG", counts.nbytes, *shape[::-1])
    segments.append((0xE2, header) if has_header else (0xE1, b"Exif\0\0Infisense"))
    Image.new("RGB", (16, 16), "purple").save(stream := io.BytesIO(), "JPEG")

    def file(segments):
        packed = b"".join(struct.pack(">BBH", 0xFF, kind, len(part) + 2) + part for kind, part in segments)
        return stream.getvalue()[:2] + packed + stream.getvalue()[2:]

    assert np.abs(opened(tmp_path, file(segments), ".jpg")[0].celsius - scene_c).max() < 0.01
    with pytest.raises(ThermoguiError, match="radiometric data is missing"):
        opened(tmp_path, file(segments[1:]), ".jpg")
