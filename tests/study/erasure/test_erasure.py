"""Erasure touches nobody else, is complete, and lasts."""

import errno
import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.study.people import killed_after, palm_c, records_of
from tests.study.test_released_formats import RELEASED
from tests.study.traces import Traces
from tests.support import snapshot, wait_until
from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.user_folder import user_folder
from thermogui.files.session_file import CaptureConditions
from thermogui.station.app.startup import resolve_setup
from thermogui.station.app.station import Station
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Intake
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.erasure.erasures import Erasures, erasure_of
from thermogui.study.folder import Study
from thermogui.study.records import Subject

LITTER = ("Thumbs.db", "desktop.ini", ".DS_Store", "._imported.h5")


def test_erasing_a_number_changes_only_the_name_in_free_text_and_says_what_is_left(thermogui, imported):
    before = records_of(imported)
    said = thermogui.ok("erase", imported, "12", "--yes").out
    after = records_of(imported)
    changed = {name for name in before.keys() & after.keys() if before[name] != after[name]}
    assert changed == {"subjects/2/imported.json", "inventory/subjects/2.json"}
    assert Study(imported).sessions("2")[0].notes().answers["notes"] == "brother of [erased]"
    assert "1, imported, operator: 'Otto Grey'" in said
    assert "1, imported, ethnicity: 'Grey'" in said
    assert "cups" not in said
    thermogui.ok("check", imported)


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("李文华", "是李文华的姐姐", "是[erased]的姐姐"),
        ("Inés Ibáñez", "son of INES IBANEZ.", "son of [erased]."),
        ("Ines Ibanez", "son of Ine\u0301s Ibáñez", "son of [erased]"),
        ("Jörg Weiß", "Weiss, Joerg; jorg-weiss", "[erased]; [erased]"),
        ("Søren Łęcki", "Soren Lecki's", "[erased]'s"),
        ("Иван Сомов", "ИВАН СОМОВ, Ivan Somov", "[erased], [erased]"),  # noqa: RUF001
        ("김하늘", "김하늘의 동생", "[erased]의 동생"),
        ("Li Ke", "like Li Ke", "like [erased]"),
        ("May", "since 12 May", None),
        ("Sukarni", "with sukarni", "with [erased]"),
        ("Ann Lee", "Joann Lee or Ann Leeds or Ann Lee Park", None),
    ],
)
def test_a_full_name_goes_however_it_is_written(name, text, left):
    erasures = Erasures([erasure_of("salt", [], "P1", Subject(name=name))])
    assert erasures.redact(text, other_names=["Ann Lee Park"]) == (left or text)


def test_the_log_loses_their_code_where_it_is_a_field_and_nothing_else(thermogui, imported):
    log, known = DeskLog(imported), {"trait": "palm", "outcome": "match", "subject": "1"}
    log.append(first := Entry(event="identification", candidates=[("1", 9.0), ("12", 2.0)], **known))
    reason = "pass 12, came with [12]"
    log.append(Entry(event="override", about=first.id, reason=reason, operator="Otto Grey", **known))
    assert "log, operator: 'Otto Grey'" in thermogui.ok("erase", imported, "12", "--yes").out
    first, second = log.entries()
    assert first.candidates == [("1", 9.0), ("[erased]", 2.0)]
    assert (second.reason, second.operator) == ("pass 12, came with [erased]", "Otto Grey")


def test_litter_in_every_folder_harms_nothing(thermogui, imported, tmp_path):
    for name in ("desk/probes", "models", "subjects/1/photos", "erased"):
        (imported / name).mkdir(parents=True)
    (tmp_path / "restored").mkdir()
    for folder in (imported, tmp_path / "restored", *filter(Path.is_dir, imported.rglob("*"))):
        for name in LITTER:
            (folder / name).write_bytes(b"\0\5")
    assert "missing" not in thermogui.ok("erase", imported, "12", "--yes").out
    thermogui.ok("merge", imported, "1", "--into", "2", "--yes")
    thermogui.ok("backup", imported, tmp_path / "b.zip")
    thermogui.ok("restore", tmp_path / "b.zip", tmp_path / "restored")
    thermogui.ok("export", imported, tmp_path / "out")
    for root in (imported, tmp_path / "restored", tmp_path / "out"):
        assert thermogui.ok("check", root, "--json").records[0]["bursts"] == 4


