"""The command that asks who is in some files."""

from typing import Annotated

from typer import Exit, Option

from thermogui.cli import options
from thermogui.cli.output import emit, print_error, print_note
from thermogui.cli.progress import job_with_progress
from thermogui.cli.trait_options import TraitIfNotImplied
from thermogui.core.errors import ThermoguiError, errors_naming, explain
from thermogui.core.frames import Trait
from thermogui.core.rejection import Rejection
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.recognition.decision import Candidate, Decision
from thermogui.recognition.query import SearchQuery
from thermogui.station.matching.methods import PHOTOS, THERMAL, trait_implied
from thermogui.station.matching.together import FileTurn, load_for_turns
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import open_study


def identify(
    study: options.StudyPath,
    files: options.Files,
    trait: TraitIfNotImplied = None,
    together: Annotated[
        bool, Option("--together", help="Take all the files, hands and faces, as one person's turn.")
    ] = False,
    fpir: options.Fpir = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="One of ours, or FILE.py:NAME. [default: the desk's]")
    ] = None,
    claim: Annotated[str | None, Option(metavar="CODE", help="Verify that it is this person.")] = None,
    burst: options.BurstNumber = None,
    unit: options.UnitChoice = None,
    scale: options.Scale = None,
    contrast: options.Contrast = False,
    false_colour: options.FalseColour = False,
    taken_with: options.TakenWith = None,
    frame_axis: options.FrameAxisChoice = None,
    json: options.Json = False,
) -> None:
    """Search a study for the person in each file, or with --together in all of them."""
    read_options = ReadOptions(
        unit, scale, takes_colour=false_colour, camera=taken_with, is_contrast=contrast, frame_axis=frame_axis
    )
    opened = open_study(study)
    query = SearchQuery(opened.manifest.desk.chosen_fpir(fpir), claim)
    if claim:
        opened.require_subject(claim)
    trait = trait if together else trait or trait_implied([method or ""])
    catalogue = read_catalogue(opened)
    with job_with_progress() as job:
        recogniser, problems = load_for_turns(opened, catalogue, job, trait, method)
    for problem in problems:
        print_note(f"Left out of the search: {problem}")
    if not recogniser.subjects():
        by = f" by {trait}" if trait else ""
        print_note(f"Nobody is enrolled in {study}{by}, with consent that still holds.")

    turn = FileTurn(recogniser, query)
    read: list[str] = []
    notes: list[str] = []
    for path in files:
        turn = turn if together else FileTurn(recogniser, query)
        try:
            recording = open_recording(path, read_options)
            sequences = recording.sequences if together and not burst else [recording.sequence(burst)]
            with errors_naming(path):
                rejection = turn.add(sequences)
        except (ThermoguiError, OSError) as error:  # a bad file fails the command, but the rest go on
            print_error(explain(error))
            continue
        said = [f"{path}: {note}." for note in recording.notes]
        said += [f"{path}: not used. {rejection.advice}"] if rejection and together else []
        for note in said:
            print_note(note)
        read.append(str(path))
        notes += said
        if not together:
            decision = turn.decide().ended()
            keys = {"file": str(path), **_keys(decision), "notes": recording.notes}
            emit(json, keys, f"{path}: {in_words(decision)}")
            if decision.rejection is Rejection.NO_HAND and Trait.FACE in catalogue.enrolled_traits:
                print_note(f"{path}: if it shows a face, give --trait face or --together.")
    if together and read:
        decision = turn.decide()
        wanted = str(decision.next) if decision.next else None
        emit(json, {"files": read, **_keys(decision), "next": wanted, "notes": notes}, in_words(decision))
    if len(read) < len(files):
        raise Exit(1)


def in_words(decision: Decision) -> str:
    if decision.rejection:
        return f"rejected. {decision.rejection.advice}"
    outcome = f"match: {decision.subject}" if decision.subject else decision.outcome.replace("_", " ")
    if decision.is_contradictory:
        outcome += ", since these seem to be different people"
    if wanted := decision.next:
        outcome += f"; next, the {wanted}{' hand' if wanted.side else ''}"
    listed = decision.candidates[:3]
    if decision.in_question and decision.in_question not in listed:
        listed = *listed, decision.in_question
    if not listed:
        return outcome
    ranked = ", ".join(
        f"{one.subject} {one.score:#.3g}{' by photo' if decision.is_by_photo(one.subject) else ''}"
        for one in listed
    )
    threshold = "no threshold yet" if decision.threshold is None else f"threshold {decision.threshold:#.3g}"
    return f"{outcome} ({threshold}; {ranked})"


def _keys(decision: Decision) -> dict[str, object]:
    def listed(candidates: list[Candidate]) -> list[dict[str, object]]:
        return [{"subject": one.subject, "score": round(one.score, 3)} for one in candidates]

    candidates = list(decision.candidates)
    is_by_photo = bool(candidates) and decision.is_by_photo(candidates[0].subject)
    others = [one for one in candidates if decision.is_by_photo(one.subject) != is_by_photo]
    return {
        "outcome": decision.outcome,
        "subject": decision.subject,
        "candidates": listed(candidates),
        "score": round(decision.in_question.score, 3) if decision.in_question else None,
        "odds": None if decision.odds is None else float(f"{decision.odds:.4g}"),
        "against": PHOTOS if is_by_photo else THERMAL,
        "other_candidates": listed(others),
        "threshold": None if decision.threshold is None else round(decision.threshold, 3),
        "threshold_basis": decision.basis,
        "reasons": decision.reasons,
    }
