"""Running a method's splits or people's turns, two at a time where that is safe."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, TypeVar

from thermogui.core.ahead import map_ahead
from thermogui.core.errors import CancelledError
from thermogui.core.jobs import Job
from thermogui.recognition.matcher import Matcher

_Round = TypeVar("_Round")
_Result = TypeVar("_Result")


class Rounds:
    """Like pieces of work by some matchers, with their progress."""

    def __init__(self, matchers: Sequence[Matcher[Any]], job: Job, *, is_foreign: bool) -> None:
        # The user's own matcher may draw at random, and a network has every core already.
        self._is_threaded = not (is_foreign or any(matcher.is_network for matcher in matchers))
        self._job = job
        self._progress = "", 0, 0
        self._has_ended = False

    def play(self, title: str, work: Callable[[_Round], _Result], rounds: Sequence[_Round]) -> list[_Result]:
        results: list[_Result] = []
        with closing(map_ahead(work, rounds) if self._is_threaded else (work(one) for one in rounds)) as made:
            try:
                for done in range(len(rounds)):
                    self._progress = title, done, len(rounds)
                    self.report()
                    results.append(next(made))
            finally:
                self._has_ended = True
        return results

    def report(self) -> None:
        """Call it often in a long round, so that Cancel, Ctrl+C or a fault need not wait for its end."""
        if self._has_ended:
            raise CancelledError
        self._job.report(*self._progress)
