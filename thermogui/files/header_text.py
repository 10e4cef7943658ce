"""What a file says in words of its values: their unit and scale, and whether they are simulated."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from thermogui.core.frames import Origin
from thermogui.core.unit import Unit
from thermogui.files.meaning import StatedScale
from thermogui.files.units import NUMBER, Mention, mentions_in, plain_spelling, unit_alone

SIMULATED_MARK = "Origin = simulated"
"""Our exports carry this line, so that simulated frames cannot come back as real ones."""
CELSIUS_MARK = "Units = C"
_LONGEST_LINE = 400

_DATA = r"(?:temp(?:[eé]ratur\w*)?|values?|data|pixels?|matrix|image|thermogram|(?<![a-z])t\d*)"
_KEY_START = r"(?:^\W*|[,;|{(] ?)[\"']?"
_KEY_END = r"[\"']?(?: ?[=:,;]+ ?| )[\"',; ]*"
_UNIT_KEY = re.compile(
    rf"{_KEY_START}(?:(?:{_DATA}|measure\w*|output)[ ._]{{0,2}})?"
    rf"(?:units?|uom|einheit|unit[éà]s?|unidad(?:es)?)(?: of \w+)?{_KEY_END}(?P<value>(?:\d,\d|[^,;|\"'}}])*)"
)
_SCALE_KEY = re.compile(
    rf"{_KEY_START}(?:{_DATA}[ _]?)?(?:scal(?:e|ing)(?:[ _]?factor)?|multiplier|factor){_KEY_END}"
    r"(?P<value>(?:\d,\d|[^,;|\"'}])*)"
)
_OFFSET_KEY = re.compile(rf"{_KEY_START}(?:add_|{_DATA}[ _]?)?offset{_KEY_END}(?P<value>[-+]?{NUMBER})(?!\d)")
_NO_DATA_KEY = re.compile(
    rf"{_KEY_START}(?:no[ _-]?data(?:[ _]?val(?:ue)?)?|_?(?:missing|fill|invalid|null|nan)[ _]?val(?:ue)?)"
    rf"{_KEY_END}(?P<value>[-+]?{NUMBER})(?!\d)"
)
_KEY = re.compile(r"([^:=]+)[:=]")
_FORMAT_KEY = re.compile(r"\W*(\w+ )?(format|mode|output|display)\b")
_DEPARTMENT = re.compile(r"olog|iatr|surg|\b(icu|ward|care|clinic\w*|lab\w*|department|research)\b")
_F_NUMBER = re.compile(r"(?<![a-z°])f ?/ ?\d(?:[.,]\d+)?(?!\d)")
_JOINED_UNIT = re.compile(r"(temp(?:erature?)?s?)(?=(?:deg)?(?:[cfk]|celsius|kelvin|fahrenheit)(?![a-z0-9]))")
_OTHER_QUANTITY = re.compile(
    r"\W*((temp\w*|raw) )?(emissivity|emissionsgrad|diff(erence|erenz)?s?|(delta|δ) ?t?|sd|std"
    r"|st(an)?d\w*\W*dev\w*|variance|uncertainty|noise|radiance|counts|phase|amplitude)"
    r"( (map|matrix|image|values))?( ?\d+)?( ?[\[(].*[\])]| in \S+)?\W*"
)
_KEY_OF_THE_DATA = re.compile(rf"{_DATA}|title|note|info|comment|descr|format|type|frame|count|lsb")
_PARAMETER = re.compile(
    r"refl|atmos|ambient|umgebung|optics|window|range|netd|sensitiv|precision|accuracy|housing|sensor|detector"
    r"|\b(room|air|min\w*|max\w*|mean|average|avg|spot)\b"
)
_AFTER_DATA = re.compile(rf"{_DATA}(?: are| is)?(?: in)?[ _,;:=/\[(]*$")
_INTRODUCED = re.compile(r"(?:[\[(]|\bin|\bof) ?$")
_BRACKETED_UNIT = re.compile(rf"{_DATA} ?(?:\[(?P<square>[^\]]+)\]|\((?P<round>[^)]*[°/%][^)]*)\))")
_NO_TEMPERATURE = re.compile(
    r"rankine|r[ée]aumur|°r\b|\bradiance\b|\b(amplitude|phase|difference|delta ?t?|rise|δt) ?(in\b|[\[(])"
    r"|[\[(](raw|counts?|raw counts|dl|dn|adu|r|ra)[\])]|^\W*(raw )?counts\W*$"
)


def stated_origin(lines: Sequence[str]) -> Origin:
    return Origin.SIMULATED if any(SIMULATED_MARK in line for line in lines) else Origin.REAL


def names_no_temperature(title: str) -> bool:
    """Detect a title such as "Emissivity" or "Std dev (°C)"."""
    return bool(_OTHER_QUANTITY.fullmatch(plain_spelling(title[:_LONGEST_LINE].replace("_", " "))))


def stated_scale(lines: Iterable[str]) -> StatedScale:
    """Gather what titles, footers and `key = value` lines say. They must agree."""
    texts = list(dict.fromkeys(line[:_LONGEST_LINE] for line in lines))
    keys = filter(None, (_NO_DATA_KEY.search(_plain(text)) for text in texts))
    return replace(_agreed_scale(texts), no_data=tuple(float(key["value"].replace(",", ".")) for key in keys))


def _plain(line: str) -> str:
    """Return a line in plain spelling, with "TempF" as two words and without a lens's "F/1.0"."""
    return _F_NUMBER.sub("", _JOINED_UNIT.sub(r"\1 ", plain_spelling(line.replace("\t", ";"))))


