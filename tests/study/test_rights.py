import json
import shutil
import zipfile
from datetime import timedelta

import pytest

from tests.study.traces import Traces
from tests.support import hand, snapshot
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin, Side, Trait, now
from thermogui.core.jobs import Job
from thermogui.files.session_file import CaptureConditions, describe
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.experiments.training import save_method, train_method
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.erasure.redaction import without_names
from thermogui.study.folder import Study, open_study
from thermogui.study.protocol import SHIPPED, read_protocol

NAMES = {"K-one1": "Quill Vexworth", "K-two2": "Second Zzyzx", "K-three3": ""}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    study = Study.create(tmp_path_factory.mktemp("rights") / "study", Origin.SIMULATED)
    with study.writing():
        for code, name in NAMES.items():
            answers = {"age": 40.0, "remark": "came with quill vexworth"}
            enrolment = Enrolment(
                study, Recogniser(study), Intake(code, f"signed by {name}", name, answers=answers)
            )
            for number in range(2):
                stored = enrolment.save(
                    hand(code, number=number, frames=1), CaptureConditions(operator="Ossory")
                )
            enrolment.close()
        enrolment.exclude(stored, "was VEXWORTH, Quill's hand")
        save_method(study, train_method(study, Trait.PALM, "bsif:size=5", Job()))
    log, scores = DeskLog(study.root), [("K-one1", 15.0), ("K-two2", 5.0)]
    for subject, order in (("K-one1", 1), ("K-two2", -1)):
        log.append(
            entry := Entry(
                event="identification",
                trait="palm",
                outcome="match",
                subject=subject,
                candidates=scores[::order],
            )
        )
        log.keep_probe(entry, burst := hand(subject, frames=1), describe(burst, CaptureConditions(), None))
    log.append(
        Entry(
            event="override",
            trait="palm",
            outcome="no_match",
            reason="=not [K-one1] after all",
            about=entry.id,
        )
    )
    return study.root


@pytest.fixture
def study(made, tmp_path):
    return shutil.copytree(made, tmp_path / "study")


def named(study, person):
    recogniser = Recogniser(open_study(study))
    recogniser.load()
    return recogniser.identify(hand(person, session=1, frames=1)).subject


def test_erasure_leaves_nothing_of_them_and_all_of_the_others(thermogui, study):
    traces = Traces(study, "K-one1", "Quill", "Vexworth")
    assert {name.split("/")[0] for name in traces.found()} == {
        "subjects",
        "cache",
        "desk",
        "models",
        "inventory",
    }
    assert thermogui("erase", study, "K-one1").failed_with("--yes")
    assert thermogui("erase", study, "k-one1", "--yes").failed_with("nobody with the code")
    assert "marked as missing" in thermogui.ok("erase", study, "K-one1", "--yes").out
    assert traces.found() == set()
    assert (named(study, "K-one1"), named(study, "K-two2")) == (None, "K-two2")
    assert [record["subject"] for record in thermogui.ok("log", study, "--json").records] == [
        "[erased]",
        "K-two2",
        None,
    ]
    assert len(DeskLog(study).probes()) == 1
    assert "Missing until" in thermogui.ok("check", study).out


@pytest.mark.parametrize(
    "step", ["journal.drop_models", "erasure.mentions._redact_notes", "journal.remove_tree", "cache.forget"]
)
def test_an_interrupted_erasure_hides_them_at_once_and_finishes_at_the_next_start(
    thermogui, study, monkeypatch, step
):
    def interrupt(*_):
        raise KeyboardInterrupt

    traces = Traces(study, "K-one1", "Quill", "Vexworth")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(f"thermogui.study.{step}", interrupt)
        Study(study).erase("K-one1")
    assert traces.found()
    assert "K-one1" not in Study(study).codes()
    thermogui.ok("roster", study)
    assert traces.found() == set()


def test_a_moved_session_takes_everything_with_it(thermogui, study):
    traces = Traces(study, "K-one1")
    assert (
        "is now K-three3, visit2" in thermogui.ok("move", study, "K-one1", "visit1", "--to", "K-three3").out
    )
    assert named(study, "K-one1") == "K-three3"
    thermogui.ok("check", study)
    thermogui.ok("erase", study, "K-three3", "--yes")
    assert not [
        name for name in traces.found() if name.endswith((".npz", ".safetensors")) or "visit1.h5" in name
    ]


