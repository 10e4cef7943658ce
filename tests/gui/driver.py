"""An operator's hands and eyes on the real window."""

from contextlib import closing, contextmanager

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage

from thermogui.gui.main_window import MainWindow
from thermogui.gui.theme import apply_theme
from thermogui.station.cameras import Acquisition
from thermogui.station.setup import plan
from thermogui.station.switchboard import Switchboard

QUICK = Acquisition(frames=3, fps=12)


@contextmanager
def running(qtbot, qapp, study=None, camera=None, acquisition=QUICK):
    apply_theme(qapp)
    with closing(Switchboard(plan(study, camera, acquisition))) as switchboard:
        window = MainWindow(switchboard)
        window.show()
        qtbot.waitExposed(window)
        window.activateWindow()
        try:
            yield Operator(qtbot, window)
        finally:
            window.close()
            window.deleteLater()


class Operator:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def bench(self):
        return self.window.bench

    def until(self, condition, timeout_s=40):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=timeout_s * 1000)

    def click(self, widget):
        self.until(widget.isEnabled)
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def press(self, key):
        self.until(self.window.isActiveWindow)
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key)

    def go_to(self, title):
        tabs = self.bench.tabs
        index = [tabs.tabText(index) for index in range(tabs.count())].index(title)
        self.qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(index).center())

    def choose(self, combo, text):
        self.until(lambda: combo.findText(text) >= 0)
        combo.setCurrentText(text)
        combo.activated.emit(combo.currentIndex())

    def start_visit(self, code, name=""):
        form = self.bench.enrol.form
        for field, text in ((form.code, code), (form.name, name), (form.consent, "signed form")):
            field.clear()
            self.qtbot.keyClicks(field, text)
        self.click(form.start)
        self.until(lambda: self.bench.enrol.visit)

    def capture(self, after_withdrawal=False):
        enrol = self.bench.enrol
        taken = len(enrol.visit.shots)
        if after_withdrawal:
            self.until(lambda: "No hand" in enrol.live.advice.text())
        self.until(lambda: "Press Space" in enrol.live.advice.text() and enrol.capture.isEnabled())
        self.press(Qt.Key.Key_Space)
        self.until(lambda: enrol.thumbnails.count() == taken + 1)

    def finish_visit(self):
        self.click(self.bench.enrol.finish)
        self.until(lambda: self.bench.enrol.visit is None)

    def verdict_becomes(self, text):
        self.until(lambda: self.bench.identify.verdict.text() == text)


def pixels(widget):
    """As the screen shows them, rows x columns x RGB."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def count_of(colour, widget):
    return int((np.abs(pixels(widget) - QColor(colour).getRgb()[:3]).max(axis=2) < 24).sum())


def position_of(picture, x, y):
    """Where a frame's pixel is drawn on the canvas."""
    return picture.canvas.mapFromScene(picture.box.mapViewToScene(QPointF(x + 0.5, y + 0.5)))


def brightness_at(picture, x, y):
    point, ratio = position_of(picture, x, y), picture.devicePixelRatio()
    return pixels(picture.canvas)[int(point.y() * ratio), int(point.x() * ratio)].sum()
