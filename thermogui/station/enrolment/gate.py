"""The one gate for a burst: capture, a visit, an import and the desk all store only what it admits."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import BurstHeader, CaptureConditions, describe
from thermogui.recognition.trait import Hints, Sample
from thermogui.station.matching.recogniser import usual_templates
from thermogui.station.matching.template_cache import Templates
from thermogui.station.samples.traits import TRAITS, sample_burst
from thermogui.study.catalogue import Person
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst


class NotAdmittedError(ThermoguiError):
    """The frames do not belong in the study. Nothing is lost by dropping them."""


class AlreadyStoredError(NotAdmittedError):
    """The very same frames again: a still, or a file imported before. They count as one presentation."""


class BystanderError(NotAdmittedError):
    """The frames also show somebody who has not consented."""


@dataclass(frozen=True, eq=False)
class CheckedBurst:
    """A burst with the quality check's result in its header. Only a good one has a sample."""

    burst: Burst
    header: BurstHeader
    sample: Sample | None
    templates: Templates | None = None

    def with_templates(self) -> "CheckedBurst":
        """Make its templates now, to spare the thread that will store it."""
        return replace(self, templates=usual_templates(self.sample)) if self.sample else self


@dataclass(frozen=True)
class Holder:
    """A person who has certain frames. `stored` is None where they came through this very gate."""

    code: str
    header: BurstHeader
    stored: StoredBurst | None = None

    @property
    def is_wrong_hand(self) -> bool:
        return self.header.rejection is Rejection.WRONG_HAND

    @property
    def bars_others(self) -> bool:
        """What was just refused as one person's wrong hand may be another's right one."""
        return self.stored is not None or not self.is_wrong_hand

    @property
    def may_offer_again(self) -> bool:
        return self.is_wrong_hand or bool(self.stored and self.stored.exclusion)


class Gate:
    """Knows who holds which frames and photos. It writes nothing, so a dry run can use it too."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._holders = defaultdict[str, list[Holder]](list)
        self._by_first_frame = defaultdict[str, list[Holder]](list)
        self.photo_owners: dict[str, str] = {}
        for person in people:
            self.photo_owners |= {photo.path.stem: person.code for photo in person.photos}
            for stored in person.bursts():
                self._add(Holder(person.code, stored.header, stored))

    def admit(
        self,
        code: str,
        burst: Burst,
        conditions: CaptureConditions,
        *,
        is_continuation: bool = False,
        checked: CheckedBurst | None = None,
    ) -> CheckedBurst:
        """Check a burst to be stored under `code`. One of poor quality is admitted, marked as such.

        `checked` is the result of `check_quality`, where the caller has that already.
        """
        holder = self.holder_of(burst.digest, code)
        if holder and not (holder.code == code and holder.may_offer_again):
            raise AlreadyStoredError(f"These frames are already stored for {holder.code}.")
        if owner := self.other_owner(burst, code):
            raise AlreadyStoredError(f"Some of these frames are already stored for {owner}.")
        checked = checked or check_quality(burst, conditions, is_continuation=is_continuation)
        if checked.header.rejection is Rejection.SEVERAL_FACES:
            raise BystanderError(f"Not stored. {Rejection.SEVERAL_FACES.advice}")
        return checked

    def holder_of(self, checksum: str, code: str) -> Holder | None:
        """Return who has these frames: for preference the person with this code, and a burst that counts."""
        holders = self._holders.get(checksum, [])
        own = [holder for holder in holders if holder.code == code]
        others = [holder for holder in holders if holder.bars_others]
        return min(own or others, key=lambda holder: holder.may_offer_again, default=None)

    def other_owner(self, burst: Burst, code: str) -> str | None:
        """Return somebody else who has a burst that starts with one of these frames."""
        for checksum in burst.frame_digests:
            for holder in self._by_first_frame.get(checksum, []):
                if holder.code != code and holder.bars_others:
                    return holder.code
        return None

    def record(self, code: str, header: BurstHeader) -> None:
        self._add(Holder(code, header))

    def release(self, code: str, header: BurstHeader) -> None:
        """Let a person offer frames again that were retaken or deleted."""
        for holders in self._lists_for(header):
            holders[:] = [one for one in holders if (one.code, one.header.sha256) != (code, header.sha256)]

    def _add(self, holder: Holder) -> None:
        for holders in self._lists_for(holder.header):
            holders.insert(0, holder)

    def _lists_for(self, header: BurstHeader) -> tuple[list[Holder], list[Holder]]:
        # Format 1 has no checksum of the first frame, but that of a still is its only frame's.
        return self._holders[header.sha256], self._by_first_frame[header.first_frame_sha256 or header.sha256]


def require_not_erased(study: Study, bursts: Iterable[Burst]) -> None:
    """Refuse frames from a file if they were erased from the study. Without any erasure, none is read."""
    erasures = study.erasures()
    if erasures.all and (erasure := next(filter(None, map(erasures.of_burst, bursts)), None)):
        raise NotAdmittedError(
            f"These frames were erased from the study on {erasure.at:%Y-%m-%d}. "
            "`import --bring-back` takes them."
        )


def check_quality(burst: Burst, asked: CaptureConditions, *, is_continuation: bool = False) -> CheckedBurst:
    """Run the quality check. A continuation is a later part of a recording that is enrolled already."""
    if is_continuation:
        key = TRAITS[asked.trait].key_frame(len(burst))
        is_shared = sample_burst(burst.cut(key, key + 1), asked.trait) is Rejection.SEVERAL_FACES
        rejection = Rejection.SEVERAL_FACES if is_shared else Rejection.CONTINUATION
        return CheckedBurst(burst, describe(burst, asked, rejection), None)
    pipeline = TRAITS[asked.trait].showing(asked.surface)
    sample = pipeline.check(burst, Hints(asked.side))
    if isinstance(sample, Rejection):
        return CheckedBurst(burst, describe(burst, asked, sample), None)
    found = asked.model_copy(update={"side": pipeline.side_of(sample.found)})
    return CheckedBurst(burst, describe(burst, found, None), sample)
