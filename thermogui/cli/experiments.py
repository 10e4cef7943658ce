"""Commands that evaluate and train."""

from pathlib import Path
from typing import Annotated

from typer import Option

from thermogui.cli import options, result_lines
from thermogui.cli.output import emit, print_note, print_result
from thermogui.cli.progress import job_with_progress
from thermogui.cli.replacing import Overwrite, confirm_output
from thermogui.cli.trait_options import TraitIfNotImplied
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.evaluation.settings import MAX_SEED, MAX_SPLITS
from thermogui.recognition.trait import DEFAULT_METHOD
from thermogui.station.experiments.desk_evaluation import evaluate_desk
from thermogui.station.experiments.evaluation import evaluate_study
from thermogui.station.experiments.outputs import Output, save_output
from thermogui.station.experiments.plan import EvaluationPlan, plan_to_repeat
from thermogui.station.experiments.pretraining import Stages
from thermogui.station.experiments.training import save_method, train_method
from thermogui.station.matching.methods import methods_meant, trait_implied
from thermogui.station.samples.traits import TRAITS
from thermogui.study.folder import Study, open_study
from thermogui.study.models import model_files

_METHODS = "; ".join(f"for {trait}s {', '.join(TRAITS[trait].methods)}" for trait in TRAITS)
_NAMES = f"{_METHODS}; or your own as FILE.py:NAME. Options go as NAME:KEY=VALUE,KEY=VALUE"
VisibleStudy = Annotated[Path | None, Option(metavar="STUDY", help="Photos for stage one of cpdcnn.")]
ThermalStudy = Annotated[Path | None, Option(metavar="STUDY", help="Photos and thermal faces for stage two.")]
Seed = Annotated[int, Option(min=0, max=MAX_SEED, help="The same seed gives the same result.")]


def evaluate(
    study: options.StudyPath,
    trait: TraitIfNotImplied = None,
    method: Annotated[
        list[str] | None, Option(metavar="NAME", help=f"{_NAMES}. Or all. [default: all but the networks]")
    ] = None,
    desk: Annotated[bool, Option("--desk", help="Play whole turns through the desk's own decision.")] = False,
    fpir: options.Fpir = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="KEY",
            help="Split the errors by an answer, side, temperature or elapsed; or as age:30,50.",
        ),
    ] = None,
    subset: Annotated[
        str, Option(metavar="TESTS", help="Use only such bursts, as in 'sex=female age>=30'.")
    ] = "",
    per_person: Annotated[bool, Option("--per-person", help="Print each person's errors.")] = False,
    paired: Annotated[bool, Option("--paired", help="Test each method against the first.")] = False,
    import_scores: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Scores from elsewhere: a table of pairs, or an .npz matrix."),
    ] = None,
    rerun: Annotated[
        Path | None, Option(metavar="REPORT", help="Use the settings of a report, or of a settings.json.")
    ] = None,
    veins: Annotated[
        Path | None, Option(metavar="FOLDER", help="Vein pictures, to evaluate as well.")
    ] = None,
    splits: Annotated[
        int | None, Option(min=1, max=MAX_SPLITS, help="[default: 10, and 1 for a network]")
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, max=MAX_SEED, help="The same seed gives the same result. [default: 0]")
    ] = None,
    single_frame: Annotated[
        bool, Option("--single-frame", help="One frame of each burst, not their mean.")
    ] = False,
    train_people: Annotated[
        int | None, Option(min=0, help="Faces to train on in a split. [default: 25 in 60]")
    ] = None,
    visible_study: VisibleStudy = None,
    thermal_study: ThermalStudy = None,
    report: Annotated[Path | None, Option(metavar="OUT.html", help="Write a self-contained report.")] = None,
    paper: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write every figure and table, and a methods section.")
    ] = None,
    table: Annotated[Path | None, Option(metavar="OUT.csv|OUT.tex", help="Write the main table.")] = None,
    scores: Annotated[Path | None, Option(metavar="OUT.csv", help="Write every score.")] = None,
    bob_scores: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write every score for Idiap's Bob.")
    ] = None,
    save_splits: Annotated[
        Path | None, Option(metavar="OUT.csv", help="Write which bursts enrol and which probe.")
    ] = None,
    overwrite: Overwrite = False,
    json: options.Json = False,
) -> None:
    """Measure error rates on a study, as in the papers' tables, or with --desk at the desk."""
    asked = {
        Output.REPORT: report,
        Output.PAPER: paper,
        Output.TABLE: table,
        Output.SCORES: scores,
        Output.BOB_SCORES: bob_scores,
        Output.SPLITS: save_splits,
    }
    outputs = {output: path for output, path in asked.items() if path}
    stages = _stages(visible_study, thermal_study)
    is_shaped = any((subset, veins, splits, single_frame, train_people is not None))
    if desk:
        if (
            is_shaped
            or any((stages, outputs, import_scores, rerun, per_person, paired))
            or len(method or ()) > 1
        ):
            raise ThermoguiError(
                "--desk goes only with --fpir, --trait, one --method, --by, --seed and --json."
            )
        _evaluate_desk(
            open_study(study), trait, method[0] if method else None, fpir, seed or 0, by or [], json
        )
        return
    if fpir is not None:
        raise ThermoguiError("--fpir goes with --desk.")
    if rerun and (is_shaped or by or trait or seed is not None):
        raise ThermoguiError(
            "--rerun takes its settings from the report. Add only outputs, and your own methods and files."
        )
    _require_places(outputs, [*(import_scores or ()), *filter(None, [rerun])], overwrite)
    if rerun:
        plan = plan_to_repeat(rerun, method or (), import_scores or (), stages)
    else:
        trait = trait or trait_implied(method or ())
        methods = methods_meant(trait, method or ([DEFAULT_METHOD] if import_scores else None), veins)
        plan = EvaluationPlan(
            methods,
            splits=splits,
            seed=seed or 0,
            single_frame=single_frame,
            trait=trait,
            stages=stages,
            training_people=train_people,
            subset=subset,
            by=by or (),
            imported=import_scores or (),
        )
    if paired and len(set(plan.methods)) < 2 and not plan.imported:
        raise ThermoguiError("--paired needs two methods.")
    with job_with_progress() as job:
        evaluation = result_lines.print_as_they_finish(evaluate_study(open_study(study), plan, job), json)
        for output, path in outputs.items():
            save_output(evaluation, output, path, job, may_replace=True)
    result_lines.print_groups(evaluation, json)
    if per_person:
        result_lines.print_people(evaluation, json)
    if paired:
        result_lines.print_paired(evaluation, json)