@pytest.mark.parametrize("is_format_1", [False, True])
def test_erasure_works_on_a_full_disk(thermogui, imported, monkeypatch, is_format_1):
    code, name = ("A1", "Simulated person A") if is_format_1 else ("12", "Ada")
    root = shutil.copytree(RELEASED / "format-1", imported.with_name("old")) if is_format_1 else imported
    shutil.rmtree(root / "cache", ignore_errors=True)
    room, sync = sum(map(len, snapshot(root).values())), os.fsync

    def sync_if_there_is_room(handle):
        if sum(map(len, snapshot(root).values())) > room:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(handle)

    monkeypatch.setattr(os, "fsync", sync_if_there_is_room)
    thermogui.ok("erase", root, code, "--yes")
    assert not (root / "subjects" / code).exists()
    assert not any(name.encode() in data for data in records_of(root).values())
    assert Study(root).erasures().of_code(code)
    thermogui.ok("check", root)


def test_an_old_import_brings_back_neither_the_person_nor_their_name_unasked(thermogui, imported, importing):
    thermogui.ok("erase", imported, "12", "--yes")
    shutil.rmtree(user_folder())  # the study remembers by itself, on any computer
    before = records_of(imported)
    assert thermogui.ok(*importing).out.count("Erased from the study") == 2
    assert records_of(imported) == before
    assert "2 enrolled" in thermogui.ok(*importing, "--bring-back").out
    assert Study(imported).subject("12").name == "Otto Grey"


def test_their_files_are_known_under_another_code(thermogui, imported, importing):
    thermogui.ok("erase", imported, "12", "--yes")
    (importing[2] / "12").rename(importing[2] / "13")
    thermogui.ok(*importing[:-2])
    assert Study(imported).codes() == ["1", "2"]


def test_an_erasure_is_remembered_without_name_code_or_checksum(thermogui, tmp_path):
    root = shutil.copytree(RELEASED / "format-1", tmp_path / "study")
    checksum = Study(root).sessions("A1")[0].bursts()[0].header.sha256
    thermogui.ok("erase", root, "A1", "--yes")
    [here], [there] = (root / "erased").iterdir(), (user_folder() / "erased").iterdir()
    assert here.read_text() == there.read_text()
    assert not any(word in here.read_text() for word in ("A1", "imulated", checksum[:12]))


def test_an_older_backup_brings_nobody_back_unasked(thermogui, imported, importing, tmp_path):
    thermogui.ok("backup", imported, backup := tmp_path / "b.zip")
    thermogui.ok("move", imported, "1", "imported", "--burst", 1, "--to", "12")
    thermogui.ok("erase", imported, "12", "--yes")
    shutil.rmtree(imported)
    assert "Left out 1 person, and 1 burst or photo of" in thermogui.ok("restore", backup, imported).out
    thermogui.ok(*importing)
    assert thermogui.ok("check", imported, "--json").records[0]["bursts"] == 3
    assert Study(imported).sessions("2")[0].notes().answers["notes"] == "brother of [erased]"
    thermogui.ok("restore", backup, tmp_path / "whole", "--bring-back")
    assert thermogui.ok("check", tmp_path / "whole", "--json").records[0]["bursts"] == 6


def test_a_backup_of_format_1_is_known_without_an_id(thermogui, tmp_path, old_backup):
    thermogui.ok("restore", old_backup, tmp_path / "first")
    thermogui.ok("merge", tmp_path / "first", "A1", "--into", "B2", "--yes")
    thermogui.ok("erase", tmp_path / "first", "B2", "--yes")
    thermogui.ok("restore", old_backup, tmp_path / "second")
    assert Study(tmp_path / "second").codes() == []


