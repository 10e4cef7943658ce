"""Studies as released versions wrote them. Add a folder for each new format, and never change one."""

import shutil
from pathlib import Path

import pytest

from tests.study.people import killed_after, records_of
from tests.support import hand, snapshot
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.station.enrolment.enrolment import consent_on_record
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study
from thermogui.study.migration import migrate

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def study(tmp_path):
    return shutil.copytree(RELEASED / "format-1", tmp_path / "study")


def test_format_1_opens_whole(thermogui, study):
    assert thermogui.ok("check", study, "--json").records == [
        {"subjects": 2, "sessions": 3, "bursts": 5, "damaged": []}
    ]
    bursts = list(api.open_study(study).bursts(only_enrolled=False))
    assert [(b.subject, b.session, b.number, b.side, b.is_enrolled) for b in bursts] == [
        ("A1", "visit1", 1, "left", True),
        ("A1", "visit1", 2, "left", False),
        ("A1", "visit1", 3, "right", True),
        ("B2", "visit1", 1, None, False),
        ("B2", "visit2", 1, "left", True),
    ]
    assert 30 < bursts[0].open().celsius().max() < 38
    assert bursts[3].open()[0].stokes.shape == (3, 24, 32)
    assert Study(study).subject("A1").name == "Simulated person A"
    for method in ("default", "bsif:size=5"):
        recogniser = Recogniser(Study(study))
        assert recogniser.load(method=method) == []
        assert recogniser.identify(hand("B2", number=1)).candidates[0].subject == "B2"


def test_format_1_can_be_added_to_and_erased_from(thermogui, study):
    before = (study / "subjects/A1/visit1.h5").read_bytes()
    thermogui.ok("protocol", study, "hand-paper")
    thermogui.ok("move", study, "B2", "visit2", "--to", "A1")
    thermogui.ok("erase", study, "B2", "--yes")
    assert thermogui.ok("check", study, "--json").records[0]["bursts"] == 4
    assert (study / "subjects/A1/visit1.h5").read_bytes() == before


def test_a_consent_that_names_no_purpose_covers_the_default_one_only(thermogui, study):
    assert "purpose" not in (study / "subjects/B2/subject.json").read_text()
    assert consent_on_record(Study(study), "B2").note == "simulated person"
    thermogui.ok("protocol", study, "hand-paper")
    with pytest.raises(ThermoguiError, match="No consent of B2 to this protocol's purpose"):
        consent_on_record(Study(study), "B2")


@pytest.mark.parametrize(
    "command", [["check"], ["erase", "A1", "--yes"], ["simulate"], ["protocol", "hand-paper"]]
)
def test_a_study_from_a_newer_version_is_refused_untouched(thermogui, study, command):
    manifest = study / "study.toml"
    manifest.write_text(manifest.read_text().replace("format_version = 1", "format_version = 3"))
    before = snapshot(study), sorted(study.rglob("*"))
    assert thermogui(command[0], study, *command[1:]).failed_with("needs a newer thermogui")
    assert (snapshot(study), sorted(study.rglob("*"))) == before


def test_reading_leaves_format_1_as_it_is(thermogui, study, tmp_path):
    before = records_of(study)
    thermogui.ok("roster", study)
    thermogui.ok("export", study, tmp_path / "out")
    assert records_of(study) == before


@pytest.mark.parametrize("survived", range(8))
def test_migration_survives_a_kill_at_any_point(thermogui, study, monkeypatch, survived):
    (study / "subjects/B2").rename(study / "subjects/A1-b")
    before = records_of(study)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        killed_after(survived, patch)
        patch.setattr("thermogui.study.migration.remove_tree", lambda _: None)  # a kill tidies nothing
        migrate(study, "0" * 32)
    assert Study(study).codes() == ["A1", "A1-b"]
    assert thermogui.ok("check", study, "--json").records[0]["bursts"] == 5
    assert Study(study).manifest.format_version == 2
    assert records_of(study)["subjects/A1/visit1.h5"] == before["subjects/A1/visit1.h5"]
    shutil.rmtree(study / "subjects/A1-b")
    assert thermogui("check", study).failed_with("A1-b: is missing")


def test_migration_takes_no_conflict_copy_for_data(thermogui, study):
    folder = study / "subjects/B2"
    copies = [shutil.copy(folder / "visit1.h5", folder / name) for name in ("visit1 (1).h5", "visit1-PC.h5")]
    [found] = thermogui("check", study, "--json").records
    assert (found["bursts"], found["damaged"]) == (5, sorted(map(str, copies)))


def test_an_erasure_that_format_1_began_is_finished(thermogui, study):
    (study / ".unfinished.json").write_text('{"kind": "erase", "code": "A1", "to": "", "sessions": {}}')
    assert thermogui.ok("check", study, "--json").records[0]["subjects"] == 1


def test_format_2_opens_whole(thermogui, tmp_path):
    study = shutil.copytree(RELEASED / "format-2", tmp_path / "study")
    assert thermogui.ok("check", study, "--json").records == [
        {"subjects": 2, "sessions": 2, "bursts": 3, "damaged": []}
    ]
    opened = api.open_study(study)
    assert [(b.subject, b.side, dict(b.answers)) for b in opened.bursts()] == [
        ("A1", "left", {"age": 40, "remark": "came with [erased]"}),
        ("A1", "right", {"age": 40, "remark": "came with [erased]"}),
        ("B2", "left", {}),
    ]
    assert [photo.shape for photo in opened.photos("B2")] == [(48, 64, 3)]
    assert [record["subject"] for record in thermogui.ok("log", study, "--json").records] == [
        "A1",
        "[erased]",
    ]
    assert Study(study).erasures().of_code("C3")
    assert Study(study).manifest.protocol.shared_keys == ["age"]
