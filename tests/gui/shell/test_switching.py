"""Changing the study or the camera under an open window."""

from threading import Event

import pytest

from tests.gui.driver import running
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin, Trait
from thermogui.station.app.station import Station
from thermogui.station.devices.factory import SIMULATOR, Acquisition
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

RESCUE = "The last burst is in the rescue folder."


@pytest.fixture
def study(tmp_path):
    return Study.create(tmp_path / "study", Origin.SIMULATED)


def test_no_workspace_or_callback_uses_a_station_that_is_closing(qtbot, qapp, study, monkeypatch):
    list(populate(study, Recogniser(study), {"A1": ""}, Population(Trait.PALM, 1, 1, Acquisition(frames=3))))
    close, is_closed, may_go_on = Station.close, Event(), Event()

    def close_and_wait(station):
        rescue = close(station)
        is_closed.set()
        may_go_on.wait(30)
        return rescue

    with running(qtbot, qapp, study.root) as operator:
        window, workspaces = operator.window, operator.workspaces
        operator.click(operator.review("A1", "visit1", "1").player.play)
        monkeypatch.setattr(Station, "close", close_and_wait)
        window.futures.follow(workspaces.station.loader.log(""), lambda _: workspaces.station.loader.log(""))
        window.switch(window.host.use_camera(SIMULATOR))
        assert is_closed.wait(30)
        with qtbot.captureExceptions() as raised:
            qtbot.wait(500)
        operator.look("switching")
        may_go_on.set()
        assert not raised
        operator.until(lambda: operator.workspaces is not workspaces and operator.workspaces.isVisible())


@pytest.mark.parametrize("failures", [0, 1, 2], ids=["opens", "the old one reopens", "neither opens"])
def test_the_place_of_a_rescued_burst_stays_on_screen(qtbot, qapp, study, monkeypatch, failures):
    causes = [f"Refusal {number}." for number in range(failures)]
    waiting = list(causes)

    def opening(setup):
        if waiting:
            raise ThermoguiError(waiting.pop(0))
        return Station(setup)

    with running(qtbot, qapp, study.root) as operator:
        window = operator.window
        operator.workspaces.station.visits.rescued = RESCUE
        monkeypatch.setattr("thermogui.station.app.host.Station", opening)
        window.switch(window.host.use_study(study.root))
        operator.until(window.menuBar().isEnabled)
        assert all(cause in window.notices.text.text() for cause in causes)
        operator.look(f"rescue-{failures}")
        window.notices.show_info("Some news.")
        assert window.rescues.isVisible()
        assert window.rescues.text.text() == RESCUE
        if failures == 2:
            assert window.closed.text().startswith("No study is open")
            assert not operator.workspaces.isVisible()
            window.switch(window.host.use_study(study.root))
            operator.until(lambda: operator.workspaces.isVisible() and operator.workspaces.station.view)
            assert window.rescues.text.text() == RESCUE
