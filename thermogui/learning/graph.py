"""A network as a graph of operators, in ONNX's format.

The format is a protocol buffer, of which few fields are needed. They are written here because the `onnx`
package takes longer to import than ten faces take to find.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

INPUT = "input"
_IR_VERSION = 9
_OPERATOR_SETS = {"": 20, "com.microsoft": 1}
_ELEMENT_TYPES = {"float32": 1, "int8": 3}
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE = 1, 2
_VARINT, _BYTES, _FIXED_32 = 0, 2, 5

Operand = str | NDArray[Any] | None
"""The name of an earlier result, a constant, or None for an optional input that is left out."""


class Graph:
    """Operators in the order of their use, from the one float32 array named `INPUT`."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def add(self, operator: str, *operands: Operand, **attributes: float) -> str:
        """Add an operator, such as `Add` or `com.microsoft.Gelu`, and return the name of its result."""
        return self._add(operator, operands, 1, attributes)[0]

    def split(self, values: str, parts: int) -> list[str]:
        """Split the last axis evenly."""
        return self._add("Split", [values], parts, {"axis": -1, "num_outputs": parts})

    def model(self, outputs: Sequence[str]) -> bytes:
        """Return the serialised `ModelProto`."""
        graph = _message(
            *((1, node) for node in self._nodes),
            (2, "network"),
            *((5, constant) for constant in self._constants),
            (11, _value_info(INPUT)),
            *((12, _value_info(name)) for name in outputs),
        )
        sets = [(8, _message((1, domain), (2, version))) for domain, version in _OPERATOR_SETS.items()]
        return _message((1, _IR_VERSION), (7, graph), *sets)

    def _add(
        self, operator: str, operands: Sequence[Operand], results: int, attributes: dict[str, float]
    ) -> list[str]:
        domain, _, kind = operator.rpartition(".")
        names = [f"{kind} {len(self._nodes)}.{number}" for number in range(results)]
        node = _message(
            *((1, self._name_of(operand)) for operand in operands),
            *((2, name) for name in names),
            (4, kind),
            *((5, _attribute(name, value)) for name, value in attributes.items()),
            (7, domain),
        )
        self._nodes.append(node)
        return names

    def _name_of(self, operand: Operand) -> str:
        if not isinstance(operand, np.ndarray):
            return operand or ""
        name = f"constant {len(self._constants)}"
        sides = [(1, side) for side in operand.shape]
        element_type = _ELEMENT_TYPES[operand.dtype.name]
        self._constants.append(_message(*sides, (2, element_type), (8, name), (9, operand.tobytes())))
        return name


def _attribute(name: str, value: float) -> bytes:
    if isinstance(value, int):
        return _message((1, name), (3, value), (20, _INT_ATTRIBUTE))
    return _message((1, name), (2, value), (20, _FLOAT_ATTRIBUTE))


def _value_info(name: str) -> bytes:
    """Declare a float32 tensor of any shape."""
    tensor_type = _message((1, _ELEMENT_TYPES["float32"]))
    return _message((1, name), (2, _message((1, tensor_type))))


def _message(*fields: tuple[int, float | str | bytes]) -> bytes:
    """Encode values, each with its field's number in onnx.proto."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3 | _VARINT), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | _FIXED_32), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | _BYTES), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    value %= 1 << 64  # a negative number goes as its two's complement
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*encoded, value])
