"""An emulated thermal camera that shows the simulator's hands.

`python -m tests.rig.emulator MODEL SERIAL XML` takes one JSON call a line, as [method, *arguments], and
answers each. It ends with its input.
"""

import json
import sys
import threading
import time
from pathlib import Path

import cv2
import numpy as np

from tests.rig.aravis import FakeCamera
from tests.rig.namespace import require_isolation
from tests.rig.node_maps import NODE_MAPS, node_map_xml
from thermogui.core.frames import Side
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.scene import Presentation, Scene

_VENDOR, _MODEL, _FRAME_PERIOD_US = 0x48, 0x68, 0x138
_RATES_HZ = {"Rate12Hz": 12.5, "Rate6Hz": 6.25, "Rate3Hz": 3.125, "Rate7Hz": 7.5}
_SHUTTER_S, _AUTOMATIC_SHUTTER_EVERY_S = 0.5, 1.5


class Emulator:
    def __init__(self, model, serial, xml_path):
        xml_path.write_text(node_map_xml(model))
        self._features, self._camera = NODE_MAPS[model], FakeCamera(serial, xml_path)
        self._camera.write(_VENDOR, b"Emulated".ljust(32, b"\0"))
        self._camera.write(_MODEL, model.encode().ljust(32, b"\0"))
        for name, feature in self._features.items():
            self.set(name, feature.initial)
        self._rng = np.random.default_rng(0)
        self._frame_id, self._data = 0, b""
        self._shuttered_s, self._shutterings = 0.0, 0
        self._faults = {"frozen": False, "swapped": False, "loss": 0.0, "mtu": 9000, "skip_every": 0}
        self.show_patch()
        self._camera.serve(self._next_frame)
        threading.Thread(target=self._run_firmware, daemon=True).start()

    def get(self, name):
        feature = self._features.get(name)
        return feature and feature.decode(self._camera.read(feature.address))

    def set(self, name, value):
        self._camera.write(self._features[name].address, self._features[name].encode(value))

    def settings(self):
        return {
            name: self.get(name) for name, feature in self._features.items() if feature.initial is not None
        }

    def shutterings(self):
        return self._shutterings

    def spoil(self, faults):
        self._faults |= faults

    def count_from(self, frame_id):
        self._frame_id = frame_id

    def show_patch(self):
        """A square at 34 C on a wall at 22 C."""
        scene_k = np.full((480, 640), 295.15, np.float32)
        scene_k[160:320, 240:400] = 307.15
        self._scene_k = scene_k

    def show_hand(self, person, side="left", session=0, number=0):
        self._scene_k = Scene(Presentation(person, Side(side), Visit(session=session), number)).temperature_k(
            0
        )

    def _run_firmware(self):
        while True:
            rate = self.get("IRFrameRate") or "Rate30Hz"
            rate_hz = self.get("AcquisitionFrameRate") or _RATES_HZ.get(rate) or int(rate[4:-2])
            self._camera.write(_FRAME_PERIOD_US, round(1e6 / rate_hz).to_bytes(4))
            is_due = time.monotonic() - self._shuttered_s > _AUTOMATIC_SHUTTER_EVERY_S
            if self.get("NUCAction") or (is_due and self.get("NUCMode") == "Automatic"):
                self._shutterings += bool(self.get("NUCAction"))
                self._shuttered_s = time.monotonic()
                self.set("NUCAction", 0)
            time.sleep(0.02)

    def _kelvin_per_count(self):
        """None where the output is not temperature-linear."""
        if self.get("TemperatureLinearMode") == "On" and self.get("CMOSBitDepth") == "bit14bit":
            return {"High": 0.04, "Low": 0.4}[self.get("TemperatureLinearResolution")]
        if self.get("ImageMode") != "Visual":
            return {"TemperatureLinear10mK": 0.01, "TemperatureLinear100mK": 0.1}.get(self.get("IRFormat"))
        return None

    def _next_frame(self):
        is_too_large = self.get("GevSCPSPacketSize") & 0xFFFF > self._faults["mtu"]
        self._camera.lose_packets(1.0 if is_too_large else self._faults["loss"])
        skip_every = self._faults["skip_every"]
        self._frame_id = (self._frame_id + bool(skip_every and self._frame_id % skip_every == 0)) % 65535 + 1
        is_held = self._faults["frozen"] or time.monotonic() - self._shuttered_s < _SHUTTER_S
        width, height, is_8_bit = self.get("Width"), self.get("Height"), self.get("PixelFormat") == "Mono8"
        if not is_held or len(self._data) != width * height * (1 if is_8_bit else 2):
            rows = min(height, 480)
            scene_k, scale = cv2.resize(self._scene_k, (width, rows)), self._kelvin_per_count()
            counts = np.zeros(
                (height, width), "u1" if is_8_bit else ">u2" if self._faults["swapped"] else "<u2"
            )
            level = (scene_k - 285) * (8 if is_8_bit else 100) if is_8_bit or not scale else scene_k / scale
            counts[:rows] = np.rint(level) + self._rng.integers(-1, 2, (rows, width), np.int8)
            self._data = counts.tobytes()
        return self._data, self._frame_id


if __name__ == "__main__":
    require_isolation()
    cv2.setNumThreads(1)
    emulator = Emulator(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(emulator, method)(*arguments)), flush=True)
