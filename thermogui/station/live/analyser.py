"""Live analysis, in which the newest frame wins."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from threading import Condition, Event, Thread

from thermogui.cameras.feed import Feed, FeedStatus
from thermogui.core.frames import DEFAULT_TRAIT, Burst, Frame, Surface, Trait
from thermogui.station.devices.simulator_control import SimulatorControl
from thermogui.station.error_log import reported
from thermogui.station.live.tracking import AnalysedFrame, Sought, Tracker, analyse_for_any


class LiveAnalyser:
    """Analyses the feed's newest frame on a thread of its own, and holds the latest view."""

    def __init__(self, feed: Feed, trait: Trait = DEFAULT_TRAIT, surface: Surface = Surface.PALM) -> None:
        self.trait = trait
        self.at_desk: Sought | None = None
        """What an open desk takes, in place of `trait`."""
        self.surface = surface
        self.view: AnalysedFrame | None = None
        """None while there is no signal."""
        self.problem: str | None = None
        self._wants_stokes = False
        self._feed = feed
        self._changed = Condition()
        self._closing = Event()
        self._thread = Thread(target=self._analyse_frames, name="analysis")
        self._thread.start()

    def seek(self, trait: Trait) -> None:
        self.trait = trait

    def seek_at_desk(self, sought: Sought | None) -> None:
        self.at_desk = sought

    def want_stokes(self, is_wanted: bool) -> None:
        self._wants_stokes = is_wanted

    def wait_for(self, wanted: Callable[[AnalysedFrame], bool], timeout_s: float) -> AnalysedFrame | None:
        """Return the next view that is as wanted, or None if the time is up or the camera is lost."""
        deadline_s = time.monotonic() + timeout_s
        with self._changed:
            while time.monotonic() < deadline_s and not self._feed.status.has_failed:
                if self._changed.wait(min(0.1, timeout_s)) and self.view and wanted(self.view):
                    return self.view
        return None

    def next_view(self, seen: AnalysedFrame | None, timeout_s: float) -> AnalysedFrame | None:
        with self._changed:
            self._changed.wait_for(lambda: self.view is not seen, timeout_s)
            return self.view

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _analyse_frames(self) -> None:
        tracker = Tracker()
        status: FeedStatus | None = None
        frame: Frame | None = None
        while not self._closing.is_set():
            status = self._feed.next_status(status, 0.1)
            if status.frame is frame:
                continue
            frame, view = status.frame, None
            try:
                if frame:
                    with_stokes = self._wants_stokes and not status.is_preview
                    sought = self.at_desk or Sought((self.trait,))
                    seen = analyse_for_any(frame, sought, with_stokes=with_stokes, near=tracker.last_found)
                    view = tracker.follow(replace(seen, arrived_s=status.arrived_s, surface=self.surface))
                self.problem = None
            except Exception as error:  # or the last picture would stay up, as if it were live
                self.problem = f"The frame could not be analysed ({reported(error, unless=self.problem)})."
            self._feed.set_in_use(bool(view and view.presentation))
            with self._changed:
                self.view = view
                self._changed.notify_all()


@dataclass(frozen=True)
class LiveCamera:
    """A running camera, with its analyser and, for the simulator, its controls."""

    feed: Feed
    analyser: LiveAnalyser
    simulator: SimulatorControl | None
    frames: int
    is_replay: bool
    recorded_bursts: Callable[[], Iterable[Burst]] = tuple
    """Reads all that a replay plays."""

    def use_surface(self, surface: Surface) -> None:
        """Read hands as showing this surface, and have a simulated person turn theirs."""
        self.analyser.surface = surface
        if (simulator := self.simulator) and simulator.surface is not surface:
            simulator.surface = surface
            simulator.present(simulator.shown.person, simulator.step)
