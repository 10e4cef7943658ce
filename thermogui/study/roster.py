"""Who is complete, and who is due back when."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from thermogui.core.frames import Trait, now
from thermogui.study.catalogue import Catalogue, Person
from thermogui.study.protocol import Protocol, Step
from thermogui.study.sessions import StoredBurst

SIMULATED_CONSENT = "simulated person"
"""The consent of those whose visits were simulated whole, with nobody to lead them."""


@dataclass(frozen=True)
class SubjectProgress:
    """How far one person is through the protocol."""

    person: Person
    visits: int
    """The complete ones."""
    unfinished: str | None
    """A visit that was interrupted, and can be resumed."""
    due_at: datetime | None
    status: str

    def visits_in_words(self, protocol: Protocol) -> str:
        return f"{self.visits} of {protocol.visits}" if self.visits <= protocol.visits else str(self.visits)


def roster(catalogue: Catalogue, protocol: Protocol) -> list[SubjectProgress]:
    return [progress_of(person, protocol) for person in catalogue.people.values()]


def progress_of(person: Person, protocol: Protocol) -> SubjectProgress:
    wanted = _wanted_bursts(person, protocol)
    complete = [name for name, bursts in person.sessions.items() if _is_complete(bursts, protocol, wanted)]
    unfinished = next((name for name, notes in reversed(person.notes.items()) if notes.is_unfinished), None)
    dates = [stored.header.started_at for name in complete for stored in person.sessions[name]]
    last, due_at = max(filter(None, dates), default=None), None
    if last and len(complete) < protocol.visits:
        due_at = last + timedelta(days=protocol.spacing_days[len(complete) - 1])
    if person.problems:
        status = "damaged file"
    elif person.subject.has_expired:
        status = "consent ended"
    elif unfinished:
        is_resting = person.notes[unfinished].running_rest or not person.sessions[unfinished]
        status = "checked in" if is_resting else "interrupted"
    elif len(complete) >= protocol.visits:
        status = "complete" if len(person.photos) >= protocol.photos else "photo missing"
    else:
        status = "waiting" if due_at and due_at > now() else "due"
    return SubjectProgress(person, len(complete), unfinished, due_at, status)


def bursts_taken(bursts: list[StoredBurst], protocol: Protocol, wanted: int) -> tuple[int, int]:
    """Return how many of a visit's bursts count and how many it needs, with `wanted` of each step.

    Where the protocol names no trait, the visit is for whichever is furthest on.
    """

    def taken_of(trait: Trait) -> tuple[int, int]:
        counts = [sum(counts_for(stored, step) for stored in bursts) for step in protocol.steps(trait)]
        return sum(min(wanted, count) for count in counts), wanted * len(counts)

    return max(map(taken_of, protocol.traits[:1] or Trait), key=lambda counts: counts[0] / counts[1])


def counts_for(stored: StoredBurst, step: Step) -> bool:
    header = stored.header
    is_kind = (header.trait, header.side) == (step.trait, step.side)
    is_pose = step.range_m in (None, header.range_m) and step.expression in ("", header.expression)
    return stored.is_enrolled and is_kind and is_pose


def _wanted_bursts(person: Person, protocol: Protocol) -> int:
    """Return how many bursts complete a step. Until a protocol asks for more, simulated people owe none."""
    is_simulated = any(consent.note == SIMULATED_CONSENT for consent in person.subject.consents)
    return 1 if is_simulated and not protocol.is_chosen else protocol.presentations


def _is_complete(bursts: list[StoredBurst], protocol: Protocol, wanted: int) -> bool:
    taken, needed = bursts_taken(bursts, protocol, wanted)
    return taken == needed and all(stored.session.is_visit for stored in bursts)
