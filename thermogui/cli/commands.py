"""The table of commands. Only the one that runs is imported, so that it starts sooner."""

from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from thermogui.core.starting import without_collecting

COMMANDS = {
    "demo": ("simulate:demo", "Enrol and identify simulated people in the terminal."),
    "simulate": ("simulate:simulate", "Fill a study with simulated people."),
    "record": ("acquire:record", "Save a burst or a recording of whatever is in view."),
    "capture": ("acquire:capture", "Take a person's bursts, and enrol them."),
    "import": ("importing:import_", "Bring a folder of files into a study."),
    "inspect": ("inspect:inspect", "Describe files, and the palm or the face in them."),
    "identify": ("identify:identify", "Search a study for the person in some files."),
    "convert": ("convert:convert", "Write a file's frames in degrees C."),
    "measure": ("measure:measure", "Measure regions in every frame of some files."),
    "evaluate": ("experiments:evaluate", "Measure error rates on a study."),
    "train": ("experiments:train", "Fit a method on a study, and calibrate it there."),
    "stokes": ("polarimetry:stokes", "Compute S0, S1, S2, DoLP and AoLP from files."),
    "calibrate": ("polarimetry:calibrate", "Calibrate a polarimeter on two blackbodies."),
    "protocol": ("study:protocol", "Set what a study asks of each person."),
    "roster": ("people:roster", "List who is complete, and who is due back."),
    "consent": ("people:consent", "Record that consent was renewed or withdrawn."),
    "correct": ("people:correct", "Put a person's name or answers right."),
    "exclude": ("people:exclude", "Keep a burst on record, and stop it from counting."),
    "move": ("people:move", "Give a session or a burst to the right person."),
    "delete-burst": ("people:delete_burst", "Remove one burst for good."),
    "merge": ("people:merge", "Join two codes that are one person."),
    "erase": ("people:erase", "Remove a person for good."),
    "export-person": ("people:export_person", "Write everything that a study holds on one person."),
    "export": ("study:export", "Copy a study without names, photos or the desk's log."),
    "export-crops": ("study:export_crops", "Write the aligned palms or faces, with a manifest."),
    "log": ("study:log", "Show the desk's decisions."),
    "backup": ("safekeeping:backup", "Copy a study into one file, with checksums."),
    "restore": ("safekeeping:restore", "Make a study from a backup."),
    "check": ("safekeeping:check", "Verify every file of a study."),
    "weights": ("faces:weights", "Fetch the network that faces need, or say where it is."),
    "fit-locator": ("faces:fit_locator", "Refit the face locator's heads."),
    "doctor": ("doctor:doctor", "Say what is installed, what answers, and what to fix."),
}
"""By name: the module of `cli` with its function, and its line in `thermogui --help`."""


class OnDemand(TyperGroup):
    """A group that lists placeholders, and loads a command once it is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with without_collecting():  # Typer loads pydantic here
            return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            function, _ = COMMANDS[name]
            alone = typer.Typer(add_completion=False, rich_markup_mode=None)
            with without_collecting():
                alone.command(name)(resolve_name(f"thermogui.cli.{function}"))
            self.add_command(typer.main.get_command(alone))
        return super().resolve_command(ctx, args)
