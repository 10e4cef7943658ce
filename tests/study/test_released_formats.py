"""Studies as released versions wrote them. Add a folder for each new format, and never change one."""

import shutil
from pathlib import Path

import pytest

from tests.support import hand, snapshot
from thermogui import api
from thermogui.station.recogniser import Recogniser
from thermogui.study.folder import Study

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


@pytest.mark.parametrize(
    "command", [["check"], ["erase", "A1", "--yes"], ["simulate"], ["protocol", "hand-paper"]]
)
def test_a_study_from_a_newer_version_is_refused_untouched(thermogui, study, command):
    manifest = study / "study.toml"
    manifest.write_text(manifest.read_text().replace("format_version = 1", "format_version = 3"))
    before = snapshot(study), sorted(study.rglob("*"))
    assert thermogui(command[0], study, *command[1:]).failed_with("needs a newer thermogui")
    assert (snapshot(study), sorted(study.rglob("*"))) == before
