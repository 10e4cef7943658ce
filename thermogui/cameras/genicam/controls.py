"""The operator's controls, and the nodes behind them. A camera gets those whose nodes it has."""

from dataclasses import dataclass

from thermogui.cameras.camera import SHUTTER, Control
from thermogui.cameras.genicam.device import Node
from thermogui.cameras.genicam.settings import Settings
from thermogui.core.errors import ThermoguiError
from thermogui.core.radiometry import ZERO_CELSIUS_K

SKIN_EMISSIVITY = 0.98
_ROOM_TO_SKIN_K = (ZERO_CELSIUS_K + 18, ZERO_CELSIUS_K + 40)
_MAX_RANGES = 16


@dataclass(frozen=True)
class Knob:
    """How one control maps to a node: node = shown value x gain + offset."""

    label: str
    node: str
    settle_s: float = 0.4
    """How long the picture is unfit for a burst afterwards."""
    limits: tuple[float, float] = (-1e9, 1e9)
    decimals: int = 0
    unit: str = ""
    offset: float = 0.0

    def gain(self, node: Node) -> float:
        """Return the gain. Humidity is a fraction on some cameras, and a percentage on others."""
        return 0.01 if self.unit == "%" and node.limits and node.limits[1] <= 1 else 1.0


KNOBS = {
    "autofocus": Knob("Autofocus", "AutoFocus", settle_s=3.0),
    "focus": Knob("Focus", "FocusPos", settle_s=1.5),
    SHUTTER: Knob("Shutter correction (NUC)", "NUCAction", settle_s=1.5),
    "range": Knob("Range", "CurrentCase", settle_s=3.0),
    "emissivity": Knob("Emissivity", "ObjectEmissivity", limits=(0.1, 1), decimals=2),
    "distance_m": Knob("Distance", "ObjectDistance", limits=(0, 100), decimals=2, unit="m"),
    "reflected_c": Knob(
        "Reflected temperature", "ReflectedTemperature", 0.4, (-40, 200), 1, "°C", ZERO_CELSIUS_K
    ),
    "air_c": Knob("Air temperature", "AtmosphericTemperature", 0.4, (-40, 80), 1, "°C", ZERO_CELSIUS_K),
    "humidity_percent": Knob("Humidity", "RelativeHumidity", limits=(0, 100), unit="%"),
}


class Controls:
    """Lists and applies the controls that one camera has."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ranges_k = self._query_ranges()

    def has(self, key: str) -> bool:
        return self._settings.device.node(KNOBS[key].node) is not None

    def defaults(self) -> dict[str, float]:
        """Return the settings that measuring skin needs, whatever the camera was last used for."""
        wanted = {"emissivity": SKIN_EMISSIVITY} if self.has("emissivity") else {}
        coldest_k, hottest_k = _ROOM_TO_SKIN_K
        fit = [case for case, (low, high) in self._ranges_k.items() if low <= coldest_k and hottest_k <= high]
        if fit:  # the narrowest has the least noise
            wanted["range"] = min(fit, key=lambda case: self._ranges_k[case][1] - self._ranges_k[case][0])
        return wanted

    def describe(self) -> tuple[Control, ...]:
        nodes = {key: self._settings.device.node(knob.node) for key, knob in KNOBS.items()}
        return tuple(self._control(key, node) for key, node in nodes.items() if node and node.is_writable)

    def apply(self, key: str, value: object) -> None:
        knob = KNOBS.get(key)
        if knob is None or (node := self._settings.device.node(knob.node)) is None:
            raise ThermoguiError(f"This camera has no control {key!r}.")
        if node.value is None:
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

    def _control(self, key: str, node: Node) -> Control:
        knob = KNOBS[key]
        if node.value is None:
            return Control(key, knob.label)
        node_values = (node.value, *(node.limits or knob.limits))
        value, low, high = ((float(number) - knob.offset) / knob.gain(node) for number in node_values)
        limits = max(low, knob.limits[0]), min(high, knob.limits[1])
        choices = {
            case: f"{low_k - ZERO_CELSIUS_K:.0f} to {high_k - ZERO_CELSIUS_K:.0f} °C"
            for case, (low_k, high_k) in self._ranges_k.items()
            if key == "range"
        }
        shown = round(value, knob.decimals)
        return Control(key, knob.label, shown, limits, knob.decimals, knob.unit, choices)

    def _query_ranges(self) -> dict[int, tuple[float, float]]:
        query = self._settings.device.node("QueryCase")
        if not (query and query.limits and self.has("range")):
            return {}
        ranges_k = {}
        for case in range(max(0, int(query.limits[0])), int(min(query.limits[1] + 1, _MAX_RANGES))):
            try:
                self._settings.set("QueryCase", case)
            except ThermoguiError:  # the declared maximum can exceed the number of cases
                break
            answer = self._settings.read(["QueryCaseEnabled", "QueryCaseLowLimit", "QueryCaseHighLimit"])
            if len(answer) == 3 and answer["QueryCaseEnabled"]:
                ranges_k[case] = float(answer["QueryCaseLowLimit"]), float(answer["QueryCaseHighLimit"])
        return ranges_k
