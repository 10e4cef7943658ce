"""An operator's hands and eyes on the real window."""

import os
from contextlib import closing, contextmanager

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDropEvent, QImage, QMouseEvent
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QWidget

from tests.station.desk.attempts import recorded_attempts, step_away, step_up
from thermogui.gui.shell.main_window import MainWindow
from thermogui.gui.widgets import typing_guard
from thermogui.gui.widgets.dialogs import FormDialog
from thermogui.gui.widgets.theme import apply_theme
from thermogui.station.app.host import StationHost
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.preferences import load_preferences, remember_layout
from thermogui.study.protocol import Step

QUICK = Acquisition(frames=3, fps=12)


def running(qtbot, qapp, study=None, camera=None, acquisition=QUICK, *, is_new_user=False):
    return running_with(qtbot, qapp, resolve_setup(study, camera, acquisition), is_new_user=is_new_user)


@contextmanager
def running_with(qtbot, qapp, setup, *, is_new_user=False):
    if not (is_new_user or load_preferences().layout):  # so that the desk is shut until a test opens it
        remember_layout("workspace", "Enrol")
    apply_theme(qapp)
    with (
        pytest.MonkeyPatch.context() as patch,
        recorded_attempts() as attempts,
        closing(StationHost(setup)) as host,
    ):
        # Or a Space would work or not by how long ago a letter was typed. See `never_pauses`.
        patch.setattr(typing_guard, "_TYPING_S", 0.0)
        window = MainWindow(host)
        window.show()
        qtbot.waitExposed(window)
        window.activateWindow()
        operator = Operator(qtbot, window, attempts)
        try:
            yield operator
        finally:
            del operator.window  # pytest keeps a fixture's value for longer than the guards allow a window
            window.close()
            window.deleteLater()


