import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files.fff_writer import counts_for, fff, jpeg
from tests.support import celsius, hand
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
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
        assert np.abs(ours - api.open_file(export, unit="C")[0].celsius).max() < 0.006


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
        assert recording.notes == ("is cut off; its 3 whole frame(s) were read",)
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
            assert all(np.isfinite(frame).all() for frame in frames)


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
