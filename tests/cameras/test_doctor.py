"""The first-day check's verdicts, and what is said where a camera package is missing."""

import sys
import tomllib
from dataclasses import replace
from importlib import metadata
from types import SimpleNamespace

import numpy as np
import pytest
from packaging.requirements import Requirement

from tests.support import ROOT, hand
from thermogui.cameras.camera import SHUTTER, CameraInfo, Control
from thermogui.cameras.feed import FeedStatus
from thermogui.cameras.genicam.gentl import GenTLDevice
from thermogui.cameras.genicam.gige import GigEDevice
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Frame, Origin, Side, Source
from thermogui.core.radiometry import LinearRadiometry
from thermogui.core.unit import Unit
from thermogui.station.doctor import first_day
from thermogui.station.doctor.first_day import WITH_A_HAND, Verdict, check_camera

IN_CELSIUS = Source("Scripted", Origin.SIMULATED, LinearRadiometry.for_unit(Unit.CELSIUS))
SOUND = {"wall_c": 22, "noise_k": 0.04, "rate_hz": 6.25, "lost": 0, "step_k": 0.1, "holds": True}
SOUND |= {"side": Side.RIGHT, "hand_offset_k": 0, "source": IN_CELSIUS}


class ScriptedFeed:
    """Shows a wall, and a hand once it is told of the request for one."""

    def __init__(self, **faults):
        self.script, self.hand = SimpleNamespace(**SOUND | faults), None
        self.status = FeedStatus(CameraInfo(self.script.source, 1 / 6.3, (Control(SHUTTER, ""),)))

    def tell(self, request):
        if request == WITH_A_HAND and self.script.side:
            self.hand = hand(side=self.script.side).frame(0).values() + self.script.hand_offset_k

    def wait_until_live(self):
        return self._frame(0)

    def next_status(self, *_):
        return replace(self.status, frame=self._frame(0))

    def take_burst(self, frames):
        self.status = replace(self.status, lost=self.status.lost + self.script.lost)
        return Burst.of([self._frame(number) for number in range(frames)])

    def adjust(self, *_):
        self.script.wall_c += self.script.step_k
        self.status = replace(self.status, held=self.script.holds)
        return SimpleNamespace(result=lambda: None)

    def _frame(self, number):
        wall = np.random.default_rng(number).normal(self.script.wall_c, self.script.noise_k, (48, 64))
        values = wall if self.hand is None else self.hand
        return Frame(values.astype(np.float32), self.script.source, number / self.script.rate_hz, number)


def check(**faults):
    feed = ScriptedFeed(**faults)
    return {finding.topic: finding for finding in check_camera(feed, feed.tell)}


def topics(findings, verdict):
    return [topic for topic, finding in findings.items() if finding.verdict is verdict]


def test_a_sound_camera_passes_with_its_true_figures():
    found = check()
    assert topics(found, Verdict.PASSED) == ["Rate", "Loss", "Noise", "Wall", "Shutter", "Hand", "Mirroring"]
    assert found["Rate"].text.startswith("6.25 ")
    assert int(found["Noise"].text.split()[0]) == pytest.approx(40, abs=2)
    assert "+0.10 K" in found["Shutter"].text


@pytest.mark.parametrize(
    ("fault", "topic"),
    [
        ({"rate_hz": 3.125}, "Rate"),
        ({"lost": 3}, "Loss"),
        ({"noise_k": 0.25}, "Noise"),
        ({"wall_c": 100}, "Wall"),
        ({"step_k": -2}, "Shutter"),
        ({"hand_offset_k": 15}, "Hand"),
        ({"side": Side.LEFT}, "Mirroring"),
    ],
)
def test_each_fault_fails_its_own_part(fault, topic):
    assert topics(check(**fault), Verdict.FAILED) == [topic]


def test_what_could_not_be_seen_does_not_pass(monkeypatch):
    uncalibrated = check(source=replace(IN_CELSIUS, calibration=None))
    assert topics(uncalibrated, Verdict.NOT_CHECKED) == ["Noise", "Wall", "Hand"]
    monkeypatch.setattr(first_day, "_PATIENCE_S", 0)
    assert topics(check(holds=False), Verdict.NOT_CHECKED) == ["Wall", "Shutter", "Hand", "Mirroring"]


@pytest.mark.parametrize(
    ("module", "package", "device"),
    [
        ("viva_genicam", "viva-genicam", GigEDevice(None)),
        ("harvesters.core", "harvesters", GenTLDevice(None, [])),
    ],
    ids=["gige", "genicam"],
)
def test_a_missing_camera_package_is_named(thermogui, tmp_path, monkeypatch, module, package, device):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ThermoguiError, match=f"{package} is not installed"):
        device.read_memory(0, 4)  # which, unlike a search, could never reach a network
    installed = metadata.distributions
    monkeypatch.setattr(
        metadata, "distributions", lambda name: () if name == package else installed(name=name)
    )
    printed = thermogui.ok("doctor", "--camera", "simulator", "--report", tmp_path / "report.txt").out
    assert f"To fix: {package} is missing" in printed
    assert "Works: The chosen camera" in printed


@pytest.mark.parametrize(
    ("system", "machine", "python", "expected"),
    [
        ("linux", "x86_64", "3.11", {"harvesters", "viva-genicam"}),
        ("win32", "AMD64", "3.14", {"harvesters", "viva-genicam"}),
        ("darwin", "arm64", "3.12", {"harvesters", "viva-genicam"}),
        ("win32", "AMD64", "3.15", {"viva-genicam"}),
        ("darwin", "x86_64", "3.12", set()),
        ("linux", "aarch64", "3.12", set()),
        ("win32", "ARM64", "3.12", set()),
    ],
)
def test_camera_packages_are_asked_for_only_where_they_have_wheels(system, machine, python, expected):
    computer = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    ranges = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pins = [line for line in (ROOT / "packaging/requirements.txt").read_text().splitlines() if line[0] != "#"]
    for lines in (ranges, pins):
        asked = {
            one.name for one in map(Requirement, lines) if not one.marker or one.marker.evaluate(computer)
        }
        assert asked & {"harvesters", "viva-genicam"} == expected
        assert "genicam" not in asked or "harvesters" in asked
