"""A user's own matcher."""

import json
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from tests.own_matchers import Lines, Projected
from tests.study.people import palm_c
from thermogui import api
from thermogui.core.errors import CancelledError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.station.experiments.evaluation import evaluate_study
from thermogui.station.experiments.plan import EvaluationPlan
from thermogui.station.matching.own import code
from thermogui.station.matching.own.matcher import OwnMatcher
from thermogui.station.matching.own.parameters import keywords_in
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

QUICK = "--splits", 2, "--json"
PROBE = "subjects/sim99-003/visit1.h5"


def has_run(own_file):
    """Say whether the file was run since this was last asked."""
    ran = (mark := own_file.with_name("ran")).exists()
    mark.unlink(missing_ok=True)
    return ran


def test_a_file_an_object_and_an_entry_point_give_the_same_rows(thermogui, answered, own_file, monkeypatch):
    (package := own_file.with_name("lines-1.dist-info")).mkdir()
    (package / "METADATA").write_text("Name: lines\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[thermogui.matchers]\ntheirs = tests.own_matchers:Lines\n")
    monkeypatch.syspath_prepend(own_file.parent)
    monkeypatch.setattr(code, "installed", code.installed.__wrapped__)
    methods = "--method", f"{own_file}:Lines:sigma=3", "--method", "theirs:sigma=3"
    records = thermogui.ok("evaluate", answered, *methods, *QUICK).records
    assert [one["method"] for one in records] == ["own.py:Lines:sigma=3"] * 4 + ["theirs:sigma=3"] * 4
    objects = api.open_study(answered).evaluate(Lines(3), Lines(1), splits=2)
    assert objects.methods == ["Lines", "Lines (2)"]
    eers = [one["eer"] for one in (*records, *objects)]
    assert eers[:4] == eers[4:8] == eers[8:12] != eers[12:]
    assert eers[0] < 0.2


def test_fit_sees_only_the_gallery_is_seeded_and_prints_beside_the_answers(thermogui, answered, own_file):
    first, again = (
        thermogui.ok("evaluate", answered, "--method", f"{own_file}:Projected", *QUICK) for _ in "12"
    )
    assert first.records == again.records
    assert "fitting" in first.err
    fitted = []

    class Watched(Lines):
        def fit(self, samples, labels):
            self.seen = {sample.crop.tobytes() for sample in samples}
            fitted.append((len(samples), len(set(labels))))

        def template(self, sample):
            return sample.crop.tobytes() in self.seen

        def score(self, probe, reference):
            assert (probe, reference) == (False, True)
            return 0

    rows = api.open_study(answered).evaluate(Watched(), splits=1).rows()
    assert fitted == [(16, 16), (32, 16)]
    assert {(row["eer"], row["rank1"]) for row in rows} == {(0.5, 0)}


def test_its_faults_are_its_own(thermogui, answered, own_file):
    line = own_file.read_text().splitlines().index("        return 1 / 0") + 1
    (broken := own_file.with_name("broken.py")).write_text("class Mine(:\n")
    causes = {
        f"{own_file}:Dividing": f"Dividing failed in score(probe, reference), at line {line} of own.py",
        f"{own_file}:Careless": "gave nan as a score, and not a finite number. The crop is NaN off the skin",
        f"{own_file}:Leaving": "failed in template(sample)",
        f"{own_file}:Greedy": "needs_picture = True",
        f"{own_file}:Half": "it has no score(probe, reference)",
        f"{own_file}:Lines:width=1": "failed as it was made. TypeError",
        f"{own_file}:Other": "has no class 'Other'. Its matchers: Lines, Projected",
        f"{own_file}": "name its class too",
        f"{broken}:Mine": "failed as it was loaded. SyntaxError",
        "nowhere.py:Mine": "nowhere.py: no such file",
    }
    for method, cause in causes.items():
        result = thermogui("evaluate", answered, "--method", method, *QUICK)
        assert result.failed_with(cause), result.err
        assert "fault in thermogui" not in result.err
    with pytest.raises(api.MethodError) as caught:
        api.open_study(answered).evaluate(f"{own_file}:Dividing")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_it_serves_the_desk_only_where_it_was_named(thermogui, answered, own_file, tmp_path, monkeypatch):
    def identified(study):
        result = thermogui.ok("identify", study, answered / PROBE, "--json")
        [found] = result.records
        assert found["subject"] == "sim99-003"
        is_warned = "is code that you have not named here" in result.err
        return found["threshold_basis"].startswith("Calibrated here"), has_run(own_file), is_warned

    monkeypatch.chdir(tmp_path)
    [found] = thermogui.ok(
        "identify", answered, answered / PROBE, "--method", "own.py:Lines", "--json"
    ).records
    assert (found["outcome"], found["candidates"][0]["subject"]) == ("unsure", "sim99-003")
    assert "Calibrated here on 8" in thermogui.ok("train", answered, "--method", "own.py:Lines", "--use").out
    monkeypatch.chdir(answered)
    assert has_run(own_file)
    assert identified(answered) == (True, True, False)
    thermogui.ok("check", answered)

    copy = shutil.copytree(answered, tmp_path / "theirs")
    assert identified(copy) == (False, False, True)
    api.open_study(copy).identify(answered / PROBE)
    thermogui.ok("evaluate", copy, "--method", "default", *QUICK)
    assert not has_run(own_file)
    own_file.write_text(own_file.read_text() + "\n# edited\n")
    assert identified(answered) == (False, False, True)
    [found] = thermogui.ok(
        "identify", answered, answered / PROBE, "--method", f"{own_file}:Lines", "--json"
    ).records
    assert found["threshold"] is None