def test_an_erasure_does_not_reach_the_same_files_in_another_study(thermogui, imported, importing, tmp_path):
    thermogui.ok(importing[0], tmp_path / "other", *importing[2:])
    thermogui.ok("backup", tmp_path / "other", tmp_path / "b.zip")
    thermogui.ok("erase", imported, "12", "--yes")
    thermogui.ok("restore", tmp_path / "b.zip", tmp_path / "restored")
    assert Study(tmp_path / "restored").codes() == ["1", "2", "12"]


def test_a_moved_burst_goes_with_its_true_owner(thermogui, tmp_path):
    root = shutil.copytree(RELEASED / "format-1", tmp_path / "study")
    thermogui.ok("move", root, "A1", "visit1", "--burst", 2, "--to", "B2")
    moved = [b for session in Study(root).sessions("B2") for b in session.bursts() if b.exclusion]
    assert [(stored.exclusion, stored.header.side) for stored in moved] == [("retaken", "left")]
    traces = Traces(root, "B2")
    assert thermogui.ok("check", root, "--json").records[0]["bursts"] == 5
    thermogui.ok("erase", root, "B2", "--yes")
    assert not [name for name in traces.found() if "A1" in name and name.endswith(".npz")]
    assert [stored.number for stored in Study(root).sessions("A1")[0].bursts()] == [1, 3]
    assert not any(moved[0].header.sha256.encode() in data for data in snapshot(root).values())


@pytest.mark.parametrize("survived", range(1, 40, 3))
def test_moving_a_burst_survives_a_kill_at_any_point(thermogui, tmp_path, monkeypatch, survived):
    root = shutil.copytree(RELEASED / "format-1", tmp_path / "study")
    thermogui.ok("check", root)
    study = Study(root)
    stored = study.sessions("A1")[0].bursts()[0]
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        killed_after(survived, patch)
        study.move_burst(stored, "B2")
    assert thermogui.ok("check", root, "--json").records[0]["bursts"] == 5
    assert [stored.number for stored in study.sessions("A1")[0].bursts()] == [2, 3]


def test_what_format_1_kept_as_undone_is_reported_and_never_exported(thermogui, imported, tmp_path):
    session = Study(imported).sessions("1")[0]
    session.exclude(2, "undone")
    checksum = session.bursts()[1].header.sha256.encode()
    thermogui.ok("export", imported, tmp_path / "out")
    thermogui.ok("export-person", imported, "1", tmp_path / "1.zip")
    assert thermogui.ok("check", tmp_path / "out", "--json").records[0]["bursts"] == 5
    with zipfile.ZipFile(tmp_path / "1.zip") as archive:
        assert checksum not in archive.read("imported.h5")
    assert "1, imported, burst 2: was undone" in thermogui.ok("erase", imported, "2", "--yes").out
    thermogui.ok("delete-burst", imported, "1", "imported", 2, "--yes")
    assert not any(checksum in data for data in snapshot(imported).values())


def test_an_export_carries_only_answers_that_are_shared(thermogui, imported, tmp_path):
    def answers(name, *options):
        said = thermogui.ok("export", imported, tmp_path / name, *options).out
        return Study(tmp_path / name).sessions("2")[0].notes().answers, said

    assert answers("none")[0] == {}
    (tmp_path / "p.toml").write_text('questions = [{ key = "ethnicity", label = "E", share = true }]')
    thermogui.ok("protocol", imported, tmp_path / "p.toml")
    shared, said = answers("some", "--share", "notes")
    assert shared == {"ethnicity": "other", "notes": "brother of [erased]"}
    assert "left out: phone" in said
    assert thermogui("export", imported, tmp_path / "x", "--share", "fone").failed_with("'fone'")


