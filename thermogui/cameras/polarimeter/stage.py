"""What brings one analyser angle after another in front of the camera."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import serial

from thermogui.core.errors import ThermoguiError

_REPLY_S = 1.5


class Stage(Protocol):
    """Sets the analyser angle. Call `open`, then `go_to` and `has_arrived` repeatedly, then `close`.

    Any doubt about where it stands is a `ThermoguiError`, so that no frame gets the wrong angle.
    """

    @property
    def name(self) -> str: ...

    @property
    def angle_deg(self) -> float:
        """The angle to which it was last sent."""

    @property
    def typical_move_s(self) -> float: ...

    def open(self) -> None: ...

    def go_to(self, angle_deg: float) -> None:
        """Start moving, and return at once."""

    def has_arrived(self) -> bool: ...

    def confirm(self) -> None:
        """Check that it still stands where it arrived."""

    def close(self) -> None: ...


class UnconnectedStage:
    """A base for stages that have no device to open, query or close."""

    def open(self) -> None:
        pass

    def confirm(self) -> None:
        pass

    def close(self) -> None:
        pass


class HandStage(UnconnectedStage):
    """A polariser that the operator turns, confirming each angle."""

    name = "polariser turned by hand"
    angle_deg = typical_move_s = 0.0

    def __init__(self) -> None:
        self.request: str | None = None

    def go_to(self, angle_deg: float) -> None:
        self.angle_deg = angle_deg
        self.request = f"Turn the polariser to {angle_deg:g} degrees, and take your hand away."

    def has_arrived(self) -> bool:
        return self.request is None


class SerialLine:
    """Commands and their replies, with every failure of the port put in a user's words."""

    def __init__(self, device: str, port: str, baud: int, ending: bytes) -> None:
        self._device = device
        self._port = port
        self._baud = baud
        self._ending = ending
        self._serial: serial.Serial | None = None
        self._heard = b""
        self._deadline_s = 0.0

    def open(self) -> None:
        try:
            self._serial = serial.Serial(self._port, self._baud, timeout=0, write_timeout=1, exclusive=True)
        except (OSError, ValueError) as error:
            raise ThermoguiError(
                f"Cannot open {self._port} for the {self._device}. Check its cable, the port's name, your "
                f"permission to use it, and that no other program does. ({error})"
            ) from None

    def send(self, command: str, patience_s: float = _REPLY_S) -> None:
        with self._connected() as port:
            port.read(4096)  # a late answer to an earlier command must not pass for this one's
            port.write(command.encode("ascii"))
        self._heard = b""
        self._deadline_s = time.monotonic() + patience_s

    def reply(self) -> str | None:
        """Return the next whole reply, if it has come."""
        with self._connected() as port:
            self._heard += port.read(4096)
        reply, ending, rest = self._heard.partition(self._ending)
        if ending:
            self._heard = rest
            return reply.decode("ascii", "replace").strip()
        if time.monotonic() > self._deadline_s:
            cause = f"The {self._device} on {self._port} does not answer."
            raise ThermoguiError(f"{cause} Check its power and cable.")
        return None

    def ask(self, command: str, patience_s: float = _REPLY_S) -> str:
        self.send(command, patience_s)
        while (reply := self.reply()) is None:
            time.sleep(0.002)
        return reply

    def close(self) -> None:
        if self._serial:
            self._serial.close()

    @contextmanager
    def _connected(self) -> Iterator[serial.Serial]:
        assert self._serial
        try:
            yield self._serial
        except OSError:
            raise ThermoguiError(f"The {self._device} on {self._port} was unplugged.") from None
