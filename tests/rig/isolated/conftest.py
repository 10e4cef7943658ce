from contextlib import contextmanager

import pytest

from tests.rig.handle import EmulatedCamera, build_producer
from tests.rig.namespace import is_inside, require_isolation
from thermogui.cameras.feed import Feed
from thermogui.station.devices.factory import Acquisition, choose_camera

collect_ignore_glob = [] if is_inside() else ["test_*.py"]


@pytest.fixture(scope="session", autouse=True)
def producer(tmp_path_factory):
    require_isolation()
    return build_producer(tmp_path_factory.mktemp("producer"))


@pytest.fixture(autouse=True)
def _producer_path(producer, monkeypatch):
    monkeypatch.setenv("GENICAM_GENTL64_PATH", str(producer.parent))


@pytest.fixture
def camera(tmp_path):
    emulated = EmulatedCamera(tmp_path)
    yield emulated
    emulated.power_off()


@pytest.fixture(params=["genicam", "gige:127.0.0.1"], ids=["genicam", "gige"])
def spec(request):
    return request.param


@pytest.fixture
def connect():
    @contextmanager
    def connected(spec, **acquisition):
        with Feed(choose_camera(str(spec), Acquisition(**acquisition)).camera) as feed:
            feed.wait_until_live()
            yield feed

    return connected
