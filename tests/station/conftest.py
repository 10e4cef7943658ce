from contextlib import closing

import pytest

from thermogui.core.frames import Origin, Trait
from thermogui.station.app.startup import resolve_setup
from thermogui.station.app.station import Station
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

BRISK = Acquisition(frames=2, fps=15)


@pytest.fixture
def station(tmp_path):
    study = Study.create(tmp_path / "study", Origin.SIMULATED)
    list(populate(study, Recogniser(study), {"A1": "", "B2": ""}, Population(Trait.PALM, 1, 1, BRISK)))
    with closing(Station(resolve_setup(study.root, None, BRISK))) as station:
        station.loading.result()
        yield station
