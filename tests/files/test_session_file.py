import re
from dataclasses import replace

import h5py
import numpy as np
import pytest

from tests.support import ROOT, celsius, hand
from thermogui import __version__
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Side, now
from thermogui.core.polarisation import BlackbodyCalibration, Layout, Polarimetry
from thermogui.core.rejection import Rejection
from thermogui.files import session_file
from thermogui.files.session_file import CaptureConditions

CIRCUMSTANCES = CaptureConditions(side=Side.LEFT, operator="Opérateur", room_temperature_c=21.5)


@pytest.fixture
def path(tmp_path):
    burst = replace(hand(), started_at=now())
    session_file.write_burst(
        tmp_path / "visit1.h5", 1, burst, session_file.describe(burst, CIRCUMSTANCES, None)
    )
    return tmp_path / "visit1.h5"


@pytest.mark.parametrize("is_calibrated", [True, False])
def test_a_burst_comes_back_as_it_went(tmp_path, is_calibrated):
    burst = hand() if is_calibrated else replace(hand(), source=replace(hand().source, calibration=None))
    header = session_file.describe(burst, CaptureConditions(), Rejection.MOVING)
    session_file.write_burst(tmp_path / "a.h5", 7, burst, header)
    back = session_file.read_burst(tmp_path / "a.h5", 7)
    assert session_file.read_headers(tmp_path / "a.h5") == {7: header}
    assert back.source == burst.source
    for name in ("counts", "timestamps_s", "frame_ids"):
        assert np.array_equal(getattr(back, name), getattr(burst, name))


def test_the_file_explains_itself_to_plain_h5py(path):
    with h5py.File(path) as file:
        burst, counts = file["bursts/0001"], file["bursts/0001/counts"]
        assert (file.attrs["format_version"], file.attrs["software_version"]) == (1, __version__)
        assert (counts.chunks, counts.compression, counts.shuffle) == ((1, 480, 640), "gzip", True)
        assert (burst.attrs["operator"], burst.attrs["room_temperature_c"]) == ("Opérateur", 21.5)
        assert re.search(r"(Z|[+-]\d\d:\d\d)$", burst.attrs["started_at"])


def test_the_documented_example_runs(path, monkeypatch, capsys):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/file-format.md").read_text("utf-8"), re.DOTALL)[
        1
    ]
    monkeypatch.chdir(path.parent)
    names = {}
    exec(example, names)
    assert names["celsius"][0] == pytest.approx(celsius(hand()), abs=1e-3)


def newer(file):
    file.attrs["format_version"] = 2


def foreign(file):
    del file.attrs["format"]


def linked(file):
    file["bursts/0002"] = h5py.ExternalLink("other.h5", "/")


def edited(file):
    file["bursts/0001/counts"][0, 0, 0] += 1


def huge(file):
    del file["bursts/0001/counts"]
    file["bursts/0001"].create_dataset("counts", (10**5, 10**4, 10**4), "u2", chunks=(1, 64, 64))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer"),
        (foreign, "not written as"),
        (linked, "elsewhere"),
        (edited, "checksum"),
        (huge, "up to"),
    ],
)
def test_a_spoilt_file_is_refused_with_its_cause(path, spoil, cause):
    with h5py.File(path, "r+") as file:
        spoil(file)
    with pytest.raises(ThermoguiError, match=cause):
        session_file.read_burst(path, 1)


@pytest.mark.parametrize("kept", [0, 100, 5000, -1000])
def test_a_cut_off_file_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ThermoguiError, match="damaged"):
        session_file.read_burst(path, 1)


def test_a_copy_without_the_operator_keeps_the_frames_and_their_calibration(tmp_path):
    gain = np.full((4, 8, 8), 2, np.float32)
    calibration = BlackbodyCalibration(gain, gain + 1, gain < 0, 20, 40, now(), "rig")
    source = replace(
        hand().source, polarimetry=Polarimetry(Layout.SWEEP, (0, 45, 90, 135), None, calibration)
    )
    burst = Burst(np.arange(256, dtype=np.uint16).reshape(1, 4, 8, 8), source, np.zeros(1), np.ones(1, int))
    parts = {number: tmp_path / f"{number}.h5" for number in (1, 3)}
    header = session_file.describe(burst, CaptureConditions(operator="Ossory"), None)
    for number, part in parts.items():
        session_file.write_burst(part, number, burst, header)
    with h5py.File(parts[3], "r+") as file:
        file["bursts/0003/remark"] = "Ossory took this"

    session_file.write_without_operator(copy := tmp_path / "copy.h5", parts)

    assert b"Ossory" not in copy.read_bytes()
    assert session_file.read_headers(copy) == dict.fromkeys(parts, header.model_copy(update={"operator": ""}))
    read = session_file.read_burst(copy, 3)
    assert np.array_equal(read.counts, burst.counts)
    assert np.array_equal(read.source.polarimetry.blackbodies.offset, gain + 1)
