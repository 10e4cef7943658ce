import pytest

from thermogui.core.errors import ThermoguiError
from thermogui.station.importing.patterns import find_groups


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("{subject}*.npy", "P01.npy"),
        ("*{subject}.npy", "P01.npy"),
        ("{subject}{session}.npy", "P01a.npy"),
        ("{subject}_*.npy", "P_01_a.npy"),
        ("*_{subject}_*.npy", "a_x_b_x_c.npy"),
        ("{subject}{angle}.npy", "P145.npy"),
        ("**/{subject}/**/*.npy", "site/P01/a.npy"),
        ("{subject}/{session}_*.npy", "P01/day_1_a.npy"),
    ],
)
def test_a_name_that_splits_in_two_ways_is_refused(tmp_path, pattern, name):
    touch(tmp_path, name)
    with pytest.raises(ThermoguiError, match=f"ambiguous: in {name}"):
        find_groups(tmp_path, pattern)


@pytest.mark.parametrize(
    ("pattern", "name", "fields"),
    [
        ("{subject}/{session}/{side}{burst}_*.npy", "P01/a/left12_0.npy", ["P01", "a", "left", "12"]),
        ("**/{subject}_{side}.csv", "x/y/P_01_l.csv", ["P_01", "l"]),
        ("{subject}_*_*.npy", "P01_a_1.npy", ["P01"]),
        ("{subject}/{subject}*.npy", "P01/P01a.npy", ["P01"]),
        ("{subject}/*_*.npy", "P01/a_b_c.npy", ["P01"]),
        ("{subject}_{range}_{expression}_{stokes}_f*.png", "A0_R1_B_S0_f1.png", ["A0", "R1", "B"]),
    ],
)
def test_a_name_that_splits_in_one_way_is_read(tmp_path, pattern, name, fields):
    touch(tmp_path, name)
    [group], _ = find_groups(tmp_path, pattern)
    assert list(group.fields.values()) == fields


def test_litter_is_neither_data_nor_counted(tmp_path):
    touch(tmp_path, "A/a.npy", "A/Thumbs.db", "desktop.ini", "__MACOSX/a.npy")
    [group], others = find_groups(tmp_path, "{subject}/*")
    assert (group.paths, others) == ([tmp_path / "A/a.npy"], [])