class Operator:
    def __init__(self, qtbot, window, attempts):
        self.qtbot, self.window, self.attempts = qtbot, window, attempts

    @property
    def workspaces(self):
        return self.window.workspaces

    @property
    def station(self):
        return self.workspaces.station

    def until(self, condition, timeout_s=40):
        try:
            self.qtbot.waitUntil(lambda: bool(condition()), timeout=timeout_s * 1000)
        except self.qtbot.TimeoutError as error:
            shown = [label.text() for label in self.window.findChildren(QLabel) if label.isVisible()]
            error.add_note(f"The window says: {shown}")
            raise

    def until_active(self, window):
        """Wait until shortcuts reach a window. On Windows, isActiveWindow says so too soon."""
        self.until(lambda: QApplication.activeWindow() is window)

    def click(self, widget):
        self.until(widget.isEnabled)
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def press(self, key, held=Qt.KeyboardModifier.NoModifier):
        self.until_active(self.window)
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, held)

    def go_to(self, title):
        tabs = self.workspaces.tabs
        index = [tabs.tabText(index) for index in range(tabs.count())].index(title)
        self.qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(index).center())

    def choose(self, combo, text):
        self.until(lambda: combo.findText(text) >= 0)
        combo.setCurrentText(text)
        combo.activated.emit(combo.currentIndex())

    def never_pauses(self):
        """From now on, every space after a letter comes soon enough to be text."""
        typing_guard._TYPING_S = float("inf")  # until `running_with` puts it back

    def type_in(self, field, text):
        field.clear()
        self.qtbot.keyClicks(field, text)

    def fill_in(self, code, name=""):
        form = self.workspaces.enrol.form
        for field, text in ((form.code, code), (form.name, name), (form.consent, "signed form")):
            self.type_in(field, text)

    def start_visit(self, code, name="", *, hands_free=False):
        self.fill_in(code, name)
        self.click(self.workspaces.enrol.form.start)
        self.until(lambda: self.workspaces.enrol.visit)
        self.workspaces.enrol.panel.hands_free.setChecked(hands_free)
        if (simulator := self.station.live.simulator) and not hands_free:
            # Until then the view may be of the last person, and a burst would catch them leaving.
            assert simulator.shown.person == code
            step_up(self.station, code, self.workspaces.enrol.visit.status.step, self.until)

    def capture(self):
        enrol = self.workspaces.enrol
        taken = len(enrol.visit.status.captures)
        self.until(lambda: "Press Space" in enrol.live.advice.text() and enrol.panel.next.isEnabled())
        self.press(Qt.Key.Key_Space)
        self.until(lambda: enrol.panel.thumbnails.count() == taken + 1 and not enrol.visit.status.is_busy)
        assert enrol.visit.status.captures[-1].stored.header.accepted

    def finish_visit(self):
        self.click(self.workspaces.enrol.panel.finish)
        if (question := self.workspaces.enrol.end_question).isVisible():
            self.click(question.end)
            self.window.activateWindow()
        self.until(lambda: self.workspaces.enrol.visit is None)

    def dialog(self, kind=FormDialog):
        found = []
        self.until(lambda: found.extend(d for d in self.window.findChildren(kind) if d.isVisible()) or found)
        return found[0]

    def answer(self, *values):
        """Fill the open question's fields in order, confirm it, and wait until it has closed."""
        dialog, closed = self.dialog(), []
        dialog.accepted.connect(lambda: closed.append(True))
        for field, value in zip(dialog.fields.values(), values, strict=False):
            if isinstance(field, QComboBox):
                field.setCurrentIndex(field.findText(value, Qt.MatchFlag.MatchStartsWith))
            else:
                self.type_in(field, value)
        self.click(dialog.confirm)
        self.until(lambda: closed or dialog.fault.isVisible())
        assert closed, dialog.fault.text()
        self.window.activateWindow()

    def drop(self, *paths):
        carried = QMimeData()
        carried.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = Qt.DropAction.CopyAction, carried, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(300, 300), *how))

    def drag(self, picture, *pixels):
        """Press on the first of a frame's pixels, and let go on the last."""
        QApplication.processEvents()  # a chart that has just appeared moves the picture
        self.until(lambda: picture.box.height() > 180)
        viewport, left = picture.canvas.viewport(), Qt.MouseButton.LeftButton
        first, *others = (position_of(picture, x, y) for x, y in pixels)
        self.qtbot.mousePress(viewport, left, pos=first)
        for point in others:
            move = QEvent.Type.MouseMove, point, viewport.mapToGlobal(point), Qt.MouseButton.NoButton, left
            QApplication.sendEvent(viewport, QMouseEvent(*move, Qt.KeyboardModifier.NoModifier))
        self.qtbot.mouseRelease(viewport, left, pos=(first, *others)[-1])

    def review(self, *address):
        review = self.workspaces.review
        self.go_to("Review")
        self.until(lambda: review.browser.is_current)
        review.browser.select(address)
        self.until(
            lambda: (
                review.reviewed
                and review.reviewed.title == " / ".join(address)
                and review.player.picture.view
            )
        )
        return review

    def do(self, words):
        """Choose from Review's menu."""
        [action] = [
            a for a in self.workspaces.review.menu.actions() if a.text().replace("&", "").startswith(words)
        ]
        action.trigger()

    def menu_item(self, words):
        menus = (action.menu() for action in self.window.menuBar().actions())
        [item] = [a for menu in menus for a in menu.actions() if a.text().replace("&", "").startswith(words)]
        return item

    def look(self, name):
        """Save a screenshot, where THERMOGUI_SCREENSHOTS names a folder for them."""
        if folder := os.environ.get("THERMOGUI_SCREENSHOTS"):
            self.qtbot.wait(400)
            others = (w for w in self.window.findChildren(QWidget) if w.isWindow() and w.isVisible())
            next(others, self.window).grab().save(f"{folder}/{name}.png")

    def next_decision(self):
        """The very next that the desk makes, even if that is to refuse the burst."""
        return self.attempts.next(self.until).decision

    def step_away(self):
        step_away(self.station, self.until)

    def decision_on(self, person):
        """Send a simulated person to the desk. Returns the end of their turn, once the window shows it."""
        self.step_away()
        self.attempts.unread.clear()  # about whoever was there before
        self.until(lambda: self.workspaces.identify.outcome.text() == "")
        self.choose(self.workspaces.simulator.person, person)
        decision = self.end_of_turn()
        self.until(self.workspaces.identify.outcome.text)
        return decision

    def end_of_turn(self):
        """The simulated person shows whatever the desk asks for, and none of it may be refused."""
        simulator, decision = self.station.live.simulator, self.next_decision()
        while wanted := decision.next:
            if wanted != decision.turn[-1].part:  # the same again is taken as they stand
                simulator.present(simulator.shown.person, Step(wanted.trait, wanted.side))
            decision = self.next_decision()
        assert decision.rejection is None, decision
        return decision

    def desk_names(self, code, shown_as=None):
        """With its very next decision."""
        decision = self.next_decision()
        assert (decision.subject, decision.rejection) == (code, None), decision
        self.verdict_becomes(shown_as or code)

    def verdict_becomes(self, text):
        """For what the card shows of a decision that is known already, or of none."""
        self.until(lambda: self.workspaces.identify.verdict.text() == text)

    @contextmanager
    def someone_else_steps_up(self, person):
        """Whomever the visit calls for."""
        simulator = self.station.live.simulator
        present = simulator.present
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(simulator, "present", lambda called, *rest: present(called and person, *rest))
            step_up(self.station, person, self.workspaces.enrol.visit.status.step, self.until)
            yield

    def send_unlisted(self, person):
        """Like `decision_on`, for someone whom the simulator's bar does not offer."""
        self.step_away()
        self.attempts.unread.clear()
        self.station.live.simulator.present(person)
        return self.end_of_turn()

    def use_camera(self, spec):
        before = self.workspaces
        self.station.desk.set_open(False)
        self.attempts.unread.clear()  # a replay comes round again
        self.window.switch(self.window.host.use_camera(spec))
        self.until(lambda: self.workspaces is not before)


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
