"""The tables of recognition methods. A method is named as NAME or NAME:OPTION=VALUE,OPTION=VALUE."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Trait
from thermogui.face.cross_spectral import CrossSpectralMatcher
from thermogui.face.paper.baselines import BaselineMatcher
from thermogui.face.paper.cpdcnn import CoupledMatcher
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.paper.bsif import BsifMatcher
from thermogui.palm.paper.gabor import GaborMatcher
from thermogui.palm.paper.network import NetworkMatcher
from thermogui.recognition.matcher import Matcher

DEFAULT_METHOD = "default"
NETWORKS = ("simplenet", "vgg16", "dpm", "cpnn", "pls-dpm", "pls-cpnn", "cpdcnn")
METHODS: dict[Trait, dict[str, tuple[type[Any], dict[str, object]]]] = {
    Trait.PALM: {
        DEFAULT_METHOD: (LineCodeMatcher, {}),
        "bsif": (BsifMatcher, {"has_stability": False}),
        "bsif-stability": (BsifMatcher, {"has_stability": True}),
        "gabor-stability": (GaborMatcher, {"has_stability": True}),
        "simplenet": (NetworkMatcher, {"architecture": "simplenet"}),
        "vgg16": (NetworkMatcher, {"architecture": "vgg16"}),
    },
    # These match thermal faces against photos. Against other thermal faces there is only `ThermalMatcher`.
    Trait.FACE: {
        DEFAULT_METHOD: (CrossSpectralMatcher, {}),
        "pls": (BaselineMatcher, {"mapping": "none", "has_pls": True}),
        "dpm": (BaselineMatcher, {"mapping": "dpm", "has_pls": False}),
        "cpnn": (BaselineMatcher, {"mapping": "cpnn", "has_pls": False}),
        "pls-dpm": (BaselineMatcher, {"mapping": "dpm", "has_pls": True}),
        "pls-cpnn": (BaselineMatcher, {"mapping": "cpnn", "has_pls": True}),
        "cpdcnn": (CoupledMatcher, {}),
    },
}


def matcher_for(trait: Trait, method: str) -> Matcher[Any]:
    """Its options are its dataclass's fields, checked against their types."""
    name, _, listed = method.partition(":")
    if name not in METHODS[trait]:
        raise ThermoguiError(f"No {trait} method is called {name!r}. There are {', '.join(METHODS[trait])}.")
    kind, fixed = METHODS[trait][name]
    allowed = [field.name for field in fields(kind) if field.compare and field.name not in fixed]
    types, options = get_type_hints(kind, include_extras=True), {}
    for key, _, value in (option.partition("=") for option in listed.split(",") if option):
        if key not in allowed:
            raise ThermoguiError(f"{name} has no option {key!r}. It has {', '.join(allowed) or 'none'}.")
        try:
            options[key] = TypeAdapter(types[key]).validate_python(value)
        except ValidationError as error:
            raise ThermoguiError(f"{name}, option {key}: {explain(error)}.") from None
    matcher: Matcher[Any] = kind(**fixed, **options)
    return matcher


def trait_implied(methods: Iterable[str]) -> Trait:
    """Where the user has named no trait."""
    only_faces = METHODS[Trait.FACE].keys() - METHODS[Trait.PALM].keys()
    return Trait.FACE if any(method.partition(":")[0] in only_faces for method in methods) else Trait.PALM


def stored_as(trait: Trait, method: str) -> str:
    """The name under which a study keeps a method's model and threshold."""
    return method if trait is Trait.PALM else f"{trait}-{method}"


def table_rows(trait: Trait, veins: Path | None, *, with_networks: bool) -> list[str]:
    """The rows of that trait's paper's table, after our own. Two for palms need a folder of vein pictures."""
    networks = [name for name in METHODS[trait] if name in NETWORKS and with_networks]
    if trait is Trait.FACE:
        return [DEFAULT_METHOD, "pls", *networks]
    filters = ["", ":filters=study", *([f":filters={veins}"] if veins else [])]
    textures = [name + option for name in ("bsif", "bsif-stability") for option in filters]
    return [DEFAULT_METHOD, *textures, "gabor-stability", *networks]
