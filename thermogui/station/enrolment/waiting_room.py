"""Visits that can go on, the rests that they need, and who is waiting for the camera.

The waiting room has no file of its own. It is read from each person's notes, so it survives a restart, and
whoever is erased has left it.
"""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from thermogui.core.frames import now
from thermogui.station.live.plan import clock
from thermogui.study.catalogue import Catalogue, Person
from thermogui.study.protocol import Protocol
from thermogui.study.records import Rest, SessionNotes
from thermogui.study.roster import bursts_taken, progress_of

_SAME_DAY = timedelta(hours=12)
_STILL_SETTLED = timedelta(minutes=15)  # after a burst, a visit goes on without another rest for so long
_LONGEST_WAIT_MIN = 240  # whoever is due later than this goes home in between
_LAPSES_AFTER_MIN = 120  # nobody who has been ready this long will have sat still throughout


@dataclass(frozen=True)
class OpenVisit:
    """A guided visit that was checked in for, interrupted, or ended early."""

    person: Person
    session: str
    protocol: Protocol

    @property
    def notes(self) -> SessionNotes:
        return self.person.notes[self.session]

    @property
    def active_at(self) -> datetime:
        """Return when it was last checked in for, or a burst was last taken."""
        moments = [self.notes.began_at, _last_burst_at(self.person, self.session)]
        moments += [rest.began_at for rest in self.notes.rests]
        return max(filter(None, moments), default=now())

    @property
    def has_bursts(self) -> bool:
        return bool(self.person.sessions[self.session])

    @property
    def is_current(self) -> bool:
        """Return whether the next burst joins it by default. One on another day begins a new visit."""
        return not self.has_bursts or abs(now() - self.active_at) < _SAME_DAY

    @property
    def progress(self) -> tuple[int, int]:
        """Return how many good bursts it has, and how many it needs."""
        return bursts_taken(self.person.sessions[self.session], self.protocol, self.protocol.presentations)

    @property
    def is_complete(self) -> bool:
        """Say whether it has all its bursts, as when the window went before the operator ended it."""
        taken, wanted = self.progress
        return taken == wanted

    @property
    def summary(self) -> str:
        taken, wanted = self.progress
        return f"{self.session}, {taken} of {wanted} taken"

    @property
    def if_ended(self) -> str:
        """Say what ending it now would mean."""
        who, (taken, wanted) = self.person.label, self.progress
        if not self.has_bursts:
            return (
                f"Nothing of {who} has been taken at this visit, so nothing of it is kept, nor its answers."
            )
        going_on = " Enter their code again to go on with it." if taken < wanted else ""
        return f"This visit of {who} has {taken} of its {wanted} bursts, which are kept.{going_on}"

    @property
    def rest(self) -> Rest | None:
        if self.has_bursts and self.is_complete:
            return None
        return rest_due(self.person, self.session, self.protocol)

    @property
    def has_consent(self) -> bool:
        return self.person.may_be_used and bool(self.person.subject.consent_to(self.protocol.consent.purpose))

    @property
    def is_ready(self) -> bool:
        rest = self.rest
        return self.has_consent and not (rest and rest.remaining_s)

    @property
    def state(self) -> str:
        if not self.has_consent:
            return "no consent"
        if (rest := self.rest) is None or not rest.remaining_s:
            return "✓ ready"
        return countdown(rest.remaining_s) if rest == self.notes.running_rest else "rest again"


def open_visit(person: Person, protocol: Protocol) -> OpenVisit | None:
    """Return the visit that a person could go on with: an unfinished one, or their last if incomplete."""
    if unfinished := [name for name, notes in person.notes.items() if notes.is_unfinished]:
        return OpenVisit(person, unfinished[-1], protocol)
    visits = [one for one in person.bursts() if one.session.is_visit]
    last = max(visits, key=lambda stored: stored.header.saved_at, default=None)
    if last is None or person.notes[last.session.name].began_at is None:  # imported, say
        return None
    visit = OpenVisit(person, last.session.name, protocol)
    return None if visit.is_complete else visit


def current_visit(person: Person | None, protocol: Protocol) -> OpenVisit | None:
    """Return the visit that a person's next burst belongs to, unless the operator says otherwise."""
    visit = open_visit(person, protocol) if person else None
    return visit if visit and visit.is_current else None


def waiting_room(catalogue: Catalogue, protocol: Protocol) -> list[OpenVisit]:
    """Return everyone who is checked in, in the order in which they are ready."""
    people = catalogue.people.values()
    checked_in = (one for one in people if any(notes.is_unfinished for notes in one.notes.values()))
    return sorted(filter(None, (current_visit(one, protocol) for one in checked_in)), key=_place_in_queue)


def rest_due(person: Person, session: str, protocol: Protocol, *, anew: bool = False) -> Rest | None:
    """Return the rest before a session's next burst: the one under way, or else one that begins now.

    `anew` asks for one even just after a burst.
    """
    running = person.notes[session].running_rest if session in person.notes else None
    if running and running.elapsed_min < running.wait_min + _LAPSES_AFTER_MIN:
        return running
    due_min = 0.0
    if (last_burst_at := _last_burst_at(person, session)) is None:
        due_min = round(minutes_until_due(person, protocol) or 0.0, 2)
    elif not anew and now() - last_burst_at < _STILL_SETTLED:
        return None
    rest = Rest(began_at=now(), asked_min=protocol.acclimatisation_min, due_min=due_min)
    return rest if rest.wait_min else None


def minutes_until_due(person: Person, protocol: Protocol) -> float | None:
    """Return the time until a person's next visit, if that is soon enough to wait for."""
    if (due_at := progress_of(person, protocol).due_at) is None:
        return None
    minutes = max(0.0, (due_at - now()).total_seconds() / 60)
    return minutes if minutes <= _LONGEST_WAIT_MIN else None


def countdown(remaining_s: float) -> str:
    return clock(math.ceil(remaining_s))


def _last_burst_at(person: Person, session: str) -> datetime | None:
    return max((stored.header.saved_at for stored in person.sessions.get(session, ())), default=None)


def _place_in_queue(visit: OpenVisit) -> tuple[bool, datetime]:
    rest = visit.rest
    ready_at = rest.began_at + timedelta(minutes=rest.wait_min) if rest else visit.active_at
    return not visit.has_consent, ready_at