def test_a_persons_export_names_nobody_else(thermogui, imported, tmp_path):
    known = {"trait": "palm", "outcome": "match", "subject": "2", "about": "0"}
    DeskLog(imported).append(Entry(event="override", reason="not [12], nor 1", **known))
    thermogui.ok("export-person", imported, "2", tmp_path / "2.zip")
    with zipfile.ZipFile(tmp_path / "2.zip") as archive:
        assert b'"not [someone else], nor [someone else]"' in archive.read("desk.json")
        assert b'"brother of [someone else]"' in archive.read("imported.json")


def bursts_in(thermogui, root):
    return thermogui.ok("check", root, "--json").records[0]["bursts"]


def test_a_restore_erases_nothing_anew(thermogui, imported, tmp_path):
    thermogui.ok("backup", imported, tmp_path / "monday.zip")
    thermogui.ok("move", imported, "1", "imported", "--to", "2")
    thermogui.ok("backup", imported, tmp_path / "tuesday.zip")
    thermogui.ok("erase", imported, "1", "--yes")
    for day in ("monday", "tuesday"):
        thermogui.ok("restore", tmp_path / f"{day}.zip", tmp_path / day)
    assert (bursts_in(thermogui, tmp_path / "monday"), bursts_in(thermogui, tmp_path / "tuesday")) == (4, 6)


def test_a_restore_leaves_out_the_answers_of_a_session_that_was_theirs(thermogui, imported, tmp_path):
    thermogui.ok("backup", imported, tmp_path / "b.zip")
    thermogui.ok("move", imported, "1", "imported", "--to", "2")
    thermogui.ok("erase", imported, "2", "--yes")
    thermogui.ok("restore", tmp_path / "b.zip", tmp_path / "restored")
    assert Study(tmp_path / "restored").sessions("1") == []


def test_an_erasure_from_an_export_does_not_reach_its_source(thermogui, imported, tmp_path):
    thermogui.ok("export", imported, tmp_path / "out")
    thermogui.ok("erase", tmp_path / "out", "2", "--yes")
    thermogui.ok("backup", imported, tmp_path / "b.zip")
    thermogui.ok("restore", tmp_path / "b.zip", tmp_path / "restored")
    assert bursts_in(thermogui, tmp_path / "restored") == 6


def test_a_merged_records_name_and_code_are_erased_too(thermogui, imported, importing):
    thermogui.ok("merge", imported, "12", "--into", "1", "--yes")
    thermogui.ok("erase", imported, "1", "--yes")
    np.save(importing[2] / "12/new.npy", palm_c("12", 7))
    thermogui.ok(*importing)
    assert Study(imported).codes() == ["2"]
    assert Study(imported).sessions("2")[0].notes().answers["notes"] == "brother of [erased]"


@pytest.mark.parametrize("command", [("erase", "12", "--yes"), ("check", "--accept")])
def test_erasure_lasts_where_the_folder_was_deleted_by_hand(
    thermogui, imported, importing, tmp_path, command
):
    thermogui.ok("backup", imported, tmp_path / "b.zip")
    shutil.rmtree(imported / "subjects/12")
    thermogui.ok(command[0], imported, *command[1:])
    thermogui.ok(*importing)
    thermogui.ok("restore", tmp_path / "b.zip", tmp_path / "restored")
    assert Study(imported).codes() == Study(tmp_path / "restored").codes() == ["1", "2"]


def test_a_backup_of_format_1_loses_a_deleted_burst(thermogui, tmp_path, old_backup):
    thermogui.ok("restore", old_backup, tmp_path / "first")
    thermogui.ok("delete-burst", tmp_path / "first", "A1", "visit1", 1, "--yes")
    thermogui.ok("restore", old_backup, tmp_path / "second")
    assert bursts_in(thermogui, tmp_path / "second") == 4


