"""Writing a camera's nodes so that each write is checked, and can be undone."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress

from thermogui.cameras.genicam.device import Device, Node
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Setting


class Settings:
    """Reads and writes a device's nodes, and remembers their original values."""

    def __init__(self, device: Device, originals: Mapping[str, Setting]) -> None:
        self.device = device
        self.originals = dict(originals)

    def set(self, name: str, value: Setting, *, is_lasting: bool = False) -> None:
        """Write and check a node. A lasting value, like the focus, reads back inexactly and is not undone."""
        node = self.device.node(name)
        if node is None or node.value is None:
            raise ThermoguiError(f"The camera has no setting {name}. `thermogui doctor` lists those it has.")
        value = _coerced(name, node, value)
        if node.value == value:
            return
        if not node.is_writable:
            raise ThermoguiError(f"The camera does not let {name} be changed now.")
        if not is_lasting:
            self.originals.setdefault(name, node.value)
        self.device.set(name, value)
        kept = self.read([name]).get(name)
        # Cameras round numbers to their own steps.
        if isinstance(kept, int | float) and isinstance(value, int | float):
            is_kept = math.isclose(kept, value, rel_tol=0.02, abs_tol=0.006)
        else:
            is_kept = kept == value
        if not (is_lasting or is_kept):
            raise ThermoguiError(f"The camera kept {name} at {kept} when it was set to {value}.")

    def prefer(self, config: Mapping[str, tuple[str, ...]]) -> None:
        """Set each node that exists to the first of the given entries that it offers."""
        for name, entries in config.items():
            node = self.device.node(name)
            if node and node.is_writable and (offered := [one for one in entries if one in node.entries]):
                self.set(name, offered[0])

    def read(self, names: Iterable[str]) -> dict[str, Setting]:
        nodes = {name: self.device.node(name) for name in names}
        return {name: node.value for name, node in nodes.items() if node and node.value is not None}

    def restore(self) -> None:
        """Undo the changes, last first, since one node can govern what another accepts."""
        for name, value in reversed(self.originals.items()):
            with suppress(ThermoguiError):
                self.device.set(name, value)


def _coerced(name: str, node: Node, value: Setting) -> Setting:
    """Return the value in the node's own type, if the node can take it."""
    if node.entries:
        if value not in node.entries:
            raise ThermoguiError(f"{name} cannot be {value!r}. The camera offers {', '.join(node.entries)}.")
        return value
    if isinstance(value, str) and not isinstance(node.value, bool | str):
        with suppress(ValueError):  # a number in quotes
            value = float(value)
    if isinstance(node.value, bool | str) or isinstance(value, bool | str):
        if type(value) is not type(node.value):
            raise ThermoguiError(f"{name} cannot be {value!r}. It needs a value like {node.value!r}.")
        return value
    low, high = node.limits or (-math.inf, math.inf)
    if not (math.isfinite(value) and low <= value <= high):
        raise ThermoguiError(f"{name} cannot be {value:g}. The camera takes {low:g} to {high:g}.")
    return round(value) if isinstance(node.value, int) else float(value)
