"""Questions for a back end that need no stream. Ask them through `host.in_child`."""

from contextlib import closing

from thermogui.cameras.genicam.device import Device, Found
from thermogui.core.errors import ThermoguiError


def discover(device: Device) -> list[Found]:
    with closing(device):
        return device.discover()


def list_nodes(device: Device) -> list[str]:
    """One line for each feature, as a rig file would set it."""
    lines = []
    with closing(device):
        device.open(None)
        for name in sorted(set(device.names())):
            try:
                node = device.node(name)
            except ThermoguiError as error:
                lines.append(f"{name}  # {error}")
                continue
            if node:
                limits = " to ".join(f"{end:g}" for end in node.limits or ())
                remarks = filter(
                    None, ["" if node.is_writable else "read only", limits, ", ".join(node.entries)]
                )
                head = (
                    f"{name}  # command"
                    if node.value is None
                    else f"{name} = {node.value!r}  # {'; '.join(remarks)}"
                )
                lines.append(head.removesuffix("  # "))
    return lines
