"""Covariates, crops, splits, imported scores, and what goes into a paper."""

import csv
import json
import re
from datetime import date
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.own_matchers import Lines
from thermogui import api
from thermogui.core.frames import Trait
from thermogui.evaluation import charts
from thermogui.evaluation.folders import saved_labels, settings_to_save
from thermogui.evaluation.settings import Settings
from thermogui.station.enrolment import edits
from thermogui.station.experiments.outputs import save_chart
from thermogui.station.experiments.plan import plan_to_repeat
from thermogui.study.folder import Study

DEFAULT = "--method", "default", "--splits", 2, "--json"


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def rates(records):
    return [(one["scenario"], one["eer"], one["rank1"], one["genuine"], one["impostor"]) for one in records]


def test_errors_are_split_by_any_answer_side_temperature_and_time(thermogui, answered, tmp_path):
    keys = ["sex", "age:35,50", "side", "hand-temperature", "elapsed", "notes"]
    by = [word for key in keys for word in ("--by", key)]
    records = thermogui.ok("evaluate", answered, *DEFAULT, *by, "--report", tmp_path / "r.html").records
    whole, *parts = [one for one in records if one["scenario"] == "S1-S3"]
    groups = {key: {one["group"]: one["genuine"] for one in parts if one["by"] == key} for key in keys}
    assert groups["sex"] == {"female": 16, "male": 16}  # asked once, at the first visit
    assert groups["age:35,50"] == {"under 35": 8, "35 to under 50": 12, "50 and over": 12}
    assert groups["elapsed"] == {"a week to a month": 32}
    assert groups["notes"] == {"<i>$5_$": 20, "with [sim99-001]": 12}
    assert all(20 < float(re.search(r"[\d.]+", band)[0]) < 38 for band in groups["hand-temperature"])
    for key in keys:
        own = [one for one in parts if one["by"] == key]
        assert sum(one["rank1"] * one["genuine"] for one in own) == pytest.approx(32 * whole["rank1"])
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Age: 25 to 60, median 42.5" in page
    assert not re.search("Moor|<i>|Health", page)


def test_the_desks_turns_are_split_too(answered):
    rows = api.open_study(answered).evaluate_desk(by="sex")
    whole, *groups = [row for row in rows if (row["scenario"], row["shown"]) == ("S1-S2", "both hands")]
    assert [(row["group"], row["turns"]) for row in (whole, *groups)] == [
        (None, 8),
        ("female", 4),
        ("male", 4),
    ]
    assert sum(row["named"] for row in groups) == whole["named"] > 0


def test_a_subset_is_the_study_without_the_others(thermogui, answered):
    subset = thermogui.ok("evaluate", answered, *DEFAULT, "--subset", "sex=Female age>=30").records
    for number in (1, 2, 4, 6, 8):
        edits.set_consent_end(Study(answered), f"sim99-00{number}", "withdrew", date(2020, 1, 1))
    assert rates(subset) == rates(thermogui.ok("evaluate", answered, *DEFAULT).records)
    assert subset[0]["people"] == 3


def test_a_subset_may_list_numbers_and_leave_out_the_first_session(answered):
    results = api.open_study(answered).evaluate(subset="age=25,30,35, session!=visit1", splits=1)
    assert [(row["scenario"], row["people"]) for row in results] == [("S2-S2", 3), ("S2-S3", 3)]


def test_a_few_words_among_numbers_do_not_spoil_the_bands(answered):
    for code, age in {"sim99-001": "NA", "sim99-002": "over 18"}.items():
        with Study(answered).sessions(code)[0].changing_notes() as notes:
            notes.answers["age"] = age
    results = api.open_study(answered).evaluate(splits=1, subset="session=visit1")
    groups = {row["group"]: row["people"] for row in results.by("age:50")}
    assert groups == {"under 50": 3, "50 and over": 3, "over 18": 1, "not known": 1}
    assert (
        "Age: 35 to 60, median 47.5, over 18 (1); not known of 1" in results.methods_section["Participants"]
    )


