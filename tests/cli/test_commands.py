import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from tests.support import PROGRAM, celsius, hand, save_csv, snapshot
from thermogui.core.frames import Side

QUICK = "--fps", "30", "--frames", "3"
PATTERN = "--pattern", "{subject}/{session}/*.csv", "--consent", "signed"


@pytest.fixture
def folder(tmp_path):
    for person, session, number in (("A", "day10", 0), ("A", "day2", 1), ("Bé 2", "day1", 0)):
        save_csv(tmp_path / "in" / person / session / "palm.csv", celsius(hand(person, number=number)))
    return tmp_path / "in"


def test_without_a_display_the_program_says_so_and_runs_the_demo():
    hidden = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    is_linux = sys.platform == "linux"
    done = subprocess.run(
        PROGRAM + ["demo"] * (not is_linux), env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0
    assert "no display" in done.stderr or not is_linux
    assert (done.stdout.count("match: demo-"), done.stdout.count("no match")) == (4, 2)


def test_capture_presents_the_person_whom_simulate_enrolled(thermogui, tmp_path):
    study, other = tmp_path / "study", tmp_path / "other"
    made = thermogui.ok(
        "simulate",
        study,
        "--subjects",
        2,
        "--sessions",
        2,
        "--bursts",
        1,
        "--seed",
        5,
        "--drift",
        "mild",
        *QUICK,
    )
    assert "Created the simulated study" in made.err
    assert thermogui.ok("check", study, "--json").records == [
        {"subjects": 2, "sessions": 4, "bursts": 8, "damaged": []}
    ]
    capture = "capture", other, "--subject", "sim5-002", "--consent", "y", "--camera", "simulator", *QUICK
    records = thermogui.ok(*capture, "--side", "right", "--bursts", 2, "--session", "x", "--json").records
    assert [(r["subject"], r["session"], r["burst"], r["accepted"], r["side"]) for r in records] == [
        ("sim5-002", "x", number, True, "right") for number in (1, 2)
    ]
    [found] = thermogui.ok(
        "identify", study, other / "subjects/sim5-002/x.h5", "--burst", 2, "--json"
    ).records
    assert (found["outcome"], found["subject"]) == ("match", "sim5-002")
    assert [candidate["subject"] for candidate in found["candidates"]] == ["sim5-002", "sim5-001"]


def test_origin_and_timing_survive_recording_replay_and_import(thermogui, folder, tmp_path):
    first, second = tmp_path / "first.h5", tmp_path / "copies/P1.h5"
    second.parent.mkdir()
    thermogui.ok("record", first, "--camera", "simulator")
    thermogui.ok("record", second, "--camera", f"replay:{first}")
    original, copy = thermogui.ok("inspect", first, second, "--json").records
    assert (original["frames"], original["origin"]) == (10, "simulated")
    assert original["interval_s"] == pytest.approx(1 / 6.3)
    assert copy == original | {"file": str(second)}

    real = tmp_path / "real"
    thermogui.ok("import", real, folder, *PATTERN)
    before = snapshot(real)
    capture = "capture", real, "--subject", "P1", "--consent", "y", "--camera"
    assert thermogui(*capture, f"replay:{second}").failed_with("real study")
    assert thermogui(*capture, "simulator").failed_with("real study")
    assert thermogui("simulate", real).failed_with("real study")
    importing = second.parent, "--pattern", "{subject}.h5", "--consent", "y"
    assert thermogui("import", real, *importing).failed_with("real study")
    assert snapshot(real) == before
    assert "Created the simulated study" in thermogui.ok("import", tmp_path / "new", *importing).err


def test_a_replayed_still_counts_as_one_presentation(thermogui, folder, tmp_path):
    camera = f"replay:{folder / 'A/day2/palm.csv'}"
    capture = "capture", tmp_path / "s", "--subject", "A", "--consent", "y", "--camera", camera, "--json"
    assert len(thermogui.ok(*capture, "--bursts", 5).records) == 1
    assert thermogui.ok(*capture).records == []
    assert thermogui.ok("inspect", tmp_path / "s/subjects/A/visit1.h5", "--json").records[0]["frames"] == 1


def test_import_enrols_in_natural_order_and_only_once(thermogui, folder, tmp_path):
    study = tmp_path / "study"
    save_csv(folder / "A/day2/wall.csv", celsius(hand(None)))
    (folder / "A/day2/._palm.csv").write_bytes(b"\0\5")
    planned = thermogui.ok("import", study, folder, *PATTERN, "--dry-run", "--json").records
    assert not study.exists()
    done = thermogui.ok("import", study, folder, *PATTERN, "--json").records
    assert planned == done
    assert [(r["subject"], r["session"], r["fate"]) for r in done] == [
        ("A", "day2", "enrolled"),
        ("A", "day2", "rejected"),
        ("A", "day10", "enrolled"),
        ("Bé 2", "day1", "enrolled"),
    ]
    before = snapshot(study)
    assert {r["fate"] for r in thermogui.ok("import", study, folder, *PATTERN, "--json").records} == {
        "skipped"
    }
    assert snapshot(study) == before
    probe = save_csv(tmp_path / "probe.csv", celsius(hand("Bé 2", session=1)))
    assert thermogui.ok("identify", study, probe, "--json").records[0]["subject"] == "Bé 2"


def test_import_checks_the_side_that_a_name_claims(thermogui, tmp_path):
    for name in ("P1_L.CSV", "P2_right.csv"):
        save_csv(tmp_path / "in" / name, celsius(hand(side=Side.RIGHT)))
    pattern = "--pattern", "**/{subject}_{side}.csv", "--consent", "y", "--json"
    records = thermogui.ok("import", tmp_path / "s", tmp_path / "in", *pattern).records
    assert [record["fate"] for record in records] == ["rejected", "enrolled"]


def test_a_bad_file_does_not_stop_the_good_ones(thermogui, folder, tmp_path):
    bad = folder / "A/day2/bad.csv"
    bad.write_text("nothing here")
    result = thermogui("import", tmp_path / "s", folder, *PATTERN, "--json")
    assert (result.status, len(result.records)) == (1, 3)
    assert f"{bad}: holds no matrix" in result.err
    result = thermogui("inspect", bad, folder / "A/day2/palm.csv", "--json", "--unit", "C")
    assert result.failed_with("no matrix")
    assert len(result.records) == 1


CAPTURE = "capture new --consent y --camera simulator --subject"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("frobnicate", "No such command"),
        ("inspect missing.csv", "missing.csv: no such file"),
        ("inspect in", "is a folder"),
        ("inspect in/a/bad.csv --unit X", "--unit"),
        ("inspect in/a/bad.csv --scale -1", "positive"),
        ("inspect in/a/bad.h5", "not a thermogui file"),
        ("inspect in/a/bad.doc", "not a kind of file"),
        ("identify new in/a/bad.csv", "no such study"),
        ("check in", "not a study"),
        ("simulate in", "not a study"),
        ("simulate new --subjects 0", "--subjects"),
        ("simulate new --frames 0", "1 to 500"),
        ("simulate new --trait iris", "--trait"),
        ("--study new check new", "after the command"),
        ("record in/a/bad.h5 --camera simulator", "already exists"),
        ("record nowhere/a.h5 --camera simulator", "no such folder"),
        ("record a.h5 --camera webcam", "No camera is called"),
        ("record a.h5 --camera replay:in/a/bad.csv", "no matrix"),
        ("record a.h5 --camera simulator --fps nan", "frame rate"),
        (f"{CAPTURE} ../out", "cannot be a subject code"),
        (f"{CAPTURE} a --session ../out", "cannot be a session name"),
        (f"{CAPTURE} a --consent=", "consent"),
        (f"{CAPTURE} a --room-temperature nan", "--room-temperature"),
        ("import new in --consent y --pattern *.csv", "needs {subject}"),
        ("import new in --consent y --pattern {subject}/{who}", "unknown field"),
        ("import new in --consent y --pattern {subject}/*.tif", "no file matches"),
        ("import new in --consent y --pattern {subject}/*.csv", "no matrix"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(thermogui, tmp_path, monkeypatch, command, cause):
    (tmp_path / "in/a").mkdir(parents=True)
    for name in ("bad.csv", "bad.h5", "bad.doc"):
        (tmp_path / "in/a" / name).write_text("nothing here")
    monkeypatch.chdir(tmp_path)
    before = snapshot(tmp_path)
    result = thermogui(*command.split())
    assert result.failed_with(cause), result.err
    assert snapshot(tmp_path) == before
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_one_of_anything_is_counted_in_the_singular(thermogui, tmp_path):
    save_csv(tmp_path / "in/P1/a.csv", celsius(hand(frames=1))[::2, ::2])
    study, backup = tmp_path / "s", tmp_path / "b.zip"
    thermogui.ok("import", study, tmp_path / "in", "--pattern", "{subject}/*.csv", "--consent", "y")
    assert thermogui.ok("check", study).out == "1 subject, 1 session, 1 burst: no damage found.\n"
    assert "Exported 1 person to" in thermogui.ok("export", study, tmp_path / "out").out
    thermogui.ok("backup", study, backup)
    assert "Restored 1 person to" in thermogui.ok("restore", backup, tmp_path / "back").out


@pytest.mark.parametrize("option", ["--frame-axis last", "--fps 0"])
def test_an_option_before_the_command_is_named_as_it_was_typed(thermogui, option):
    assert thermogui(*option.split(), "check", "s").failed_with(f"{option.split()[0]} before a command")


def test_a_log_that_is_saved_prints_no_line_that_is_not_json(thermogui, imported, tmp_path):
    assert thermogui.ok("log", imported, "--csv", tmp_path / "log.csv", "--json").records == []


def test_ctrl_c_says_that_it_stopped_the_work(thermogui, imported, monkeypatch):
    monkeypatch.setattr("thermogui.cli.safekeeping.verify", Mock(side_effect=KeyboardInterrupt))
    assert thermogui("check", imported).failed_with("Interrupted")
