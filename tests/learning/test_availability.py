"""Installing PyTorch on demand, with the real pip and a wheel that stands in for it."""

import sys
import zipfile
from importlib.machinery import PathFinder
from importlib.util import find_spec

import pytest

from thermogui.core.errors import CancelledError, ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.learning import availability
from thermogui.station.matching.methods import provide_for


@pytest.fixture
def site(tmp_path, monkeypatch):
    """An environment of the launcher's that lacks PyTorch, and a pip that reaches no index."""
    if not find_spec("pip"):
        pytest.skip("needs pip")
    wheel, site = tmp_path / "torch-1-py3-none-any.whl", tmp_path / "site"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("torch/__init__.py", "")
        archive.writestr("torch-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 1\n")
        archive.writestr("torch-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("torch-1.dist-info/RECORD", "")
    (tmp_path / "pins.txt").write_text(wheel.as_uri())
    (tmp_path / "free.txt").touch()
    for name, value in {"NO_INDEX": 1, "TARGET": site, "CONSTRAINT": tmp_path / "free.txt"}.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    monkeypatch.setattr(availability, "find_spec", lambda name: PathFinder.find_spec(name, [str(site)]))
    monkeypatch.setattr(availability, "PINS", tmp_path / "pins.txt")
    return site


def test_only_a_network_installs_it_and_says_so(site):
    provide_for(Trait.PALM, ["default", "bsif", "mine.py:Mine"], Job())
    assert not site.exists()
    said = set()
    provide_for(Trait.PALM, ["bsif", "vgg16:epochs=1"], Job(lambda job: said.add(job.outlook)))
    assert availability.has_torch()
    assert [line[:19] for line in said] == ["vgg16 needs PyTorch"]


def test_one_that_was_cut_short_does_not_count(site):
    (site / "torch").mkdir(parents=True)
    (site / "torch/__init__.py").touch()
    assert not availability.has_torch()


def test_a_failure_gives_pips_reason(site):
    availability.PINS.write_text("torch==0.0.404")
    with pytest.raises(ThermoguiError, match=r"Could not install PyTorch.*0\.0\.404"):
        availability.provide_torch("vgg16", Job())


def test_it_can_be_cancelled(site):
    job = Job()
    job.cancel()
    with pytest.raises(CancelledError):
        availability.provide_torch("vgg16", job)
    assert not availability.has_torch()


def test_someone_elses_environment_is_left_alone(site):
    availability.PINS.unlink()
    with pytest.raises(ThermoguiError) as raised:
        availability.provide_torch("vgg16", Job())
    assert str(raised.value).endswith(f"{sys.executable} -m pip install torch")
    assert not site.exists()
