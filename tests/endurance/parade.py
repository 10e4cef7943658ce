"""A camera that shows a few hands and faces in turn, far faster than the simulator can render them."""

from dataclasses import replace

import numpy as np

from tests.support import hand
from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.pacing import Pacer
from thermogui.core.frames import Frame
from thermogui.simulator.faces.scene import Sitting
from thermogui.simulator.rendering import render_burst

_EMPTY_FRAMES, _HAND_FRAMES, _FACE_FRAMES = 25, 75, 275


class Parade:
    """Its frames are stamped as at 50 Hz, whatever the rate at which they are sent."""

    def __init__(self, hands, fps, every_nth_pixel=1, faces=()):
        def scene(burst):
            return np.ascontiguousarray(burst.counts[:, ::every_nth_pixel, ::every_nth_pixel])

        room = hand(None, frames=3)
        shown = [[scene(hand(person, frames=3))] * _HAND_FRAMES for person in hands]
        shown += [[scene(render_burst(Sitting(person), 3))] * _FACE_FRAMES for person in faces]
        empty = [scene(room)] * _EMPTY_FRAMES
        self._round = [one for turn in shown for one in empty + turn]
        """The scene of each frame, until everyone has had a turn."""
        self._info, self._pacer, self._number = CameraInfo(room.source, 1 / fps), Pacer(), 0

    def open(self, previous):
        return self._info

    def read(self, timeout_s):
        if not self._pacer.tick(self._info.interval_s, timeout_s):
            return None
        self._number += 1
        scene = self._round[self._number % len(self._round)]
        return Frame(scene[self._number % len(scene)], self._info.source, self._number / 50, self._number)

    def close(self):
        pass


def with_camera(setup, camera):
    return replace(setup, camera=replace(setup.camera, camera=camera, is_simulator=False))