def _agreed_scale(texts: Sequence[str]) -> StatedScale:
    statements = [statement for text in texts for statement in _statements(text)]
    if unclear := next((one for one in statements if one.doubt), None):
        return unclear
    units = {one.unit: one.words for one in statements if one.unit}
    factors = {float(f"{one.factor:.9g}"): one.words for one in statements if one.factor}
    for stated in (list(units.values()), list(factors.values())):
        if len(stated) > 1:
            return StatedScale(doubt=f"it states two units or scales, in {stated[0]!r} and {stated[1]!r}")
    if not units and (hint := next(filter(_mentions_fahrenheit, texts), None)):
        # Unlike kelvin, degrees F can pass for degrees C.
        return StatedScale(doubt=f"it states no unit for its pixels, and {_quoted(hint)!r} suggests F")
    offset = next((one.offset for one in statements if one.offset), 0.0) if factors else 0.0
    words = next(iter([*factors.values(), *units.values()]), "")
    return StatedScale(next(iter(units), None), next(iter(factors), None), offset, words)


def _statements(line: str) -> Iterator[StatedScale]:
    text, words = _plain(line), _quoted(line)
    unclear = StatedScale(doubt=f"the unit in {words!r} is not understood as one of temperature")
    if offset := _OFFSET_KEY.search(text):
        yield StatedScale(offset=float(offset["value"].replace(",", ".")))
    scale_key, unit_key = _SCALE_KEY.search(text), _UNIT_KEY.search(text)
    # A scale may also be a palette's or a lens's, so one that is not understood says nothing.
    if scale_key and re.fullmatch(NUMBER, value := scale_key["value"].strip()):
        if "pixel" not in scale_key[0]:  # which is a pixel's size
            yield StatedScale(factor=float(value.replace(",", ".")), words=words)
    elif scale_key and (mention := unit_alone(scale_key["value"])):
        yield StatedScale(mention.unit, mention.factor, words=words)
    if unit_key and unit_key["value"].strip():
        mention = unit_alone(unit_key["value"])
        if mention or not _DEPARTMENT.search(unit_key["value"]):
            yield StatedScale(mention.unit, mention.factor, words=words) if mention else unclear
    elif not scale_key and _is_about_the_pixels(text):
        bracketed = _BRACKETED_UNIT.search(text)
        inside = bracketed["square"] or bracketed["round"] if bracketed else ""
        is_unknown_unit = inside and not re.search(r"\d\d|\dx", inside) and not any(mentions_in(inside))
        if is_unknown_unit or _NO_TEMPERATURE.search(text):
            yield unclear
        for mention in mentions_in(text):
            if _is_statement(text, mention):
                yield StatedScale(mention.unit, mention.factor, words=words)


def _is_about_the_pixels(text: str) -> bool:
    """Tell a title from a line such as "Operator: Kelvin" or "Ambient temperature (°C), 22"."""
    key = _KEY.match(text)
    return not _PARAMETER.search(text) and (key is None or bool(_KEY_OF_THE_DATA.search(key[1])))


def _is_statement(text: str, mention: Mention) -> bool:
    before = text[: mention.start]
    if mention.is_reading:
        return False
    if mention.may_be_reading:
        return bool(_INTRODUCED.search(before) or re.search(r"(count|lsb) ?= ?$", before) or unit_alone(text))
    is_bracketed = before.endswith(("(", "["))
    heads_each_column = is_bracketed and text.count(text[mention.start - 1 : mention.end + 1]) > 2
    if heads_each_column or (is_bracketed and re.search(r"(temp[eé]ratur|therm)[a-z ]*.$", before)):
        return True
    return not mention.is_bare or bool(_AFTER_DATA.search(before) or unit_alone(text))


def _mentions_fahrenheit(line: str) -> bool:
    text = _plain(line)
    is_format = bool(_FORMAT_KEY.match(text))
    return any(
        mention.unit is Unit.FAHRENHEIT
        and (is_format or not mention.is_bare or _INTRODUCED.search(text[: mention.start]))
        for mention in mentions_in(text)
    )


def _quoted(line: str) -> str:
    return " ".join(line.split()).strip(',;|"# ')[:60]