def test_merging_keeps_both_sessions_both_consents_and_the_log(thermogui, study):
    thermogui.ok("merge", study, "K-one1", "--into", "K-three3", "--yes")
    merged = Study(study)
    assert [session.name for session in merged.sessions("K-three3")] == ["visit1", "visit2"]
    assert (merged.subject("K-three3").name, len(merged.subject("K-three3").consents)) == (
        "Quill Vexworth",
        2,
    )
    assert (
        thermogui.ok("log", study, "--search", "quill identification", "--json").records[0]["subject"]
        == "K-three3"
    )
    assert thermogui.ok("check", study, "--json").records[0] == {
        "subjects": 2,
        "sessions": 3,
        "bursts": 6,
        "damaged": [],
    }


def test_consent_that_ends_takes_a_person_out_of_searches_even_while_the_desk_is_open(
    thermogui, study, monkeypatch
):
    thermogui.ok("consent", study, "K-one1", "--consent", "until today", "--until", now().date())
    recogniser, probe = Recogniser(Study(study)), hand("K-one1", session=1, frames=1)
    recogniser.load()
    assert recogniser.identify(probe).subject == "K-one1"
    later = now() + timedelta(days=1)
    for module in ("station.matching.recogniser", "study.records"):
        monkeypatch.setattr(f"thermogui.{module}.now", lambda: later)
    assert "K-one1" not in [candidate.subject for candidate in recogniser.identify(probe).candidates]
    assert [record["subject"] for record in thermogui.ok("roster", study, "--expired", "--json").records] == [
        "K-one1"
    ]
    with pytest.raises(ThermoguiError, match="ended on"):
        Enrolment(Study(study), recogniser, Intake("K-one1", "again"))
    thermogui.ok("consent", study, "K-one1", "--consent", "renewed", "--until", "2999-01-01")
    assert named(study, "K-one1") == "K-one1"


def test_a_persons_export_holds_all_of_theirs_and_nothing_of_others(thermogui, study, tmp_path):
    assert thermogui("export-person", study, "K-one1", study / "x.zip").failed_with("inside the study")
    thermogui.ok("export-person", study, "K-one1", tmp_path / "x.zip")
    with zipfile.ZipFile(tmp_path / "x.zip") as archive:
        assert archive.read("visit1.h5") == (study / "subjects/K-one1/visit1.h5").read_bytes()
        assert [entry["named_you"] for entry in json.loads(archive.read("desk.json"))] == [True, False]
        assert sum(name.startswith("probes/") for name in archive.namelist()) == 1
    assert b"K-two2" not in (tmp_path / "x.zip").read_bytes()


def test_an_export_without_names_is_a_working_study_without_them(thermogui, study, tmp_path):
    (study / "subjects/K-two2").rename(study / "subjects/zzyzx-2")
    assert "zzyzx-2 is X0001" in thermogui.ok("export", study, tmp_path / "out", "--share", "age").out
    everything = b"".join(bytes(path) + data for path, data in snapshot(tmp_path / "out").items()).lower()
    assert not [word for word in (b"quill", b"vexworth", b"zzyzx", b"ossory") if word in everything]
    assert thermogui.ok("check", tmp_path / "out", "--json").records[0]["bursts"] == 6
    assert Study(tmp_path / "out").sessions("K-one1")[0].notes().answers == {"age": 40}
    assert named(tmp_path / "out", "K-one1") == "K-one1"


def test_a_damaged_session_is_not_exported(thermogui, study, tmp_path):
    path = min(study.glob("subjects/K-one1/*.h5"))
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert thermogui("export", study, tmp_path / "out").failed_with("has changed since it was saved")
    assert not (tmp_path / "out").exists()


