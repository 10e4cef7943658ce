import signal
import subprocess
import sys

import h5py
import numpy as np
import pytest

from tests.support import PROGRAM
from thermogui import api
from thermogui.study.folder import Study

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def test_more_frames_than_a_burst_holds_go_to_a_person(thermogui, tmp_path, monkeypatch):
    monkeypatch.setattr("thermogui.station.live.plan.MAX_FRAMES", 4)
    np.save(tmp_path / "a.npy", frames_c := np.random.default_rng(0).uniform(20, 30, (3, 16, 20)))
    record = "record", "--camera", f"replay:{tmp_path / 'a.npy'}", "--frames", 5, "--unit", "C"
    assert "Saved 5 frames over" in thermogui.ok(*record, tmp_path / "r.h5").out
    assert api.open_file(tmp_path / "r.h5").celsius() == pytest.approx(frames_c[[0, 1, 2, 0, 1]], abs=1e-3)
    assert thermogui(*record, tmp_path / "r.h5").failed_with("already exists")
    assert thermogui(*record, tmp_path / "study", "--subject", "A1").failed_with("consent")
    until = "--consent-until", "2999-01-01"
    thermogui.ok(*record, tmp_path / "study", "--subject", "A1", "--consent", "signed", *until)
    [path] = tmp_path.glob("study/subjects/A1/recordings/*.h5")
    assert api.open_file(path).celsius() == pytest.approx(frames_c[[0, 1, 2, 0, 1]], abs=1e-3)
    assert Study(tmp_path / "study").subject("A1").consent_until.year == 2999
    assert thermogui.ok("check", tmp_path / "study", "--json").records[0]["damaged"] == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--seconds -1", "more than 0"),
        ("--seconds 5 --fps 500", "frame rate"),
        ("--above palm=30", "No region is called 'palm'"),
        ("--follow palm --above palm", "such as palm=30"),
        ("--follow palm --above palm=30 --below palm=3", "not both"),
        ("--seconds 5 --consent signed", "A file keeps no consent"),
        ("--seconds 5 --subject A1 --consent signed", "a study's folder"),
    ],
)
def test_bad_options_are_refused_before_the_camera_is_opened(thermogui, tmp_path, options, words):
    assert thermogui("record", tmp_path / "r.h5", "--camera", "simulator", *options.split()).failed_with(
        words
    )


@posix
def test_a_polarimeter_records_until_it_is_stopped_with_typed_markers(tmp_path):
    command = [
        *PROGRAM,
        "record",
        tmp_path / "r.h5",
        "--camera",
        "simulator:polarimetric",
        "--until-stopped",
        "--markers",
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        print("lamp on", file=process.stdin, flush=True)
        assert any("Marked: lamp on" in line for line in process.stderr)
        process.send_signal(signal.SIGTERM)
        assert (process.stdout.read()[:5], process.wait()) == ("Saved", 0)
    assert api.open_file(tmp_path / "r.h5")[0].stokes.shape == (3, 480, 640)
    with h5py.File(tmp_path / "r.h5") as file:
        assert b"lamp on" in file["events"]["text"]
        assert file.attrs["finished"]
        assert file["bursts/0001/polarimetry/exposures_s"].shape == file["bursts/0001/counts"].shape[:2]


@posix
def test_a_disk_that_fills_gives_one_line_and_keeps_the_frames(tmp_path):
    limited = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000,) * 2); "
    program = [sys.executable, "-c", limited + "from thermogui.__main__ import main; main()"]
    options = ["--camera", "simulator", "--seconds", "600", "--fps", "20"]
    result = subprocess.run([*program, "record", tmp_path / "r.h5", *options], capture_output=True, text=True)
    with h5py.File(tmp_path / "r.h5") as file:
        counts = file["bursts/0001/counts"][()]
    assert (result.returncode, counts.min() > 20_000) == (1, True)
    assert result.stderr.splitlines()[-1].startswith(f"thermogui: File too large. Saved {len(counts)} frame")
