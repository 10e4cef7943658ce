"""Verification: who the person at the desk says that they are, and how many tries that claim has left."""

import hashlib
import time
import unicodedata
from collections.abc import Callable, Collection
from datetime import timedelta

from thermogui.core.frames import now
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study
from thermogui.study.records import DeskRules

_CLAIM_LASTS_S = 60.0


def as_logged(claimed: str, codes: Collection[str], study_id: str) -> str:
    """Return a known code as it is. Other text may be a name, and gets a tag too short to be read back."""
    if claimed in codes:
        return claimed
    digest = hashlib.sha256(f"{study_id}\n{claimed}".encode(errors="replace")).hexdigest()
    return f"[unknown code {digest[:4]}]"


class Claims:
    """The current claim and its tries. An unknown code is treated like any other, to hide which exist."""

    def __init__(self, study: Study, codes: Callable[[], Collection[str]]) -> None:
        self.are_required = False
        self._study, self._codes = study, codes
        self._claim: tuple[str, float] | None = None  # the code, and when it was claimed
        self._failures: dict[str, tuple[int, float]] = {}  # how many and the last, by the claim as logged

    @property
    def tries(self) -> int:
        return self._rules.tries

    @property
    def fpir(self) -> float:
        return self._rules.fpir

    @property
    def code(self) -> str | None:
        code, claimed_s = self._claim or (None, 0.0)
        return code if self.are_required and time.monotonic() - claimed_s < _CLAIM_LASTS_S else None

    @property
    def tries_left(self) -> int:
        return self.tries - self._failures_of(self._as_logged(self.code or ""), time.monotonic())

    @property
    def allows_a_try(self) -> bool:
        return not self.are_required or (self.code is not None and self.tries_left > 0)

    def make(self, typed: str) -> None:
        text = unicodedata.normalize("NFC", typed.strip()).casefold()
        code = next((code for code in self._codes() if code.casefold() == text), text)
        self._claim = (code, time.monotonic()) if code else None

    def settle(self, code: str, *, has_passed: bool) -> None:
        self._count_try(self._as_logged(code), has_passed, time.monotonic())
        if has_passed:
            self._claim = None

    def recall(self) -> None:
        """Count the tries that were logged before this start, so that restarting lifts no lock."""
        rules, log = self._rules, DeskLog(self._study.root)
        started_at = now()
        started_s = time.monotonic()
        for entry in log.since(started_at - timedelta(minutes=rules.tries * rules.lock_min)):
            if entry.claimed and (age_s := (started_at - entry.at).total_seconds()) >= 0:
                self._count_try(entry.claimed, entry.subject is not None, started_s - age_s)

    @property
    def _rules(self) -> DeskRules:
        return self._study.manifest.desk

    def _as_logged(self, claimed: str) -> str:
        return as_logged(claimed, self._codes(), self._study.id)

    def _count_try(self, code: str, has_passed: bool, at_s: float) -> None:
        count = 0 if has_passed else self._failures_of(code, at_s) + 1
        self._failures[code] = (count, at_s)

    def _failures_of(self, code: str, at_s: float) -> int:
        count, last_s = self._failures.get(code, (0, at_s))
        return count if at_s - last_s < 60 * self._rules.lock_min else 0
