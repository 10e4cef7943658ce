import csv
import gc
import json
import weakref
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from tests.support import real_palm_c, save_csv
from thermogui.core.frames import Frame, Origin, Source, now
from thermogui.core.jobs import Job
from thermogui.core.radiometry import LinearRadiometry
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording_file import RecordingWriter
from thermogui.files.regions import Region
from thermogui.files.session_file import CaptureConditions
from thermogui.station.review.measurements import measure_files
from thermogui.station.review.sequence import open_first

PALM = {"name": "palm", "shape": "box", "x": 140, "y": 190, "width": 50, "height": 40}


@pytest.fixture
def measure(thermogui, tmp_path):
    def measure(*arguments, regions=(PALM,)):
        (tmp_path / "regions.json").write_text(json.dumps(regions))
        result = thermogui(
            "measure", *arguments, "--regions", tmp_path / "regions.json", "--out", tmp_path / "out.csv"
        )
        written = (tmp_path / "out.csv").read_text("utf-8") if (tmp_path / "out.csv").exists() else ""
        return result, list(csv.DictReader(written.splitlines()))

    return measure


@pytest.fixture
def stack(tmp_path):
    frames_c = np.random.default_rng(0).uniform(20, 35, (3, 240, 200)).astype(np.float32)
    frames_c[1, 200, 150:160] = frames_c[2, 190:230, 140:190] = np.nan
    np.save(tmp_path / "stack.npy", frames_c)
    return tmp_path / "stack.npy"


def figures(row):
    return [float(row[key]) for key in ("min_c", "mean_c", "max_c")]


def test_real_files_agree_with_numpy_and_with_flirs_own_export(measure, data):
    [jpeg] = data.glob("flir/02_*.jpg")
    result, rows = measure(data / "palm/left-palm.csv", jpeg, data / "flir/SampleSEQ.seq")
    assert result.status == 0
    assert [(row["frame"], round(float(row["time_s"]), 2)) for row in rows[1:]] == [
        ("1", 0),
        ("1", 0),
        ("2", 3.97),
    ]
    box = real_palm_c(data)[190:230, 140:190]
    assert figures(rows[0]) == pytest.approx([box.min(), box.mean(), box.max()], abs=1e-3)
    _, exported = measure(jpeg.with_suffix(".flirtools.csv"), "--overwrite")
    assert figures(rows[1]) == pytest.approx(figures(exported[0]), abs=2e-3)


def test_unknown_pixels_stay_out_and_a_reference_gives_the_change(measure, stack):
    result, rows = measure(stack, "--reference", 1, regions=[PALM | {"name": "=SUM(A1)"}])
    boxes = np.load(stack)[:2, 190:230, 140:190].astype(float)
    assert figures(rows[1]) == pytest.approx(
        [f(boxes[1]) for f in (np.nanmin, np.nanmean, np.nanmax)], abs=1e-3
    )
    assert float(rows[1]["change_k"]) == pytest.approx(np.nanmean(boxes[1]) - boxes[0].mean(), abs=1e-3)
    assert [(row["pixels"], bool(row["mean_c"])) for row in rows] == [
        ("2000", True),
        ("1990", True),
        ("0", False),
    ]
    assert (rows[0]["file"], rows[0]["region"]) == (str(stack), "'=SUM(A1)")
    assert "in 1 of 3 frames" in result.err


def test_a_bad_file_does_not_stop_the_rest(measure, stack, tmp_path):
    small = save_csv(tmp_path / "small.csv", np.load(stack)[0, :50, :50])
    result, rows = measure(tmp_path / "missing.seq", small, stack)
    assert (result.status, {row["file"] for row in rows}) == (1, {str(stack)})
    assert "no such file" in result.err
    assert "'palm' holds no pixel of a frame of 50x50" in result.err


def test_counts_are_never_called_degrees(measure, tmp_path):
    counts = np.random.default_rng(0).integers(0, 255, (240, 200)).astype(np.uint8)
    Image.fromarray(counts).save(tmp_path / "grey.png")
    result, rows = measure(tmp_path / "grey.png")
    assert (result.failed_with("--contrast"), rows) == (True, [])
    _, [row] = measure(tmp_path / "grey.png", "--contrast")
    assert (row["mean_c"], float(row["mean_counts"])) == ("", pytest.approx(counts[190:230, 140:190].mean()))


def test_nothing_is_replaced_unasked(measure, thermogui, stack, tmp_path):
    out = save_csv(tmp_path / "out.csv", np.load(stack)[0])
    before = out.read_bytes()
    assert measure(stack)[0].failed_with("--overwrite")
    assert measure(stack, out, "--overwrite")[0].failed_with("being read")
    assert thermogui("measure", stack, "--out", out).failed_with("Say what to measure")
    assert thermogui("measure", stack, "--out", out, "--follow", "toes").failed_with("fingertips")
    assert out.read_bytes() == before


def test_counts_are_never_subtracted_from_degrees(measure, tmp_path):
    with closing(RecordingWriter(tmp_path / "r.h5", Origin.REAL, now(), CaptureConditions())) as writer:
        for number, scale in enumerate([LinearRadiometry(0.01), None, None]):
            counts = np.full((240, 200), 30_000 + number, np.uint16)
            writer.add(Frame(counts, Source("Fake", Origin.REAL, scale), number, number))
        writer.commit(is_finished=True)
    result, rows = measure(tmp_path / "r.h5", "--reference", 2)
    assert [(row["change_k"], row["change_counts"]) for row in rows] == [("", ""), ("", "0.0"), ("", "1.0")]
    assert ("no degrees in 2 of 3" in result.err, "has no value" in result.err) == (True, False)


def test_many_files_are_not_kept_in_memory_and_what_was_assumed_of_them_is_said(stack, tmp_path):
    path, opened = save_csv(tmp_path / "a.csv", np.load(stack)[0, :20, :20]), []

    def open_file(path):
        gc.collect()
        assert not any(sequence() for sequence in opened)
        reviewed = open_first(path, ReadOptions())
        opened.append(weakref.ref(reviewed.sequence))
        return reviewed

    spot = Region(name="spot", shape="spot", x=1, y=1)
    lines = measure_files([path] * 2, open_file, [spot], tmp_path / "out.csv", Job())
    assert lines == [f"{path}: states no unit; read as degrees C."] * 2


def test_parts_may_be_listed_with_commas(measure, stack):
    _, rows = measure(stack, "--follow", "thumb, index tip")
    assert [row["region"] for row in rows[:3]] == ["palm", "thumb", "index tip"]
