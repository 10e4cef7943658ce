from thermogui.station import error_log


def test_an_unexpected_error_without_a_message_is_reported(monkeypatch):
    monkeypatch.setattr(error_log, "report", (reports := []).append)
    error_log.reported(error := ValueError())
    assert reports == [error]
