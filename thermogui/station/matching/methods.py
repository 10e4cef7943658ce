"""From a method's name, as NAME or NAME:OPTION=VALUE,OPTION=VALUE, to its matcher."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import DEFAULT_TRAIT, Trait
from thermogui.recognition.matcher import Matcher
from thermogui.station.samples.traits import TRAITS


def matcher_for(trait: Trait, method: str) -> Matcher[Any]:
    """Make a method's matcher. Its options are its dataclass's fields, checked against their types."""
    name, _, listed = method.partition(":")
    methods = TRAITS[trait].methods
    if name not in methods:
        raise ThermoguiError(f"No {trait} method is called {name!r}. There are {', '.join(methods)}.")
    kind, fixed = methods[name]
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
    """Return the trait that these methods belong to, for a user who has named none."""
    names = {method.partition(":")[0] for method in methods} - TRAITS[DEFAULT_TRAIT].methods.keys()
    return next((trait for trait in TRAITS if names & TRAITS[trait].methods.keys()), DEFAULT_TRAIT)


def model_name(trait: Trait, method: str) -> str:
    """Return the name under which a study keeps a method's model and threshold."""
    return method if trait is DEFAULT_TRAIT else f"{trait}-{method}"


def networks_of(trait: Trait) -> list[str]:
    return [name for name in TRAITS[trait].methods if matcher_for(trait, name).is_network]


def takes_veins(trait: Trait) -> bool:
    """Say whether a folder of vein pictures adds rows to the trait's table."""
    return TRAITS[trait].table_rows(Path()) != TRAITS[trait].table_rows(None)


def methods_meant(trait: Trait, names: list[str] | None, veins: Path | None) -> list[str]:
    """Spell out `all`. No names at all mean the paper's table without its networks."""
    rows = TRAITS[trait].table_rows(veins)
    if names is None:
        return rows
    meant = []
    for name in names:
        meant += rows + networks_of(trait) if name == "all" else [name]
    return meant
