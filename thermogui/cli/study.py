"""Commands about a study as a whole."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogui.cli import options
from thermogui.cli.output import emit, print_note, print_result
from thermogui.cli.progress import job_with_progress
from thermogui.core.frames import DEFAULT_TRAIT, Origin, Trait
from thermogui.core.words import counted
from thermogui.station.app.protocol_preview import consequences
from thermogui.station.enrolment import edits
from thermogui.station.experiments import crops
from thermogui.study import desk_log_table
from thermogui.study.catalogue import read_catalogue
from thermogui.study.copies import exports
from thermogui.study.folder import open_study
from thermogui.study.opening import adding_to, existing_study
from thermogui.study.protocol import SHIPPED, read_protocol

_NewFolder = Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")]
_Recode = Annotated[bool, Option("--recode", help="Give everyone a new code.")]
_Share = Annotated[
    list[str] | None, Option(metavar="KEY", help="An answer to include, beside the protocol's.")
]


def protocol(
    study: options.StudyPath,
    file: Annotated[str, Argument(metavar="PROTOCOL", help=f"A TOML file, or {' or '.join(SHIPPED)}.")],
    simulated: Annotated[
        bool, Option("--simulated", help="If the study is new, make it one to practise in.")
    ] = False,
) -> None:
    """Set what a study asks of each person."""
    chosen = read_protocol(file)
    known = existing_study(study, None)
    origin_if_new = Origin.SIMULATED if simulated else Origin.REAL
    origin = known.origin if known else origin_if_new
    with adding_to(study, origin, print_note) as opened:
        changes = consequences(read_catalogue(opened), opened.manifest.protocol, chosen)
        edits.use_protocol(opened, chosen)
    for line in changes:
        print_note(line)
    steps = "; ".join(str(step).lower() for step in chosen.steps(DEFAULT_TRAIT))
    print_result(
        f"{counted(chosen.visits, 'visit')}, each with {chosen.presentations} of: {steps}. "
        f"{counted(len(chosen.questions), 'question')}."
    )


def export(study: options.StudyPath, out: _NewFolder, recode: _Recode = False, share: _Share = None) -> None:
    """Copy a study without names, photos or the desk's log, and with only the answers that are shared."""
    with job_with_progress() as job:
        exported = exports.export_without_names(open_study(study), out, job, recode=recode, share=share or ())
    _print_exported(exported, out)


def export_crops(
    study: options.StudyPath,
    out: _NewFolder,
    trait: Annotated[
        Trait | None, Option(help="What to export. [default: palm, or face without any]")
    ] = None,
    kind: Annotated[
        crops.CropFormat, Option("--format", help="npy and tif hold degrees C, and png only contrast.")
    ] = crops.CropFormat.NPY,
    recode: _Recode = False,
    share: _Share = None,
) -> None:
    """Write the aligned palms or faces with a manifest, under the same rules as export."""
    with job_with_progress() as job:
        exported = crops.export_crops(
            open_study(study), out, job, trait=trait, kind=kind, recode=recode, share=share or ()
        )
    _print_exported(exported, out)


def _print_exported(exported: exports.Exported, out: Path) -> None:
    for problem in exported.problems:
        print_note(problem)
    for before, after in exported.codes.items():
        if before != after:
            print_result(f"{before} is {after} there.")
    print_result(f"Exported {counted(len(exported.codes), 'person')} to {out}.")
    if exported.withheld:
        print_result(f"Answers left out: {', '.join(exported.withheld)}. --share KEY includes one.")


def log(
    study: options.StudyPath,
    search: Annotated[
        str, Option(metavar="WORDS", help="Such as a code, a name, a date or an outcome.")
    ] = "",
    csv: Annotated[Path | None, Option(metavar="OUT.csv", help="Write it there.")] = None,
    json: options.Json = False,
) -> None:
    """Show the desk's decisions."""
    opened = open_study(study)
    entries = desk_log_table.search_log(opened, read_catalogue(opened), search)
    if csv:
        desk_log_table.export_log(csv, entries)
        say = print_note if json else print_result
        say(f"Saved {csv}.")
        return
    for entry in entries:
        cells = desk_log_table.readable_cells(entry)
        emit(json, entry.model_dump(mode="json"), "  ".join(cells))
