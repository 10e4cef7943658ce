"""What can be saved of whatever Review shows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from thermogui.core.frames import Origin
from thermogui.core.jobs import Job
from thermogui.files.kinds import SUFFIXES
from thermogui.gui.views.rendering import png_of
from thermogui.gui.widgets.dialogs import ListDialog, file_to_save, files_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.review.measuring import Measuring
from thermogui.gui.workspaces.review.player import PICTURE, Player
from thermogui.gui.workspaces.review.video import Look, export_video
from thermogui.station.app.station import Station
from thermogui.station.review.measurements import export_curves, measure_files
from thermogui.station.review.sequence import (
    ReviewSequence,
    export_frames,
    export_picture,
    export_stokes,
    open_first,
)

_FRAME_KINDS = "TIFF (*.tif);;CSV (*.csv);;MATLAB (*.mat);;NumPy (*.npy)"
_NO_REGIONS = "Add a region first, under Measure."


class Exports:
    """Asks where to save, and runs each export in the background."""

    def __init__(
        self,
        parent: QWidget,
        station: Station,
        futures: FutureDispatcher,
        player: Player,
        measuring: Measuring,
        open_files: Callable[[], list[ReviewSequence]],
    ) -> None:
        self._parent, self._station, self._notices = parent, station, futures.notices
        self._player, self._measuring, self._open_files = player, measuring, open_files
        self._futures = futures

    def entries(self, reviewed: ReviewSequence) -> dict[str, Callable[[], object]]:
        entries: dict[str, Callable[[], object]] = {
            "Export &frames…": partial(self._frames, reviewed, is_one=False),
            "Export &this frame…": partial(self._frames, reviewed, is_one=True),
            "Export m&easurements…": self.measurements,
            "Measure other f&iles…": self.other_files,
            "&Save the picture…": partial(self._picture, reviewed),
        }
        if reviewed.sequence.frames > 1:
            entries["Export a &video…"] = self._video
        if reviewed.is_polarimetric:
            entries["Export the Sto&kes images…"] = partial(self._stokes, reviewed)
        return entries

    def measurements(self) -> None:
        curves, regions = self._measuring.curves, self._measuring.tools.regions
        if not (curves and regions):
            self._notices.show_error(_NO_REGIONS)
        elif out := file_to_save(self._parent, "measurements.csv", "*.csv"):
            self._run(
                out, partial(export_curves, curves, regions, out, self._measuring.reference), on_curves=True
            )

    def other_files(self) -> None:
        """Apply the regions to some files. One that is open keeps its unit and its object parameters."""
        if not (regions := self._measuring.tools.regions):
            self._notices.show_error(_NO_REGIONS)
            return
        paths = files_to_open(self._parent, "Choose the files to measure", "Thermal files", SUFFIXES)
        if not paths or not (out := file_to_save(self._parent, "measurements.csv", "*.csv")):
            return
        already = {one.path: one for one in reversed(self._open_files())}
        read_options = self._station.setup.acquisition.read_options

        def open_file(path: Path) -> ReviewSequence:
            return (
                replace(already[path], title=str(path)) if path in already else open_first(path, read_options)
            )

        def report(lines: list[str]) -> None:
            self._notices.show_info(f"Saved {out}.")
            if lines:
                ListDialog(self._parent, "Measured", f"Saved {out}. Note:", lines)

        job = Job()
        measuring = self._station.loader.run(partial(measure_files, paths, open_file, regions, out), job)
        self._futures.follow(measuring, report, doing="Measuring", job=job)

    def _frames(self, reviewed: ReviewSequence, *, is_one: bool) -> None:
        only = self._player.slider.value() if is_one else None
        if out := file_to_save(self._parent, "frames.tif", _FRAME_KINDS):
            self._run(out, lambda job: export_frames(reviewed, out, job, only=only, overwrite=True))

    def _stokes(self, reviewed: ReviewSequence) -> None:
        index = self._player.slider.value()
        if out := file_to_save(self._parent, "stokes.h5", "*.h5"):
            self._run(out, partial(export_stokes, reviewed, index, out))

    def _picture(self, reviewed: ReviewSequence) -> None:
        if (sheet := self._player.sheet()) is None:
            self._notices.show_error("There is no picture to save.")
            return
        sheet = replace(sheet, is_simulated=reviewed.source.origin is Origin.SIMULATED)
        tools = self._measuring.tools
        if self._player.mode.currentText() == PICTURE:
            sheet = replace(sheet, readings=tools.readings, marks=tools.marks)
        if out := file_to_save(self._parent, "picture.png", "*.png"):
            self._run(out, lambda _: export_picture(png_of(sheet), out, reviewed.path))

    def _video(self) -> None:
        curves, picture = self._measuring.curves, self._player.picture
        look = Look(picture.colouring, picture.reference, self._measuring.tools.regions)
        if curves and (out := file_to_save(self._parent, "video.mp4", "MPEG-4 (*.mp4);;Motion JPEG (*.avi)")):
            self._run(out, partial(export_video, curves, look, out), on_curves=True)

    def _run(self, out: Path, work: Callable[[Job], object], *, on_curves: bool = False) -> None:
        loader, job = self._station.loader, Job()
        running = loader.run_on_curves(work, job) if on_curves else loader.run(work, job)
        self._futures.announce(running, f"Saved {out}.", job=job)
