"""What a study knows of each burst, by key: to split errors by, and to choose a subset with."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import Job
from thermogui.evaluation.covariates import ELAPSED, Covariate, Value
from thermogui.evaluation.results import Evaluation
from thermogui.files.tables.table import is_blank
from thermogui.station.matching.aligned import AlignedSample, Aligner
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.study.catalogue import Catalogue, Stored, read_catalogue, short_id
from thermogui.study.erasure import redaction
from thermogui.study.folder import Study
from thermogui.study.protocol import as_number
from thermogui.study.query import Term, terms_in
from thermogui.study.records import rest_facts
from thermogui.study.sessions import StoredBurst

_TEMPERATURE = "temperature"
_OF_A_BURST: dict[str, tuple[str, Callable[[StoredBurst], Value]]] = {
    "side": ("side", lambda stored: str(stored.side) if stored.side else None),
    "room_temperature": ("room temperature (°C)", lambda stored: stored.header.room_temperature_c),
    "camera": ("camera", lambda stored: stored.camera or None),
    "range": ("range (m)", lambda stored: stored.header.range_m),
    "expression": ("expression", lambda stored: stored.header.expression or None),
    "acclimatisation": ("acclimatisation", lambda stored: rest_facts(stored.rest).get("acclimatisation")),
    "rested_min": ("rest (min)", lambda stored: rest_facts(stored.rest).get("rested_min")),
    "rest_asked_min": ("rest asked for (min)", lambda stored: rest_facts(stored.rest).get("rest_asked_min")),
    "session": ("session", lambda stored: stored.session.name),
    "subject": ("person", lambda stored: stored.subject),
}
_ALIASES = {
    **dict.fromkeys(
        ("hand_temperature", "skin_temperature", "hand_temperature_c", "temperature_c"), _TEMPERATURE
    ),
    **dict.fromkeys(("time_elapsed", "elapsed_days", "days"), ELAPSED),
    "room_temperature_c": "room_temperature",
    "range_m": "range",
    "rested": "rested_min",
    "acclimatization": "acclimatisation",
}


def covariate_keys(catalogue: Catalogue) -> list[str]:
    return list(dict.fromkeys([*catalogue.answer_keys, "side", _TEMPERATURE, ELAPSED, *_OF_A_BURST]))


class BurstFacts:
    """Looks up any key for some bursts. A photo, or a burst that has gone, has no value."""

    def __init__(self, study: Study, catalogue: Catalogue, stored: Sequence[Stored | None], job: Job) -> None:
        self._study, self._catalogue, self._job = study, catalogue, job
        self._stored = stored
        self._bursts = [one if isinstance(one, StoredBurst) else None for one in stored]
        self._questions = {question.key: question for question in study.manifest.protocol.questions}
        self._without_names: dict[str, str] = {}

    def covariate(self, text: str) -> Covariate:
        """Take KEY, or KEY:EDGE,EDGE for bands of one's own."""
        name, _, listed = text.partition(":")
        key, edges = self._key(name), [as_number(edge) for edge in listed.split(",") if listed]
        known = sorted({edge for edge in edges if edge is not None})
        if None in edges:
            raise ThermoguiError(f"{text[:40]!r}: after the colon come numbers, as in age:30,50.")
        if key == ELAPSED and key not in self._catalogue.answer_keys:
            if not any(burst and burst.header.started_at for burst in self._bursts):
                raise ThermoguiError("These bursts have no dates, so the time elapsed is not known.")
            covariate = Covariate(
                text, "days since enrolment" if known else "time since enrolment", None, known
            )
        else:
            covariate = Covariate(text, self._title(key), self.values(key), known)
        covariate.require_usable()
        return covariate

    def subset(self, text: str) -> list[bool]:
        """Say which pass tests such as `sex=female age>=30`. Photos stay with their person."""
        terms = terms_in(text)
        passing = [burst is not None for burst in self._bursts]
        for term in terms:
            passing = [before and now for before, now in zip(passing, self._passing(term), strict=True)]
        people = {
            burst.subject for burst, passes in zip(self._bursts, passing, strict=True) if burst and passes
        }
        if not people:
            raise ThermoguiError(f"No burst is in the subset {text[:80]!r}.")
        return [
            passes or (burst is None and one is not None and one.subject in people)
            for one, burst, passes in zip(self._stored, self._bursts, passing, strict=True)
        ]

    def values(self, key: str) -> list[Value]:
        if key in self._questions or key in self._catalogue.answer_keys:
            values = [self._answer(burst, key) if burst else None for burst in self._bursts]
            if any(isinstance(value, float) for value in values):  # among which NA is a missing one
                values = [None if isinstance(value, str) and is_blank(value) else value for value in values]
        elif key == _TEMPERATURE:
            values = self._temperatures_c()
        else:
            values = [_OF_A_BURST[key][1](burst) if burst else None for burst in self._bursts]
        if all(value is None for value in values):
            why = ", since they are uncalibrated" if key == _TEMPERATURE else ""
            raise ThermoguiError(f"None of these bursts has a value for {key}{why}.")
        return values

    def _passing(self, term: Term) -> list[bool]:
        if term.word:
            raise ThermoguiError(
                f"A subset is tests such as sex=female age>=30, and {term.word[:40]!r} is none."
            )
        if (key := self._key(term.key)) == ELAPSED and key not in self._catalogue.answer_keys:
            raise ThermoguiError(
                "The time elapsed is of a pair, and cannot choose bursts. Split by it instead."
            )
        values, wanted = self.values(key), term.value.rstrip(",")
        if term.test not in ("=", "!="):
            return [replace(term, value=wanted).holds_for(value) for value in values]
        choices = [wanted.strip('"')] if wanted.startswith('"') else wanted.split(",")
        words = sorted({value.casefold() for value in values if isinstance(value, str)})
        for choice in choices:
            if choice not in words and as_number(choice) is None:  # with !=, a slip would keep everyone
                known = ", ".join(words)[:200] or "numbers"
                raise ThermoguiError(f"No burst has {choice[:40]!r} for {key}. Its values are {known}.")
        among = {*choices, *map(as_number, choices)}
        folded = (value.casefold() if isinstance(value, str) else value for value in values)
        return [value is not None and (value in among) == (term.test == "=") for value in folded]

    def _key(self, name: str) -> str:
        """Return the key that is meant. An answer goes before one of ours with the same name."""
        plain = re.sub(r"[\s-]+", "_", name.strip().casefold())
        keys = covariate_keys(self._catalogue)
        known = {key.casefold(): key for key in reversed([*self._questions, *keys])}
        if (key := known.get(plain) or _ALIASES.get(plain)) is None:
            raise ThermoguiError(f"Nothing has the key {name[:40]!r}. The keys are {', '.join(keys)}.")
        return key

    def _title(self, key: str) -> str:
        if question := self._questions.get(key):
            return question.label.lower() + (f" ({question.unit})" if question.unit else "")
        if key in self._catalogue.answer_keys:
            return key
        return "skin temperature (°C)" if key == _TEMPERATURE else _OF_A_BURST[key][0]

    def _answer(self, burst: StoredBurst, key: str) -> Value:
        notes = self._catalogue.people[burst.subject].notes
        answer = notes[burst.session.name].answers.get(key)
        question = self._questions.get(key)
        if answer is None and question and question.once:
            answer = next((one.answers[key] for one in notes.values() if key in one.answers), None)
        if not isinstance(answer, str):
            return None if answer is None else float(answer)
        if question and answer in question.choices:
            return answer
        if answer not in self._without_names:  # free text becomes a group's label in the report
            names = {code: person.subject.names for code, person in self._catalogue.people.items()}
            self._without_names[answer] = redaction.without_names(answer, names)
        return self._without_names[answer]

    def _temperatures_c(self) -> list[Value]:
        aligner = Aligner()
        bursts = [burst for burst in self._bursts if burst]
        made = zip(bursts, TemplateCache(self._study, [aligner]).each(bursts, self._job), strict=True)
        found = {one.key: AlignedSample(own[aligner.template_kind]).temperature_c for one, own in made if own}
        return [found.get(burst.key) if burst else None for burst in self._bursts]


def with_covariate(study: Study, evaluation: Evaluation, text: str, job: Job) -> Evaluation:
    """Add a covariate to a finished evaluation, from what the study now says of its bursts."""
    catalogue = read_catalogue(study)
    known = {
        (one.subject, short_id(one)): one for person in catalogue.consenting() for one in person.bursts()
    }
    stored = [known.get((item.subject, item.id)) for item in evaluation.items]
    return evaluation.with_covariate(BurstFacts(study, catalogue, stored, job).covariate(text))
