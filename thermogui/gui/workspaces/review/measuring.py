"""The regions of what Review shows: their figures in this frame, and their curves over all."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np

from thermogui.core.errors import CancelledError
from thermogui.core.jobs import Job
from thermogui.files.regions import Region
from thermogui.gui.views.measuring.tools import NO_REGIONS, NOTHING_FOUND, PROFILE, MeasureTools
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.review.player import Player
from thermogui.station.app.station import Station
from thermogui.station.error_log import reported
from thermogui.station.review.curves import Curves
from thermogui.station.review.sequence import ReviewSequence

_REDRAW_EVERY_S = 0.25


class Measuring:
    """Keeps the tools and the player's chart in step with the curves, as those are measured."""

    def __init__(
        self,
        station: Station,
        futures: FutureDispatcher,
        player: Player,
        change: Callable[[tuple[Region, ...]], None],
    ) -> None:
        self._loader, self._futures, self._player = station.loader, futures, player
        self.tools = MeasureTools(player.picture, station.loader, futures, change, self.redraw)
        self.curves: Curves | None = None
        self.reference: int | None = None
        """The frame that is subtracted."""
        self._job = Job()
        self._places: set[Region] = set()
        self._fault = ""
        self._drawn: tuple[int, float] = (-1, 0.0)

    def load(self, reviewed: ReviewSequence | None) -> None:
        before = self.curves.reviewed if self.curves else None
        is_same = (
            reviewed
            and before
            and (reviewed.sequence, reviewed.correction) == (before.sequence, before.correction)
        )
        if not is_same:
            self.curves, self._places = Curves(reviewed) if reviewed else None, set()
            self._job.cancel()
        regions = reviewed.regions if reviewed else ()
        if bool(regions) != bool(self.tools.regions):  # recognition's outline would pass for a region
            self._player.overlay.setChecked(not regions)
        self.tools.setEnabled(reviewed is not None)
        self.tools.load(regions)
        if self.curves and (places := {region.place for region in regions}) != self._places:
            self._job.cancel()
            self._job, self._places, self._fault = Job(), places, ""
            work = self._loader.run_on_curves(partial(self.curves.measure, regions), self._job)
            self._futures.when_done(work, partial(self._finished, self._job), doing="Measuring")
        self.redraw()

    def refresh(self) -> None:
        version, drawn_s = self._drawn
        if self.curves and self.curves.version != version and time.monotonic() - drawn_s > _REDRAW_EVERY_S:
            self.redraw()

    def redraw(self) -> None:
        self._drawn = self.curves.version if self.curves else -1, time.monotonic()
        self.show_frame()
        curves, chart, regions = self.curves, self._player.chart, self.tools.regions
        is_profile = self.tools.plot.currentText() == PROFILE
        chart.setVisible(bool(curves and regions and (is_profile or len(curves.times_s) > 1)))
        if is_profile:
            return
        if not (curves and regions):
            chart.say(NO_REGIONS)
        elif self._fault:
            chart.say(f"The regions could not be measured. {self._fault}")
        elif np.isnan(means := list(map(curves.means, regions))).all():
            chart.say(NOTHING_FOUND if curves.is_complete(regions) else f"Measuring… {self._progress()}")
        else:
            has_times = bool(curves.reviewed.interval_s)
            along = curves.times_s if has_times else np.arange(1.0, len(curves.times_s) + 1)
            axis = "Seconds" if has_times else "Frame"
            axis += "" if curves.is_complete(regions) else f"  (measuring: {self._progress()})"
            self.tools.draw_means(
                chart, along, means, self._baselines(), axis, curves.reviewed.sequence.events
            )

    def show_frame(self) -> None:
        view, curves, index = self._player.picture.view, self.curves, self._player.index
        if view is None or curves is None:
            self.tools.display([])
            return
        values = view.frame.values()
        self.tools.display(curves.readings(index, values, self.tools.regions), self._baselines())
        if self.tools.plot.currentText() == PROFILE:
            self.tools.draw_profiles(self._player.chart, values, bool(view.frame.source.calibration))
        else:
            self._player.chart.set_cursor(
                float(curves.times_s[index]) if curves.reviewed.interval_s else index + 1
            )

    def _baselines(self) -> list[float] | None:
        if self.reference is None or self.curves is None:
            return None
        return [self.curves.mean_in(self.reference, region) for region in self.tools.regions]

    def _progress(self) -> str:
        return f"{self._job.progress.done / max(self._job.progress.total, 1):.0%}"

    def _finished(self, job: Job, work: Future[None]) -> None:
        error = work.exception()
        fault = "" if error is None or isinstance(error, CancelledError) else reported(error)
        if job is self._job:
            self._fault = fault
            self.redraw()
