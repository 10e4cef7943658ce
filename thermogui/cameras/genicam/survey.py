"""Queries of a back end that need no stream. Run them through `host.in_child`."""

from contextlib import closing

from thermogui.cameras.genicam.device import Device, Found
from thermogui.core.errors import ThermoguiError


def discover(device: Device) -> list[Found]:
    with closing(device):
        return device.discover()


def list_nodes(device: Device) -> list[str]:
    """Return one line for each feature, as a rig file would set it."""
    lines = []
    with closing(device):
        device.open(None)
        for name in sorted(set(device.names())):
            try:
                node = device.node(name)
            except ThermoguiError as error:
                lines.append(f"{name}  # {error}")
                continue
            if node and node.value is None:
                lines.append(f"{name}  # command")
            elif node:
                access = "" if node.is_writable else "read only"
                limits = " to ".join(f"{end:g}" for end in node.limits or ())
                remarks = "; ".join(filter(None, [access, limits, ", ".join(node.entries)]))
                lines.append(f"{name} = {node.value!r}  # {remarks}".removesuffix("  # "))
    return lines
