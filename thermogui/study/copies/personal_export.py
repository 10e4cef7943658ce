"""All that a study holds on one person, in a zip file for them, with nobody else's code or name."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path

from thermogui.files import session_file
from thermogui.files.disk.contents import files_under
from thermogui.files.disk.staging import staged_file
from thermogui.files.regions import scrubbed_regions
from thermogui.study import photos, recordings, subjects
from thermogui.study.copies.backup import add_file
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.erasure import redaction
from thermogui.study.folder import Study
from thermogui.study.inventory import file_sha256
from thermogui.study.models import models_that_saw
from thermogui.study.records import SUBJECT_FILE
from thermogui.study.runs import past_runs
from thermogui.study.sessions import MAY_BE_ANOTHERS, Session

_SOMEONE_ELSE = "[someone else]"
_READ_ME = f"""This is everything that one thermogui study holds on you.

subject.json   your name and your consent
*.h5           the thermal frames of each visit, in HDF5
*.json         your answers at each visit, and notes on its frames
photos/        your photos
recordings/    longer recordings of you, in HDF5
desk.json      the desk's decisions that concern you
probes/        frames that the desk kept when it recognised you
models.txt     the trained models and thresholds that have seen your data
runs.txt       the kept evaluations that hold scores of yours

Another person's code or name is given as {_SOMEONE_ELSE}.
Templates and scores are computed from these frames and photos, and hold nothing more.
"""

_Scrub = Callable[[str], str]


def export_person(study: Study, code: str, out: Path) -> None:
    folder, log = study.require_subject(code), DeskLog(study.root)
    others = [other for other in study.codes() if other != code]
    scrub = _scrubber(study, code, others, redaction.code_spellings(others))
    # A reason may hold a bare code that is only a number, which in an answer is far likelier a number.
    scrub_reason = _scrubber(study, code, others, redaction.code_spellings(others) | set(others))
    entries = list(log.entries())
    theirs = [entry for entry in entries if code in (entry.subject, entry.claimed, *dict(entry.candidates))]
    # Only where it was surely them: a probe that merely resembled them is someone else's picture.
    identified = {entry.about or entry.id for entry in theirs if entry.subject == code}
    identified -= {entry.about for entry in entries if entry.about and entry.subject != code}
    subject = study.subject(code)
    for consent in subject.consents:
        consent.note, consent.given_by = scrub(consent.note), scrub(consent.given_by)
    own_files = {path for path in files_under(folder) if not subjects.is_our_kind(path, folder)}
    with staged_file(out) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(SUBJECT_FILE, subject.model_dump_json(indent=2) + "\n")
        for number, session in enumerate(study.sessions(code), 1):
            name = session.name if scrub(session.name) == session.name else f"session {number}"
            _add_session(archive, session, name, scrub, partial.with_name("frames"))
        for stored in recordings.recordings_in(folder):
            scratch, name = partial.with_name("frames"), f"{recordings.FOLDER}/{stored.name}"
            notes = stored.copy_scrubbed(scratch, scrub, keeps_operator=True)
            add_file(archive, scratch, f"{name}.h5")
            archive.writestr(f"{name}.json", notes.model_dump_json(indent=2) + "\n")
        for path in (*photos.photo_files(folder), *sorted(own_files)):
            add_file(archive, path, path.relative_to(folder))
        for probe in (path for path in log.probes() if path.stem in identified):
            add_file(archive, probe, f"probes/{probe.name}")
        desk = [_as_seen_by(code, entry, scrub_reason) for entry in theirs]
        archive.writestr("desk.json", json.dumps(desk, indent=2, ensure_ascii=False))
        archive.writestr("models.txt", "".join(f"{p.name}\n" for p in models_that_saw(study.root, code)))
        runs = (run for run in past_runs(study.root) if code in run.facts.evaluated)
        archive.writestr("runs.txt", "".join(f"{run.path.name}\n" for run in runs))
        archive.writestr("README.txt", _READ_ME)


def _scrubber(study: Study, code: str, others: list[str], codes: set[str]) -> _Scrub:
    names = (name for one in others for name in subjects.readable_subject(study.subject_folder(one)).names)
    own = redaction.spellings_of(*study.subject(code).names) | redaction.code_spellings([code])
    wanted = own | codes | redaction.spellings_of(*names)

    def scrub(text: str) -> str:
        spans = [span for span in redaction.find_any(text, wanted) if span.spelling not in own]
        scrubbed = redaction.replaced(text, spans, lambda _: _SOMEONE_ELSE)
        return scrubbed.replace(f"[{_SOMEONE_ELSE}]", _SOMEONE_ELSE)

    return scrub


def _add_session(archive: zipfile.ZipFile, session: Session, name: str, scrub: _Scrub, scratch: Path) -> None:
    notes = session.notes()
    undone = [number for number, reason in notes.excluded.items() if reason in MAY_BE_ANOTHERS]
    notes.excluded = {number: scrub(why) for number, why in notes.excluded.items() if number not in undone}
    notes.answers = {key: scrub(a) if isinstance(a, str) else a for key, a in notes.answers.items()}
    notes.measurements = {
        number: scrubbed_regions(each, scrub) for number, each in notes.measurements.items()
    }
    frames = [*session.packed_files(), *session.loose_files()]
    if undone:  # which may show somebody else
        session_file.pack(scratch, frames, without=undone)
        add_file(archive, scratch, f"{name}.h5")
        notes.sha256 = [file_sha256(scratch)]
    else:
        for path in frames:
            ending = path.relative_to(session.folder).as_posix().removeprefix(session.name)
            add_file(archive, path, name + ending)
    archive.writestr(f"{name}.json", notes.model_dump_json(indent=2) + "\n")


def _as_seen_by(code: str, entry: Entry, scrub: _Scrub) -> dict[str, object]:
    seen = entry.model_dump(mode="json", include={"at", "event", "trait", "side", "threshold"})
    if code in (entry.subject, entry.claimed):
        seen |= {"outcome": entry.outcome, "reason": scrub(entry.reason)}
    return seen | {"named_you": entry.subject == code, "your_score": dict(entry.candidates).get(code)}
