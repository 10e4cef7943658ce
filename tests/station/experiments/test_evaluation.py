import csv
import json
import re
import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from sklearn.metrics import roc_curve

from tests.support import celsius, hand, save_csv, snapshot
from thermogui.core.frames import now
from thermogui.core.jobs import Job
from thermogui.learning import networks
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.paper.bsif import BsifMatcher
from thermogui.palm.paper.network import NetworkMatcher
from thermogui.palm.sample import sample_palm
from thermogui.recognition.query import SearchQuery
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation
from thermogui.station.experiments import evaluation, rehearsing
from thermogui.station.experiments.evaluation import evaluate_study
from thermogui.station.experiments.plan import EvaluationPlan
from thermogui.station.matching.probes import Probe
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study
from thermogui.study.models import load_model
from thermogui.study.records import Consent

TINY_NETWORK = "simplenet:width=0.25,size=32,epochs=4"


def test_the_table_the_report_and_the_scores(thermogui, study, tmp_path):
    report, scores = tmp_path / "report.html", tmp_path / "scores.csv"
    Study(study).record_consent("sim99-001", "Private Name", Consent(note="y", recorded_at=now()))
    methods = "--method default --method bsif-stability --method gabor-stability"
    options = *methods.split(), "--splits", 2, "--report", report, "--scores", scores, "--json"
    records = thermogui.ok("evaluate", study, *options).records
    eer = {(record["method"], record["scenario"]): record["eer"] for record in records}
    assert [record["scenario"] for record in records] == ["S1-S1", "S1-S2", "S1-S3", "S1+S2-S3"] * 3
    assert (records[1]["genuine"], records[1]["impostor"]) == (64, 64 * 15)
    assert eer["bsif-stability", "S1-S1"] < 0.1 < eer["bsif-stability", "S1-S2"] < 0.4
    for scenario in ("S1-S2", "S1-S3", "S1+S2-S3"):
        assert eer["default", scenario] < 0.6 * min(
            eer[m, scenario] for m in ("bsif-stability", "gabor-stability")
        )

    with scores.open(newline="") as file:
        rows = [
            row for row in csv.DictReader(file) if (row["method"], row["scenario"]) == ("default", "S1-S3")
        ]
    recomputed = []
    for split in "12":
        labels, values = zip(
            *((int(r["genuine"]), float(r["score"])) for r in rows if r["split"] == split), strict=True
        )
        fmr, tmr, _ = roc_curve(labels, values, drop_intermediate=False)
        recomputed.append(np.maximum(fmr, 1 - tmr).min())
    assert np.mean(recomputed) == pytest.approx(eer["default", "S1-S3"])

    page = report.read_text("utf-8")
    assert "SIMULATED" in page
    assert "Private Name" not in page
    assert {source[:19] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image/svg+xml;"}
    assert {"ROC", "DET", "CMC", "Open set", "Ageing"} <= set(re.findall(r'alt="([^",]*)', page))


def test_a_method_is_fitted_on_the_gallery_alone_and_the_same_seed_gives_the_same(study, monkeypatch):
    fitted, scored, fit, scores = threading.local(), [], BsifMatcher.fit, BsifMatcher.scores

    def watched_fit(self, training):
        fitted.last = {id(template) for templates in training.classes for template in templates}
        return fit(self, training)

    def watched_scores(self, probes, references):
        scored.append(fitted.last.isdisjoint(map(id, probes)))
        return scores(self, probes, references)

    monkeypatch.setattr(BsifMatcher, "fit", watched_fit)
    monkeypatch.setattr(BsifMatcher, "scores", watched_scores)
    plan = EvaluationPlan(["bsif:filters=study,size=9"], splits=1)
    first, again, other = (
        next(evaluation.evaluate_study(Study(study), replace(plan, seed=seed), Job())) for seed in (0, 0, 1)
    )
    assert len(scored) == 24
    assert all(scored)
    assert first.results[1].figures == again.results[1].figures != other.results[1].figures


def test_a_small_study_is_told_what_is_missing_and_copies_never_meet(thermogui, tmp_path):
    def add(person, visit, number):
        save_csv(tmp_path / f"in/{person}/{visit}/{number}.csv", celsius(hand(person[0], number=number)))
        pattern = "--pattern", "{subject}/{session}/*.csv", "--consent", "y"
        thermogui.ok("import", tmp_path / "s", tmp_path / "in", *pattern)
        return thermogui("evaluate", tmp_path / "s", "--method", "default", "--json")

    assert add("A", "day2", 0).failed_with("accepted palm bursts of 1 person")
    assert add("A copy", "day2", 0).failed_with("accepted palm bursts of 1 person")
    assert add("B", "day2", 0).failed_with("one with two bursts or two sessions")
    result = add("B", "day10", 1)
    assert [(r["scenario"], r["genuine"], r["impostor"], r["rank1"]) for r in result.records] == [
        ("S1-S2", 1, 1, 1)
    ]
    assert "S1-S1 needs two accepted bursts" in result.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--method sift", "No palm method is called"),
        ("--method bsif:size=99", "option size"),
        ("--method bsif:kernels=1", "no option 'kernels'"),
        ("--method bsif:filters=nowhere", "folder of pictures"),
        ("--method default --report nowhere/a.html", "folder that exists"),
        ("--method default --scores study.toml", "name a .csv"),
    ],
)
def test_bad_options_are_refused_before_any_work(thermogui, study, options, cause):
    before = snapshot(study)
    assert thermogui("evaluate", study, *options.split()).failed_with(cause)
    assert snapshot(study) == before