def test_bad_requests_are_refused_by_name(thermogui, answered, tmp_path):
    (tmp_path / "old.html").write_text("<html><style>")
    causes = {
        ("--by", "height"): "Nothing has the key 'height'. The keys are age, health",
        ("--by", "weather"): "None of these bursts has a value for weather",
        ("--by", "sex:1"): "edges need numbers",
        ("--by", "age:old"): "after the colon come numbers",
        ("--subset", "women"): "tests such as",
        ("--subset", "sex!=femle"): "No burst has 'femle' for sex. Its values are female, male",
        ("--subset", "age>99"): "No burst is in the subset",
        ("--subset", "subject=sim99-001"): "The subset is too small",
        ("--subset", "elapsed>3"): "Split by it instead",
        ("--paired",): "needs two methods",
        ("--paper", tmp_path): "Name a new or empty folder",
        ("--paper", answered / "paper"): "erasure would not find it",
        ("--table", tmp_path / "t.csv", "--scores", tmp_path / "t.csv"): "named twice",
        ("--rerun", tmp_path / "old.html"): "holds no settings",
        ("--rerun", tmp_path / "old.html", "--seed", 0): "takes its settings from the report",
        ("--desk", "--subset", "sex=male"): "--desk goes only with",
    }
    for options, cause in causes.items():
        result = thermogui("evaluate", answered, "--method", "default", *options)
        assert result.failed_with(cause), result.err


def test_a_rerun_gives_the_same_numbers_and_runs_only_code_that_is_named(
    thermogui, answered, own_file, tmp_path
):
    own, report, paper = ("--method", f"{own_file}:Projected"), tmp_path / "r.html", tmp_path / "paper"
    shape = (
        "--splits",
        2,
        "--seed",
        7,
        "--subset",
        "session=visit1,visit3",
        "--by",
        "sex",
        "--paired",
        "--json",
    )
    first = thermogui.ok(
        "evaluate", answered, "--method", "bsif:size=5", *own, *shape, "--report", report, "--paper", paper
    )
    own_file.with_name("ran").unlink()
    assert thermogui("evaluate", answered, "--rerun", report).failed_with("own.py:Projected, which is code")
    assert not own_file.with_name("ran").exists()
    again = thermogui.ok("evaluate", answered, "--rerun", report, *own, "--paired", "--json")
    assert again.records == first.records
    assert "has changed" not in again.err

    text = (paper / "methods.txt").read_text("utf-8")
    facts = [
        "thermogui 0.",
        "seeds 7 to 8",
        "Simulator, 64 bursts",
        "8 filters of 5x5",
        "Sex: ",
        "female (4)",
    ]
    assert [fact for fact in [*facts, "32 bursts or photos outside the subset"] if fact not in text] == []
    assert str(tmp_path) not in report.read_text("utf-8") + text
    assert [float(row["eer"]) for row in read(paper / "tables/results.csv")] == [
        one["eer"] for one in first.records[:4]
    ]
    assert (paper / "figures/det-s1-s3.pdf").read_bytes().startswith(b"%PDF")
    assert "simulated data" in (paper / "figures/eer-by-sex-s1-s3.svg").read_text("utf-8")
    assert json.loads((paper / "settings.json").read_text())["seed"] == 7

    thermogui.ok("exclude", answered, "sim99-002", "visit1", 1, "--reason", "blurred")
    own_file.write_text(own_file.read_text() + "\n# edited\n")
    said = thermogui.ok("evaluate", answered, "--rerun", paper / "settings.json", *own).err
    assert "own.py:Projected has changed" in said
    assert "The study's data has changed" in said


