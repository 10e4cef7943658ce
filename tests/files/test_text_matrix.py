import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import celsius
from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import Unit
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording

SCENE_C = np.random.default_rng(0).uniform(-5, 35, (10, 12)).round(2)


def table(separator=",", cell="{:.2f}".format, values=SCENE_C):
    return [separator.join(map(cell, row)) for row in values]


def comma(value):
    return f"{value:.2f}".replace(".", ",")


def read(folder, lines, encoding="utf-8", newline="\n", **read_options):
    path = folder / "frame.csv"
    path.write_bytes(newline.join([*lines, ""]).encode(encoding))
    return celsius(open_recording(path, ReadOptions(**read_options)).sequence().load())


AS_SAVED = {
    "tabs": table("\t"),
    "spaces": table("  "),
    "spaces and decimal commas": table(" ", comma),
    "padded": table(", "),
    "semicolons and decimal commas": table(";", comma),
    "quoted decimal commas": table(",", lambda value: f'"{comma(value)}"'),
    "exponents": table(",", "{:.4E}".format),
    "trailing separator": [line + "," for line in table()],
    "empty rows": ["", ",,,", *table(), ",,,", ""],
    "a stray empty line": [table()[0], " ", *table()[1:]],
    "a footer": [*table(), "", "Exported 2026-01-01"],
    "a title with other separators": ["Hand; left\tside", *table()],
    "key = value lines": ["Filename = a.seq", "Units = Temperature (C)", "FrameNumber = 3", "", *table()],
    "a label column": ["Emissivity:;0,98", "", "Frame 1;" + table(";", comma)[0]]
    + [";" + line for line in table(";", comma)[1:]],
    "pandas": ["," + ",".join(map(str, range(12)))] + [f"{n},{line}" for n, line in enumerate(table())],
    "column names": [",".join(f"V{n}" for n in range(12)), *table()],
    "stated kelvin": ["Units = Kelvin", *table(values=SCENE_C + 273.15)],
    "stated fahrenheit": ["Unit: °F", *table(cell="{:.4f}".format, values=SCENE_C * 1.8 + 32)],
}


@pytest.mark.parametrize("lines", AS_SAVED.values(), ids=AS_SAVED)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r\n")]
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, lines, encoding, newline):
    assert read(tmp_path, lines, encoding, newline) == pytest.approx(SCENE_C, abs=1e-3)


def test_a_given_unit_or_scale_is_applied(tmp_path):
    assert read(tmp_path, table(values=SCENE_C + 273.15), unit=Unit.KELVIN) == pytest.approx(
        SCENE_C, abs=1e-3
    )
    counts = table(cell="{:.0f}".format, values=(SCENE_C + 273.15) * 100)
    assert read(tmp_path, counts, scale=0.01) == pytest.approx(SCENE_C, abs=1e-3)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "is empty"),
        (["name,age", "a,3"], "no matrix"),
        (table()[:3], "too few"),
        ([*table()[:5], table()[5][:-12], *table()[6:]], "line 6 has"),
        ([*table()[:9], "21.5,22"], "line 10 has 2 values"),
        ([*table()[:4], "nan," + table()[4].split(",", 1)[1], *table()[5:]], "line 5, column 1: 'nan'"),
        ([*table()[:4], "," + table()[4].split(",", 1)[1], *table()[5:]], "line 5, column 1"),
        ([*table(), "Frame 2", *table()], "line 11"),
        ([*table(), "", *table()], "line 11"),
        (table(values=SCENE_C + 273.15), "--unit"),
        (table(values=SCENE_C + 68), "--unit"),
        (table(",", comma, 22 + SCENE_C / 20), "both its separator and its decimal mark"),
        (["Units = Counts", *table()], "--scale"),
        (table(values=np.where(np.eye(10, 12), -9999, SCENE_C)), "absolute zero"),
        (table(values=np.ones((8, 5000))), "4096"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, lines, cause):
    with pytest.raises(ThermoguiError, match=cause):
        read(tmp_path, lines)


def test_a_stated_unit_is_not_overridden(tmp_path):
    with pytest.raises(ThermoguiError, match="states its unit as C"):
        read(tmp_path, ["Units = Celsius", *table()], unit=Unit.FAHRENHEIT)


@given(position=st.integers(0, 700), junk=st.text(',;.\t\n"-e19 x\0', max_size=6))
def test_a_mangled_table_is_read_or_refused_and_never_crashes(tmp_path_factory, position, junk):
    text = "\n".join(table())
    try:
        values = read(tmp_path_factory.mktemp("t"), [text[:position] + junk + text[position + 2 :]])
    except ThermoguiError:
        return
    assert np.isfinite(values).all()
