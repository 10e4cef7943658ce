"""Playing and scrubbing a sequence. While the slider moves, only the last frame asked for counts."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QSplitter, QStackedWidget, QWidget

from thermogui.core.arrays import Image
from thermogui.core.frames import Trait
from thermogui.gui.views.measuring.trend_chart import TrendChart
from thermogui.gui.views.rendering import Sheet
from thermogui.gui.views.stokes_view import StokesView
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets.builders import STRETCH, button, choice, column, frame, label, row
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.keys import Key
from thermogui.gui.workspaces.review.image_grid import ImageGrid
from thermogui.gui.workspaces.review.video import position_of
from thermogui.station.app.station import Station
from thermogui.station.error_log import reported
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.review.comparison import Comparison
from thermogui.station.review.sequence import ReviewSequence
from thermogui.station.samples.traits import TRAITS

PICTURE, STEPS, POLARISATION, COMPARISON = "Picture", "Steps of recognition", "Polarisation", "Comparison"
_READING = "Reading…"
_NO_COMPARISON = "Nothing is compared yet\nChoose Actions > Compare."
_SPEEDS = (0.25, 1, 4, 16, 64, 256)
_MAX_EVENTS = 1000


class Player(QWidget):
    """The picture in Review, in each of its modes, with the controls that play and zoom it."""

    def __init__(self, station: Station, futures: FutureDispatcher, on_frame: Callable[[], None]) -> None:
        super().__init__()
        self._station = station
        self._futures = futures
        self._on_frame = on_frame
        self.reviewed: ReviewSequence | None = None
        self._asked: tuple[object, ...] = ()
        self._work: Future[Any] | None = None
        self._played_from: tuple[float, float] | None = None
        """A time in the sequence, and when it was shown."""
        self._why_empty = ""
        self.index = 0
        """The number of the frame in the picture, which may lag behind the slider."""
        self.picture = ThermalView("", is_zoomable=True)
        self.other = ThermalView("")
        self.other_caption = label(style="muted", wrap=True)
        self.steps = ImageGrid()
        self.stokes = StokesView()
        self.comparison = ImageGrid()
        both = column(self.picture, self.other_caption, self.other, grow=self.picture)
        both.setStretchFactor(self.other, 1)
        self._pages = QStackedWidget()
        self.mode = choice("What is shown", [PICTURE, STEPS, POLARISATION, COMPARISON])
        self._pair = frame(both)
        self.absent = label(style="instruction", wrap=True, centred=True)
        for page in (self._pair, self.steps, self.stokes, self.comparison, self.absent):
            self._pages.addWidget(page)
        self.mode.currentIndexChanged.connect(self._change_mode)
        self.chart = TrendChart(self._seek)
        views = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        views.addWidget(self._pages)
        views.addWidget(self.chart)
        views.setSizes([640, 360])
        self.chart.hide()
        self.events = choice("Go to an event")
        self.events.setFixedWidth(90)
        self.events.view().setMinimumWidth(320)
        self.events.activated.connect(self._go_to_event)
        self.speed = choice("Speed")
        for speed in _SPEEDS:
            self.speed.addItem(f"{speed:g}\N{MULTIPLICATION SIGN}", speed)
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.speed.activated.connect(self._change_speed)
        self.overlay = QCheckBox("Overlay")
        self.overlay.setChecked(True)
        self.play = button("Play", self._toggle)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.sliderPressed.connect(self._pause)
        self.position = label(style="muted")
        zoom_in = button("+", partial(self.picture.zoom, 1.5), "small")
        zoom_out = button("\N{MINUS SIGN}", partial(self.picture.zoom, 1 / 1.5), "small")
        fit = button("Fit", partial(self.picture.zoom, None), "small")
        for key, target in {Key.ZOOM_IN: zoom_in, Key.ZOOM_OUT: zoom_out, Key.ZOOM_TO_FIT: fit}.items():
            key.bind(self, target.click, repeats=True)
        Key.PLAY.bind(self, self.play.click)
        self.tools = row(self.mode, self.overlay, zoom_in, zoom_out, fit, STRETCH, spacing=6)
        transport = row(
            self.play, self.speed, self.slider, self.events, self.position, spacing=6, grow=self.slider
        )
        self.setLayout(column(self.tools, views, transport, spacing=6, grow=views))
        self.load(None)

    @property
    def trait(self) -> Trait:
        if self.reviewed and self.reviewed.stored:
            return self.reviewed.stored.header.trait
        return self._station.trait

    def load(self, reviewed: ReviewSequence | None) -> None:
        """Show a sequence from its start. If only its annotations have changed, keep the position."""
        if not (reviewed and self.reviewed and reviewed.sequence is self.reviewed.sequence):
            self._pause()
            self._asked = ()
            self.slider.setRange(0, reviewed.sequence.frames - 1 if reviewed else 0)
            self.slider.setValue(0)
            self.index = 0
            self.picture.set_reference(None)
            self._blank()
            self.events.clear()
            self.events.addItem("Events")
            for event in reviewed.sequence.events[:_MAX_EVENTS] if reviewed else ():
                self.events.addItem(f"{event.time_s:.1f} s   {event}", event.time_s)
            self.events.setVisible(self.events.count() > 1)
            self._why_empty = _READING
        self.reviewed = reviewed
        self._show_page()
        for control in (self.slider, self.play, self.speed):
            control.setEnabled(self.slider.maximum() > 0)

    def show_other(self, caption: str) -> None:
        self.other.display(None)
        self.other_caption.setText(caption)
        for part in (self.other, self.other_caption):
            part.setVisible(bool(caption))
        self._show_page()

    def show_photo(self, pixels: Image) -> None:
        self.picture.display_photo(pixels)
        self._show_page()

    def show_comparison(self, comparison: Comparison) -> None:
        self.mode.setCurrentText(COMPARISON)
        self.comparison.show_comparison(comparison, self.picture.colouring)
        self._show_page()

    def say(self, why_empty: str) -> None:
        """Give the reason to show in place of a picture, for as long as there is none."""
        self._why_empty = why_empty
        self._show_page()

    def sheet(self) -> Sheet | None:
        """Return what is shown, to be saved."""
        mode, panel = self.mode.currentText(), self.picture.panel
        if mode == POLARISATION:
            return self.stokes.sheet()
        if mode == PICTURE:
            return Sheet([panel], self.position.text()) if panel else None
        grid = self.steps if mode == STEPS else self.comparison
        return Sheet(grid.panels, " ".join(grid.summary.split("\n"))) if grid.panels else None

    def refresh(self) -> None:
        if (reviewed := self.reviewed) is None:
            return
        if self._played_from:
            first_s, since_s = self._played_from
            time_s = first_s + (time.monotonic() - since_s) * self.speed.currentData()
            self.slider.setValue(reviewed.frame_at(time_s % reviewed.duration_s, is_shown=True))
        mode = self.mode.currentText()
        index = self.slider.value()
        loader = self._station.loader
        is_overlaid = self.overlay.isChecked() and (TRAITS[self.trait].is_quick or not self._played_from)
        landmarks = reviewed.stored.landmarks if reviewed.stored else None
        wanted: tuple[object, ...] = (reviewed.sequence, landmarks, mode, self.trait)
        if mode != STEPS:
            wanted += (index, reviewed.correction, is_overlaid)
        if wanted == self._asked or mode == COMPARISON or (self._work and not self._work.done()):
            return
        self._asked = wanted
        if mode == PICTURE:
            reading = loader.view(reviewed, index, self.trait, is_located=is_overlaid)
            self._ask(reading, lambda view: self._show(reviewed, index, view))
        elif mode == STEPS:
            self._ask(loader.steps(reviewed, self.trait), self.steps.show_steps)
        else:
            self._ask(loader.stokes(reviewed, index), self.stokes.display)
            self.position.setText(f"Frame {index + 1} of {reviewed.sequence.frames}")

    def _ask(self, work: Future[Any], show: Callable[[Any], None]) -> None:
        self._work = work
        sequence = self.reviewed.sequence if self.reviewed else None

        def show_if_current(_: Future[Any]) -> None:
            fault = reported(error) if (error := work.exception()) else ""
            if not (self.reviewed and self.reviewed.sequence is sequence):
                return
            if fault:
                self._pause()
                self._blank()
                self._on_frame()
            else:
                show(work.result())
            self.say(fault or _READING)

        self._futures.when_done(work, show_if_current, doing="Reading")

    def _blank(self) -> None:
        self.picture.display(None)
        self.stokes.display(None)
        self.steps.blank()
        self.position.clear()

    def _show_page(self) -> None:
        """Show the mode's page, or say why it is empty."""
        mode = self.mode.currentText()
        has_picture = (
            self.picture.view or self.picture.photo.isVisible() or self.other.isVisibleTo(self._pair)
        )
        contents = has_picture, self.steps.panels, self.stokes.shown, self.comparison.panels
        why = _NO_COMPARISON if mode == COMPARISON and self.reviewed else self._why_empty
        self.absent.setText(why)
        self.picture.absent.setText(why)
        index = self.mode.currentIndex()
        self._pages.setCurrentIndex(index if contents[index] else self._pages.indexOf(self.absent))

    def _change_mode(self) -> None:
        self._asked = ()
        self.say(_READING if self.reviewed else self._why_empty)

    def _show(self, reviewed: ReviewSequence, index: int, view: AnalysedFrame) -> None:
        self.index = index
        self.picture.display(view)
        self.position.setText(position_of(reviewed, index, view.frame))
        self._on_frame()

    def _seek(self, along: float) -> None:
        """Go to a place on the chart: a time, or without times a frame's number."""
        if reviewed := self.reviewed:
            self._pause()
            self.slider.setValue(reviewed.frame_at(along) if reviewed.interval_s else round(along) - 1)

    def _go_to_event(self) -> None:
        if (time_s := self.events.currentData()) is not None:
            self._seek(time_s)
        self.events.setCurrentIndex(0)

    def _toggle(self) -> None:
        if self._played_from or not self.reviewed:
            self._pause()
        else:
            self._play_on()

    def _change_speed(self) -> None:
        if self._played_from:
            self._play_on()

    def _play_on(self) -> None:
        assert self.reviewed
        self._played_from = self.reviewed.time_of(self.slider.value()), time.monotonic()
        self.play.setText("Pause")

    def _pause(self) -> None:
        self._played_from = None
        self.play.setText("Play")
