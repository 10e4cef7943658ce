"""Studies of the backs of hands."""

import shutil

import h5py
import numpy as np
import pytest

from tests.study.people import records_of
from tests.support import celsius
from thermogui.api import open_file, open_study
from thermogui.core.frames import Side
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation

QUICK = "--frames", 2, "--fps", 12
ONE_VISIT = "--subjects", 1, "--sessions", 1, "--bursts", 1, "--frames", 1
OF_PALMS = "holds palms, and the study's protocol is for backs of hands"


@pytest.fixture
def protocol(tmp_path):
    (tmp_path / "backs.toml").write_text('surface = "back"')
    return tmp_path / "backs.toml"


@pytest.fixture
def real(thermogui, protocol, tmp_path):
    said = thermogui.ok("protocol", tmp_path / "real", protocol).out
    assert "back of left hand; back of right hand" in said
    return tmp_path / "real"


@pytest.fixture
def simulated(thermogui, protocol, tmp_path):
    thermogui.ok("protocol", tmp_path / "simulated", protocol, "--simulated")
    return tmp_path / "simulated"


def save_back(path, person, side, number=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.save(path, celsius(render_burst(Presentation(person, side, number=number, is_back=True), 1)))
    return path


def hands_in(study):
    return [(burst.subject, burst.side, burst.surface) for burst in open_study(study).bursts()]


def test_a_real_back_is_stored_as_the_hand_that_it_is(thermogui, real, data):
    thermogui.ok(
        "import", real, data / "visits", "--pattern", "{subject}/{session}/hand.tif", "--consent", "y"
    )
    assert {hand for hand in hands_in(real) if hand[0] == "p01"} == {("p01", "right", "back")}


def test_backs_are_imported_and_sought_by_their_true_side(thermogui, real, tmp_path):
    for person in "abc":
        save_back(tmp_path / "in" / person / "left.npy", person, Side.LEFT)
    save_back(tmp_path / "in/d/left.npy", "d", Side.RIGHT)
    how = "--pattern", "{subject}/{side}.npy", "--consent", "y", "--json"
    *_, last = thermogui.ok("import", real, tmp_path / "in", *how).records
    assert "Wrong hand" in last["detail"]
    assert hands_in(real) == [(person, "left", "back") for person in "abc"]
    probe = save_back(tmp_path / "probe.npy", "b", Side.LEFT, 1)
    [found] = thermogui.ok("identify", real, probe, "--json").records
    assert found["candidates"][0]["subject"] == "b"


def test_the_simulator_follows_the_protocol(thermogui, simulated):
    thermogui.ok("simulate", simulated, *ONE_VISIT)
    who = "--subject", "A", "--consent", "y", "--side", "right", "--bursts", 1
    captured = thermogui.ok("capture", simulated, *who, "--camera", "simulator", *QUICK)
    assert "back of right hand enrolled" in captured.out
    expected = [("A", "right", "back"), ("sim0-001", "left", "back"), ("sim0-001", "right", "back")]
    assert hands_in(simulated) == expected


def test_a_loose_file_is_said_to_be_a_back_and_a_recording_remembers_it(thermogui, tmp_path):
    loose, recorded = save_back(tmp_path / "back.npy", "a", Side.LEFT), tmp_path / "back.h5"
    assert "right palm" in thermogui.ok("inspect", loose).out
    assert "back of left hand" in thermogui.ok("inspect", loose, "--surface", "back").out
    thermogui.ok("record", recorded, "--camera", "simulator", "--surface", "back", *QUICK)
    [seen] = thermogui.ok("inspect", recorded, "--json").records
    assert (seen["accepted"], seen["side"], seen["surface"]) == (True, "left", "back")
    thermogui.ok("record", tmp_path / "again.h5", "--camera", f"replay:{recorded}", *QUICK)
    assert open_file(tmp_path / "again.h5").surface == "back"


def test_the_surface_can_change_only_until_a_hand_is_stored(thermogui, simulated, protocol):
    thermogui.ok("protocol", simulated, "hand-paper")
    thermogui.ok("protocol", simulated, protocol)
    thermogui.ok("simulate", simulated, *ONE_VISIT)
    before = records_of(simulated)
    assert thermogui("protocol", simulated, "hand-paper").failed_with("holds backs of hands")
    assert records_of(simulated) == before
    thermogui.ok("protocol", simulated, protocol)


def test_a_file_that_names_no_surface_holds_palms_and_stays_out(thermogui, simulated, tmp_path):
    (tmp_path / "in").mkdir()
    thermogui.ok("record", palms := tmp_path / "in/A.h5", "--camera", "simulator", *QUICK)
    with h5py.File(palms, "r+") as file:
        del file["bursts/0001"].attrs["surface"]
    imported = thermogui("import", simulated, palms.parent, "--pattern", "{subject}.h5", "--consent", "y")
    assert OF_PALMS in imported.err
    assert thermogui("identify", simulated, palms).err.count(f"{palms}: {OF_PALMS}") == 1
    replay = "--camera", f"replay:{palms}"
    assert thermogui("capture", simulated, "--subject", "A", "--consent", "y", *replay).failed_with(OF_PALMS)
    assert thermogui("--study", simulated, *replay).failed_with(OF_PALMS)
    assert not open_study(simulated).subjects


def test_palms_that_are_copied_into_the_folder_are_left_out(thermogui, simulated, tmp_path):
    thermogui.ok("simulate", tmp_path / "palms", *ONE_VISIT)
    shutil.copytree(tmp_path / "palms/subjects", simulated / "subjects", dirs_exist_ok=True)
    assert not hands_in(simulated)
    [problem] = open_study(simulated).problems
    assert OF_PALMS in problem
    checked = thermogui("check", simulated, "--accept")
    assert checked.status == 1
    assert "holds palms" in checked.out + checked.err
