import pytest

from tests.support import celsius, hand, save_csv
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.preferences import remember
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
