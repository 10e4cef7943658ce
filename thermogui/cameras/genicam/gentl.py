"""The `genicam` back end: harvesters, over the user's GenTL producer."""

import logging
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from thermogui.cameras.genicam.device import (
    Buffer,
    Found,
    Incomplete,
    Node,
    as_text,
    held_elsewhere,
    missing_driver,
    pick,
)
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Setting

PRODUCER_PATH = "GENICAM_GENTL64_PATH"
_BUFFERS = 16


def find_producers(chosen: Path | None) -> list[Path]:
    if chosen:
        if not chosen.is_file():
            raise ThermoguiError(f"{chosen}: no such producer file.")
        return [chosen.resolve()]
    folders = filter(None, os.environ.get(PRODUCER_PATH, "").split(os.pathsep))
    if producers := [file for folder in folders for file in sorted(Path(folder).glob("*.cti"))]:
        return list(dict.fromkeys(producers))
    raise ThermoguiError(
        f"No GenTL producer was found. Install a camera vendor's SDK, which sets {PRODUCER_PATH}, "
        "or name a .cti file with --producer, or use --camera gige, which needs none."
    )


class GenTLDevice:
    """A `Device` over harvesters, which is imported in the methods and so only in a child process."""

    def __init__(self, serial: str | None, producers: list[Path]) -> None:
        self._serial, self._producers = serial, producers
        self._harvester: Any = None
        self._acquirer: Any = None
        self._listed: dict[Found, Any] = {}
        self._tick_hz = 1e9

    def discover(self) -> list[Found]:
        logging.getLogger("harvesters.core").disabled = True  # it prints tracebacks of what it then raises
        with _translated("look for cameras"):
            from harvesters.core import Harvester

            self._harvester = Harvester()
            for producer in self._producers:
                try:
                    self._harvester.add_file(str(producer), check_existence=True, check_validity=True)
                except OSError as error:
                    if len(self._producers) == 1:
                        cause = f"not a 64-bit GenTL producer that loads: {error}"
                        raise ThermoguiError(f"{producer}: {cause}") from None
            self._harvester.update()
            for info in self._harvester.device_info_list:
                serial = as_text(_optional(info, "serial_number") or info.id_)
                name = as_text(f"{_optional(info, 'vendor') or ''} {_optional(info, 'model') or ''}".strip())
                self._listed.setdefault(Found(serial, serial, name), info)
        return list(self._listed)

    def open(self, identity: str | None) -> Found:
        found = pick(self.discover(), self._serial, identity)
        from genicam import gentl

        with _translated(f"open {found.name}"):
            try:
                self._acquirer = self._harvester.create(self._listed[found])
            except (gentl.AccessDeniedException, gentl.ResourceInUseException):
                raise held_elsewhere(found) from None
            self._acquirer.num_buffers = _BUFFERS
        with suppress(ThermoguiError):  # a clock that proves wrong is replaced by the computer's
            if (ticks := self.node("GevTimestampTickFrequency")) and isinstance(ticks.value, int):
                self._tick_hz = ticks.value or self._tick_hz
        return found

    def names(self) -> list[str]:
        with _translated("list the camera's nodes"):
            return [item.node.name for item in self._nodes.nodes if item.node.is_feature()]

    def node(self, name: str) -> Node | None:
        from genicam import genapi

        with _translated(f"read {name}"):
            if not self._nodes.has_node(name) or not genapi.is_available(item := self._nodes.get_node(name)):
                return None
            if isinstance(item, genapi.ICommand):
                return Node(None, genapi.is_writable(item))
            kinds = genapi.IInteger, genapi.IFloat, genapi.IBoolean, genapi.IEnumeration, genapi.IString
            if not isinstance(item, kinds):
                return None
            value = item.get_value(False, True)  # unverified, and past the cache
            if isinstance(item, genapi.IString):
                value = as_text(value)
            limits = None
            if isinstance(item, (genapi.IInteger, genapi.IFloat)):
                with suppress(genapi.GenericException):  # they can be formulas of their own
                    limits = item.min, item.max
            entries = tuple(item.symbolics) if isinstance(item, genapi.IEnumeration) else ()
            return Node(value, genapi.is_writable(item), limits, entries)

    def xml(self) -> str:
        from urllib.request import url2pathname  # slow to load, and every start would wait for it

        with _translated("read the node map"):
            url = urlsplit(self._acquirer.remote_device.port.url_info_list[0].url)
            if url.scheme == "file":
                data = Path(url2pathname(url.path)).read_bytes()
            else:
                _, address, length = url.path.split(";")
                data = self.read_memory(int(address, 16), int(length, 16))
            if data.startswith(b"PK"):
                with zipfile.ZipFile(BytesIO(data)) as archive:
                    data = archive.read(archive.namelist()[0])
        return data.rstrip(b"\0").decode("utf-8-sig", "replace")

    def read_memory(self, address: int, length: int) -> bytes:
        with _translated(f"read the register at {address:#x}"):
            return bytes(self._acquirer.remote_device.port.read(address, length)[1])

    def set(self, name: str, value: Setting) -> None:
        with _translated(f"set {name} to {value}"):
            self._nodes.get_node(name).value = value

    def execute(self, name: str) -> None:
        with _translated(f"run {name}"):
            self._nodes.get_node(name).execute()

    def start(self) -> None:
        with _translated("start the stream"):
            # harvesters gives up on a mode that it cannot read, and streams on where it finds none.
            vars(self._nodes)["AcquisitionMode"] = None
            try:
                self._acquirer.start()
            finally:
                del vars(self._nodes)["AcquisitionMode"]

    def fetch(self, timeout_s: float) -> Buffer | Incomplete | None:
        # Not `fetch`, which never returns while incomplete frames keep coming. `try_fetch` gives None for
        # those and for a timeout alike, so a callback tells them apart.
        from harvesters.core import Callback

        incomplete: list[object] = []

        class NoteIncomplete(Callback):  # type: ignore[misc]
            def emit(self, context: object = None) -> None:
                incomplete.append(context)

        with _translated("fetch a frame"):
            self._acquirer.add_callback(self._acquirer.Events.INCOMPLETE_BUFFER, NoteIncomplete())
            raw = self._acquirer.try_fetch(timeout=max(timeout_s, 0.001), is_raw=True)
            if raw is None:
                return Incomplete() if incomplete else None
            try:
                return self._copy(raw)
            finally:
                raw.parent.queue_buffer(raw)

    def stop(self) -> None:
        with _translated("stop the stream"):
            self._acquirer.stop()

    def close(self) -> None:
        if self._harvester:
            with _translated("close the camera"):
                self._harvester.reset()

    @property
    def _nodes(self) -> Any:
        return self._acquirer.remote_device.node_map

    def _copy(self, raw: Any) -> Buffer:
        ticks = _optional(raw, "timestamp")
        timestamp_s = ticks / self._tick_hz if ticks else None
        if nanoseconds := _optional(raw, "timestamp_ns"):
            timestamp_s = nanoseconds / 1e9
        return Buffer(
            # It looks like immutable bytes, but the producer fills the same object again.
            memoryview(raw.raw_buffer)[_optional(raw, "image_offset") or 0 :].tobytes(),
            _optional(raw, "width") or self._nodes.Width.value,
            _optional(raw, "height") or self._nodes.Height.value,
            _optional(raw, "padding_x") or 0,
            _optional(raw, "pixel_format") or self._nodes.PixelFormat.get_int_value(),
            _optional(raw, "frame_id"),
            timestamp_s,
        )


def _optional(module: Any, name: str) -> Any:
    """Return an attribute or None, as GenTL lets a producer leave out nearly any of them."""
    from genicam import gentl

    with suppress(gentl.GenericException):
        return getattr(module, name)
    return None


@contextmanager
def _translated(doing: str) -> Iterator[None]:
    try:
        import harvesters.core  # noqa: F401
    except ImportError as error:
        raise missing_driver("harvesters", error, "gige") from None
    try:
        yield
    except ThermoguiError:
        raise
    except Exception as error:  # besides GenICam's own, the bindings raise nearly every built-in kind
        # The rest is GenICam's own source file and line.
        cause = as_text(str(error).partition(" : ")[0].strip())
        raise ThermoguiError(f"Could not {doing}: {cause}") from None
