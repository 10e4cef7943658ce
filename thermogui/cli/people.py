"""Commands about the people in a study: where they stand, corrections, and their rights over their data."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from thermogui.cli import options
from thermogui.cli.output import confirm, emit, print_result
from thermogui.core.errors import ThermoguiError
from thermogui.station.enrolment import corrections, edits
from thermogui.study.catalogue import read_catalogue
from thermogui.study.copies import personal_export
from thermogui.study.folder import Study, open_study
from thermogui.study.roster import roster as list_progress

Code = Annotated[str, Argument(metavar="CODE", help="The person's code.")]
SessionName = Annotated[str, Argument(metavar="SESSION")]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]


def roster(
    study: options.StudyPath,
    expired: Annotated[bool, Option("--expired", help="Only those whose consent has ended.")] = False,
    json: options.Json = False,
) -> None:
    """List who is complete, who is due back, and until when each has consented."""
    opened = open_study(study)
    protocol = opened.manifest.protocol
    for progress in list_progress(read_catalogue(opened), protocol):
        person, due_at = progress.person, progress.due_at
        until = person.subject.consent_until
        if person.subject.has_expired or not expired:
            keys = {
                "subject": person.code,
                "status": progress.status,
                "visits": progress.visits,
                "photos": len(person.photos),
                "due_at": due_at.isoformat(timespec="seconds") if due_at else None,
                "consent_until": until.isoformat() if until else None,
            }
            noun = "visits" if max(progress.visits, protocol.visits) > 1 else "visit"
            visits = f"{progress.visits_in_words(protocol)} {noun}"
            line = f"{person.code}: {progress.status}, {visits}"
            line += f", next from {due_at:%Y-%m-%d %H:%M}" if due_at else ""
            emit(json, keys, line + (f", consent until {until}." if until else "."))


def consent(
    study: options.StudyPath,
    code: Code,
    consent: options.Consent,
    until: Annotated[datetime, Option(formats=["%Y-%m-%d"], help="The last day that it covers.")],
) -> None:
    """Record that a person has renewed their consent, or shortened it."""
    with _changing(study) as opened:
        edits.set_consent_end(opened, code, consent, until.date())
    print_result(f"{code} has consented until {until:%Y-%m-%d}.")


def correct(
    study: options.StudyPath,
    code: Code,
    name: Annotated[str | None, Option(help="The right name. An empty one removes it.")] = None,
    answer: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="The right answer. KEY= removes it.")
    ] = None,
    session: Annotated[
        str | None, Option(metavar="NAME", help="Whose answers, where the person has several visits.")
    ] = None,
) -> None:
    """Put a person's name or answers right."""
    if name is None and not answer:
        raise ThermoguiError("Say what is right, with --name or --answer.")
    answers = dict(map(_key_and_value, answer or ()))
    with _changing(study) as opened:
        corrected = corrections.correct(opened, code, name, answers, session)
    print_result(corrected.summary)
    _list_mentions("the old name", corrected.mentions)


def exclude(
    study: options.StudyPath,
    code: Code,
    session: SessionName,
    burst: Annotated[int, Argument(metavar="BURST")],
    reason: Annotated[str, Option(help="Why it should not count.")] = "",
    undo: Annotated[bool, Option("--undo", help="Let it count again.")] = False,
) -> None:
    """Keep a burst on record, and stop it from counting."""
    with _changing(study) as opened:
        edits.exclude(edits.find_burst(opened, code, session, burst), None if undo else reason)
    print_result(f"{code}, {session}, burst {burst}: {'counts again' if undo else 'excluded'}.")


def move(
    study: options.StudyPath,
    code: Code,
    session: SessionName,
    to: Annotated[str, Option(metavar="CODE", help="Whose it really is.")],
    burst: Annotated[int | None, Option(help="Only this one. [default: all]")] = None,
) -> None:
    """Give a session, or one burst of it, to the right person."""
    with _changing(study) as opened:
        if burst is None:
            print_result(f"{code}, {session} is now {to}, {opened.move_session(code, session, to).name}.")
        else:
            joined = opened.move_burst(edits.find_burst(opened, code, session, burst), to)
            print_result(f"{code}, {session}, burst {burst} is now in {to}, {joined.name}.")


def delete_burst(
    study: options.StudyPath,
    code: Code,
    session: SessionName,
    burst: Annotated[int, Argument(metavar="BURST")],
    yes: Yes = False,
) -> None:
    """Remove one burst for good, such as one that shows somebody else."""
    with _changing(study) as opened:
        stored = edits.find_burst(opened, code, session, burst)
        confirm(f"Delete burst {burst} of {code}, {session}?", yes)
        opened.delete_burst(stored)
        print_result(f"Deleted {code}, {session}, burst {burst}.")


def merge(
    study: options.StudyPath,
    code: Code,
    into: Annotated[str, Option(metavar="CODE", help="The code that stays.")],
    yes: Yes = False,
) -> None:
    """Join two codes that are one person."""
    with _changing(study) as opened:
        opened.require_subject(code)
        confirm(f"Merge {code} into {into}?", yes)
        edits.merge(opened, code, into)
        print_result(f"Merged {code} into {into}.")


def erase(study: options.StudyPath, code: Code, yes: Yes = False) -> None:
    """Remove a person for good: frames, photos, templates, log entries, and whatever was fitted on them."""
    with _changing(study) as opened:
        edits.require_erasable(opened, code)
        confirm(f"Erase {code} for good?", yes)
        mentions = edits.erase(opened, code)
        print_result(f"Erased {code}. Backups and exports that were made earlier still hold them.")
        _list_mentions("them", mentions)


def export_person(
    study: options.StudyPath, code: Code, out: Annotated[Path, Argument(metavar="OUT.zip")]
) -> None:
    """Write everything that a study holds on one person."""
    personal_export.export_person(open_study(study), code, out)
    print_result(f"Saved {out}.")


def _key_and_value(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ThermoguiError(f"{text[:40]!r} is not a key and an answer, such as age=41.")
    return key.strip(), value


def _list_mentions(whom: str, mentions: list[str]) -> None:
    if mentions:
        print_result(f"These were left as they are, and may still mention {whom}:")
    for line in mentions:
        print_result(f"  {line}")


@contextmanager
def _changing(root: Path) -> Iterator[Study]:
    study = Study(root)
    with study.writing():
        before = set(study.manifest.recognition.missing)
        yield study
        if gone := sorted(set(study.manifest.recognition.missing) - before):
            deleted = f"Models that saw that data are deleted: {', '.join(gone)}."
            print_result(f"{deleted} They are marked as missing until `thermogui train`.")
