"""Verification: who the person at the desk says that they are, and how many tries that claim has left."""

import time
import unicodedata
from collections.abc import Callable, Iterable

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
        count, at_s = self._failures.get(self.code or "", (0, 0.0))
        return self.tries - (count if time.monotonic() - at_s < 60 * self._rules().lock_min else 0)

    @property
    def allows_a_try(self) -> bool:
        return not self.are_required or (self.code is not None and self.tries_left > 0)

    def make(self, typed: str) -> None:
        text = unicodedata.normalize("NFC", typed.strip()).casefold()
        code = next((code for code in self._codes() if code.casefold() == text), text)
        self._made = (code, time.monotonic()) if code else None

    def count(self, code: str) -> None:
        self._failures[code] = self.tries - self.tries_left + 1, time.monotonic()

    def settle(self, code: str, *, has_passed: bool) -> None:
        if has_passed:
            self._failures.pop(code, None)
            self._made = None
        else:
            self.count(code)
