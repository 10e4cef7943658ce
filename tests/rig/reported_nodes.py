"""A user's camera, from the node map in the report of `doctor --check`."""

import threading
from contextlib import suppress
from itertools import count
from xml.etree import ElementTree

from genicam import genapi

from thermogui.cameras.genicam.node_map import NodeMap, Register, registers_in

_MEMORY_BYTES = 0x10000  # all that Aravis's camera has
_WIDTH, _HEIGHT, _STREAMING, _PIXEL_FORMAT = 0x100, 0x104, 0x124, 0x128
# GigE Vision's own registers stay Aravis's, but for the camera's names and where a map has its picture.
_STANDARD_BYTES, _THE_CAMERAS = 0x1000, (*range(0x48, 0xD8), *range(0x100, 0x200))
_IDLE = b"\xa5" * 4  # in a command's register, since a command may write any number, even 0


def servable_map(report):
    """The report's map, with any register that lies beyond Aravis's memory moved into it."""
    reported = NodeMap.from_report(report.read_text("utf-8"))
    root = ElementTree.fromstring(reported.xml)
    registers, moved = dict(reported.registers), {}
    used = {one.address // 64 + step for one in registers.values() for step in (0, 1)}
    free = (64 * block for block in range(_STANDARD_BYTES // 64, _MEMORY_BYTES // 64) if block not in used)
    words, unknown = iter(()), count(-1, -1)
    for name, element in registers_in(root):
        found = registers.get(name) or Register(next(unknown), b"")
        if 0 <= found.address < _MEMORY_BYTES:
            continue
        if found.address not in moved:
            is_word = element.findtext("{*}Length") == "4"
            if not is_word or (address := next(words, None)) is None:
                address = next(free)
                words = iter(range(address + 4, address + 64, 4)) if is_word else words
            moved[found.address] = address
        _move(element, moved[found.address])
        registers[name] = Register(moved[found.address], found.data[:64])
    if not moved:
        return reported
    ElementTree.register_namespace("", root.tag[1:].partition("}")[0])
    return NodeMap(ElementTree.tostring(root, "unicode", xml_declaration=True), registers)


def _move(register, address):
    kinds = ("Address", "pAddress", "pIndex", "IntSwissKnife")
    parts = [part for part in register if part.tag.partition("}")[2] in kinds]
    fixed = ElementTree.Element(register.tag.partition("}")[0] + "}Address")
    fixed.text = hex(address)
    register.insert(list(register).index(parts[0]), fixed)
    for part in parts:
        register.remove(part)


class _Memory(genapi.AbstractPort):
    def __init__(self, camera):
        super().__init__()
        self._camera, self.writes = camera, []

    def get_access_mode(self):
        return genapi.EAccessMode.RW

    def read(self, address, length):
        return self._camera.read(address, length)

    def write(self, address, data):
        self.writes.append(address)
        self._camera.write(address, bytes(data))


class ReportedNodes:
    """Like `MadeUpNodes`. GenICam's own library works the values out; one that it cannot is None."""

    def __init__(self, node_map, camera):
        self._camera, self._memory, self._lock = camera, _Memory(camera), threading.Lock()
        for register in node_map.registers.values():
            if register.data and (register.address >= _STANDARD_BYTES or register.address in _THE_CAMERAS):
                camera.write(register.address, register.data)
        self._map = genapi.NodeMap()
        self._map.load_xml_from_string(node_map.xml)
        self._map.connect(self._memory, "Device")
        self.names = [item.node.name for item in self._map.nodes if item.node.is_feature()]
        self._commands = {}
        for name in ("AcquisitionStart", "AcquisitionStop", "NUCAction"):
            with suppress(genapi.GenericException):  # giving it once shows where and what it writes
                self._map.get_node(name).execute()
                address = self._memory.writes[-1]
                self._commands[name] = address, camera.read(address)
        for address, _ in self._commands.values():
            camera.write(address, bytes(4) if address == _STREAMING else _IDLE)
        self._payload = self._payload_address(node_map)
        self.drive_stream()

    def get(self, name):
        with self._lock, suppress(genapi.GenericException, AttributeError):
            item = self._map.get_node(name) if self._map.has_node(name) else None
            return item.get_value(False, True)
        return None

    def set(self, name, value):
        with self._lock:
            self._map.get_node(name).value = value

    def take(self, command):
        address, data = self._commands.get(command, (_STREAMING, None))
        if was_given := address != _STREAMING and self._camera.read(address) == data:
            self._camera.write(address, _IDLE)
        return was_given

    def drive_stream(self):
        """Pass the picture's size and format, and any start or stop, on to Aravis's own registers."""
        stops, starts = self.take("AcquisitionStop"), self.take("AcquisitionStart")
        width, height = self.get("Width"), self.get("Height")
        with self._lock:
            code = self._map.PixelFormat.get_int_value(False, True)
        # A real camera has the new size at once. This is polled, so it leaves room for a deeper format.
        size = width * height * max(code >> 16 & 0xFF, 16) // 8
        for address, value in ((_WIDTH, width), (_HEIGHT, height), (_PIXEL_FORMAT, code)):
            if int.from_bytes(self._camera.read(address)) != value:
                self._camera.write(address, value.to_bytes(4))
        if self._payload:
            self._camera.write(self._payload, size.to_bytes(4))
        if stops or starts:
            self._camera.write(_STREAMING, int(starts).to_bytes(4))

    def _payload_address(self, node_map):
        """None where the map works the size out for itself."""
        root = ElementTree.fromstring(node_map.xml)
        name = root.findtext(".//*[@Name='PayloadSize']/{*}pValue", "PayloadSize")
        return node_map.registers[name].address if name in node_map.registers else None
