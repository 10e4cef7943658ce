"""What fails any test: an error that nothing expected, and whatever is left running.

pytest itself fails a test for an error that ends a thread, and pytest-qt for one in a slot.
"""

import gc
import multiprocessing
import threading
import time
import traceback
from concurrent.futures import Future

import pytest

from thermogui.station import error_log

_SINGLE_SHOTS_MS = 1000
_HAS_FAILED = pytest.StashKey[bool]()


@pytest.hookimpl
def pytest_runtest_makereport(item, call):
    if call.excinfo:
        item.stash[_HAS_FAILED] = True


class WorkerErrors:
    """The unexpected errors that workers reported, or left in a future whose result nobody asked for."""

    def __init__(self):
        self.reported, self.unclaimed, self._expected = [], {}, ()

    def expect(self, kind):
        """Allow errors of this kind. The test then fails if none comes."""
        self._expected += (kind,)

    def check(self):
        errors = dict.fromkeys([*self.reported, *self.unclaimed.values()])
        surprises = [error for error in errors if not isinstance(error, self._expected)]
        told = "".join(line for error in surprises[:3] for line in traceback.format_exception(error))
        assert not surprises, f"A worker had an unexpected error:\n{told}"
        for kind in self._expected:
            assert any(isinstance(error, kind) for error in errors), f"No worker had a {kind.__name__}."


@pytest.fixture(autouse=True)
def worker_errors():
    errors = WorkerErrors()
    log_error, set_exception, result = error_log.log_error, Future.set_exception, Future.result

    def logging(error):  # and not `unseen`, which an open window empties
        errors.reported.append(error)
        return log_error(error)

    def failing(future, error):
        if not (error_log.is_expected(error) or isinstance(error, EOFError)):  # as a camera's pipe closes
            errors.unclaimed[future] = error
        set_exception(future, error)

    def claiming(future, timeout=None):
        try:
            return result(future, timeout)
        except BaseException as error:
            if errors.unclaimed.get(future) is error:  # the caller has it now
                errors.unclaimed.pop(future, None)
            raise

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(error_log, "log_error", logging)
        patch.setattr(Future, "set_exception", failing)
        patch.setattr(Future, "result", claiming)
        yield errors
    while not error_log.unseen.empty():  # or the next test's window would show it
        error_log.unseen.get()
    errors.check()


@pytest.fixture(autouse=True)
def _no_threads_or_processes_left():
    threads, processes = set(threading.enumerate()), set(multiprocessing.active_children())
    yield
    left = [*set(threading.enumerate()) - threads, *set(multiprocessing.active_children()) - processes]
    assert not left, f"Left running: {left}"


@pytest.fixture(autouse=True)
def _no_timers_or_windows_left(request):
    if "qapp" not in request.fixturenames:
        yield
        return
    application = request.getfixturevalue("qapp")
    yield
    left = _clear_away(application)
    if _HAS_FAILED not in request.node.stash:  # a traceback keeps the test's widgets alive
        assert not left, f"Left alive: {', '.join(dict.fromkeys(left))}"


def _is_stray_layout(item):
    return item.scene() is None and bool(item.childItems())


def _clear_away(application):
    """Name each active timer and each window, and end it, so that the next test is not blamed."""
    from PySide6.QtCore import QEvent, QTimer
    from PySide6.QtWidgets import QGraphicsWidget
    from shiboken6 import isValid

    def delete_what_is_due():
        application.processEvents()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def windows():
        """Not closed menus: pyqtgraph makes several for each plot, and gives them no parent."""
        return [one for one in application.topLevelWidgets() if one.isVisible() or not one.inherits("QMenu")]

    def is_running(timer):
        return isValid(timer) and timer.isActive()

    delete_what_is_due()
    # A timer need have no parent, so Qt cannot list them. One that only a cycle keeps alive still fires.
    timers = [one for one in gc.get_objects() if issubclass(type(one), QTimer) and is_running(one)]
    # `QTimer.singleShot` gives its caller nothing to stop, so those get a moment to run out.
    shots = [timer for timer in timers if timer.isSingleShot() and timer.remainingTime() < _SINGLE_SHOTS_MS]
    if shots:
        time.sleep(max(timer.remainingTime() for timer in shots) / 1000 + 0.05)
        delete_what_is_due()
    left = []
    for timer in filter(is_running, timers):
        left.append(f"a timer of {timer.interval()} ms in {type(timer.parent()).__name__}")
        timer.stop()
    drawn = (one for one in gc.get_objects() if issubclass(type(one), QGraphicsWidget) and isValid(one))
    # The garbage collector may end the parts of such a layout before the layout, which crashes Qt.
    left += [f"a {type(one).__name__} in no scene" for one in drawn if _is_stray_layout(one)]
    if windows():
        gc.collect()  # one without a parent ends with its Python owner
        delete_what_is_due()
    for window in windows():
        left.append(f"a {type(window).__name__}")
        window.deleteLater()
    delete_what_is_due()
    return left
