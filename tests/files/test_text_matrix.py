import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import celsius
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.core.unit import Unit
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording

SCENE_C = np.random.default_rng(0).uniform(-5, 35, (10, 12)).round(2)
HILL_C = (20 + np.add.outer(np.hanning(20) * 5 + np.arange(20) / 4, np.hanning(12) * 5)).round(2)


def table(separator=",", cell="{:.2f}".format, values=SCENE_C):
    return [separator.join(map(cell, row)) for row in values]


def comma(value):
    return f"{value:.2f}".replace(".", ",")


def with_cell(row, column, text):
    cells = [line.split(",") for line in table()]
    cells[row][column] = text
    return [",".join(line) for line in cells]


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
    "a unit in the footer": [*table(values=SCENE_C + 273.15), "All temperatures in K"],
    "a unit in the label": ["T [K]," + table(values=SCENE_C + 273.15)[0]]
    + ["," + line for line in table(values=SCENE_C + 273.15)[1:]],
    "a unit in each cell": table(";", lambda value: f"{value * 1.8 + 32:.4f} °F"),
    "a scale and an offset": [
        "Unit;°C",
        "Scale;0,01",
        "Offset;-100",
        *table(";", "{:.0f}".format, 100 * SCENE_C + 1e4),
    ],
    "thousands of a stated scale": ["Unit: K x 100", *table(";", "{:,.0f}".format, (SCENE_C + 273.15) * 100)],
    "three decimals with a scale": ["Unit: 0.1 °C", *table(",", "{:.3f}".format, SCENE_C * 10)],
    "three decimals": table("\t", "{:.3f}".format),
    "people and parameters": [
        "Operator: Kelvin",
        "C:\\data\\a_K.seq",
        "NETD 0.05 K",
        "Distance unit: m",
        *table(),
    ],
    "padded remarks": ["Size,12,10" + "," * 9, "12,10" + "," * 10, "," * 11, *table()],
    "coordinates": ["y/x," + ",".join(str(100 + n / 2) for n in range(12))]
    + [f"{400 - n},{line}" for n, line in enumerate(table())],
    "a summary column": [",".join([*"abcdefghijkl", "Max"])] + [f"{line},99" for line in table()],
    "summaries in any language": ["," + line for line in table()] + ["Keskiarvo," + table()[0]],
    "summaries under labelled rows": [f"Row {n},{line}" for n, line in enumerate(table())]
    + ["Keski," + table()[0]],
    "a summary labelled on the right": [line + "," for line in table()] + [table()[0] + ",SD"],
    "a unit after each row": [line + ",K" for line in table(values=SCENE_C + 273.15)],
    "a unit in each heading": [",".join(f"x{n} [K]" for n in range(12)), *table(values=SCENE_C + 273.15)],
    "line ends written twice": [line + "\r\r" for line in table()],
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
        (with_cell(4, 0, "hot"), "line 5, column 1: 'hot'"),
        (with_cell(0, 0, "about 20"), "line 1, column 1: 'about 20'"),
        (with_cell(9, 0, "hot"), "line 10, column 1: 'hot'"),
        (with_cell(4, 11, "hot"), "line 5, column 12: 'hot'"),
        (with_cell(4, 5, "1.2.3"), "line 5, column 6"),
        (with_cell(4, 5, "1_0"), "line 5, column 6"),
        ([*table(), "Frame 2", *table()[:9]], "line 12 starts a matrix of 12x9"),
        ([*table(), "", *table()[:2]], "line 12 starts a matrix of 12x2"),
        ([*table(values=HILL_C[:10]), "", *table(values=HILL_C[10:])], "two frames, or lie inside one"),
        ([",".join(["ERR"] * 12), *table()], "line 1: 'ERR'"),
        ([f"{line},,{line}" for line in table()], "column 13 is empty"),
        ([f"{line},{n}" for n, line in enumerate(table())], "column 13 from line 1 holds whole numbers"),
        (
            [f"{n * 7 % 10},{line}" for n, line in enumerate(table(values=HILL_C))][:10],
            "column 1 from line 1",
        ),
        (["ImageWidth=12", "ImageHeight=12", *table()], "states 12x12 pixels, and holds 12x10"),
        (["Units = C", *table(), "All in °F"], "two units"),
        (["Refl. temp.:,68.0 °F", *table()], "suggests F"),
        (["Temperature [°R]", *table()], "not understood"),
        (["Radiance (W/m2/sr)", *table()], "not understood"),
        (["Temperature difference (°C)", *table()], "not understood"),
        (["TempUnit=°", *table()], "not understood"),
        (["TempUnit=mK", *table()], "amplitudes"),
        (["Units = K", *table(values=(SCENE_C + 273.15) * 100)], "look like counts"),
        (["Units = C", *table(values=(SCENE_C * 10).round())], "counts"),
        (["Units = C", *table(values=SCENE_C + 273.15)], "look like kelvin"),
        (["Temperature (0.1 °C)", *table()], "look like whole degrees"),
        (table(";", "{:,.0f}".format, (SCENE_C + 273.15) * 100), "thousands separator"),
        (table(values=np.where(np.eye(10, 12), 300, 0)), "--unit"),
        (table(values=SCENE_C + 273.15), "--unit"),
        (table(values=SCENE_C + 68), "--unit"),
        (table(",", comma, 22 + SCENE_C / 20), "both its separator and its decimal mark"),
        (["Units = Counts", *table()], "--scale"),
        (table(values=np.full((10, 12), np.nan)), "none of its pixels"),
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
    assert not np.isinf(values).any()


