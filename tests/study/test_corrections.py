import shutil
import zipfile

import pytest

from tests.study.people import records_of
from tests.study.test_released_formats import RELEASED
from thermogui import api
from thermogui.core.frames import now
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study
from thermogui.study.protocol import read_protocol
from thermogui.study.records import Consent


@pytest.fixture
def study(tmp_path):
    """A1 is Jon Smyth, whom B2's notes mention. He had a birthday before his third visit."""
    study = Study(shutil.copytree(RELEASED / "format-2", tmp_path / "study"))
    with study.changing_manifest() as manifest:
        manifest.protocol = read_protocol("hand-paper")
    api.open_study(study.root).correct("A1", name="Jon Smyth")
    study.record_consent("A1", "", Consent(note="signed by Jon Smyth", recorded_at=now()))
    said = {
        ("A1", "visit2"): {"age": 40.0, "health": "well"},
        ("A1", "visit3"): {"age": 41.0},
        ("B2", "visit1"): {"remark": "sister of SMYTH, Jon", "seen": "Mr Smyth", "pulse": 60.0},
    }
    for (code, session), answers in said.items():
        with study.session(code, session).changing_notes() as notes:
            notes.answers |= answers
    return study


def answers_of(study, code, key):
    return [session.notes().answers.get(key) for session in study.sessions(code)]


def files_with(study, word):
    return {name for name, data in records_of(study.root).items() if word in data.lower()}


def test_the_old_name_goes_and_the_new_one_is_only_in_the_persons_record(thermogui, study):
    said = thermogui.ok("correct", study.root, "A1", "--name", "John Smith").out
    assert files_with(study, b"smith") == {"subjects/A1/subject.json"}
    assert answers_of(study, "B2", "remark") == ["sister of [A1]"]
    assert "B2, visit1, seen: 'Mr Smyth'" in said  # which may be anybody, and is left to the operator
    thermogui.ok("correct", study.root, "B2", "--answer", "seen=")
    assert files_with(study, b"smyth") == set()
    assert not verify(study).damaged


@pytest.mark.parametrize(("code", "name"), [("A1", "jon smyth"), ("B2", "Jon Smyth")])
def test_a_name_that_is_still_somebodys_stays_in_the_notes(thermogui, study, code, name):
    thermogui.ok("correct", study.root, code, "--name", name)
    if code == "B2":  # the two were swapped
        thermogui.ok("correct", study.root, "A1", "--name", "")
        assert study.subject("A1").name == ""
    assert study.subject(code).name == name
    assert answers_of(study, "B2", "remark") == ["sister of SMYTH, Jon"]


def test_an_answer_is_corrected_wherever_it_was_carried_over_and_in_every_copy(thermogui, study, tmp_path):
    frames = (study.root / "subjects/A1/visit1.h5").read_bytes()
    how = "--session", "visit2", "--answer", "age=30,5", "--answer", "health=Not said"
    assert "visit1, visit2" in thermogui.ok("correct", study.root, "A1", *how).out
    assert answers_of(study, "A1", "age") == [30.5, 30.5, 41]
    assert answers_of(study, "A1", "health") == [None, "not said", None]
    assert (study.root / "subjects/A1/visit1.h5").read_bytes() == frames
    thermogui.ok("export", study.root, tmp_path / "export")
    thermogui.ok("backup", study.root, tmp_path / "backup.zip")
    thermogui.ok("restore", tmp_path / "backup.zip", tmp_path / "restored")
    for copy in ("export", "restored"):
        assert answers_of(Study(tmp_path / copy), "A1", "age")[0] == 30.5
    thermogui.ok("export-person", study.root, "A1", tmp_path / "own.zip")
    with zipfile.ZipFile(tmp_path / "own.zip") as archive:
        assert b'"age": 30.5' in archive.read("visit1.json")


def test_a_script_corrects_and_removes_answers_that_no_question_asks(study):
    opened = api.open_study(study.root)
    opened.correct("B2", answers={"pulse": 72, "seen": None, "remark": float("nan")})
    assert [burst.answers for burst in opened.bursts(subject="B2")] == [{"pulse": 72.0}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["A1", "--answer", "age=30"], "which session's age"),
        (["A1", "--answer", "health=well"], "which session's health"),
        (["A1", "--answer", "age=30", "--session", "visit9"], "no visit 'visit9'"),
        (["B2", "--answer", "sex=male", "--answer", "age=300"], "from 0 to 120"),
        (["B2", "--answer", "pulse=fast"], "must be a number"),
        (["B2", "--answer", "aeg=30"], "No question has the key 'aeg'"),
        (["B2", "--answer", "age"], "such as age=41"),
        (["Z9"], "nobody with the code"),
    ],
)
def test_a_correction_that_is_refused_changes_nothing(thermogui, study, arguments, cause):
    before = records_of(study.root)
    assert thermogui("correct", study.root, *arguments, "--name", "Some One").failed_with(cause)
    assert records_of(study.root) == before


def test_importing_the_old_table_again_undoes_no_correction(thermogui, importing, imported):
    thermogui.ok("correct", imported, "1", "--name", "Inez More", "--answer", "notes=two cups")
    thermogui.ok("correct", imported, "2", "--name", "", "--answer", "ethnicity=")
    before = records_of(imported)
    thermogui.ok(*importing)
    assert records_of(imported) == before


def test_a_rerun_notices_a_corrected_answer(thermogui, answered, tmp_path):
    study, settings = api.open_study(answered), tmp_path / "settings.json"
    subset = "subject=sim99-001,sim99-002 side=left"
    settings.write_text(study.evaluate(splits=1, subset=subset, by="sex")._evaluation.settings.as_json)
    study.correct("sim99-002", answers={"sex": "other"})
    again = thermogui.ok("evaluate", answered, "--rerun", settings)
    assert "An answer has changed" in again.err
    assert "other" in again.out
