"""The table of recognition methods. A method is named as NAME or NAME:OPTION=VALUE,OPTION=VALUE."""

from dataclasses import fields
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from thermogui.core.errors import ThermoguiError, explain
from thermogui.palm.bsif import BsifMatcher
from thermogui.palm.default import DefaultMatcher
from thermogui.palm.gabor import GaborMatcher
from thermogui.palm.network import NetworkMatcher
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Matcher

DEFAULT_METHOD = "default"
NETWORKS = ("simplenet", "vgg16")
PALM_METHODS: dict[str, tuple[type[Any], dict[str, object]]] = {
    DEFAULT_METHOD: (DefaultMatcher, {}),
    "bsif": (BsifMatcher, {"has_stability": False}),
    "bsif-stability": (BsifMatcher, {"has_stability": True}),
    "gabor-stability": (GaborMatcher, {"has_stability": True}),
    **{name: (NetworkMatcher, {"architecture": name}) for name in NETWORKS},
}


def palm_matcher(method: str) -> Matcher[PalmSample]:
    """Its options are its dataclass's fields, checked against their types."""
    name, _, listed = method.partition(":")
    if name not in PALM_METHODS:
        raise ThermoguiError(f"No palm method is called {name!r}. There are {', '.join(PALM_METHODS)}.")
    kind, fixed = PALM_METHODS[name]
    allowed = [field.name for field in fields(kind) if field.compare and field.name not in fixed]
    types, options = get_type_hints(kind, include_extras=True), {}
    for key, _, value in (option.partition("=") for option in listed.split(",") if option):
        if key not in allowed:
            raise ThermoguiError(f"{name} has no option {key!r}. It has {', '.join(allowed) or 'none'}.")
        try:
            options[key] = TypeAdapter(types[key]).validate_python(value)
        except ValidationError as error:
            raise ThermoguiError(f"{name}, option {key}: {explain(error)}.") from None
    matcher: Matcher[PalmSample] = kind(**fixed, **options)
    return matcher


def table_rows(veins: Path | None, *, with_networks: bool) -> list[str]:
    """The rows of the paper's Table I, after our own. Two of them need a folder of vein pictures."""
    filters = ["", ":filters=study", *([f":filters={veins}"] if veins else [])]
    textures = [name + option for name in ("bsif", "bsif-stability") for option in filters]
    return [DEFAULT_METHOD, *textures, "gabor-stability", *(NETWORKS if with_networks else ())]