@pytest.mark.parametrize("cell", ["nan", "NaN", "", "#N/A", "-9999", "-273.15", "inf", "<-40.0", "-1.#IND"])
@pytest.mark.parametrize(("row", "column"), [(0, 0), (4, 5), (9, 11)])
def test_a_cell_without_a_temperature_is_an_unknown_pixel(tmp_path, cell, row, column):
    wanted = SCENE_C.copy()
    wanted[row, column] = np.nan
    assert read(tmp_path, with_cell(row, column, cell)) == pytest.approx(wanted, abs=1e-3, nan_ok=True)


def test_empty_rows_are_pixels_where_they_mask_a_picture_or_complete_a_sensor(tmp_path):
    def blank(value):
        return "" if np.isnan(value) else f"{value:.2f}"

    masked = np.where(np.hypot(*np.ogrid[-10:10, -6:6]) < 5, HILL_C, np.nan)
    dead_rows = np.where(np.arange(16)[:, None] % 9 < 2, np.nan, HILL_C[:16])
    for scene_c in (masked, dead_rows):
        assert read(tmp_path, table(",", blank, scene_c)) == pytest.approx(scene_c, abs=1e-3, nan_ok=True)


@pytest.mark.parametrize(("cell", "lost"), [("{:.2f}", 1), ("{:.2f}", 4), ("{:.3e}", 1), ("{:.2f}", 0)])
def test_a_number_that_is_cut_off_is_unknown(tmp_path, cell, lost):
    text = "\n".join(table(",", cell.format, HILL_C))
    (tmp_path / "a.csv").write_text(text[: len(text) - lost])
    assert np.isnan(api.open_file(tmp_path / "a.csv")[0].celsius).sum() == bool(lost)


def test_frames_without_a_gap_are_parted_and_a_tall_picture_is_not(tmp_path):
    repeated_c = np.stack([HILL_C[:9] + step for step in (0, 0.1, 0.2)])
    for scene_c in (repeated_c, HILL_C[None, :18]):
        (tmp_path / "a.csv").write_text("\n".join(table(values=scene_c.reshape(-1, 12))))
        assert api.open_file(tmp_path / "a.csv").celsius() == pytest.approx(scene_c, abs=1e-3)


def test_a_mean_without_a_name_is_no_row_of_pixels(tmp_path):
    summed = [*HILL_C[:12], HILL_C[:12].mean(axis=0), HILL_C[:12].std(axis=0)]
    assert read(tmp_path, table(values=summed)) == pytest.approx(HILL_C[:12], abs=1e-3)
    assert read(tmp_path, table(values=np.transpose(summed))) == pytest.approx(HILL_C[:12].T, abs=1e-3)


def test_a_series_that_is_cut_off_gives_its_whole_frames(tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(["Frame", *table()] * 3)[:-200])
    recording = api.open_file(tmp_path / "a.csv")
    assert (recording.shape, recording.notes[0]) == (
        (2, 10, 12),
        "is cut off; 2 whole frames could be read",
    )


def test_the_user_settles_what_a_file_leaves_in_doubt(tmp_path):
    thousands = table("\t", "{:,.0f}".format, (SCENE_C + 273.15) * 100)
    for lines, given_so in (
        (thousands, {"scale": 0.01}),
        (["Units = Grad", *table()], {"unit": Unit.CELSIUS}),
        (["Units = C", *table(values=SCENE_C + 273.15)], {"unit": Unit.KELVIN}),
    ):
        assert read(tmp_path, lines, **given_so) == pytest.approx(SCENE_C, abs=1e-3)
    with pytest.raises(ThermoguiError, match=r"states its scale as 0\.01"):
        read(tmp_path, ["Units = cK", *thousands], scale=0.04)


def test_a_workbooks_sheets_are_frames_and_its_number_format_is_a_unit(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this study"])
    for offset in (0, 1):
        sheet = workbook.create_sheet()
        for (row, column), value in np.ndenumerate((SCENE_C + offset) * 1.8 + 32):
            sheet.cell(row + 3, column + 2, value).number_format = '0.0"°F"'
    workbook.save(tmp_path / "a.xlsx")
    assert api.open_file(tmp_path / "a.xlsx").celsius() == pytest.approx(
        np.stack([SCENE_C, SCENE_C + 1]), abs=1e-3
    )
