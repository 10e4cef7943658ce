"""`check` notices whatever was changed outside thermogui."""

import shutil

import h5py
import pytest

from tests.study.people import records_of
from thermogui import api
from thermogui.core.errors import ThermoguiError
from thermogui.files import session_file
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.folder import Study


@pytest.fixture
def study(imported):
    for subject in ("1", "2", "12"):
        entry = Entry(event="identification", trait="palm", outcome="match", subject=subject)
        DeskLog(imported).append(entry)
    return imported


def delete(*names):
    def change(root):
        for path in (root / name for name in names):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    return change


def swap(*names):
    def change(root):
        for name in names:
            one, other = root / "subjects/1" / name, root / "subjects/2" / name
            one.rename(root / "aside")
            other.rename(one)
            (root / "aside").rename(other)

    return change


def edit_log(edit):
    def change(root):
        [path] = (root / "desk").iterdir()
        path.write_text("".join(edit(path.read_text().splitlines(keepends=True))))

    return change


CHANGES = {
    "a person is deleted": (delete("subjects/2"), "subjects/2"),
    "a session is deleted": (delete("subjects/2/imported.h5", "subjects/2/imported.json"), "imported.h5"),
    "its frames are deleted": (delete("subjects/2/imported.h5"), "imported.h5"),
    "its notes are deleted": (delete("subjects/2/imported.json"), "imported.json"),
    "sessions are swapped": (swap("imported.h5", "imported.json"), "imported.h5"),
    "frames are swapped": (swap("imported.h5"), "imported.h5"),
    "names are swapped": (swap("subject.json"), "subject.json"),
    "a person is renamed": (lambda root: (root / "subjects/2").rename(root / "subjects/3"), "subjects/2"),
    "a line is changed": (edit_log(lambda lines: [lines[0].replace('"1"', '"2"'), *lines[1:]]), ".jsonl"),
    "a line is dropped": (edit_log(lambda lines: lines[::2]), ".jsonl"),
    "the last line is dropped": (edit_log(lambda lines: lines[:2]), ".jsonl"),
    "the log is deleted": (delete("desk"), ".jsonl"),
    "the inventory is deleted": (delete("inventory"), "inventory"),
    "an inventory is damaged": (lambda root: (root / "inventory/subjects/1.json").write_text("{"), "1.json"),
}


@pytest.mark.parametrize("what", CHANGES)
def test_a_change_is_noticed_until_it_is_accepted(thermogui, study, what):
    change, path_end = CHANGES[what]
    change(study)
    # Neither later work nor a restart may pass it off as thermogui's own.
    thermogui.ok("consent", study, "1", "--consent", "renewed", "--until", "2999-01-01")
    DeskLog(study).append(Entry(event="identification", trait="palm", outcome="no_match"))
    result = thermogui("check", study, "--json")
    assert result.status == 1
    assert any(path.replace("\\", "/").endswith(path_end) for path in result.records[0]["damaged"])
    assert "--accept" in result.err
    thermogui.ok("check", study, "--accept")
    thermogui.ok("check", study)


@pytest.mark.parametrize("name", ["imported.h5", "imported.json", "subject.json"])
def test_damage_is_not_offered_for_accepting(thermogui, study, name):
    path = study / "subjects/1" / name
    path.write_bytes(path.read_bytes()[:40])
    result = thermogui("check", study)
    assert result.failed_with(". Restore a backup")
    assert "--accept" not in result.err


def test_damaged_frames_cannot_be_accepted_nor_rewritten(thermogui, study):
    path = study / "subjects/1/imported.h5"
    path.write_bytes(path.read_bytes() + b"\0")
    for _ in range(2):
        assert thermogui("check", study, "--accept", "--json").records[0]["damaged"] == [str(path)]
    assert thermogui("delete-burst", study, "1", "imported", 1, "--yes").failed_with("has changed")


@pytest.mark.parametrize(
    "ending",
    [" (conflicted copy 2026-03-01)", ".sync-conflict-20260301-101500-ABCDEFG", "-LAPTOP", " (1)", " 2"],
)
def test_conflict_copies_are_reported_and_are_never_data(thermogui, study, ending):
    copies = [shutil.copytree(study / "subjects/1", study / f"subjects/1{ending}")]
    for path in (*(study / "subjects/2").iterdir(), *(study / "desk").iterdir(), study / "study.toml"):
        copies.append(shutil.copy(path, path.with_stem(path.stem + ending)))
    [found] = thermogui("check", study, "--accept", "--json").records
    assert (found["subjects"], found["sessions"], found["bursts"]) == (3, 3, 6)
    assert sorted(found["damaged"]) == sorted(map(str, copies))
    assert len(list(api.open_study(study).bursts())) == 6
    assert len(thermogui.ok("log", study, "--json").records) == 3
    assert thermogui("move", study, "2", "imported", "--to", "12").failed_with("conflict copy")
    thermogui.ok("erase", study, "1", "--yes")
    assert not any(b"Ines" in data or b'"subject":"1"' in data for data in records_of(study).values())


def test_people_and_sessions_whose_names_only_look_like_copies_count(thermogui, study, importing):
    (importing[2] / "1").rename(importing[2] / "2 (1)")
    thermogui.ok("erase", study, "1", "--yes")
    thermogui.ok(*importing[:-2], "--bring-back")
    thermogui.ok("check", study)
    thermogui.ok("erase", study, "2", "--yes")
    assert Study(study).codes() == ["2 (1)", "12"]


@pytest.mark.parametrize("line", ["keep_probe = true", "[dsk]\ntries = 1"])
def test_a_key_that_is_not_understood_is_an_error(thermogui, study, line):
    manifest = study / "study.toml"
    manifest.write_text(text := manifest.read_text().replace("[protocol]", f"{line}\n[protocol]", 1))
    assert thermogui("protocol", study, "hand-paper").failed_with(line.strip("[")[:3])
    assert manifest.read_text() == text


def test_only_the_deep_check_unpacks_frames_that_match_their_files_checksum(thermogui, study, monkeypatch):
    def damaged(path, number):
        raise ThermoguiError(f"{path}: burst {number} does not match its checksum")

    monkeypatch.setattr(session_file, "read_burst", damaged)
    assert thermogui.ok("check", study, "--json").records[0]["bursts"] == 6
    assert len(thermogui("check", study, "--deep", "--json").records[0]["damaged"]) == 3


def test_damaged_frames_get_no_checksum_of_their_own_when_lost_notes_are_accepted(thermogui, study):
    with h5py.File(study / "subjects/2/imported.h5", "r+") as file:
        file["bursts/0001/counts"][0, 0, 0] += 1
    (study / "subjects/2/imported.json").unlink()
    thermogui("check", study, "--accept")
    assert thermogui("check", study).failed_with("does not match its checksum")


def test_a_session_that_lost_its_frames_is_named_and_takes_no_more(thermogui, study, importing):
    thermogui.ok("exclude", study, "2", "imported", 1, "--reason", "blurred")
    (lost := study / "subjects/2/imported.h5").unlink()
    [problem] = api.open_study(study).problems
    assert problem.startswith(f"{lost}: is missing")
    assert str(lost) in thermogui("identify", study, importing[2] / "1/0.npy").err
    assert str(lost) in thermogui(*importing).err
    thermogui.ok("check", study, "--accept")
    assert "2 enrolled" in thermogui.ok(*importing).out
    assert len(list(api.open_study(study).bursts())) == 6  # none takes over the lost one's exclusion
    thermogui.ok("check", study)
