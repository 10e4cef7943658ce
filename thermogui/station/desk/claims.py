"""Verification: who the person at the desk says that they are, and how many tries that claim has left."""

import time
import unicodedata
from collections.abc import Callable, Iterable
from datetime import timedelta

from thermogui.core.frames import now
from thermogui.study.desk_log import DeskLog
from thermogui.study.records import DeskRules

_STANDS_FOR_S = 60.0


class Claims:
    """A code that nobody has is treated like any other, so that the desk does not tell which exist."""

    def __init__(self, rules: Callable[[], DeskRules], codes: Callable[[], Iterable[str]]) -> None:
        self.are_required = False
        self._rules, self._codes = rules, codes
        self._made: tuple[str, float] | None = None
        self._failures: dict[str, tuple[int, float]] = {}

    @property
    def tries(self) -> int:
        return self._rules().tries

    @property
    def code(self) -> str | None:
        made = self._made
        return made[0] if self.are_required and made and time.monotonic() - made[1] < _STANDS_FOR_S else None

    @property
    def tries_left(self) -> int:
        return self.tries - self._failures_of(self.code or "", time.monotonic())

    @property
    def allows_a_try(self) -> bool:
        return not self.are_required or (self.code is not None and self.tries_left > 0)

    def make(self, typed: str) -> None:
        text = unicodedata.normalize("NFC", typed.strip()).casefold()
        code = next((code for code in self._codes() if code.casefold() == text), text)
        self._made = (code, time.monotonic()) if code else None

    def settle(self, code: str, *, has_passed: bool) -> None:
        self._note(code, has_passed, time.monotonic())
        if has_passed:
            self._made = None

    def recall(self, log: DeskLog) -> None:
        """Count the tries that were logged before this start, so that restarting lifts no lock."""
        rules = self._rules()
        started_at = now()
        started_s = time.monotonic()
        for entry in log.since(started_at - timedelta(minutes=rules.tries * rules.lock_min)):
            if entry.claimed and (age_s := (started_at - entry.at).total_seconds()) >= 0:
                self._note(entry.claimed, entry.subject is not None, started_s - age_s)

    def _note(self, code: str, has_passed: bool, at_s: float) -> None:
        self._failures[code] = 0 if has_passed else self._failures_of(code, at_s) + 1, at_s

    def _failures_of(self, code: str, at_s: float) -> int:
        count, last_s = self._failures.get(code, (0, at_s))
        return count if at_s - last_s < 60 * self._rules().lock_min else 0