def test_a_correction_without_room_is_refused_and_holds_up_no_erasure(thermogui, imported, monkeypatch):
    full = shutil.disk_usage(imported)._replace(free=0)
    monkeypatch.setattr("shutil.disk_usage", lambda _: full)
    assert thermogui("delete-burst", imported, "1", "imported", 1, "--yes").failed_with("Nothing was changed")
    thermogui.ok("erase", imported, "2", "--yes")
    assert bursts_in(thermogui, imported) == 4


def test_a_copied_folder_is_known_by_its_record_and_not_by_its_name(thermogui, imported):
    shutil.copytree(RELEASED / "format-1/subjects/A1", imported / "subjects/1-2")
    shutil.copytree(imported / "subjects/1", imported / "subjects/Copy of 1")
    thermogui.ok("erase", imported, "1", "--yes")
    assert sorted(path.name for path in (imported / "subjects").iterdir()) == ["1-2", "12", "2"]


def test_a_users_own_documents_are_kept_and_are_no_damage(thermogui, imported, tmp_path):
    name = "form.png" if os.name == "nt" else "form 12:30.png"
    (imported / "subjects/1" / name).write_text("scanned")
    thermogui.ok("backup", imported, tmp_path / "b.zip")
    thermogui.ok("merge", imported, "1", "--into", "2", "--yes")
    thermogui.ok("export-person", imported, "2", tmp_path / "2.zip")
    with zipfile.ZipFile(tmp_path / "2.zip") as archive:
        assert archive.read(f"1/{name}") == b"scanned"


def test_a_consent_that_has_ended_already_can_be_recorded(thermogui, imported):
    thermogui.ok("consent", imported, "1", "--consent", "by letter", "--until", "2020-01-01")
    assert Study(imported).subject("1").has_expired


@pytest.mark.parametrize("command", ["capture", "record"])
def test_a_replay_does_not_bring_erased_frames_back(thermogui, tmp_path, command):
    study = shutil.copytree(RELEASED / "format-2", tmp_path / "study")
    copy = shutil.copy(study / "subjects/A1/visit1.h5", tmp_path)
    thermogui.ok("erase", study, "A1", "--yes")
    before = records_of(study)
    again = thermogui(command, study, "--subject", "C3", "--consent", "y", "--camera", f"replay:{copy}")
    assert again.failed_with("were erased from the study")
    assert records_of(study) == before


def test_nor_does_the_windows_recorder_or_the_desk(thermogui, imported, importing):
    thermogui.ok("erase", imported, "1", "--yes")
    before, file = records_of(imported), min((importing[2] / "1").glob("*.npy"))
    setup = resolve_setup(imported, f"replay:{file}", Acquisition(frames=1, fps=30))
    with closing(Station(setup)) as station:
        station.loading.result()
        station.editor.keep_probes(True).result()
        station.desk.set_open(True)
        wait_until(lambda: list(DeskLog(imported).entries()))
        attempt = station.desk.last
        with pytest.raises(ThermoguiError, match="were erased from the study"):
            station.editor.add_as_template(attempt, "2", "by their pass", "").result()
        station.recordings.chosen = "2"
        with pytest.raises(ThermoguiError, match="were erased from the study"):
            station.recordings.snapshot().result()
    assert not [name for name in records_of(imported).keys() - before if name.endswith(".h5")]


def test_nor_does_a_visit_in_front_of_a_replay(thermogui, imported, importing):
    thermogui.ok("erase", imported, "1", "--yes")
    before, file = records_of(imported), min((importing[2] / "1").glob("*.npy"))
    with closing(
        Station(resolve_setup(imported, f"replay:{file}", Acquisition(frames=1, fps=30)))
    ) as station:
        station.loading.result()
        visit = station.visits.begin(Intake("new", "signed"), CaptureConditions()).result()
        wait_until(lambda: station.live.analyser.view)
        with pytest.raises(ThermoguiError, match="were erased from the study"):
            visit.capture().result()
        assert visit.status.unsaved is None
    assert not [name for name in records_of(imported).keys() - before if name.endswith(".h5")]