def test_a_fitted_one_keeps_its_samples_as_a_model_that_erasure_takes(thermogui, answered):
    study = api.open_study(answered)
    said = " ".join(study.train(Projected()))
    assert "Trained Projected on 8 people" in said
    assert "no calibration was made" in said
    assert study.identify(answered / PROBE, method=Projected()).candidates[0][0] == "sim99-003"
    with pytest.raises(api.ThermoguiError, match="Put its class in a file"):
        study.train(Lines(), use=True)
    assert len(list(answered.glob("models/*"))) == 1
    thermogui.ok("erase", answered, "sim99-001", "--yes")
    assert not list(answered.glob("models/*"))


def test_a_slow_one_can_be_cancelled_after_any_probe(answered):
    job, scored = Job(), []

    class Cancelling(Lines):
        def score(self, probe, reference):
            job.cancel()
            scored.append(probe)
            return 0

    with pytest.raises(CancelledError):
        list(evaluate_study(Study(answered), EvaluationPlan([code.of_object(Cancelling)]), job))
    assert len(set(map(id, scored))) == 1


def test_faces_meet_faces_and_photos(thermogui, desk_study, own_file, tmp_path):
    study, method = shutil.copytree(desk_study, tmp_path / "both"), f"{own_file}:Lines"
    records = thermogui.ok("evaluate", study, "--trait", "face", "--method", method, *QUICK).records
    rank1 = {one["scenario"]: one["rank1"] for one in records}
    assert rank1["S1-S2"] >= 0.8
    assert "thermal-overall" in rank1
    for path in study.glob("subjects/sim97-002/visit*"):
        path.unlink()
    face = next(api.open_study(study).bursts(trait="face"))
    assert api.open_study(study).identify(face, method=method, trait="face").candidates[0][0] == face.subject
    (recogniser := Recogniser(Study(study))).load(Trait.FACE, method)
    assert "sim97-002" in recogniser.subjects()  # by their photo alone, and so by our method


def test_a_sample_says_nothing_of_its_owner_and_cannot_be_spoilt(answered):
    class Spoiling(Lines):
        def template(self, sample):
            assert not {"subject", "session", "side"} & set(dir(sample))
            made = super().template(sample)
            sample.crop[:] = np.nan
            return made

    rows = api.open_study(answered).evaluate(Spoiling(), Lines, splits=1).rows()
    assert [row["eer"] for row in rows[:4]] == [row["eer"] for row in rows[4:]]


def test_two_versions_each_keep_the_files_beside_them(tmp_path):
    def version(folder, sigma):
        (folder := tmp_path / folder).mkdir(exist_ok=True)
        (folder / "own_helper.py").write_text(f"SIGMA = {sigma}")
        (folder / "mine.py").write_text(
            "import own_helper\n"
            "class Mine:\n"
            "    def template(self, sample): return own_helper.SIGMA\n"
            "    def score(self, probe, reference): return probe + __import__('own_helper').SIGMA\n"
        )
        return OwnMatcher(code.load(code.Address.of(f"{folder / 'mine.py'}:Mine")))

    versions = version("old one", 1), version("new one", 2), version("new one", 30)
    template = api.align(api.open_array(palm_c("A")))._arrays
    assert [one.scores([template], [template]).item() for one in versions] == [2, 4, 60]
    assert len({one.version for one in versions}) == 3


def test_chance_is_seeded_for_it_and_left_alone_for_the_script(answered):
    class Guessing:
        def __init__(self):
            self.offset = random.random()

        def template(self, sample):
            return np.random.rand()  # noqa: NPY002

        def score(self, probe, reference):
            return probe * reference + self.offset * random.random()

    study, runs = api.open_study(answered), []
    for _ in "12":
        before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
        runs.append(study.evaluate(Guessing, Projected, splits=1, subset="session=visit1"))
        assert (random.getstate(), np.random.get_state()[1].tolist()) == before  # noqa: NPY002
        random.random(), np.random.rand()  # noqa: NPY002
    assert (runs[0].scores(), runs[0].settings) == (runs[1].scores(), runs[1].settings)


def test_options_and_parameters_are_taken_as_they_are_meant():
    typed = "sigmas=(2,6),whiten=false,kind=fine,mask=None"
    assert keywords_in(typed) == {"sigmas": (2, 6), "whiten": False, "kind": "fine", "mask": None}
    with pytest.raises(api.ThermoguiError, match="KEY=VALUE"):
        keywords_in("whiten")

    @dataclass(slots=True)
    class Slotted(Lines):
        sigma: object

    sigmas = [1], [2], np.float32(1), np.float32(2), {"fine": 1}, {"fine": 2}
    assert len({code.of_object(Slotted(sigma)).digest for sigma in sigmas}) == len(sigmas)
    assert code.of_object(Lines((object(),))).parameters == {}  # whose address differs from run to run


def test_what_a_child_process_prints_stays_out_of_the_json(answered, own_file):
    own_file.write_text(own_file.read_text() + "\nimport os\nos.system('echo chatter')\n")
    arguments = "evaluate", answered, "--method", f"{own_file}:Lines", "--subset", "session=visit1", *QUICK
    command = [sys.executable, "-m", "thermogui", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(result.stdout)["scenario"] == "S1-S1"
    assert "chatter" in result.stderr
