"""A camera that shows a few hands in turn, far faster than the simulator can render them."""

from dataclasses import replace

import numpy as np

from tests.support import hand
from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.pacing import Pacer
from thermogui.core.frames import Frame

FRAMES_A_TURN, _EMPTY_FRAMES = 100, 25


class Parade:
    """Its frames are stamped as at 50 Hz, whatever the rate at which they are sent."""

    def __init__(self, people, fps, every_nth_pixel=1):
        bursts = [hand(person, frames=3) for person in (None, *people)]
        self._scenes = [
            np.ascontiguousarray(b.counts[:, ::every_nth_pixel, ::every_nth_pixel]) for b in bursts
        ]
        self._info, self._pacer, self._number = CameraInfo(bursts[0].source, 1 / fps), Pacer(), 0

    def open(self, previous):
        return self._info

    def read(self, timeout_s):
        if not self._pacer.tick(self._info.interval_s, timeout_s):
            return None
        self._number += 1
        turn, moment = divmod(self._number, FRAMES_A_TURN)
        scene = self._scenes[0 if moment < _EMPTY_FRAMES else 1 + turn % (len(self._scenes) - 1)]
        return Frame(scene[self._number % len(scene)], self._info.source, self._number / 50, self._number)

    def close(self):
        pass


def with_camera(setup, camera):
    return replace(setup, camera=replace(setup.camera, camera=camera, is_simulator=False))
