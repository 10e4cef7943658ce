"""Regions measured on the live picture, and their trends."""

import time
from dataclasses import dataclass, field
from threading import Event, Thread

import numpy as np

from thermogui.core.arrays import Vector
from thermogui.files.regions import Region
from thermogui.imaging.measuring import Statistics
from thermogui.station.error_log import reported
from thermogui.station.live.analyser import LiveAnalyser
from thermogui.station.live.measurer import Measurer, Reading
from thermogui.station.live.tracking import AnalysedFrame

_MAX_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Trends:
    """Each region's mean over time, in a limited number of points. Adding gives a new one."""

    since_s: float = field(default_factory=time.monotonic)
    times_s: Vector = field(default_factory=lambda: np.zeros(0))
    means: dict[Region, Vector] = field(default_factory=dict)
    """By the region's place, so that renaming one keeps its curve, and moving it does not."""
    spacing_s: float = 0.1

    def of(self, region: Region) -> Vector:
        return self.means.get(region.place, np.full(len(self.times_s), np.nan))

    def with_point(self, at_s: float, readings: list[Reading]) -> "Trends":
        time_s = at_s - self.since_s
        if time_s < (self.times_s[-1] + self.spacing_s if self.times_s.size else 0):
            return self
        step = 2 if len(self.times_s) >= _MAX_POINTS else 1
        means = {
            one.region.place: np.append(self.of(one.region)[::step], one.statistics.mean) for one in readings
        }
        times_s = np.append(self.times_s[::step], time_s)
        spacing_s = self.spacing_s if step == 1 else time_s / len(times_s)
        return Trends(self.since_s, times_s, means, spacing_s)


@dataclass(frozen=True, eq=False)
class MeasuredFrame:
    """A live frame, with the regions as they lay on it."""

    view: AnalysedFrame
    readings: list[Reading]


class LiveMeter:
    """Measures the newest frame on a thread of its own, while there are regions."""

    def __init__(self, analyser: LiveAnalyser) -> None:
        self.regions: tuple[Region, ...] = ()
        self.measured: MeasuredFrame | None = None
        self.trends = Trends()
        self.problem: str | None = None
        self._since_s = self.trends.since_s
        self._analyser = analyser
        self._closing = Event()
        self._thread = Thread(target=self._measure_frames, name="meter")
        self._thread.start()

    def restart_trends(self, since_s: float) -> None:
        """Start the curves anew, from this time on the monotonic clock."""
        self._since_s = since_s

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _measure_frames(self) -> None:
        measurer = Measurer()
        view: AnalysedFrame | None = None
        failed: tuple[Region, ...] | None = None
        while not self._closing.is_set():
            before, view = view, self._analyser.next_view(view, 0.1)
            if self._since_s != self.trends.since_s:
                self.trends = Trends(self._since_s)
            if view is None or not (regions := self.regions):
                self.measured = self.problem = failed = None
                if before and self.trends.means:  # so that no line bridges the gap
                    unread = [Reading(place, None, Statistics()) for place in self.trends.means]
                    self.trends = self.trends.with_point(time.monotonic(), unread)
            elif view is not before and regions is not failed:
                try:
                    self._measure(measurer, view, regions)
                except Exception as error:  # or the last figures would stay up, as if they were live
                    self.measured, self.problem = None, reported(error, unless=self.problem)
                    failed = regions  # until they are changed, or a download would be tried for each frame

    def _measure(self, measurer: Measurer, view: AnalysedFrame, regions: tuple[Region, ...]) -> None:
        last, readings = self.measured, measurer.measure(view.frame, regions)
        if last and (last.view.frame.source.calibration is None) != (view.frame.source.calibration is None):
            self.trends = Trends(self._since_s)  # counts and degrees share no axis
        self.trends = self.trends.with_point(view.arrived_s, readings)
        self.measured, self.problem = MeasuredFrame(view, readings), None
