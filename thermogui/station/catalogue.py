"""Who and what a study holds, without its pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from thermogui.core.errors import ThermoguiError, explain
from thermogui.study.folder import Study
from thermogui.study.records import Subject
from thermogui.study.sessions import StoredBurst


@dataclass
class Person:
    code: str
    subject: Subject = field(default_factory=Subject)
    sessions: dict[str, list[StoredBurst]] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.subject.name or self.code


@dataclass
class Catalogue:
    people: dict[str, Person] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """One line for each file that could not be read."""

    def bursts(self) -> Iterator[StoredBurst]:
        for person in self.people.values():
            for bursts in person.sessions.values():
                yield from bursts


def read_catalogue(study: Study) -> Catalogue:
    catalogue = Catalogue()
    for code in study.codes():
        person = catalogue.people[code] = Person(code)
        with _noting(catalogue.problems):
            person.subject = study.subject(code)
        with _noting(catalogue.problems):
            for session in study.sessions(code):
                with _noting(catalogue.problems):
                    person.sessions[session.name] = session.bursts()
    return catalogue


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except (ThermoguiError, OSError) as error:
        problems.append(explain(error))