def test_a_backup_restores_byte_for_byte_or_not_at_all(thermogui, study, tmp_path):
    def contents(root):
        return {
            p.relative_to(root): data
            for p, data in snapshot(root).items()
            if "cache" not in p.relative_to(root).parts
        }

    thermogui.ok("backup", study, backup := tmp_path / "b.zip")
    thermogui.ok("restore", backup, tmp_path / "restored")
    assert contents(tmp_path / "restored") == contents(study)
    assert thermogui("restore", backup, study).failed_with("a study already")

    data = bytearray(backup.read_bytes())
    data[len(data) // 2] ^= 1
    backup.write_bytes(data)
    with zipfile.ZipFile(tmp_path / "escape.zip", "w") as archive:
        archive.writestr("../out", "")
        archive.writestr("SHA256SUMS", f"{'0' * 64}  ../out\n")
    assert thermogui("restore", backup, tmp_path / "new").failed_with("b.zip")
    assert thermogui("restore", tmp_path / "escape.zip", tmp_path / "new").failed_with("outside the study")
    assert {path.name for path in tmp_path.iterdir()} == {"study", "b.zip", "restored", "escape.zip"}


@pytest.mark.parametrize("place", [0.0001, 0.002, 0.9999])
def test_a_flipped_byte_in_an_open_session_is_found_and_never_sealed(thermogui, study, place):
    opened = Study(study)
    path = (
        Enrolment(opened, Recogniser(opened), Intake("K-one1", "y"))
        .save(hand("K-one1", Side.RIGHT, frames=1), CaptureConditions())
        .path
    )
    data = bytearray(path.read_bytes())
    data[int(place * len(data))] ^= 1
    path.write_bytes(data)
    with opened.writing():
        assert thermogui("check", study, "--json").records[0]["damaged"] == [str(path)]


def test_the_log_outlives_a_torn_line_and_exports_no_formula(thermogui, study, tmp_path):
    [path] = (study / "desk").glob("*.jsonl")
    path.write_bytes(path.read_bytes() + b'{"id": "ab')
    DeskLog(study).append(Entry(event="identification", trait="palm", outcome="no_match"))
    thermogui.ok("log", study, "--csv", tmp_path / "log.csv")
    lines = (tmp_path / "log.csv").read_text("utf-8-sig").splitlines()
    assert len(lines) == 5
    assert ",'=not " in lines[3]


def test_both_papers_protocols_ship():
    palms, faces = (read_protocol(name) for name in ("hand-paper", "face-paper"))
    assert list(SHIPPED) == ["desk", "face-paper", "hand-paper"]
    assert (list(map(str, palms.steps(Trait.FACE))), palms.presentations, palms.visits) == (
        ["Left hand", "Right hand"],
        5,
        3,
    )
    assert {"age", "sex", "health", "since_meal_h", "room_humidity", "outdoor_c"} <= {
        q.key for q in palms.questions
    }
    assert len(faces.steps(Trait.PALM)) == 6


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("presentation = 5", "presentation: no such key. Did you mean presentations?"),
        ("[consent]\nvisits = 1", "consent, visits: belongs at the top"),
        (
            '[[questions]]\nkey = "a"\nlable = "A"',
            "number 1, label: is missing. questions, number 1, lable: no",
        ),
        ('[[questions]]\nkey = "a b"\nlabel = "A"', "questions, number 1, key: must be one word"),
        ("visits = 3", "spacing_days must have 2 values for 3 visits"),
        ('traits = ["iris"]', "'palm' or 'face'"),
        ('[[questions]]\nkey = "a"\nlabel = "A"\nlimits = [1, 2]', 'need kind = "number"'),
        ("visits = ", "protocol.toml"),
        ("", "is empty"),
    ],
)
def test_a_faulty_protocol_is_refused_and_changes_nothing(thermogui, tmp_path, text, cause):
    (tmp_path / "protocol.toml").write_text(text)
    assert thermogui("protocol", tmp_path / "s", tmp_path / "protocol.toml").failed_with(cause)
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize(
    ("typed", "logged"),
    [
        ("it was anna van Dijk", "it was [P1]"),
        ("Anna van Dijk-Okafor, by her pass", "[P2], by her pass"),
        ("Mrs DIJK came with anna", "Mrs [name] came with [name]"),
        ("came by van, said Lee Park", "came by van, said [lee-1]"),
        ("no annal of it", "no annal of it"),
    ],
)
def test_the_log_takes_no_name_and_no_part_of_one(typed, logged):
    names = {"P1": "Anna van Dijk", "P2": "Anna van Dijk-Okafor", "lee-1": "Lee Park", "P4": ""}
    assert without_names(typed, {code: [name] for code, name in names.items()}) == logged


def test_no_copy_goes_where_erasure_would_miss_it(thermogui, study):
    (study / "empty").mkdir()
    for command, out in (("export", "empty"), ("export", "new"), ("backup", "copy.zip")):
        assert thermogui(command, study, study / out).failed_with("inside the study")
