"""From a method, as NAME or FILE.py:NAME and then :OPTION=VALUE,OPTION=VALUE, to its matcher."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import DEFAULT_TRAIT, Trait
from thermogui.core.jobs import Job
from thermogui.learning.availability import NoTorchError, provide_torch
from thermogui.recognition.matcher import Matcher
from thermogui.recognition.trait import DEFAULT_METHOD
from thermogui.station.matching.own import code, trust
from thermogui.station.matching.own.code import Address, OwnCode
from thermogui.station.matching.own.matcher import OwnMatcher
from thermogui.station.samples.traits import TRAITS
from thermogui.study.folder import Study

THERMAL, PHOTOS = "thermal", "photos"
"""The names of the galleries."""
Method = str | OwnCode
"""As the user names it, or their own object."""
_Method = TypeVar("_Method", bound=Method)


def matcher_for(trait: Trait, method: Method) -> Matcher[Any]:
    """Make a method's matcher. That runs a user's own code, so the user must have named the method."""
    if isinstance(method, OwnCode):
        return OwnMatcher(method)
    if is_built_in(trait, method):
        return _built_in(trait, method)
    address = Address.of(method)
    if not (address.file or address.name in code.installed().names):
        known = ", ".join([*TRAITS[trait].methods, *installed_methods(trait)])
        raise ThermoguiError(
            f"No {trait} method is called {address.name!r}. There are {known}, and your own as FILE.py:NAME."
        )
    return OwnMatcher(code.load(address))


def is_built_in(trait: Trait, method: Method) -> bool:
    return isinstance(method, str) and method.partition(":")[0] in TRAITS[trait].methods


def installed_methods(trait: Trait) -> list[str]:
    return sorted(code.installed().names - TRAITS[trait].methods.keys())


def label_of(trait: Trait, method: Method) -> str:
    """Return what results call a method."""
    if isinstance(method, OwnCode):
        return method.label
    return method if is_built_in(trait, method) else Address.of(method).label


def in_full(trait: Trait, method: Method) -> str:
    """Return a method as a study stores it."""
    if isinstance(method, OwnCode):
        return method.label
    return method if is_built_in(trait, method) else Address.of(method).in_full


def desk_method(study: Study, trait: Trait) -> tuple[str, str | None]:
    """Return the study's method. If it is code that may not run here, return the default, and why."""
    method = study.manifest.recognition.method_for(trait)
    if is_built_in(trait, method) or trust.is_allowed(study, method):
        return method, None
    return DEFAULT_METHOD, (
        f"The study's method, {method[-200:]}, is code that you have not named here, or that has changed. "
        "The default method is used, until you train that one for the desk."
    )


def seeks_photos(trait: Trait, method: Method) -> bool:
    """Say whether a method searches photos at the desk. A user's own searches the bursts."""
    return TRAITS[trait].takes_photos and is_built_in(trait, method)


def remembers_people(matcher: Matcher[Any]) -> bool:
    """Say whether a matcher may score those whom it was fitted on otherwise than strangers."""
    return matcher.is_network or (isinstance(matcher, OwnMatcher) and matcher.learns)


def parameters_of(matcher: Matcher[Any]) -> dict[str, object]:
    """Return a matcher's options, with those that were left at their defaults."""
    if isinstance(matcher, OwnMatcher):
        return matcher.code.parameters
    if not is_dataclass(matcher):
        return {}
    return {field.name: getattr(matcher, field.name) for field in fields(matcher) if field.compare}


def _built_in(trait: Trait, method: str) -> Matcher[Any]:
    """Make one of ours. Its options are its dataclass's fields, checked against their types."""
    name, _, listed = method.partition(":")
    kind, fixed = TRAITS[trait].methods[name]
    allowed: dict[str, Any] = {
        field.name: field.type for field in fields(kind) if field.compare and field.name not in fixed
    }
    options: dict[str, object] = {}
    for key, _, value in (option.partition("=") for option in listed.split(",") if option):
        if key not in allowed:
            raise ThermoguiError(f"{name} has no option {key!r}. It has {', '.join(allowed) or 'none'}.")
        try:
            options[key] = TypeAdapter(allowed[key]).validate_python(value)
        except ValidationError as error:
            raise ThermoguiError(f"{name}, option {key}: {explain(error)}.") from None
    matcher: Matcher[Any] = kind(**fixed, **options)
    return matcher


def trait_implied(methods: Iterable[Method]) -> Trait:
    """Return the trait that these methods belong to, for a user who has named none."""
    others = [method for method in methods if not is_built_in(DEFAULT_TRAIT, method)]
    return next((trait for trait in TRAITS if any(is_built_in(trait, one) for one in others)), DEFAULT_TRAIT)


def model_name(trait: Trait, method: Method) -> str:
    """Return the name under which a study keeps a method's model and threshold."""
    name = in_full(trait, method)
    if name != THERMAL and not is_built_in(trait, method):
        name = f"own:{name}"  # as an option, which enters a file's name only as a hash
    return name if trait is DEFAULT_TRAIT else f"{trait}-{name}"


def networks_of(trait: Trait) -> list[str]:
    """List the networks, also where PyTorch is not installed."""

    def is_network(name: str) -> bool:
        try:
            return matcher_for(trait, name).is_network
        except NoTorchError:
            return True

    return list(filter(is_network, TRAITS[trait].methods))


def provide_for(trait: Trait, methods: Iterable[Method], job: Job) -> None:
    """Install PyTorch, if one of these methods is the first to need it."""
    names = [method.partition(":")[0] for method in methods if isinstance(method, str)]
    if network := next((name for name in networks_of(trait) if name in names), None):
        provide_torch(network, job)


def takes_veins(trait: Trait) -> bool:
    """Say whether a folder of vein pictures adds rows to the trait's table."""
    return TRAITS[trait].table_rows(Path()) != TRAITS[trait].table_rows(None)


def methods_meant(trait: Trait, names: Sequence[_Method] | None, veins: Path | None) -> list[str | _Method]:
    """Spell out `all`. No names at all mean the paper's table without its networks."""
    rows = TRAITS[trait].table_rows(veins)
    if names is None:
        return [*rows]
    meant: list[str | _Method] = []
    for name in names:
        meant += [*rows, *networks_of(trait)] if name == "all" else [name]
    return meant
