"""Filtering a study's bursts."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any

from thermogui.core.frames import Side, Trait
from thermogui.study.catalogue import Catalogue, Person
from thermogui.study.photos import StoredPhoto
from thermogui.study.protocol import Answer, as_number
from thermogui.study.recordings import StoredRecording
from thermogui.study.records import rest_facts
from thermogui.study.sessions import StoredBurst

_TERM = re.compile(r"(\w+)\s*(<=|>=|!=|=|<|>)\s*(\"[^\"]*\"|\S+)|(\S+)")
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


class Quality(StrEnum):
    """Whether a stored burst is used, failed the quality check, or was excluded by an operator."""

    ENROLLED = "enrolled"
    REJECTED = "rejected"
    EXCLUDED = "excluded"

    @classmethod
    def of(cls, stored: StoredBurst) -> "Quality":
        if stored.exclusion:
            return cls.EXCLUDED
        return cls.ENROLLED if stored.is_accepted else cls.REJECTED


@dataclass(frozen=True)
class BurstFilter:
    """What a search of the bursts asks for. An empty field matches everything."""

    text: str = ""
    """Words of a code, a name, a session or an answer, and tests of answers such as age>=30 or sex=female."""
    trait: Trait | None = None
    side: Side | None = None
    quality: Quality | None = None
    first_day: date | None = None
    last_day: date | None = None

    def includes(self, day: date) -> bool:
        return (self.first_day or date.min) <= day <= (self.last_day or date.max)


@dataclass(frozen=True)
class SubjectMatch:
    """Those of a person's bursts, photos and recordings that pass a filter."""

    person: Person
    sessions: dict[str, list[StoredBurst]]
    photos: list[StoredPhoto]
    recordings: list[StoredRecording]


@dataclass(frozen=True)
class Term:
    """One word of a search, or one test such as age>=30."""

    key: str
    test: str
    value: str
    word: str

    def holds_for(self, answer: Answer | None) -> bool:
        """Test an answer. A word may be one of several, as in weather=rain,snow."""
        if isinstance(answer, str):
            wanted = self.value.strip('"')
            is_among = answer.casefold() in (wanted, *wanted.split(","))
            return self.test in ("=", "!=") and is_among == (self.test == "=")
        number = as_number(self.value)
        return answer is not None and number is not None and _COMPARISONS[self.test](answer, number)


def terms_in(text: str) -> list[Term]:
    return [Term(*parts) for parts in _TERM.findall(text.casefold())]


def find(catalogue: Catalogue, wanted: BurstFilter) -> Iterator[SubjectMatch]:
    terms = terms_in(wanted.text)
    needs_a_burst = wanted.side or wanted.first_day or wanted.last_day
    allows_enrolled = wanted.quality in (None, Quality.ENROLLED)
    allows_photos = wanted.trait in (None, StoredPhoto.trait) and allows_enrolled and not needs_a_burst
    for person in catalogue.people.values():
        sessions = {
            name: kept
            for name, bursts in person.sessions.items()
            if (kept := [one for one in _found_by(terms, person, name, bursts) if _passes(one, wanted)])
        }
        words = f"{person.code} {person.label} photos"
        photos = person.photos if allows_photos and _matches(terms, words, {}) else []
        recordings = [
            stored
            for stored in person.recordings
            if _is_recording_wanted(stored, wanted)
            if _matches(terms, f"{person.code} {person.label} recordings {stored.title}", {})
        ]
        if sessions or photos or recordings:
            yield SubjectMatch(person, sessions, photos, recordings)


def _found_by(
    terms: list[Term], person: Person, session: str, bursts: list[StoredBurst]
) -> list[StoredBurst]:
    about, answers = f"{person.code} {person.label} {session}", person.notes[session].answers
    rests = {stored.rest for stored in bursts}
    matching = {rest for rest in rests if _matches(terms, about, rest_facts(rest) | answers)}
    return [stored for stored in bursts if stored.rest in matching]


def _is_recording_wanted(stored: StoredRecording, wanted: BurstFilter) -> bool:
    return wanted.includes(stored.day) and not (wanted.trait or wanted.side or wanted.quality)


def _passes(stored: StoredBurst, wanted: BurstFilter) -> bool:
    header = stored.header
    is_in_time = header.started_at and wanted.includes(header.started_at.date())
    if (wanted.first_day or wanted.last_day) and not is_in_time:
        return False
    is_kind = wanted.trait in (None, header.trait) and wanted.side in (None, header.side)
    return is_kind and wanted.quality in (None, Quality.of(stored))


def _matches(terms: list[Term], about: str, answers: dict[str, Answer]) -> bool:
    known = {key.casefold(): answer for key, answer in answers.items()}
    text = " ".join([about, *(answer for answer in known.values() if isinstance(answer, str))]).casefold()
    return all(term.word in text if term.word else term.holds_for(known.get(term.key)) for term in terms)
