"""The Thorlabs FW102C filter wheel, with one polariser in each of several slots."""

import time
from collections.abc import Mapping

from thermogui.cameras.polarimeter.stage import SerialLine
from thermogui.core.errors import ThermoguiError

_MOVE_S = 6.0


class Fw102c:
    """A `Stage` that changes polarisers. `slots` gives the slot of each angle."""

    name = "FW102C"
    angle_deg, typical_move_s = 0.0, 1.0

    def __init__(self, port: str, slots: Mapping[float, int]) -> None:
        self._line = SerialLine(self.name, port, 115200, b">")
        self._slots = slots

    def open(self) -> None:
        self._line.open()
        last, count = max(self._slots.values()), self._number("pcount?")
        if last > count:
            raise ThermoguiError(f"The rig file names slot {last}, and this FW102C has {count}.")

    def go_to(self, angle_deg: float) -> None:
        self.angle_deg = angle_deg
        self._slot = self._slots[angle_deg]
        self._is_acknowledged = False
        self._deadline_s = time.monotonic() + _MOVE_S
        self._line.send(f"pos={self._slot}\r", _MOVE_S)

    def has_arrived(self) -> bool:
        if not self._is_acknowledged:
            if (reply := self._line.reply()) is None:
                return False
            _require_accepted(reply)
            self._is_acknowledged = True
        # The prompt says that the command was taken, not that the wheel got there.
        if (slot := self._number("pos?")) != self._slot and time.monotonic() > self._deadline_s:
            raise ThermoguiError(f"The FW102C is jammed: it stands at slot {slot}, not {self._slot}.")
        return slot == self._slot

    def confirm(self) -> None:
        if self._number("pos?") != self._slot:
            raise ThermoguiError("The FW102C was turned during an exposure.")

    def close(self) -> None:
        self._line.close()

    def _number(self, question: str) -> int:
        reply = self._line.ask(f"{question}\r", _MOVE_S / 2)
        _require_accepted(reply)
        answer = reply.removeprefix(question).strip()  # it echoes the command first
        if not answer.isdecimal():
            raise ThermoguiError(f"The FW102C gave an answer that makes no sense: {reply[:40]!r}.")
        return int(answer)


def _require_accepted(reply: str) -> None:
    if "CMD_" in reply:
        raise ThermoguiError(f"The FW102C refused a command: {' '.join(reply.split())[:80]}")
