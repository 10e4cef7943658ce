"""The object parameters, which a camera applies before it gives temperatures."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from thermogui.cameras.genicam.settings import Settings

SKIN_EMISSIVITY = 0.98


@dataclass(frozen=True)
class Parameter:
    """One object parameter, as measuring skin in a room needs it."""

    usual: float
    sound: tuple[float, float]
    """Anything else moves skin by more than about half a degree, unless the user knows better."""
    is_kept: bool = False
    """Whether a sound value stays, and does not become `usual`."""
    off: float | None = None
    """The value with which it corrects nothing, so that its inputs do not matter."""
    inputs: tuple[str, ...] = ()


_ROOM = Parameter(293.15, (278.0, 313.5), is_kept=True)
_ANY = Parameter(0.0, (-math.inf, math.inf), is_kept=True)
_AIR = "AtmosphericTemperature"

PARAMETERS = {
    "ReflectedTemperature": _ROOM,
    _AIR: _ROOM,
    "RelativeHumidity": _ANY,
    "ExtOpticsTemperature": _ANY,
    "WindowTemperature": _ANY,
    "ObjectEmissivity": Parameter(SKIN_EMISSIVITY, (0.945, 1.001), off=1.0, inputs=("ReflectedTemperature",)),
    "ObjectDistance": Parameter(1.0, (0.0, 5.0), is_kept=True, off=0.0, inputs=(_AIR, "RelativeHumidity")),
    # At 0 the camera works the transmission out from the distance.
    "EstimatedTransmission": Parameter(0.0, (0.97, 1.001), off=0.0, inputs=(_AIR,)),
    "AtmosphericTransmission": Parameter(1.0, (0.97, 1.001), off=1.0, inputs=(_AIR,)),
    "ExtOpticsTransmission": Parameter(1.0, (0.99, 1.001), off=1.0, inputs=("ExtOpticsTemperature",)),
    "WindowTransmission": Parameter(1.0, (0.99, 1.001), off=1.0, inputs=("WindowTemperature",)),
}
"""Inputs come before what needs them."""


def set_for_skin(settings: Settings) -> None:
    """Undo what the camera's last use left, and turn off any correction whose inputs cannot be trusted."""
    for name, parameter in PARAMETERS.items():
        if parameter.off is not None and _untrusted(settings, parameter.inputs, ()):
            settings.offer(name, parameter.off)
        elif not parameter.is_kept or (
            settings.number(name) is not None and _untrusted(settings, [name], ())
        ):
            settings.offer(name, parameter.usual)


def doubts(settings: Settings, chosen: Collection[str]) -> list[str]:
    """Return the nodes that keep the camera's temperatures from being trusted. The user set the `chosen`."""
    found = []
    for name, parameter in PARAMETERS.items():
        if parameter.off is not None and not _is_off(settings, name):
            inputs = () if settings.number(name) is None else parameter.inputs
            found += _untrusted(settings, [name, *inputs], chosen)
    return list(dict.fromkeys(found))


def switched_off(settings: Settings, chosen: Collection[str]) -> list[str]:
    """Return a note for each correction that is off for want of an input."""
    return [
        f"{name} is {parameter.off:g}, so that {' and '.join(inputs)} cannot affect the temperatures."
        for name, parameter in PARAMETERS.items()
        if parameter.off != parameter.usual
        and (inputs := _untrusted(settings, parameter.inputs, chosen))
        and _is_off(settings, name)
    ]


def _is_off(settings: Settings, name: str) -> bool:
    value, off = settings.number(name), PARAMETERS[name].off
    return value is not None and off is not None and math.isclose(value, off, abs_tol=1e-4)


def _untrusted(settings: Settings, names: Collection[str], chosen: Collection[str]) -> list[str]:
    def is_untrusted(name: str) -> bool:
        if (value := settings.number(name)) is None:
            return settings.is_unknown(name)
        low, high = PARAMETERS[name].sound
        return name not in chosen and not low <= value <= high

    return list(filter(is_untrusted, names))
