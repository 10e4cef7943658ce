"""Units of temperature as files spell them: `°F`, `deg C`, `0.01 K`, `centikelvin`, `K x 100`."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod

from thermogui.core.unit import Unit

NUMBER = r"\d{0,9}[.,]?\d{1,18}(?:e[-+]?\d{1,2})?"
_PARTS = {"deci": 0.1, "d": 0.1, "tenth": 0.1, "centi": 0.01, "c": 0.01, "hundredth": 0.01}
_PARTS |= {"milli": 0.001, "m": 0.001, "thousandth": 0.001}
_MENTION = re.compile(
    rf"""(?<![a-z0-9])
    (?:(?P<number>(?:1/|10\^-?|-)?{NUMBER})\ ?(?P<times>[x*]\ ?)?)?
    (?:(?P<part>deci|centi|milli|tenth|hundredth|thousandth|[cdm](?=k))(?:s\ of(?:\ an?)?)?[-\ ]?)?
    (?P<degree>(?:°|deg(?:ree)?s?|grad)[._\ ]{{0,2}})?
    (?P<unit>celsius|centigrade|kelvins?|fahrenheit|[ckf])(?![a-z0-9]|:[\\/]|\.[a-z])
    (?:[\])]?\ ?[x*/]\ ?(?P<divisor>{NUMBER}))?
    (?P<each>\ ?(?:/|per\ |an?\ )\ ?(?:count|lsb|dn|bit|step|digit|unit)s?)?""",
    re.VERBOSE,
)
_AROUND_A_UNIT = re.compile(r"\b(temp(eratur\w*)?|absolute|in|of)\b|[\W_]")
# What becomes of a degree sign on another keyboard, or in the wrong code page.
_DEGREE_SIGN = re.compile("\xc2?[°º˚]|[\ufffd\xa1\xf8](?= ?[CF]\\b)")


@dataclass(frozen=True)
class Mention:
    """A unit within some text."""

    unit: Unit
    factor: float | None
    """The degrees that one count stands for."""
    start: int
    end: int
    is_bare: bool
    """A lone letter, which may as well be an initial."""
    may_be_reading: bool
    """A plain number stands before it. 0.01 K may be a scale, and may be a temperature."""
    is_reading: bool
    """That number is no scale, as in 22 °C."""


def plain_spelling(text: str) -> str:
    """Return text in lower case, with single spaces and one spelling of the degree sign."""
    text = text.replace("\\u00b0", "°").replace("\\u00B0", "°")  # as JSON and ImageJ write it
    text = unicodedata.normalize("NFKC", _DEGREE_SIGN.sub("°", text))
    return " ".join(text.casefold().replace("\N{MULTIPLICATION SIGN}", "x").split())


def mentions_in(text: str) -> Iterator[Mention]:
    """Find the units in text of `plain_spelling`."""
    for match in _MENTION.finditer(text):
        number = _value(match["number"]) if match["number"] else None
        is_plain = number is not None and not (match["times"] or match["each"] or "/" in match["number"])
        factors = [_PARTS[match["part"]]] if match["part"] else []
        # "K x 100" and "K / 100" both mean hundredths, since no file counts in hundreds of degrees.
        numbers = (number, _value(match["divisor"]) if match["divisor"] else None)
        factors += [min(one, 1 / one) for one in numbers if one and one > 0]
        yield Mention(
            Unit(match["unit"][0].upper()),
            prod(factors[:2]) if factors else None,
            *match.span(),
            is_bare=len(match[0]) == 1,
            may_be_reading=is_plain,
            is_reading=is_plain and number is not None and not 0 < number < 1 and not match["part"],
        )


def unit_alone(text: str) -> Mention | None:
    """Return the unit if the text says nothing else, as "Temperature (°C)" does."""
    text = plain_spelling(text)
    mentions = [mention for mention in mentions_in(text) if not mention.is_reading]
    if len({(mention.unit, mention.factor) for mention in mentions}) != 1:
        return None
    for mention in reversed(mentions):
        text = f"{text[: mention.start]} {text[mention.end :]}"
    return None if _AROUND_A_UNIT.sub("", text.replace("_", " ")) else mentions[0]


def unit_named(text: str) -> Unit | None:
    """Return the unit that the text names, if that is a whole degree."""
    mention = unit_alone(text)
    return mention.unit if mention and mention.factor is None else None


def _value(number: str) -> float:
    number = number.replace(",", ".")
    if number.startswith("10^"):
        return float(10 ** -min(abs(float(number[3:])), 99))
    if number.startswith("1/"):
        return 1 / (float(number[2:]) or 1)
    return float(number)
