"""The options that say what a command's frames show."""

from typing import Annotated

from typer import Option

from thermogui.core.frames import Surface, Trait

TraitChoice = Annotated[Trait, Option(help="What is recognised.")]
TraitIfNotImplied = Annotated[
    Trait | None, Option(help="What is recognised. [default: the method's, or palm]")
]
SurfaceChoice = Annotated[
    Surface | None, Option(help="What a hand shows. [default: as the file says, or palm]")
]
