"""A person's recordings come under all that looks after their bursts."""

import zipfile
from datetime import date

import numpy as np
import pytest

from tests.study.recorded import COUNTS, interrupted
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin
from thermogui.files.recording_file import open_recording_file
from thermogui.files.regions import Region
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.recording import admit, prepare_for
from thermogui.study import recordings
from thermogui.study.folder import Study
from thermogui.study.recordings import recordings_in


def of(study, code):
    return recordings_in(study.subject_folder(code))


def damaged(thermogui, root):
    return thermogui("check", root, "--json").records[0]["damaged"]


@pytest.fixture
def root(tmp_path):
    study = Study.create(tmp_path / "study", Origin.REAL)
    admit(study, Intake("A1", "signed", "Annika Aalto"))
    admit(study, Intake("B2", "signed", "Bruno Berg"))
    interrupted(study, "A1")
    with study.writing():  # which finishes it
        return study.root


def test_one_that_is_unfinished_is_listed_is_no_damage_and_keeps_its_person(thermogui, root):
    study = Study(root)
    stored = interrupted(study, "B2")
    study.discard_if_empty("B2")
    assert (of(study, "B2"), damaged(thermogui, root)) == ([stored], [])
    with study.writing():
        [finished] = of(study, "B2")
    assert (finished.is_finished, len(finished.notes().sha256), damaged(thermogui, root)) == (True, 64, [])


@pytest.mark.parametrize("is_person_erased", [True, False])
def test_a_copy_of_an_erased_one_is_not_imported_under_a_new_code(thermogui, root, is_person_erased):
    study, copy = Study(root), root.parent / "in" / "C3.h5"
    [stored] = of(study, "A1")
    copy.parent.mkdir()
    copy.write_bytes(stored.path.read_bytes())
    with study.writing():
        study.erase("A1") if is_person_erased else study.delete_recording(stored)
    importing = "import", root, copy.parent, "--pattern", "{subject}.h5", "--consent", "y", "--json"
    assert "Erased from the study" in thermogui(*importing).records[0]["detail"]
    with pytest.raises(ThermoguiError, match="were erased"):
        api.open_study(root).enrol("C3", copy, consent="y")
    assert "C3" not in study.codes()
    thermogui(*importing, "--bring-back")
    assert "C3" in study.codes()


def test_check_notices_one_that_is_changed_missing_copied_or_simulated(thermogui, root):
    study = Study(root)
    [stored] = of(study, "A1")
    content, copy = stored.path.read_bytes(), stored.path.with_stem(f"{stored.name} (1)")
    stored.path.write_bytes(content + b"\0")
    thermogui("check", root, "--accept")
    assert damaged(thermogui, root) == [str(stored.path)]
    assert thermogui("export", root, root.parent / "out").failed_with("has changed")
    stored.path.rename(copy)
    assert set(damaged(thermogui, root)) == {str(stored.path), str(copy)}
    assert str(interrupted(study, "B2", Origin.SIMULATED).finish().path) in damaged(thermogui, root)


def test_erasure_removes_it_for_good_and_names_markers_that_mention_the_person(thermogui, root, tmp_path):
    thermogui.ok("backup", root, tmp_path / "backup.zip")
    assert "A1, recording" in thermogui.ok("erase", root, "B2", "--yes").out
    thermogui.ok("erase", root, "A1", "--yes")
    thermogui.ok("restore", tmp_path / "backup.zip", tmp_path / "restored")
    assert not list(tmp_path.rglob("*.h5"))


