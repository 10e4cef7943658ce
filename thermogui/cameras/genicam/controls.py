"""The operator's controls, and the nodes behind them. A camera gets those whose nodes work."""

from dataclasses import dataclass
from functools import partial

from thermogui.cameras.camera import SHUTTER, Control
from thermogui.cameras.genicam.device import Node
from thermogui.cameras.genicam.ranges import CASE, Range, in_words
from thermogui.cameras.genicam.settings import Settings
from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import ZERO_CELSIUS_K

SLOW_CHANGE_S = 4.0


@dataclass(frozen=True)
class Knob:
    """How one control maps to a node: node = shown value x gain + offset."""

    label: str
    node: str
    settle_s: float = 0.4
    """How long the picture is unfit for a burst afterwards, unless it shows that for itself."""
    limits: tuple[float, float] = (-1e9, 1e9)
    decimals: int = 0
    unit: str = ""
    offset: float = 0.0
    is_command: bool = False
    interrupts: bool = False
    """Whether the camera holds its picture meanwhile."""

    def gain(self, node: Node) -> float:
        """Return the gain. Humidity is a fraction, unless its value or its maximum shows a percentage."""
        is_percent = float(node.value or 0) > 1 or (node.limits and 1 < node.limits[1] <= 100)
        return 0.01 if self.unit == "%" and not is_percent else 1.0


_in_celsius = partial(Knob, decimals=1, unit="°C", offset=ZERO_CELSIUS_K)
KNOBS = {
    "autofocus": Knob("Autofocus", "AutoFocus", settle_s=3.0, is_command=True),
    "focus": Knob("Focus", "FocusPos", settle_s=1.5),
    SHUTTER: Knob("Shutter correction (NUC)", "NUCAction", settle_s=1.5, is_command=True, interrupts=True),
    "range": Knob("Range", CASE, settle_s=SLOW_CHANGE_S, interrupts=True),
    "emissivity": Knob("Emissivity", "ObjectEmissivity", limits=(0.1, 1), decimals=2),
    "distance_m": Knob("Distance", "ObjectDistance", limits=(0, 100), decimals=2, unit="m"),
    "reflected_c": _in_celsius("Reflected temperature", "ReflectedTemperature", limits=(-40, 200)),
    "air_c": _in_celsius("Air temperature", "AtmosphericTemperature", limits=(-40, 80)),
    "humidity_percent": Knob("Humidity", "RelativeHumidity", limits=(0, 100), unit="%"),
}


class Controls:
    """Lists and applies the controls that one camera has."""

    def __init__(self, settings: Settings, ranges: dict[int, Range]) -> None:
        self._settings = settings
        self._ranges = ranges

    def has(self, key: str) -> bool:
        node = self._node(KNOBS[key])
        return node is not None and node.is_writable

    def describe(self) -> tuple[Control, ...]:
        nodes = {key: self._node(knob) for key, knob in KNOBS.items()}
        return tuple(self._control(key, node) for key, node in nodes.items() if node and node.is_writable)

    def apply(self, key: str, value: object) -> None:
        knob = KNOBS.get(key)
        if knob is None or (node := self._node(knob)) is None:
            raise ThermoguiError(f"This camera has no control {key!r} that works.")
        if knob.is_command:
            self._settings.device.execute(knob.node)
            return
        control = self._control(key, node)
        low, high = control.limits
        if not (isinstance(value, int | float) and low <= value <= high):
            allowed = f"{low:g} to {high:g} {knob.unit}".strip()
            raise ThermoguiError(f"{knob.label} must be {allowed}, not {value}.")
        if control.choices and value not in control.choices:
            raise ThermoguiError(f"The camera has no range {value}.")
        self._settings.set(knob.node, value * knob.gain(node) + knob.offset, is_lasting=key == "focus")

    def _node(self, knob: Knob) -> Node | None:
        if not knob.is_command:
            return None if self._settings.number(knob.node) is None else self._settings.node(knob.node)
        node = self._settings.node(knob.node)
        if node and not (node.value is None and node.is_writable):
            self._settings.give_up(knob.node, f"The camera does not take {knob.node} as a command.")
            return None
        return node

    def _control(self, key: str, node: Node) -> Control:
        knob = KNOBS[key]
        if node.value is None:
            return Control(key, knob.label)
        value, gain = node.value, knob.gain(node)
        low, high = knob.limits
        if node.limits:
            least, most = ((end - knob.offset) / gain for end in node.limits)
            low, high = max(low, least), min(high, most)
        choices = in_words(self._ranges) if knob.node == CASE else {}
        shown = round((float(value) - knob.offset) / gain, knob.decimals)
        return Control(key, knob.label, shown, (low, high), knob.decimals, knob.unit, choices)
