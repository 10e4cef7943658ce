"""What several folders of tests share."""

import json
import sys
import time
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from thermogui.cli.main import run
from thermogui.core.frames import Burst, Frame, Origin, Side, Source, Trait
from thermogui.core.radiometry import LinearRadiometry
from thermogui.core.unit import Unit
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation, Trouble
from thermogui.station.devices import simulator_control
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
PROGRAM = [sys.executable, "-m", "thermogui"]
FACE_PEOPLE = 22


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def failed_with(self, words):
        return self.status != 0 and len(self.err.splitlines()) == 1 and words in self.err


class CommandLine:
    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments):
        status = run(list(map(str, arguments)))
        return Result(status, *self._capsys.readouterr())

    def ok(self, *arguments):
        result = self(*arguments)
        assert result.status == 0, result.err
        return result


@cache
def hand(person="someone", side=Side.LEFT, session=0, number=0, trouble=Trouble.NONE, frames=2):
    return render_burst(Presentation(person, side, Visit(session=session), number, trouble), frames)


def fix_the_simulator(patch, first_visit=0):
    """The live simulator's visits and strangers are numbered from here on, where they would be random."""
    visits, strangers = count(first_visit), count(1)
    numbers = SimpleNamespace(randbits=lambda _: next(visits), token_hex=lambda _: str(next(strangers)))
    patch.setattr(simulator_control, "secrets", numbers)


def study_of_two(root, bursts, acquisition):
    """A1 and B2, each with one visit of both palms."""
    study, each = Study.create(root, Origin.SIMULATED), Population(Trait.PALM, 1, bursts, acquisition)
    list(populate(study, Recogniser(study), {"A1": "", "B2": ""}, each))
    return study


def celsius(burst):
    return burst.source.calibration.celsius(burst.counts[0])


def still(image_c):
    source = Source("test", Origin.REAL, LinearRadiometry.for_unit(Unit.CELSIUS))
    return Burst.of([Frame(np.asarray(image_c, np.float32), source, 0.0, 1)])


def save_csv(path, image_c):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, image_c, fmt="%.2f", delimiter=",")
    return path


def real_palm_c(data):
    return np.loadtxt(data / "palm/left-palm.csv", delimiter=",", dtype=np.float32)


def altered(image_c, angle_deg=0.0, scale=1.0, noise_k=0.0, seed=0):
    """Turned clockwise, rescaled and noisy, on a wall large enough to hold it."""
    height, width = image_c.shape
    side = round(np.hypot(height, width) * scale)
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), -angle_deg, scale)
    motion[:, 2] += (side - width) / 2, (side - height) / 2
    smooth = cv2.GaussianBlur(image_c, (0, 0), 0.3 / scale)
    turned = cv2.warpAffine(smooth, motion, (side, side), borderValue=float(np.percentile(image_c, 30)))
    return (turned + np.random.default_rng(seed).normal(0, noise_k, turned.shape)).astype(np.float32)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def wait_until(condition, timeout_s=30.0):
    deadline_s = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "timed out"
        time.sleep(0.01)
    return result
