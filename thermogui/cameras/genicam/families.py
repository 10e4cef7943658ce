"""Camera families, as data. A camera belongs to the first whose tell-tale nodes it has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from thermogui.core.frames import Setting

_UNPACKED = ("Mono16", "Mono14", "Mono12", "Mono10", "Mono8")
_LINEAR = ("TemperatureLinear10mK", "TemperatureLinear100mK")
_FLIR_ROWS = (120, 240, 256, 348, 480, 512)
_AX5_LINEAR = {"TemperatureLinearMode": "On", "CMOSBitDepth": "bit14bit"}


@dataclass(frozen=True)
class Family:
    """How to recognise one family of cameras, set it up, and scale its counts."""

    name: str
    tell_tales: tuple[str, ...]
    setup: Mapping[str, tuple[str, ...]]
    """For each node that the camera has, in order: the first of these entries that it offers."""
    scales: tuple[tuple[Mapping[str, str], float], ...] = ()
    """Kelvin a count, where the nodes read back like this."""
    sensor_rows: tuple[int, ...] = ()
    """A few rows more than one of these are metadata."""
    rates_hz: Mapping[str, float] = field(default_factory=dict)
    """Entries of `IRFrameRate` whose names are rounded."""

    def kelvin_per_count(self, settings: Mapping[str, Setting]) -> float | None:
        return next((scale for state, scale in self.scales if state.items() <= settings.items()), None)


FAMILIES = (
    Family(
        "FLIR A50/A70/A400/A700",
        tell_tales=("IRFormat", "ImageMode"),
        setup={
            "ImageMode": ("Thermal",),
            "PixelFormat": ("Mono16",),
            "IRFormat": _LINEAR,
            "NUCMode": ("Off",),
        },
        scales=(
            ({"ImageMode": "Thermal", "IRFormat": _LINEAR[0]}, 0.01),
            ({"ImageMode": "Thermal", "IRFormat": _LINEAR[1]}, 0.1),
        ),
        sensor_rows=_FLIR_ROWS,
    ),
    Family(
        "FLIR SC645/A6xx",
        tell_tales=("IRFormat",),
        # IRWindowing stays as it is, because changing it can drop the connection.
        setup={"PixelFormat": ("Mono16",), "IRFormat": _LINEAR, "NUCMode": ("Off",)},
        scales=(({"IRFormat": _LINEAR[0]}, 0.01), ({"IRFormat": _LINEAR[1]}, 0.1)),
        sensor_rows=_FLIR_ROWS,
        rates_hz={"Rate12Hz": 12.5, "Rate6Hz": 6.25, "Rate3Hz": 3.125},
    ),
    Family(
        "FLIR A35/A65",
        tell_tales=("TemperatureLinearMode",),
        setup={
            "PixelFormat": ("Mono14",),
            "CMOSBitDepth": ("bit14bit",),
            "TemperatureLinearMode": ("On",),
            "TemperatureLinearResolution": ("High", "Low"),
            "NUCMode": ("Manual",),
        },
        scales=(
            ({**_AX5_LINEAR, "TemperatureLinearResolution": "High"}, 0.04),
            ({**_AX5_LINEAR, "TemperatureLinearResolution": "Low"}, 0.4),
        ),
        sensor_rows=_FLIR_ROWS,
    ),
    Family("generic GenICam", tell_tales=(), setup={"PixelFormat": _UNPACKED}),
)

FREE_RUNNING = {"AcquisitionMode": ("Continuous",), "TriggerMode": ("Off",)}

RECORDED = (
    *("DeviceVendorName", "DeviceModelName", "DeviceSerialNumber", "DeviceID", "DeviceVersion"),
    *("Width", "Height", "IRWindowing", "IRFrameRate", "AcquisitionFrameRate", "GevSCPSPacketSize"),
    *("AtmosphericTransmission", "ExtOpticsTemperature", "ExtOpticsTransmission", "SensorGainMode"),
    *("R", "B", "F", "J0", "J1"),
)
"""Stored with each burst where the camera has them, besides all that is set."""


def family_of(has_node: Callable[[str], object]) -> Family:
    return next(family for family in FAMILIES if all(map(has_node, family.tell_tales)))
