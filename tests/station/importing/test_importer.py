import csv
from datetime import date

import numpy as np
import pytest

from tests.support import celsius, hand, snapshot
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Side
from thermogui.files.tables.table import write_table
from thermogui.station.importing.subject_table import read_metadata
from thermogui.study.folder import Study

PATTERN = "{subject}/{session}/{side}{burst}_*.npy"
TABLES = {
    "clean": "subject,session,name,date,room (C),age,sex\n007,day1,Zoë X,2026-03-25,22.5,31.5,female\n",
    "semicolons and decimal commas": (
        "subject;session;name;date;room (C);age;sex;\r\n007;day1;Zoë X;25.03.2026;22,5;31,5;female;\r\n"
    ),
    "title rows": (
        "Subject list\nMade on,2026\n\nSubject,Session,Name,Date,Room [°C],Age,Sex\n007,day1,Zoë "
        "X,3/25/2026,22.5,31.5,female\n,,,\n"
    ),
    "a label column": (
        ",subject,session,name,date,room,age,sex\n0,007,day1,Zoë X,2026-03-25,22.5,31.5,female\n"
    ),
    "a BOM and tabs": (
        "\ufeffcode\tvisit\tname\tdate\troom\tage\tsex\n007\tday1\t Zoë X \t2026/03/25\t22.5 "
        "°C\t3.15e1\tfemale\n"
    ),
    "kelvin by header": "subject,session,name,date,Room temperature (K),age,sex\n"
    '007,day1,"Zoë X",25/03/2026,295.65,"31,5",female\n',
    "lost zeros, split names": (
        "id,first name,surname,date,room_f,age,sex\n7,Zoë,X,2026-03-25 00:00,72.5,31.5,female\n"
    ),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_metadata_table_reads_the_same_however_it_was_saved(tmp_path, form):
    (tmp_path / "t.csv").write_bytes(TABLES[form].encode())
    facts = read_metadata(tmp_path / "t.csv").about("007", "day1")
    assert (facts.name, facts.taken_at.date(), facts.room_temperature_c) == ("Zoë X", date(2026, 3, 25), 22.5)
    assert facts.answers == {"age": 31.5, "sex": "female"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (b"who,age\nA,3\n", "no column headed subject"),
        (b"subject,date\nA,01/02/2024\n", "line 2: '01/02/2024' is not a date, or is ambiguous"),
        (b"subject,room temperature\nA,295\n", "not a room temperature"),
        (b"subject,age\nA,3\na,4\n", "lines 2 and 3"),
        (b"subject,age\nA,31,5\n", "3 cells under 2 headings"),
        (bytes(range(9)) * 9, "not text"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, table, cause):
    (tmp_path / "t.csv").write_bytes(table)
    with pytest.raises(ThermoguiError, match=cause):
        read_metadata(tmp_path / "t.csv")


def test_no_break_spaces_named_months_and_cells_marked_as_missing(tmp_path):
    rows = "subject,name,date,room\nA,Zoë\xa0X,14-Mar-2024,n/a\nB,,3 May 2024 14:30,21\nC,,#N/A,NaN\n"
    (tmp_path / "t.csv").write_text(rows, encoding="utf-8")
    a, b, c = (read_metadata(tmp_path / "t.csv").about(code, "") for code in "ABC")
    assert (a.name, a.taken_at.date(), a.room_temperature_c) == ("Zoë X", date(2024, 3, 14), None)
    assert (f"{b.taken_at:%F %R}", c.taken_at, c.room_temperature_c) == ("2024-05-03 14:30", None, None)


def test_exported_text_is_never_a_formula(tmp_path):
    write_table(tmp_path / "t.csv", ["a"], [["=1+1"], [" @x"], ["-2+3"], ["x;=1"], [-2.5], ["plain"]])
    cells = [row[0] for row in csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())]
    assert cells == ["a", "'=1+1", "' @x", "'-2+3", "x;'=1", "-2.5", "plain"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/007/day1").mkdir(parents=True)
    for side, number in ((Side.LEFT, 1), (Side.LEFT, 2), (Side.RIGHT, 1)):
        burst = hand("007", side, number=number)
        for frame, name in enumerate((9, 10)):
            np.save(
                tmp_path / f"in/007/day1/{side[0].upper()}{number}_{name}.npy",
                celsius(burst.cut(frame, frame + 1)),
            )
    return tmp_path / "in"


def test_single_frames_group_into_bursts_with_their_metadata_and_only_once(thermogui, folder, tmp_path):
    (tmp_path / "t.csv").write_text(TABLES["semicolons and decimal commas"], "utf-8")
    study = tmp_path / "s"
    command = (
        "import",
        study,
        folder,
        "--pattern",
        PATTERN,
        "--consent",
        "y",
        "--metadata",
        tmp_path / "t.csv",
    )
    assert "3 enrolled" in thermogui.ok(*command, "--dry-run").out
    assert not study.exists()
    thermogui.ok(*command)
    bursts = list(api.open_study(study).bursts())
    assert [(b.side, len(b.open()), b.room_temperature_c, b.answers["age"]) for b in bursts] == [
        (side, 2, 22.5, 31.5) for side in ("left", "left", "right")
    ]
    assert bursts[0].open()[1].celsius == pytest.approx(np.load(folder / "007/day1/L1_10.npy"))
    assert (bursts[0].started_at.date(), Study(study).subject("007").name) == (date(2026, 3, 25), "Zoë X")
    before = snapshot(study / "subjects")
    assert "3 skipped" in thermogui.ok(*command).out
    assert snapshot(study / "subjects") == before


def test_a_bad_frame_refuses_its_own_burst_with_a_line_for_each_file(thermogui, folder, tmp_path):
    (folder / "007/day1/L2_10.npy").write_bytes(b"damaged")
    result = thermogui("import", tmp_path / "s", folder, "--pattern", PATTERN, "--consent", "y")
    assert result.status == 1
    assert "2 enrolled, 0 rejected, 0 skipped, 2 refused" in result.out
    assert all(f"thermogui: {folder / '007/day1' / name}" in result.err for name in ("L2_9.npy", "L2_10.npy"))


def test_files_by_angle_become_a_sweep(thermogui, tmp_path):
    for angle in (0, 45, 90, 135):
        np.save(
            tmp_path / f"P1_{angle}.npy",
            np.full((12, 16), 1000 + 100 * np.cos(np.radians(2 * angle))).round().astype("u2"),
        )
    thermogui.ok("import", tmp_path / "s", tmp_path, "--pattern", "{subject}_{angle}.npy", "--consent", "y")
    [burst] = api.open_study(tmp_path / "s").bursts(only_enrolled=False)
    assert burst.open()[0].stokes[:, 5, 5] == pytest.approx([2000, 200, 0], abs=0.01)


def test_another_studys_folder_brings_its_later_parts_and_its_exclusions(thermogui, tmp_path):
    from tests.study.test_released_formats import RELEASED

    thermogui.ok(
        "import",
        tmp_path / "s",
        RELEASED / "format-1/subjects",
        "--pattern",
        "{subject}/{session}.h5",
        "--consent",
        "y",
    )
    bursts = api.open_study(tmp_path / "s").bursts(subject="A1", only_enrolled=False)
    assert sorted((b.session, b.side, b.is_enrolled) for b in bursts) == [
        ("visit1", "left", False),
        ("visit1", "left", True),
        ("visit1", "right", True),
    ]
