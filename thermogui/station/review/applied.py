"""Which object parameters a frame's temperatures already include."""

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Source
from thermogui.core.planck import ObjectParameters, PlanckCalibration

_NODES = {
    "emissivity": "ObjectEmissivity",
    "distance_m": "ObjectDistance",
    "reflected_k": "ReflectedTemperature",
    "air_k": "AtmosphericTemperature",
    "humidity": "RelativeHumidity",
    "window_k": "ExtOpticsTemperature",
    "window_transmission": "ExtOpticsTransmission",
}
_WINDOW_NODES = {"window_k": "WindowTemperature", "window_transmission": "WindowTransmission"}  # as on an A35


def applied_to(source: Source) -> ObjectParameters | None:
    if isinstance(source.calibration, PlanckCalibration):
        return source.calibration.objects
    if _NODES["emissivity"] not in source.settings:
        return None
    values = {name: float(source.settings[node]) for name, node in _NODES.items() if node in source.settings}
    window = {
        name: float(source.settings[node]) for name, node in _WINDOW_NODES.items() if node in source.settings
    }
    if window.get("window_transmission", 1) != 1:
        # Of two windows in a row, the temperature is that of the one which gives off more.
        optics = values.get("window_transmission", 1)
        values |= window if window["window_transmission"] < optics else {}
        values["window_transmission"] = optics * window["window_transmission"]
    if values.get("humidity", 0) > 1:  # some cameras take percent
        values["humidity"] /= 100
    try:
        return ObjectParameters(**values)
    except ThermoguiError:
        return None
