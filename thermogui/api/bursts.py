"""A study's bursts, one at a time or as a dataset."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any

import numpy as np

from thermogui.api.consent import require_consent, still_consents
from thermogui.api.recordings import Recording
from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.rejection import Rejection
from thermogui.core.threads import one_blas_thread
from thermogui.evaluation.rows import Row, with_answers
from thermogui.recognition.trait import Sample
from thermogui.station.matching.aligned import AlignedSample, Aligner
from thermogui.station.matching.template_cache import TemplateCache, sample_stored
from thermogui.station.review.sequence import ReviewSequence
from thermogui.study import folder
from thermogui.study.catalogue import Person, short_id
from thermogui.study.protocol import Answer
from thermogui.study.records import rest_facts
from thermogui.study.sessions import StoredBurst


class RejectedError(ThermoguiError):
    """A presentation failed the quality check."""

    @classmethod
    def of(cls, title: str, rejection: Rejection) -> "RejectedError":
        return cls(f"{title}: {rejection.advice}")


@dataclass(frozen=True)
class StudyBurst:
    """What a study knows of one burst. `open` reads its frames."""

    subject: str
    session: str
    number: int
    trait: str
    side: str | None
    surface: str | None
    started_at: datetime | None
    is_enrolled: bool
    room_temperature_c: float | None
    range_m: float | None
    expression: str
    answers: Mapping[str, Answer]
    id: str
    """What crops, splits and scores call it."""
    _stored: StoredBurst = field(repr=False)
    _study: folder.Study = field(repr=False, compare=False)

    @classmethod
    def of(cls, study: folder.Study, stored: StoredBurst, person: Person) -> "StudyBurst":
        header, session = stored.header, stored.session.name
        return cls(
            person.code,
            session,
            stored.number,
            str(header.trait),
            str(header.side) if header.side else None,
            str(header.surface) if header.trait.has_sides else None,
            header.started_at,
            stored.is_enrolled,
            header.room_temperature_c,
            header.range_m,
            header.expression,
            person.notes[session].answers,
            short_id(stored),
            stored,
            study,
        )

    @property
    def rest(self) -> Mapping[str, Answer]:
        """Return `acclimatisation`, `rest_asked_min` and `rested_min`, or nothing if no rest is on record."""
        return rest_facts(self._stored.rest)

    @property
    def row(self) -> Row:
        """Return all of that as one row, with a key for each answer, and those of `rest`."""
        own = {
            one.name: getattr(self, one.name) for one in fields(self) if one.repr and one.name != "answers"
        }
        return with_answers({**own, **self.rest}, self.answers)

    def open(self, *, corrected: bool = False) -> Recording:
        """Read it as recorded, or `corrected` with the object parameters that were set in Review."""
        require_consent(self._study, self.subject)
        reviewed = ReviewSequence.of_stored(self._stored)
        return Recording(reviewed if corrected else replace(reviewed, correction=None))

    @one_blas_thread()
    def align(self) -> AlignedSample:
        """Return its crop, registered mean, mask and landmarks."""
        return AlignedSample(Aligner(keeps_picture=True).template(self._sample()))

    def _sample(self) -> Sample:
        require_consent(self._study, self.subject)
        if isinstance(sample := sample_stored(self._stored), Rejection):
            raise RejectedError.of(f"{self.subject} / {self.session} / {self.number}", sample)
        return sample


class Dataset:
    """Aligned bursts with their labels, which torch's DataLoader takes as it is. Crops are cached."""

    def __init__(
        self,
        study: folder.Study,
        bursts: Sequence[StudyBurst],
        transform: Callable[[AlignedSample], Any] | None,
    ) -> None:
        self.bursts = list(bursts)
        self.classes = list(dict.fromkeys((burst.subject, burst.side) for burst in self.bursts))
        """The person and the side of each label."""
        labels = {hand: label for label, hand in enumerate(self.classes)}
        self.labels = [labels[burst.subject, burst.side] for burst in self.bursts]
        self._study, self._transform = study, transform or _for_a_network

    def __len__(self) -> int:
        return len(self.bursts)

    @one_blas_thread()
    def __getitem__(self, index: int) -> tuple[Any, int]:
        require_consent(self._study, self.bursts[index].subject, "Make the dataset again.")
        aligner = Aligner(keeps_picture=bool(getattr(self._transform, "needs_picture", False)))
        cache = TemplateCache(self._study, [aligner])
        if (made := cache.of(self.bursts[index]._stored)) is None:
            raise ThermoguiError(" ".join(cache.problems))
        return self._transform(AlignedSample(made[aligner.template_kind])), self.labels[index]

    def drop_withdrawn(self) -> None:
        """Drop the bursts of whoever no longer consents. Everyone else keeps their label."""
        consenting = {code for code, _ in self.classes if still_consents(self._study, code)}
        kept = [index for index, burst in enumerate(self.bursts) if burst.subject in consenting]
        self.bursts, self.labels = [self.bursts[i] for i in kept], [self.labels[i] for i in kept]


def _for_a_network(sample: AlignedSample) -> Image:
    """Return 1 x 128 x 128, with a mean of 0 and a deviation of 1 on the skin, and 0 off it."""
    scaled = (sample.crop - np.nanmean(sample.crop)) / (np.nanstd(sample.crop) + 1e-6)
    return np.asarray(np.nan_to_num(scaled)[None], np.float32)
