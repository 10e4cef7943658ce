"""Node maps for the emulated cameras.

The names are those that public drivers use, and the addresses are Aravis's or made up. None is a real
camera's map.
"""

import struct
from dataclasses import dataclass
from itertools import count

_free_addresses = count(0x9000, 4)
MONO = {"Mono8": 0x01080001, "Mono12": 0x01100005, "Mono14": 0x01100025, "Mono16": 0x01100007}


@dataclass(frozen=True)
class Feature:
    """A command has no `initial`. Otherwise its type is the node's, and text makes an enumeration."""

    initial: int | float | str | None
    options: tuple | dict = ()
    """The limits of a number, or the entries of an enumeration."""
    address: int = 0
    is_locked_while_streaming: bool = False

    def __post_init__(self):
        object.__setattr__(self, "address", self.address or next(_free_addresses))
        if isinstance(self.initial, str) and isinstance(self.options, tuple):
            object.__setattr__(self, "options", {entry: n for n, entry in enumerate(self.options)})

    def encode(self, value):
        if isinstance(self.initial, float):
            return struct.pack(">f", value)
        return struct.pack(">I", self.options[value] if isinstance(self.initial, str) else value or 0)

    def decode(self, data):
        [value] = struct.unpack(">f" if isinstance(self.initial, float) else ">I", data)
        return (
            {n: entry for entry, n in self.options.items()}[value] if isinstance(self.initial, str) else value
        )

    def xml(self, name):
        if isinstance(self.initial, float):
            register, sign = "FloatReg", ""
        else:
            register, sign = "IntReg", "<Sign>Unsigned</Sign>"
        lock = "<pIsLocked>TLParamsLocked</pIsLocked>" * self.is_locked_while_streaming
        pointer = f"<pValue>{name}Register</pValue>"
        if self.initial is None:
            tag, body = "Command", f"{pointer}<CommandValue>{int(name != 'AcquisitionStop')}</CommandValue>"
        elif isinstance(self.initial, str):
            entries = (
                f'<EnumEntry Name="{e}"><Value>{n}</Value></EnumEntry>' for e, n in self.options.items()
            )
            tag, body = "Enumeration", "".join(entries) + pointer
        else:
            tag = "Float" if isinstance(self.initial, float) else "Integer"
            body = f"{pointer}<Min>{self.options[0]}</Min><Max>{self.options[1]}</Max>"
        return (
            f'<{tag} Name="{name}">{lock}{body}</{tag}>'
            f'<{register} Name="{name}Register"><Address>{self.address:#x}</Address><Length>4</Length>'
            f"<AccessMode>{'WO' if self.initial is None else 'RW'}</AccessMode><pPort>Device</pPort>"
            f"<Cachable>NoCache</Cachable>{sign}<Endianess>BigEndian</Endianess></{register}>"
        )


def _streaming(width, height, *formats):
    return {
        "Width": Feature(width, (1, width), 0x100, is_locked_while_streaming=True),
        "Height": Feature(height, (1, height), 0x104, is_locked_while_streaming=True),
        "PixelFormat": Feature(
            formats[0], {f: MONO[f] for f in formats}, 0x128, is_locked_while_streaming=True
        ),
        "AcquisitionMode": Feature("Continuous", {"Continuous": 1}, 0x12C),
        "AcquisitionStart": Feature(None, address=0x124),
        "AcquisitionStop": Feature(None, address=0x124),
        "GevSCPSPacketSize": Feature(1400, (576, 9000), 0xD04),
    }


_IR_FORMAT = Feature("Radiometric", ("Radiometric", "TemperatureLinear100mK", "TemperatureLinear10mK"))
_OBJECT = {
    "ObjectEmissivity": Feature(0.75, (0.01, 1)),
    "ObjectDistance": Feature(1.0, (0, 10000)),
    "ReflectedTemperature": Feature(293.0, (0, 5000)),
    "AtmosphericTemperature": Feature(293.0, (0, 5000)),
    "NUCAction": Feature(None),
}
_FOCUS = {"AutoFocus": Feature(None), "FocusPos": Feature(1000, (0, 65535))}