@pytest.mark.parametrize("method", ["bsif-stability:size=7", TINY_NETWORK])
def test_a_trained_method_records_its_people_and_serves_the_desk(thermogui, study, method):
    probe = study / "subjects/sim99-003/visit2.h5"
    assert "Calibrated here" in thermogui.ok("train", study, "--method", method, "--use").out
    [path] = study.glob("models/*.safetensors")
    assert len(load_model(path).facts.people) == (8 if method == TINY_NETWORK else 16)
    [found] = thermogui.ok("identify", study, probe, "--json").records
    assert found["candidates"][0]["subject"] == "sim99-003"
    assert found["threshold_basis"].startswith("Calibrated here")
    assert found["subject"] == "sim99-003" or method == TINY_NETWORK

    if method == TINY_NETWORK:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(NetworkMatcher, "version", NetworkMatcher.version + 1)
            assert thermogui("identify", study, probe).failed_with("from another release")

    next(study.glob("models/*.json")).unlink()
    [found] = thermogui.ok("identify", study, probe, "--json").records
    assert (found["outcome"], found["subject"], found["threshold"]) == ("unsure", None, None)
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    assert thermogui("check", study).failed_with("checksum")
    assert thermogui("identify", study, probe).failed_with("Train it again")


def test_losing_a_calibration_never_makes_the_desk_laxer(thermogui, study, monkeypatch):
    probe = Probe.of(sample_palm(render_burst(Presentation("sim99-002", visit=Visit(0, 7, Drift.PAPER)), 1)))

    def odds(camera="Simulator"):
        recogniser = Recogniser(Study(study))
        recogniser.load()
        return recogniser.search(replace(probe, camera=camera), SearchQuery(claimed="sim99-002")).odds

    built_in, among_bursts = odds(), rehearsing.among_bursts

    def with_look_alikes(*arguments):
        rehearsals = among_bursts(*arguments)
        for one in rehearsals[::4]:
            one.scores.probe[np.flatnonzero(~one.is_mate)[0], :2] += 4
        return rehearsals

    with monkeypatch.context() as patch:
        patch.setattr(rehearsing, "among_bursts", with_look_alikes)
        assert "cross-validated" in thermogui.ok("train", study, "--method", "default").out
    calibrated = odds()
    assert calibrated < built_in / 3
    assert len(json.loads((study / "models/default.threshold.json").read_text())["people"]) == 16
    assert odds("another camera") <= calibrated
    edited = json.loads((path := study / "models/default.threshold.json").read_text())
    del edited["fitted"]["cues"][0]
    path.write_text(json.dumps(edited))
    assert odds() <= calibrated
    assert thermogui("check", study).failed_with("default.threshold.json: does not match its checksum")
    warning = thermogui.ok("identify", study, study / "subjects/sim99-003/visit2.h5").err
    assert "Train it again. The built-in calibration, made stricter" in warning
    monkeypatch.setattr(LineCodeMatcher, "version", 99)
    assert odds() <= calibrated
    shutil.rmtree(study / "models")
    assert odds() <= calibrated


def test_a_threshold_that_the_first_format_had_raised_stays_raised(thermogui, study):
    def threshold():
        return thermogui.ok("identify", study, study / "subjects/sim99-003/visit2.h5", "--json").records[0][
            "threshold"
        ]

    usual, path = threshold(), study / "study.toml"
    path.write_text(
        path.read_text().replace("[recognition.stricter_by]", "[recognition.raised_by]\ndefault = 0.6")
    )
    assert threshold() >= usual + np.log(10)


def test_templates_are_cached_and_rebuilt_when_their_version_changes(study, monkeypatch):
    for folder in sorted((study / "subjects").iterdir())[1:]:
        shutil.rmtree(folder)
    made, template = [], LineCodeMatcher.template
    monkeypatch.setattr(
        LineCodeMatcher, "template", lambda *arguments: made.append(1) or template(*arguments)
    )
    Recogniser(Study(study)).load()
    assert not made
    monkeypatch.setattr(LineCodeMatcher, "template_kind", "line-codes-v99")
    for _ in range(2):
        Recogniser(Study(study)).load()
    assert len(made) == 12


def test_a_network_says_its_time_first_and_gives_closed_set_scores_and_erasure_takes_its_cache(
    thermogui, study, tmp_path
):
    torch.manual_seed(0)
    save_file(networks.vgg16(2, 0.125, 32).state_dict(), tmp_path / "vgg.safetensors")
    method = f"vgg16:width=0.125,size=64,epochs=2,weights={tmp_path / 'vgg.safetensors'}"
    stages = []
    job = Job(lambda job: stages.append((job.progress.stage, job.outlook)))
    [evaluation] = evaluate_study(Study(study), EvaluationPlan([method]), job)
    assert all(outlook.startswith("Expect about") for stage, outlook in stages if stage.endswith("templates"))
    same_session = evaluation.results[0]
    assert "trained conv5 and the dense layers" in same_session.run_notes
    assert same_session.figures["closed_set_rank1"].value > 0.4  # chance is 1 in 16
    assert not np.allclose(same_session.trials[0].closed_set, same_session.trials[0].scores, equal_nan=True)
    assert "the best on 3 held-out people" in evaluation.results[-1].trials[0].chosen

    assert len(list(study.glob("cache/checkpoints/*"))) > 32
    thermogui.ok("erase", study, "sim99-001", "--yes")
    assert not list(study.glob("cache/checkpoints/*"))
