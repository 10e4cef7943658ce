"""The identification desk: one decision for each presentation, for as long as the hand stays."""

from dataclasses import dataclass
from threading import Event, Thread

from thermogui.cameras.feed import Feed
from thermogui.core.errors import explain
from thermogui.recognition.decision import Decision, Outcome
from thermogui.station.live import View, Watcher
from thermogui.station.recogniser import Recogniser


@dataclass(frozen=True)
class _Verdict:
    presentation: int | None
    decision: Decision


class Desk:
    def __init__(
        self, feed: Feed, watcher: Watcher, recogniser: Recogniser, frames: int, loaded: Event
    ) -> None:
        self.problem: str | None = None
        self._feed, self._watcher, self._recogniser, self._frames = feed, watcher, recogniser, frames
        self._loaded = loaded
        self._verdict: _Verdict | None = None
        self._open, self._closing = Event(), Event()
        self._thread = Thread(target=self._serve, name="desk")
        self._thread.start()

    @property
    def decision(self) -> Decision | None:
        """About the hand in view at this moment, and never about an earlier one."""
        verdict, view = self._verdict, self._watcher.view
        return verdict.decision if verdict and view and view.presentation == verdict.presentation else None

    def set_open(self, is_open: bool) -> None:
        self._verdict = None  # someone may have been enrolled meanwhile
        if is_open:
            self._open.set()
        else:
            self._open.clear()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _serve(self) -> None:
        while not self._closing.wait(0.02):
            # Half a gallery could name a look-alike whose rightful owner is not loaded yet.
            if not (self._open.wait(0.1) and self._loaded.wait(0.1)):
                continue
            if (view := self._watcher.wait_for(self._needs_decision, 0.3)) and self._open.is_set():
                try:
                    decision = self._recogniser.identify(self._feed.take_burst(self._frames))
                except Exception as error:  # the desk must outlive one bad burst, and say what happened
                    self.problem = explain(error)
                    continue
                self.problem = None
                if self._open.is_set():
                    self._verdict = _Verdict(view.presentation, decision)

    def _needs_decision(self, view: View) -> bool:
        """A refused burst was no search, so the same hand may try again."""
        decision = self.decision
        return view.is_ready and (decision is None or decision.outcome is Outcome.REJECTED)