def test_crops_go_out_and_scores_from_elsewhere_come_back_to_the_same_numbers(thermogui, answered, tmp_path):
    thermogui.ok("export-crops", answered, tmp_path / "crops", "--recode")
    manifest, matcher = read(tmp_path / "crops/manifest.csv"), Lines()
    crops = (np.load(tmp_path / "crops" / row["file"]) for row in manifest)
    made = [matcher.template(SimpleNamespace(crop=crop)) for crop in crops]
    scores = np.array([[matcher.score(probe, known) for known in made] for probe in made])
    np.savez(tmp_path / "matrix.npz", ids=[row["id"] for row in manifest], scores=scores)
    pairs = [
        ";".join([manifest[row]["file"], manifest[column]["id"], f"{score:.9f}".replace(".", ",")])
        for (row, column), score in np.ndenumerate(scores)
    ]
    table = tmp_path / "pairs.csv"
    table.write_text("\n".join(["From elsewhere", "Probe;Reference;Score", *pairs]), "utf-16")

    ours = api.open_study(answered).evaluate(Lines(), splits=2)
    ours.save_scores(tmp_path / "ours.csv")
    ours.save_bob_scores(tmp_path / "bob")
    files = [tmp_path / "matrix.npz", table, tmp_path / "ours.csv", tmp_path / "bob/lines/S1-S2-split1.csv"]
    theirs = api.open_study(answered).evaluate(import_scores=files, splits=2)
    assert theirs.methods == ["default", "matrix", "pairs", "ours: Lines", "S1-S2-split1: Lines"]
    assert rates(theirs.rows()[4:16]) == rates(ours.rows()) * 3
    assert "has no scores for S1-S1, S1-S3, S1+S2-S3" in theirs.notes[-1]

    splits = {(row["scenario"], row["split"], row["id"]): row for row in ours.splits()}
    for row in ours.scores():
        probe, known = (
            splits[row["scenario"], row["split"], row[key]] for key in ("probe_id", "reference_id")
        )
        assert (probe["role"], known["role"]) == ("probe", "enrol")
        assert (known["session"], known["burst"]) == (row["gallery_session"], row["gallery_burst"])
    bob = read(files[-1])
    assert sum(row["probe_subject_id"] == row["bio_ref_subject_id"] for row in bob) == 32 == len(bob) / 8

    first, second = manifest[0]["id"], manifest[1]["id"]
    lacking = "\n".join(pair for pair in pairs if pair.split(";")[1] != first)
    causes = {
        f"probe;reference;score\n{lacking}": f"against {first}",
        f"probe,reference,score\n{first},nobody,1": "line 2: 'nobody' is no burst of this study",
        f"probe,reference,score\n{first},{second},nan": "line 2: the score 'nan' is not a finite number",
        f"probe,reference,score\n{first},{second},1\n{first},{second},2": "line 3: this pair has",
        f"probe,reference,distance\n{first},{second},1": "has no column score",
        f"probe,reference,score\n{first},{first},1": "no genuine score",
    }
    for text, cause in causes.items():
        table.write_text(text)
        result = thermogui("evaluate", answered, "--import-scores", table)
        assert result.failed_with(cause), result.err


def test_a_report_names_a_file_of_scores_without_its_folder_and_reruns_elsewhere(answered, tmp_path):
    study, shape = api.open_study(answered), {"splits": 1, "subset": "session=visit1"}
    (folder := tmp_path / "private").mkdir()
    study.evaluate(Lines(), **shape).save_scores(scores := folder / "theirs.csv")
    first = study.evaluate(import_scores=scores, **shape)
    assert list(first.settings["imported"]) == ["theirs.csv"]
    (settings := tmp_path / "settings.json").write_text(json.dumps(first.settings))
    with pytest.raises(api.ThermoguiError, match="Put that beside it"):
        study.rerun(settings)
    again = study.rerun(settings, import_scores=scores)
    assert (again.rows(), again.notes) == (first.rows(), first.notes)
    scores.rename(tmp_path / scores.name)
    assert study.rerun(settings).rows() == first.rows()


def test_nothing_saved_names_the_folders_above_an_option_and_a_rerun_asks_for_them(answered, tmp_path):
    (veins := tmp_path / "Ada Private" / "veins").mkdir(parents=True)
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)).save(veins / "a.png")
    method, study = f"bsif:filters={veins},size=5", api.open_study(answered)
    first = study.evaluate(method, splits=1, subset="session=visit1")
    assert first.rows()[0]["method"] == method
    (out := tmp_path / "out").mkdir()
    first.save_report(out / "report.html")
    first.save_scores(out / "scores.csv")
    evaluation = first._evaluation
    save_chart(evaluation, charts.histogram_chart(evaluation.results[0]), out / "a.svg", may_replace=False)
    for path in out.iterdir():
        text = path.read_text("utf-8")
        assert "Private" not in text
        assert "bsif:filters=…/veins,size=5" in text
    with pytest.raises(api.ThermoguiError, match="with its whole path"):
        study.rerun(out / "report.html")
    again = study.rerun(out / "report.html", method)
    assert (again.rows(), again.notes) == (first.rows(), first.notes)


