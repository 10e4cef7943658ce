from contextlib import closing

import pytest

from tests.support import study_of_two
from thermogui.station.app.startup import resolve_setup
from thermogui.station.app.station import Station
from thermogui.station.devices.factory import Acquisition

BRISK = Acquisition(frames=2, fps=15)


@pytest.fixture
def station(tmp_path):
    study = study_of_two(tmp_path / "study", bursts=1, acquisition=BRISK)
    with closing(Station(resolve_setup(study.root, None, BRISK))) as station:
        station.loading.result()
        yield station