def test_it_is_moved_merged_and_deleted_and_a_backup_does_not_bring_it_back(thermogui, root, tmp_path):
    thermogui.ok("backup", root, tmp_path / "backup.zip")
    thermogui.ok("restore", tmp_path / "backup.zip", tmp_path / "whole")
    assert len(of(Study(tmp_path / "whole"), "A1")) == 1
    study = Study(root)
    [stored] = of(study, "A1")
    stored.annotate([Region(follows="palm")], None)
    with pytest.raises(ThermoguiError, match="nobody"):
        study.move_recording(stored, "C3")
    study.move_recording(stored, "B2")
    assert (of(study, "A1"), of(study, "B2")[0].notes().regions[0].follows) == ([], "palm")
    assert damaged(thermogui, root) == []
    thermogui.ok("merge", root, "B2", "--into", "A1", "--yes")
    assert (of(study, "A1"), damaged(thermogui, root)) == ([stored], [])
    study.delete_recording(stored)
    thermogui.ok("restore", tmp_path / "backup.zip", tmp_path / "restored")
    assert not [*root.rglob("recordings/*"), *tmp_path.glob("restored/**/recordings/*")]
    assert damaged(thermogui, root) == damaged(thermogui, tmp_path / "restored") == []


def test_exports_hold_the_frames_and_no_name_that_they_should_not(thermogui, root, tmp_path):
    of(Study(root), "A1")[0].annotate([Region(name="Bruno Berg", follows="palm")], None)
    thermogui.ok("export", root, tmp_path / "out")
    everything = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert [word for word in (b"Annika", b"Bruno", b"Opal") if word in everything] == []
    [copy] = of(Study(tmp_path / "out"), "A1")
    sequence = open_recording_file(copy.path).sequence()
    assert np.array_equal(sequence.load().counts[0], COUNTS)
    assert ("waves at" in sequence.events[0].text, damaged(thermogui, tmp_path / "out")) == (True, [])
    thermogui.ok("export-person", root, "A1", tmp_path / "A1.zip")
    with zipfile.ZipFile(tmp_path / "A1.zip") as archive:
        theirs = b"".join(archive.read(name) for name in archive.namelist() if name.startswith("recordings/"))
    assert (b"Annika Aalto waves" in theirs, b"Bruno" in theirs) == (True, False)


def test_one_that_grows_as_it_is_copied_is_not_exported(thermogui, root, tmp_path, monkeypatch):
    growing, copy_scrubbed = interrupted(Study(root), "B2").path, recordings.copy_scrubbed

    def copy_while_recording(path, *arguments, **options):
        copy_scrubbed(path, *arguments, **options)
        growing.write_bytes(growing.read_bytes() + b"a frame")

    monkeypatch.setattr(recordings, "copy_scrubbed", copy_while_recording)
    assert thermogui("export", root, tmp_path / "out").failed_with("Stop the recording of B2")
    assert thermogui("export-person", root, "B2", tmp_path / "out.zip").failed_with("Stop the recording")
    assert not list(tmp_path.glob("out*"))


def test_python_reads_it_with_its_events_and_regions(root):
    [recording] = api.open_study(root).recordings("A1")
    assert [(event["kind"], event["time_s"]) for event in recording.events] == [("marker", 0)]
    [stored], [given] = (
        recording.measure(),
        recording.measure([{"shape": "spot", "x": 2, "y": 0}], reference=1),
    )
    assert (stored["region"], stored["mean_c"]) == ("Bruno Berg", pytest.approx(26.94, abs=1e-3))
    assert (given["mean_c"], given["change_k"]) == (pytest.approx(26.87, abs=1e-3), 0)
    with pytest.raises(ThermoguiError, match="region 1: a spot takes"):
        recording.measure([{"shape": "spot"}])


def test_nobody_is_recorded_or_exported_once_their_consent_has_ended(thermogui, root, tmp_path):
    thermogui.ok("consent", root, "A1", "--consent", "withdrawn", "--until", date(2020, 1, 1))
    with pytest.raises(ThermoguiError, match="ended on 2020-01-01"):
        prepare_for(Study(root), "A1")
    assert list(api.open_study(root).recordings("A1")) == []
    thermogui.ok("export", root, tmp_path / "out")
    assert not list((tmp_path / "out").rglob("*.h5"))
