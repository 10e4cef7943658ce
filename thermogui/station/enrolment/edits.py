"""Corrections and erasure, for the window and the commands alike. Call them inside `study.writing()`."""

from datetime import date

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import now
from thermogui.files.disk.atomic import make_private_folder
from thermogui.files.disk.contents import files_under
from thermogui.files.disk.sharing import remove_tree, rename
from thermogui.station.enrolment.enrolment import require_consent_note
from thermogui.station.enrolment.leftovers import possible_mentions
from thermogui.station.enrolment.rescue import rescue_folder
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study
from thermogui.study.protocol import Protocol
from thermogui.study.records import Consent
from thermogui.study.sessions import StoredBurst
from thermogui.study.subjects import content_checksums, readable_subject


def use_protocol(study: Study, protocol: Protocol) -> None:
    """Set the protocol, unless that would mix backs and palms in one study."""
    if protocol.surface is not study.surface:
        people = read_catalogue(study).people.values()
        if any(stored.header.trait.has_sides for person in people for stored in person.bursts()):
            raise ThermoguiError(
                f"{study.root} holds {study.surface.plural}, and this protocol is for "
                f'{protocol.surface.plural}. Add surface = "{study.surface}" to it, or use it in a new study.'
            )
    with study.changing_manifest() as manifest:
        manifest.protocol = protocol


def exclude(stored: StoredBurst, reason: str | None) -> None:
    """Exclude a burst, or include it again if `reason` is None."""
    if reason is not None and not reason.strip():
        raise ThermoguiError("Say why the burst is excluded.")
    stored.session.exclude(stored.number, reason and reason.strip())


def set_consent_end(study: Study, code: str, note: str, until: date) -> None:
    """Record a renewal or a shortening, also one that has taken effect already. The purpose stays."""
    study.require_subject(code)
    require_consent_note(note)
    purpose = study.subject(code).purpose_agreed(study.purpose)
    consent = Consent(note=note.strip(), recorded_at=now(), purpose=purpose, until=until)
    study.record_consent(code, "", consent)


def find_burst(study: Study, code: str, session: str, number: int) -> StoredBurst:
    study.require_subject(code)
    for stored in (burst for one in study.sessions(code) if one.name == session for burst in one.bursts()):
        if stored.number == number:
            return stored
    raise ThermoguiError(f"{code} has no burst {number} in a session {session!r}.")


def require_erasable(study: Study, code: str) -> None:
    """Require something to erase. A rescued burst, or the log's entries, may be all that there is."""
    if not (rescue_folder(study, code).exists() or study.is_on_record(code)):
        study.require_subject(code)


def erase(study: Study, code: str) -> list[str]:
    """Erase a person, and return a line for each place that may still mention them."""
    require_erasable(study, code)
    folder = study.subject_folder(code)
    subject = readable_subject(folder)
    files = files_under(folder) if folder.is_dir() else ()
    linked = [f"{path.resolve()}: a link in their folder led to it" for path in files if path.is_symlink()]
    checksums = set(content_checksums(folder))
    # First, since the study's own journal cannot finish this after a kill.
    if (rescued := rescue_folder(study, code)).exists():
        remove_tree(rescued)
    if study.is_on_record(code):
        study.erase(code)
    return linked + possible_mentions(study, code, subject, checksums)


def merge(study: Study, code: str, into: str) -> None:
    """Merge two people. Rescued bursts follow, so that erasing the code that stays finds them."""
    study.merge(code, into)
    if (rescued := rescue_folder(study, code)).exists():
        for path in list(files_under(rescued)):
            target = rescue_folder(study, into) / path.relative_to(rescued)
            for folder in reversed(target.parents):
                make_private_folder(folder)
            rename(path, target)
        remove_tree(rescued)
