import pytest


@pytest.fixture
def record(thermogui, tmp_path):
    def refused(camera, cause, *options):
        result = thermogui("record", tmp_path / "out.h5", "--camera", camera, *options)
        assert result.failed_with(cause), result.err
        assert not list(tmp_path.glob("*out.h5*"))

    return refused


def test_no_producer(record, monkeypatch, tmp_path):
    monkeypatch.delenv("GENICAM_GENTL64_PATH")
    record("genicam", "No GenTL producer was found")
    record("genicam", "no such producer", "--producer", tmp_path / "missing.cti")
    (tmp_path / "text.cti").write_text("not a library")
    record("genicam", "not a 64-bit GenTL producer", "--producer", tmp_path / "text.cti")


def test_no_camera(record, spec):
    record(spec, "No camera answers. Check its power")


def test_a_camera_held_by_another_program(record, connect, camera, spec):
    camera.power_on()
    with connect("gige") as feed:
        record(spec, "held by another program")
        assert len(feed.take_burst(2)) == 2


def test_a_producer_that_crashes(record, camera, monkeypatch):
    camera.power_on()
    monkeypatch.setenv("RIG_PRODUCER_FAULT", "crash")
    record("genicam", "crashed. If it is a vendor's GenTL producer, --camera gige")


def test_packet_loss(record, camera, spec, monkeypatch):
    monkeypatch.setattr("thermogui.cameras.feed._RETAKES_S", 1.0)
    camera.power_on()
    camera.spoil({"loss": 0.05})
    record(spec, "Packets are being lost")


def test_packets_too_large_are_made_smaller_unless_the_user_insists(record, connect, camera, tmp_path):
    camera.power_on()
    camera.set("GevSCPSPacketSize", 8000)
    camera.spoil({"mtu": 1500})
    with connect("genicam") as feed:
        assert "8000 bytes are too large" in feed.status.info.notes[0]
    assert camera.get("GevSCPSPacketSize") == 8000
    (tmp_path / "rig.toml").write_text('camera = "gige"\n[nodes]\nGevSCPSPacketSize = 9000\n')
    record(tmp_path / "rig.toml", "too large for this network. Turn on jumbo frames")


def test_doctor_lists_nodes_and_says_what_works_and_what_to_fix(thermogui, camera, monkeypatch, tmp_path):
    report = tmp_path / "report.txt"
    assert "To fix: No camera answers" in thermogui.ok("doctor", "--report", report).out
    camera.power_on()
    monkeypatch.setenv("RIG_PRODUCER_FAULT", "crash")
    assert thermogui("doctor", "--report", report).failed_with("--overwrite")
    printed = thermogui.ok("doctor", "--report", report, "--overwrite").out
    assert printed.startswith(report.read_text())
    assert "IRFormat = 'Radiometric'  # Radiometric, TemperatureLinear100mK" in printed
    assert "Works: Emulated SC645 as --camera gige:127.0.0.1" in printed
    assert "To fix: genicam:E001: The camera's driver crashed" in printed
