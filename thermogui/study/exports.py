"""What leaves a study: all that it holds on one person, or the whole of it without names."""

import json
import zipfile
from pathlib import Path

from thermogui.core.jobs import Job
from thermogui.files import session_file
from thermogui.files.atomic import make_private_folder
from thermogui.study import records
from thermogui.study.contents import files_under
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study, require_room_for_study
from thermogui.study.mentions import name_words, scrubber
from thermogui.study.models import models_that_saw
from thermogui.study.records import Consent, Recognition, Subject
from thermogui.study.sessions import Session, file_sha256
from thermogui.study.staging import staged_file, staged_folder

_READ_ME = """This is everything that one thermogui study holds on you.

subject.json   your name and your consent
*.h5           the thermal frames of each visit, in HDF5
*.json         your answers at each visit, and notes on its frames
photos/        your photos
desk.json      the desk's decisions that concern you, without other people's codes
probes/        frames that the desk kept when it recognised you
models.txt     the trained models and thresholds that have seen your data

Templates are computed from these frames and photos, and hold nothing more.
"""


def export_person(study: Study, code: str, out: Path) -> None:
    folder, log = study.require_subject(code), DeskLog(study.root)
    entries = [
        entry for entry in log.entries() if code in (entry.subject, entry.claimed, *dict(entry.candidates))
    ]
    overruled = {entry.about for entry in log.entries() if entry.about and entry.subject != code}
    desk = [
        {
            **entry.model_dump(mode="json", include={"at", "event", "trait", "side", "threshold"}),
            **(
                entry.model_dump(include={"outcome", "reason"})
                if code in (entry.subject, entry.claimed)
                else {}
            ),
            "named_you": entry.subject == code,
            "your_score": dict(entry.candidates).get(code),
        }
        for entry in entries
    ]
    with staged_file(out) as partial, zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
        for path in files_under(folder):
            archive.write(path, path.relative_to(folder))
        # Only where it was surely them: a probe that merely resembled them is someone else's picture.
        for decision in {entry.about or entry.id for entry in entries if entry.subject == code} - overruled:
            for probe in (path for path in log.probes() if path.stem == decision):
                archive.write(probe, f"probes/{probe.name}")
        archive.writestr("desk.json", json.dumps(desk, indent=2, ensure_ascii=False))
        archive.writestr(
            "models.txt", "".join(f"{path.name}\n" for path in models_that_saw(study.root, code))
        )
        archive.writestr("README.txt", _READ_ME)


def export_without_names(study: Study, root: Path, job: Job, *, recode: bool) -> dict[str, str]:
    """A study of its own, of those whose consent holds. Returns the new code of each, by their old one.

    Left out are names, consent notes, operators, free text, photos, the desk's log and models.
    """
    require_room_for_study(root)
    people = {code: subject for code in study.codes() if not (subject := study.subject(code)).has_expired}
    scrub = scrubber(*(word for code in study.codes() for word in name_words(study.subject(code).name)))
    free = (code for number in range(1, 2 * len(people) + 1) if (code := f"X{number:04d}") not in people)
    # In the order of a hash, since the alphabet would hint at the names.
    shuffled = sorted(people, key=lambda code: hash((code, root.name)))
    codes = {
        code: next(free) if recode or _betrays(code, people[code]) or scrub(code) != code else code
        for code in shuffled
    }
    listed = {question.key for question in study.manifest.protocol.questions if question.choices}
    with staged_folder(root) as folder:
        manifest = study.manifest.model_copy(update={"recognition": Recognition()})
        records.write_manifest(folder / records.MANIFEST, manifest)
        make_private_folder(folder / "subjects")
        for code in job.each("Exporting", list(people)):
            make_private_folder(target := folder / "subjects" / codes[code])
            consents = [
                Consent(note="on record", recorded_at=c.recorded_at, purpose=scrub(c.purpose), until=c.until)
                for c in people[code].consents
            ]
            subject = Subject(consents=consents, consent_until=people[code].consent_until)
            records.write_json(target / records.SUBJECT_FILE, subject)
            sessions = study.sessions(code)
            is_telling = any(
                scrub(s.name) != s.name or (codes[code] != code and code in s.name) for s in sessions
            )
            for number, session in enumerate(sessions, 1):
                _copy(session, Session(target, f"visit{number}" if is_telling else session.name), listed)
    return codes


def _betrays(code: str, subject: Subject) -> bool:
    """A code without a digit is most likely a name, from the folder that it was imported from."""
    has_name = any(word.casefold() in code.casefold() for word in name_words(subject.name) if word)
    return has_name or not any(letter.isdigit() for letter in code)


def _copy(session: Session, copy: Session, listed: set[str]) -> None:
    if not (parts := [*session.packed_files(), *session.loose_files()]):
        return
    session_file.write_without_operator(copy.packed_path(1), parts)
    notes = session.notes()
    notes.sha256 = [file_sha256(copy.packed_path(1))]
    notes.excluded = dict.fromkeys(notes.excluded, "excluded")
    notes.answers = {key: a for key, a in notes.answers.items() if key in listed or not isinstance(a, str)}
    records.write_json(copy.notes_path, notes)
