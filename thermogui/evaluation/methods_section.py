"""A paper's methods section, from what an evaluation recorded."""

from collections import Counter

from thermogui.core.words import counted
from thermogui.evaluation.resampling import FEW_ERRORS, FEW_PEOPLE, RESAMPLES
from thermogui.evaluation.results import Evaluation, Result
from thermogui.evaluation.scenarios import ENROLLED_SHARE, PHOTO, PhotoScenario, Scenario, people_of

_AMONG_BURSTS = (
    "A scenario such as S1-S2 enrols from each person's first session and probes with their second. Each "
    "split drew {share:.0f} % of the bursts of a {part} in an enrolling session, rounded down but at least "
    "one, fitted the method on those alone, and probed with every burst of the probing session that was not "
    "enrolled. A {part} scored as its best enrolled burst. Impostors were other people's {others}."
)
_AGAINST_PHOTOS = (
    "Against photos, each split trained on {} people, and sought the thermal faces of {} others among those "
    "people's neutral photos."
)
_RATES = (
    f"Rates are means over the splits. Their 95 % intervals are percentiles of {RESAMPLES} resamplings of "
    f"the people, widened to Wilson's interval where a split has fewer than {FEW_ERRORS} errors or fewer "
    f"than {FEW_PEOPLE} people probed. A rate at a false match rate is given only where one false match in a "
    "split is no more than that rate. Bursts that failed the quality check count only as failures to acquire."
)
_TESTS = (
    "Methods were compared by a two-sided t test of their difference on the same splits, with the standard "
    "error from the same resamplings, and without correction for multiple tests."
)
_GROUPS = (
    "Groups are of probes, each against the whole gallery. Their FNMR and FMR are at the threshold of the "
    "equal error rate of all probes."
)


def methods_section(evaluation: Evaluation) -> dict[str, str]:
    """Return its paragraphs, by their headings."""
    settings, facts = evaluation.settings, evaluation.facts
    frames = (
        "One frame of each burst was used"
        if settings.single_frame
        else "Each burst was registered and averaged"
    )
    subset = f" The subset was {settings.subset}." if settings.subset.strip() else ""
    statistics = [
        _RATES,
        _TESTS if len(evaluation.methods) > 1 else "",
        _GROUPS if evaluation.covariates else "",
    ]
    return {
        "Participants": _participants(evaluation),
        "Acquisition": f"Cameras: {'; '.join(facts.cameras)}. {frames}.",
        "Exclusions": f"Left out: {'; '.join(facts.exclusions) or 'nothing'}.{subset}",
        "Protocol": _protocol(evaluation),
        "Matchers": " ".join(_matcher(evaluation, method) for method in evaluation.methods),
        "Statistics": " ".join(filter(None, statistics)),
        "Software": f"thermogui {settings.version}, seed {settings.seed}, data checksum {settings.data}.",
    }


def _participants(evaluation: Evaluation) -> str:
    bursts = [item for item in evaluation.items if item.session != PHOTO]
    people, photos = len(people_of(evaluation.items)), len(evaluation.items) - len(bursts)
    text = f"{counted(people, f'{evaluation.origin} person')} gave {counted(len(bursts), 'burst')}"
    text += f" and {counted(photos, 'photo')}." if photos else "."
    attended = Counter(session for session, _ in {(item.session, item.subject) for item in bursts})
    by_session = (f"{counted(attended[number], 'person')} in S{number}" for number in sorted(attended))
    text += f" By session: {', '.join(by_session)}."
    if dates := [item.taken_at.date() for item in bursts if item.taken_at]:
        text += f" The bursts date from {min(dates)} to {max(dates)}."
    return " ".join([text, *(f"{phrase}." for phrase in evaluation.facts.participants)])


def _protocol(evaluation: Evaluation) -> str:
    sentences = [f"People showed the {evaluation.trait.in_words(evaluation.surface)}."]
    if evaluation.burst_scenarios:
        part, others = ("hand", "hands of the same side") if evaluation.trait.has_sides else ("face", "faces")
        sentences.append(_AMONG_BURSTS.format(share=100 * ENROLLED_SHARE, part=part, others=others))
    if first := next((one for one in evaluation.splits if isinstance(one.scenario, PhotoScenario)), None):
        trained = {evaluation.items[index].subject for index in first.training}
        sentences.append(_AGAINST_PHOTOS.format(len(trained), len(first.gallery)))
    return " ".join(sentences)


def _matcher(evaluation: Evaluation, method: str) -> str:
    results = [result for result in evaluation.results if result.method == method]
    splits, seed = max(len(result.trials) for result in results), evaluation.settings.seed
    drawn = (
        f"1 split, with seed {seed}"
        if splits == 1
        else f"{splits} splits, with seeds {seed} to {seed + splits - 1}"
    )
    remarks = dict.fromkeys(result.run_notes for result in results)
    phrases = [drawn, evaluation.facts.parameters.get(method, ""), *remarks, _chosen(results)]
    return f"{method}: {'; '.join(filter(None, phrases))}."


def _chosen(results: list[Result]) -> str:
    """Say what the fittings chose. Scenarios that enrol alike share each split's fitting."""
    fittings: dict[object, str] = {}
    for result in results:
        case = result.scenario
        fitted_on = case.enrolled if isinstance(case, Scenario) else case.is_polar
        fittings |= {(fitted_on, number): trial.chosen for number, trial in enumerate(result.trials)}
    counts = Counter(filter(None, fittings.values())).most_common()
    listed = ", ".join(f"{what} ({count} of {len(fittings)} fittings)" for what, count in counts)
    return f"it used {listed}" if counts else ""