NODE_MAPS = {
    "SC645": {
        **_streaming(640, 483, "Mono16", "Mono8"),
        **_OBJECT,
        **_FOCUS,
        "IRFormat": _IR_FORMAT,
        "IRFrameRate": Feature("Rate50Hz", ("Rate50Hz", "Rate25Hz", "Rate12Hz", "Rate6Hz", "Rate3Hz")),
        "IRWindowing": Feature("Off", ("Off", "Half", "Quarter")),
        "NUCMode": Feature("Automatic", ("Off", "Automatic")),
        "RelativeHumidity": Feature(0.5, (0, 1)),
        "CurrentCase": Feature(1, (0, 2)),
        "QueryCase": Feature(0, (0, 2)),
    },
    "A70": {
        **_streaming(640, 480, "Mono8", "Mono16"),
        **_OBJECT,
        **_FOCUS,
        "ImageMode": Feature("Visual", ("Visual", "Thermal")),
        "IRFormat": _IR_FORMAT,
        "IRFrameRate": Feature("Rate15Hz", ("Rate60Hz", "Rate30Hz", "Rate15Hz", "Rate7Hz", "Rate4Hz")),
        "NUCMode": Feature("Automatic", ("Off", "Automatic")),
        "RelativeHumidity": Feature(50.0, (0, 100)),
    },
    "A35": {
        **_streaming(320, 256, "Mono8", "Mono14"),
        **_OBJECT,
        "CMOSBitDepth": Feature("bit8bit", ("bit14bit", "bit8bit")),
        "TemperatureLinearMode": Feature("Off", ("Off", "On")),
        "TemperatureLinearResolution": Feature("Low", ("Low", "High")),
        "NUCMode": Feature("Automatic", ("Manual", "Automatic", "External")),
    },
    "generic": {**_streaming(320, 240, "Mono8", "Mono12"), "AcquisitionFrameRate": Feature(25.0, (1, 100))},
}


def _formula(kind, name, formula, **variables):
    inputs = "".join(f'<pVariable Name="{letter}">{node}</pVariable>' for letter, node in variables.items())
    return f'<{kind} Name="{name}">{inputs}<Formula>{formula}</Formula></{kind}>'


def node_map_xml(model):
    features = NODE_MAPS[model]
    nodes = {name: feature.xml(name) for name, feature in features.items()}
    bytes_formula = "W*H*((F/65536)%256)/8"
    nodes["PayloadSize"] = _formula(
        "IntSwissKnife", "PayloadSize", bytes_formula, W="Width", H="Height", F="PixelFormatRegister"
    )
    if "QueryCase" in features:  # -20 to 150 C, 100 to 650 C, and a third that is not fitted
        for kind, name, formula in (
            ("SwissKnife", "QueryCaseLowLimit", "253.15+120*Q"),
            ("SwissKnife", "QueryCaseHighLimit", "423.15+500*Q"),
            ("IntSwissKnife", "QueryCaseEnabled", "1-Q/2"),
        ):
            nodes[name] = _formula(kind, name, formula, Q="QueryCase")
    versions = (
        "SchemaMajorVersion SchemaMinorVersion MajorVersion",
        "SchemaSubMinorVersion MinorVersion SubMinorVersion",
    )
    numbered = " ".join(f'{key}="{1 - zero}"' for zero, keys in enumerate(versions) for key in keys.split())
    return (
        '<?xml version="1.0" encoding="utf-8"?>'
        f'<RegisterDescription xmlns="http://www.genicam.org/GenApi/Version_1_1" ModelName="{model}" '
        f'VendorName="Emulated" StandardNameSpace="None" {numbered} '
        'ProductGuid="7e570000-0000-0000-0000-000000000003" '
        'VersionGuid="7e570000-0000-0000-0000-000000000004">'
        f'<Category Name="Root">{"".join(f"<pFeature>{name}</pFeature>" for name in nodes)}</Category>'
        f"{''.join(nodes.values())}"
        '<Integer Name="TLParamsLocked"><Value>0</Value><Min>0</Min><Max>1</Max></Integer>'
        '<Port Name="Device"/></RegisterDescription>'
    )
