"""A camera that follows a script. It is importable, so that a child process can unpickle it."""

import gc
import os
import time
from multiprocessing.connection import Connection

import numpy as np

from thermogui.cameras.camera import CameraInfo
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Frame, Origin, Source

SOURCE = Source("Fake", Origin.REAL, None)


def frame(number, **changes):
    values = {"counts": np.full((8, 8), number, np.uint16), "timestamp_s": number / 50, "frame_id": number}
    return Frame(**{"source": SOURCE} | values | changes)


class FakeCamera:
    """Adjust `mood` to "crash", "hang" or "freeze" it, or to have it "stall" halfway through a message."""

    def __init__(self, closed_marker=None):
        self.closed_marker, self.mood, self.number = closed_marker, None, 0

    def open(self, previous=None):
        return CameraInfo(Source("Fake", Origin.REAL, None, {"pid": os.getpid()}), 0.02)

    def read(self, timeout_s):
        if self.mood == "crash":
            os._exit(1)
        if self.mood == "stall":
            [pipe] = [one for one in gc.get_objects() if isinstance(one, Connection)]
            os.write(pipe.fileno(), (1000).to_bytes(4) + b"the start of a frame")
            self.mood = "hang"
        time.sleep(60 if self.mood == "hang" else 0.02)
        self.number += 1
        return frame(self.number, counts=np.zeros((8, 8))) if self.mood == "freeze" else frame(self.number)

    def adjust(self, control, value):
        if control != "mood":
            raise ThermoguiError("No such control.")
        self.mood = value
        return self.open()

    def close(self):
        if self.closed_marker:
            self.closed_marker.touch()
