"""Playing and scrubbing a sequence. While the slider moves, only the last frame asked for counts."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QCheckBox, QSlider, QStackedWidget, QWidget

from thermogui.core.frames import DEFAULT_FPS, Trait
from thermogui.gui.views.stokes_view import StokesView
from thermogui.gui.views.thermal_view import ThermalView
from thermogui.gui.widgets.builders import STRETCH, button, choice, column, frame, label, row
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.review.image_grid import ImageGrid
from thermogui.station.app.station import Station
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.review.sequence import ReviewSequence
from thermogui.station.samples.traits import TRAITS

PICTURE, STEPS, POLARISATION, COMPARISON = "Picture", "Steps of recognition", "Polarisation", "Comparison"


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
        self._played_from: tuple[int, float] | None = None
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
        for page in (frame(both), self.steps, self.stokes, self.comparison):
            self._pages.addWidget(page)
        self.mode.currentIndexChanged.connect(self._pages.setCurrentIndex)
        self.overlay = QCheckBox("Overlay")
        self.overlay.setChecked(True)
        self.play = button("Play", self._toggle)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.sliderPressed.connect(self._pause)
        self.position = label(style="muted")
        zoom_in = button("+", partial(self.picture.zoom, 1.5), "small")
        zoom_out = button("\N{MINUS SIGN}", partial(self.picture.zoom, 1 / 1.5), "small")
        fit = button("Fit", partial(self.picture.zoom, None), "small")
        keys = {"Ctrl++": zoom_in, "Ctrl+-": zoom_out, "Ctrl+0": fit, "Ctrl+Space": self.play}
        for key, target in keys.items():
            QShortcut(QKeySequence(key), self, target.click)
        self.tools = row(self.mode, self.overlay, zoom_in, zoom_out, fit, STRETCH, spacing=6)
        transport = row(self.play, self.slider, self.position, grow=self.slider)
        self.setLayout(column(self.tools, self._pages, transport, spacing=6, grow=self._pages))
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
            self.picture.display(None)
            self.stokes.display(None)
            self.steps.blank()
            self.position.clear()
        self.reviewed = reviewed
        for control in (self.slider, self.play):
            control.setEnabled(self.slider.maximum() > 0)

    def show_other(self, caption: str) -> None:
        self.other.display(None)
        self.other_caption.setText(caption)
        for part in (self.other, self.other_caption):
            part.setVisible(bool(caption))

    def snapshot(self) -> QPixmap:
        """Return what is shown, with its colour bar."""
        pages = self.picture.canvas, self.steps, self.stokes.canvas, self.comparison
        return QWidget.grab(pages[self.mode.currentIndex()])

    def refresh(self) -> None:
        if (reviewed := self.reviewed) is None:
            return
        if self._played_from:
            first, since_s = self._played_from
            passed = int((time.monotonic() - since_s) / (reviewed.interval_s or 1 / DEFAULT_FPS))
            self.slider.setValue((first + passed) % reviewed.sequence.frames)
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

        def show_if_current(result: Any) -> None:
            if self.reviewed and self.reviewed.sequence is sequence:
                show(result)

        self._futures.follow(work, show_if_current)

    def _show(self, reviewed: ReviewSequence, index: int, view: AnalysedFrame) -> None:
        self.picture.display(view)
        time_s = view.frame.timestamp_s - reviewed.start_s
        self.position.setText(f"Frame {index + 1} of {reviewed.sequence.frames}  ·  {time_s:.2f} s")
        self._on_frame()

    def _toggle(self) -> None:
        if self._played_from:
            self._pause()
        else:
            self._played_from = self.slider.value(), time.monotonic()
            self.play.setText("Pause")

    def _pause(self) -> None:
        self._played_from = None
        self.play.setText("Play")
