from dataclasses import replace

import pytest

from tests.support import celsius, hand, save_csv
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin
from thermogui.station.app.host import StationHost
from thermogui.station.app.startup import remember_setup, resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.preferences import load_preferences, own_study, remember
from thermogui.study.folder import Study


def test_a_first_start_is_the_simulator_with_the_demo_study():
    setup = resolve_setup(None, None, Acquisition())
    assert setup.camera.is_simulator
    assert setup.is_demo


def test_a_real_study_never_gets_the_simulator(tmp_path):
    root = Study.create(tmp_path / "real", Origin.REAL).root
    remember(camera="simulator")
    assert resolve_setup(root, None, Acquisition()).camera is None
    with pytest.raises(ThermoguiError, match="real study"):
        resolve_setup(root, "simulator", Acquisition())


def test_real_frames_never_get_the_demo_study(tmp_path):
    setup = resolve_setup(None, f"replay:{save_csv(tmp_path / 'a.csv', celsius(hand()))}", Acquisition())
    assert (setup.origin, setup.is_demo) == (Origin.REAL, False)


def test_a_remembered_study_that_is_gone_is_not_made_anew(tmp_path):
    remember(study=tmp_path / "unplugged")
    setup = resolve_setup(None, None, Acquisition())
    assert (setup.root != tmp_path / "unplugged", setup.origin) == (True, Origin.REAL)
    assert "is not there" in setup.notes[0]


def start(root=None, camera=None):
    return resolve_setup(root, camera, Acquisition())


def test_a_simulated_study_is_remembered_like_a_real_one(tmp_path):
    real, practice = (
        Study.create(tmp_path / origin, origin).root for origin in (Origin.REAL, Origin.SIMULATED)
    )
    remember_setup(start(practice))
    assert (start().root, start().camera.is_simulator) == (practice, True)
    remember_setup(start(real))
    assert (start().root, start().camera) == (real, None)
    assert start(camera="simulator").root == practice


def test_a_real_study_gets_its_camera_back_after_a_simulated_one(tmp_path):
    real = Study.create(tmp_path / "real", Origin.REAL).root
    rig = tmp_path / "rig.toml"
    rig.write_text(f"camera = 'replay:{save_csv(tmp_path / 'a.csv', celsius(hand(frames=1))).name}'")
    chosen = start(real, str(rig))
    remember_setup(replace(chosen, camera=replace(chosen.camera, replays=None)))  # as if it were live
    remember_setup(start(camera="simulator"))
    assert start().is_demo
    assert start(real).camera.spec == str(rig)


@pytest.mark.parametrize("origin", Origin)
def test_a_remembered_folder_that_now_holds_the_other_kind_of_study_is_passed_over(tmp_path, origin):
    [other] = set(Origin) - {origin}
    root = Study.create(tmp_path / "study", other).root
    remember(study=root, simulated_study=root, camera="simulator" if origin is Origin.SIMULATED else None)
    setup = start()
    assert (setup.root, setup.origin) == (own_study(origin), origin)
    assert f"is a {other} study" in setup.notes[0]


def test_an_unplugged_study_is_still_remembered_after_a_start_without_it(tmp_path):
    remember(study=tmp_path / "unplugged")
    StationHost(start()).close()
    assert load_preferences().study == tmp_path / "unplugged"
