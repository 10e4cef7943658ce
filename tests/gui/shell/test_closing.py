import os
import subprocess
import time

import psutil
import pytest

from tests.gui.driver import running
from tests.support import PROGRAM, study_of_two, wait_until
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.station.devices.factory import Acquisition
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study


@pytest.fixture
def study(tmp_path):
    return study_of_two(tmp_path / "study", bursts=2, acquisition=Acquisition(1))


def test_no_child_outlives_a_killed_window(study, qapp):
    """With `qapp`, the virtual screen has a client left once the window is gone."""
    with subprocess.Popen([*PROGRAM, "--study", study.root], stderr=subprocess.DEVNULL) as window:
        try:
            expected = 1 if os.name == "nt" else 2  # the camera, and elsewhere Python's resource tracker
            wait_until(lambda: len(psutil.Process(window.pid).children()) == expected)
            if os.name == "nt":
                time.sleep(3)  # a child is listed while it is still being created, and would then never run
            children = psutil.Process(window.pid).children()
        finally:
            window.kill()

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_alive, children)))
    with study.writing():
        assert not verify(study).damaged


def test_closing_mid_burst_and_mid_training_ends_everything_and_harms_nothing(qtbot, qapp, study):
    with running(qtbot, qapp, study.root, acquisition=Acquisition(frames=100, fps=5)) as operator:
        station = operator.workspaces.station
        operator.until(lambda: station.loading.done() and station.view)
        training = station.experiments.train(
            Trait.PALM, "simplenet:scale=narrow,epochs=9999", {}, job := Job()
        )
        operator.until(lambda: job.losses)  # first, as loading PyTorch may take longer than the burst
        operator.start_visit("C3", hands_free=True)
        operator.until(lambda: station.live.feed.burst_progress)
    assert training.done()
    with study.writing():
        assert (verify(study).bursts, verify(study).damaged) == (8, {})
    assert Study(study.root).manifest.recognition.method == "default"
