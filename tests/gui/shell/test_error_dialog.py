import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from tests.gui.driver import running
from thermogui.gui.shell import error_dialog
from thermogui.station.preferences import own_study


def test_an_unexpected_error_becomes_a_dialog_and_a_log_without_names(
    qtbot, qapp, tmp_path, monkeypatch, worker_errors
):
    worker_errors.expect(KeyError)

    def fail():
        raise KeyError("Private" + " Name")

    with running(qtbot, qapp, tmp_path / "s") as operator, monkeypatch.context() as patch:
        for hook in ("sys.excepthook", "threading.excepthook"):
            patch.setattr(hook, None)
        error_dialog.install_exception_hooks()
        (thread := threading.Thread(target=fail)).start()
        thread.join()
        box = operator.dialog(QMessageBox)
        assert box.textFormat() is Qt.TextFormat.PlainText
        log = own_study("real").with_name("errors.log")
        assert str(log) in box.text()
        box.accept()
    assert "in fail\nKeyError" in log.read_text()
    assert "Private" not in log.read_text()