def train(
    study: options.StudyPath,
    method: Annotated[str, Option(metavar="NAME", help=f"{_NAMES}.")],
    trait: TraitIfNotImplied = None,
    seed: Seed = 0,
    use: Annotated[bool, Option("--use", help="Make it the desk's method.")] = False,
    visible_study: VisibleStudy = None,
    thermal_study: ThermalStudy = None,
) -> None:
    """Fit a method on a study, and calibrate it there. It resumes if it was interrupted."""
    opened = Study(study)
    with opened.writing(), job_with_progress() as job:
        trait = trait or trait_implied([method])
        stages = _stages(visible_study, thermal_study)
        trained = train_method(opened, trait, method, job, seed=seed, use_at_desk=use, stages=stages)
        lines = save_method(opened, trained)
    for line in lines:
        print_result(line)


def _evaluate_desk(
    study: Study,
    trait: Trait | None,
    method: str | None,
    fpir: float | None,
    seed: int,
    by: list[str],
    json: bool,
) -> None:
    rate = study.manifest.desk.chosen_fpir(fpir)
    trait = trait or (trait_implied([method]) if method else None)
    if trained := [path.name for path in model_files(study.root)]:
        print_note(
            f"The desk's {', '.join(trained)} came from these same people, which flatters the figures."
        )
    is_told = False
    with job_with_progress() as job:
        for result in evaluate_desk(study, job, rate, trait=trait, method=method, seed=seed, by=by):
            if result.is_only_ranked and not is_told:
                print_note("A method has no calibration, and so names nobody. `thermogui train` makes one.")
                is_told = True
            emit(json, result.facts | {"origin": study.origin}, f"{study.origin.capitalize()}, {result}")


def _stages(visible: Path | None, thermal: Path | None) -> Stages:
    return {stage: root for stage, root in {"visible": visible, "thermal": thermal}.items() if root}


def _require_places(outputs: dict[Output, Path], inputs: list[Path], overwrite: bool) -> None:
    """Check the outputs before the work starts, so that none is wasted."""
    for output, path in outputs.items():
        output.require_name(path)
        others = [*inputs, *(other for kind, other in outputs.items() if kind is not output)]
        if any(other.resolve().is_relative_to(path.resolve()) for other in others):
            raise ThermoguiError(
                f"{path}: is named twice, or holds another output. Give each a place of its own."
            )
        if output.suffixes:
            confirm_output(path, overwrite)