def test_saved_labels_keep_only_the_last_part_of_a_path():
    expected = {
        r"vgg16:weights=C:\Users\ada\w.safetensors,size=64": "vgg16:weights=…/w.safetensors,size=64",
        "bsif:filters=~/ada/veins/": "bsif:filters=…/veins",
        "bsif:filters=bob/veins": "bsif:filters=…/veins (2)",
        "own.py:Mine:share=1/3,sigmas=(2,6)": "own.py:Mine:share=1/3,sigmas=(2,6)",
        "bsif:filters=study": "bsif:filters=study",
    }
    assert saved_labels(expected) == expected


def test_a_study_of_an_earlier_stage_is_saved_by_its_name_and_found_again(tmp_path):
    settings = Settings("0", Trait.FACE, ["cpdcnn"], 1, 0, "", stages={"visible": "/home/ada/photos"})
    (path := tmp_path / "settings.json").write_text(settings_to_save(settings).as_json, "utf-8")
    assert "ada" not in path.read_text("utf-8")
    with pytest.raises(api.ThermoguiError, match="give --visible-study"):
        plan_to_repeat(path, [])
    assert plan_to_repeat(path, [], stages={"visible": tmp_path}).stages == {"visible": tmp_path}
    (tmp_path / "photos").mkdir()
    assert plan_to_repeat(path, []).stages == {"visible": tmp_path / "photos"}


def test_a_distance_and_scores_that_vanish_are_remarked_on(answered):
    class Distance(Lines):
        def score(self, probe, reference):
            return -super().score(probe, reference)

    class Likelihood(Lines):
        def score(self, probe, reference):
            return np.exp(float(super().score(probe, reference)) - 200)

    results = api.open_study(answered).evaluate(
        Lines, Distance, Likelihood, splits=1, subset="session=visit1"
    )
    sound, negated, vanished = (row["remark"] for row in results)
    assert (sound, "negate it" in negated, "logarithms" in vanished) == ("", True, True)


def test_crops_follow_the_rules_of_export(thermogui, answered, tmp_path):
    edits.set_consent_end(Study(answered), "sim99-002", "withdrew", date(2020, 1, 1))
    thermogui.ok("exclude", answered, "sim99-003", "visit1", 1, "--reason", "blurred")
    (answered / "subjects/sim99-001").rename(answered / "subjects/moor")
    said = thermogui.ok("export-crops", answered, out := tmp_path / "crops").out
    assert "moor is X0001 there" in said
    assert "Answers left out: health, notes" in said
    manifest = read(out / "manifest.csv")
    assert len(manifest) == 7 * 12 - 1 == len(list(out.glob("*/*.npy")))
    assert {"sim99-002", "moor"}.isdisjoint(row["subject"] for row in manifest)
    assert {"age", "sex", "health", "notes"} & manifest[0].keys() == {"age", "sex"}
    crop = np.load(out / manifest[0]["file"])
    assert (crop.shape, crop.dtype, manifest[0]["unit"]) == ((128, 128), np.float32, "C")
    assert np.isnan(crop).any()
    assert 22 < np.nanmin(crop) < np.nanmax(crop) < 38
    assert thermogui("export-crops", answered, out).failed_with("already exists")
    assert thermogui("export-crops", answered, answered / "crops").failed_with("erasure would not find it")

    thermogui.ok("export-crops", answered, out := tmp_path / "shared", "--share", "notes", "--format", "png")
    assert "moor" not in (out / "manifest.csv").read_text("utf-8").lower()
    picture = cv2.imread(str(out / read(out / "manifest.csv")[0]["file"]), cv2.IMREAD_UNCHANGED)
    assert ((picture == 0) == np.isnan(crop)).all()
