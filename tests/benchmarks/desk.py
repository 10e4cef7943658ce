"""Whole turns at the desk: who is named, and how many strangers are against how many were promised.

The simulated people are slow to make, and so are kept in a folder. docs/figures.md says who was in view
when the built-in calibrations were set.
"""

import pickle
from dataclasses import replace
from pathlib import Path

from tests.benchmarks.stand import Stand, presented
from tests.face.real_faces import as_strangers, at_an_unnamed_camera, later_shots, shots_in, stand_of, visit
from tests.support import ROOT, SHARED
from thermogui.cli.main import run
from thermogui.core.false_alarms import upper_bound
from thermogui.core.frames import Side, Trait
from thermogui.core.jobs import Job
from thermogui.evaluation.turns import DeskResult
from thermogui.face.cross_spectral import CrossSpectralMatcher
from thermogui.simulator.faces.scene import Sitting
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation
from thermogui.station.experiments.desk_evaluation import evaluate_desk
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import Catalogue, read_catalogue
from thermogui.study.folder import Study

FOLDER = ROOT / ".benchmarks" / "desk"
STUDIES = {"both": "--trait both --subjects 70 --seed 911", "faces": "--trait face --subjects 60 --seed 912"}
RATES = 0.3, 0.1, 0.03, 0.01
_STRANGERS, _BATCH = 1400, 50
_SHOWN = {"one hand": slice(2, 4), "both hands": slice(2, 6), "face": slice(2), "everything": slice(None)}


def counted(decisions):
    return f"{sum(decision.subject is not None for decision in decisions)}/{len(decisions)}"


def real_row(title, stand, turns):
    mated = [(person, stand.turn(shown)) for person, shown in turns if person in stand.people]
    result = DeskResult(title, "", 0.01, mated, as_strangers(stand, turns, 99))
    first = sum(decision.candidates[0].subject == person for person, decision in mated if decision.candidates)
    named = f"named {result.named} and first {first} of {len(mated)}, {result.misnamed} wrongly"
    print(f"{title}: {named}; Cllr {result.cllr:.2f}")
    sizes = (f"{size}: {counted(as_strangers(stand, turns, size))}" for size in (1, 2, 3, 5, 10, 99))
    print(f"  strangers named, by the gallery's size: {', '.join(sizes)}")
    rates = (f"{rate}: {counted(as_strangers(stand, turns, 99, fpir=rate))}" for rate in RATES)
    print(f"  by the FPIR that was set: {', '.join(rates)}", flush=True)


def real(data):
    for enrolled, probed in ((1, 2), (2, 1)):
        stand = stand_of(visit(data, enrolled))
        for title, shown in (("face", slice(1)), ("hand", slice(1, 2)), ("face and hand", slice(None))):
            turns = [(person, own[shown]) for person, own in visit(data, probed).items() if own[shown]]
            real_row(f"Real, visit {probed} against visit {enrolled}, {title}", stand, turns)
    t360, flir_one = (shots_in(data / "faces" / camera) for camera in ("t360", "flir-one"))
    real_row("Real, t360", stand_of(t360, slice(1)), later_shots(t360))
    real_row("Real, flir-one", stand_of(flir_one, slice(1)), later_shots(flir_one))
    real_row("Real, flir-one against t360", stand_of(t360), later_shots(flir_one, 0))
    real_row("Real, t360 against flir-one", stand_of(flir_one), later_shots(t360, 0))
    print(f"Real, strangers named at an unnamed camera: {counted(at_an_unnamed_camera(data, t360))}")


def study_of(name):
    if not (root := FOLDER / name).exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        assert run(["simulate", f"{root}-partial", *STUDIES[name].split()]) == 0
        Path(f"{root}-partial").rename(root)
    return Study(root)


def stranger(number):
    """Their face twice, then each hand twice, in single frames."""
    name, later = f"caller-{number}", Visit(14, 2, Drift.PAPER)
    sittings = (Sitting(name, later, n, is_speaking=bool(n)) for n in range(2))
    hands = (Presentation(name, side, later, n) for side in Side for n in range(2))
    faces = [presented(render_burst(one, 1), Trait.FACE, CrossSpectralMatcher()) for one in sittings]
    return faces + [presented(render_burst(one, 1), Trait.PALM) for one in hands]


def strangers():
    for start in range(0, _STRANGERS, _BATCH):
        if not (path := FOLDER / f"strangers-{start}.pickle").exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(list(map(stranger, range(start, start + _BATCH)))))
        yield from pickle.loads(path.read_bytes())


def stand_for(study, sessions_of):
    people = read_catalogue(study).people
    kept = {
        code: replace(person, sessions={name: person.sessions[name] for name in sessions_of(number)})
        for number, (code, person) in enumerate(people.items())
    }
    recogniser = Recogniser(study)
    for trait in Catalogue(kept).enrolled_traits:
        recogniser.load(trait, None, Job(), Catalogue(kept))
    return Stand(recogniser=recogniser), list(people)


def false_alarms(title, stand, passers, without=(), rates=(0.01,)):
    for rate in rates:
        decisions = [stand.turn(shown, fpir=rate, without=without) for shown in passers]
        named, turns = sum(one.subject is not None for one in decisions), [len(one.turn) for one in decisions]
        bound, mean = upper_bound(named, len(decisions)), sum(turns) / len(turns)
        print(
            f"  {title}, FPIR {rate}: {counted(decisions)} (below {bound:.2%}), {mean:.1f} presentations",
            flush=True,
        )


def simulated():
    for name in STUDIES:
        for result in evaluate_desk(study_of(name), Job(), 0.01):
            print(f"Simulated, {name}, {result} Cllr {result.cllr:.2f}", flush=True)
    passers = list(strangers())
    print("Simulated strangers, against the first visits:")
    stand, people = stand_for(study_of("both"), lambda _: ["visit1"])
    for shown, which in _SHOWN.items():
        false_alarms(f"{shown}, 70 people", stand, [own[which] for own in passers], rates=RATES)
    for size in (1, 2, 5, 20):
        false_alarms(f"everything, {size} people", stand, passers, people[size:])
    stand, people = stand_for(study_of("faces"), lambda number: ["visit1"] * (number < 25))
    faces = [own[:2] for own in passers]
    false_alarms("25 pairs and 35 photos", stand, faces, rates=RATES)
    false_alarms("25 pairs and 2 photos", stand, faces, people[27:])
    for pairs in (0, 5):
        stand, _ = stand_for(study_of("faces"), lambda number, pairs=pairs: ["visit1"] * (number < pairs))
        false_alarms(f"{pairs} pairs and {60 - pairs} photos", stand, faces)


def main():
    if (SHARED / "data").is_dir():
        real(SHARED / "data")
    else:
        print("Real people: skipped, as they need ../shared/data.")
    simulated()


if __name__ == "__main__":
    main()
