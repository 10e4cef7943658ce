"""What a file says in words of its values: their unit, and whether they are simulated."""

import re
from collections.abc import Sequence

from thermogui.core.frames import Origin
from thermogui.core.radiometry import Unit

SIMULATED_MARK = "Origin = simulated"
"""Our exports carry this line, so that simulated frames cannot come back as real ones."""
_UNIT_LINE = re.compile(r"^\W*(?:temperature )?units?\b[\s\"=:;,]*(.*?)[\s\";,]*$", re.IGNORECASE)
_UNIT_WORDS = {
    Unit.CELSIUS: re.compile(r"celsius|centigrade|(\b|deg)c\b", re.IGNORECASE),
    Unit.KELVIN: re.compile(r"kelvin|\bk\b", re.IGNORECASE),
    Unit.FAHRENHEIT: re.compile(r"fahrenheit|(\b|deg)f\b", re.IGNORECASE),
}


def stated_unit(lines: Sequence[str]) -> str | None:
    return next((match[1] for line in lines if (match := _UNIT_LINE.match(line))), None)


def unit_named(text: str | None) -> Unit | None:
    return next((unit for unit, words in _UNIT_WORDS.items() if words.search(text or "")), None)


def stated_origin(lines: Sequence[str]) -> Origin:
    return Origin.SIMULATED if any(SIMULATED_MARK in line for line in lines) else Origin.REAL
