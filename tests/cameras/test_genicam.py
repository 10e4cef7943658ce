"""The parts of the camera logic that need no network."""

import io
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest

from tests.support import ROOT
from thermogui.cameras.genicam.device import Buffer, Found, Node, pick
from thermogui.cameras.genicam.families import FAMILIES
from thermogui.cameras.genicam.gentl import GenTLDevice
from thermogui.cameras.genicam.node_map import NodeMap, Register, read_node_map
from thermogui.cameras.genicam.pixels import decode, is_byte_swapped
from thermogui.cameras.genicam.timeline import Timeline
from thermogui.cameras.rig_file import read_rig_file
from thermogui.core.errors import ThermoguiError
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.preferences import remember

MONO8, MONO16, RGB8, MONO12_PACKED, POLARIZED_MONO8 = (
    0x01080001,
    0x01100007,
    0x02180014,
    0x010C0006,
    0x81080001,
)


def arrivals(ids, rate_hz, camera_clock=lambda s: s, host_clock=lambda s: s):
    timeline = Timeline(1 / 6.3)
    return [
        timeline.arrive((n - 1) % 65535 + 1, camera_clock(n / rate_hz), host_clock(n / rate_hz)) for n in ids
    ]


def breaches(results):
    return [result.gap.breach for result in results if result.gap and result.gap.breach]


@pytest.mark.parametrize(("rate_hz", "expected_hz"), [(6.25, 6.25), (7, 7), (9, 6.3), (30, 6.3), (60, 6.3)])
def test_frames_are_picked_at_the_wanted_rate_across_a_wrap(rate_hz, expected_hz):
    results = arrivals(range(65000, 66000), rate_hz)
    times_s = [result.timestamp_s for result in results if result.is_wanted]
    assert 1 / np.diff(times_s).mean() == pytest.approx(expected_hz, rel=0.01)
    assert not any(result.gap for result in results)


def test_a_lost_frame_breaks_a_burst_only_if_it_would_have_been_used():
    assert breaches(arrivals([1, 2, 3, 5], 6.25)) == ["frames were lost"]
    fast = arrivals([n for n in range(1, 40) if n != 6], 60)
    assert ([result.gap.lost for result in fast if result.gap], breaches(fast)) == ([1], [])
    assert breaches(arrivals([*range(1, 8), *range(20, 30)], 60)) == ["frames were lost"]


def test_repeated_and_stale_frames_are_dropped():
    assert [result.is_wanted for result in arrivals([1, 2, 2, 3], 6.25)] == [False, True, False, True]
    # The host is away from 1 s to 4 s, and then finds a backlog.
    results = arrivals(range(1, 40), 6.25, host_clock=lambda s: 4.0 if 1 < s < 4 else s)
    assert not [r for r in results if r.is_wanted and 1 < r.timestamp_s < 3.5]
    assert results[-1].is_wanted


@pytest.mark.parametrize(
    "clock", [lambda s: None, lambda s: 7.0, lambda s: s / 8], ids=["none", "stuck", "slow"]
)
def test_without_a_sound_camera_clock_the_hosts_is_used(clock):
    last = arrivals(range(1, 60), 6.25, camera_clock=clock)[-10:]
    assert np.diff([result.timestamp_s for result in last]) == pytest.approx(0.16)
    assert not breaches(last)


def test_the_buffer_is_trusted_over_its_stated_height():
    counts = np.arange(240 * 320, dtype="<u2").reshape(240, 320)
    buffer = Buffer(counts.tobytes(), 320, 246, 0, MONO16, 1, 1.0)
    assert np.array_equal(decode(buffer, FAMILIES[1].sensor_rows), counts)
    with pytest.raises(ThermoguiError, match="less data"):
        decode(buffer, ())


@pytest.mark.parametrize("pixel_format", [MONO8, POLARIZED_MONO8])
def test_padded_rows_and_makers_own_formats_decode(pixel_format):
    assert decode(Buffer(bytes([1, 2, 0, 3, 4, 0]), 2, 2, 1, pixel_format, 1, 1.0), ()).tolist() == [
        [1, 2],
        [3, 4],
    ]


@pytest.mark.parametrize("pixel_format", [RGB8, MONO12_PACKED])
def test_colour_and_packed_pixels_are_refused(pixel_format):
    with pytest.raises(ThermoguiError, match="PixelFormat"):
        decode(Buffer(bytes(100), 2, 2, 0, pixel_format, 1, 1.0), ())


def test_byte_order_shows_in_the_noise():
    counts = np.random.default_rng(0).normal(30715, 5, (64, 64)).astype(np.uint16)
    assert [is_byte_swapped(c) for c in (counts, counts.byteswap(), counts * 0)] == [False, True, None]


def test_one_of_several_cameras_is_never_guessed():
    cameras = [Found("A", "A", "First"), Found("B", "B", "Second")]
    assert pick(cameras, "B", None) == pick(cameras, None, "B") == cameras[1]
    with pytest.raises(ThermoguiError, match=r"Several cameras answer: First \(A\), Second \(B\)"):
        pick(cameras, None, None)


def test_a_zipped_node_map_is_read_from_the_cameras_memory():
    with zipfile.ZipFile(memory := io.BytesIO(), "w") as archive:
        archive.writestr("map.xml", "<Map>24\N{DEGREE SIGN}</Map>")
    zipped = memory.getvalue()
    port = SimpleNamespace(
        url_info_list=[SimpleNamespace(url=f"Local:map.zip;A000;{len(zipped):X}?SchemaVersion=1.1.0")],
        read=lambda address, length: (length, (bytes(0xA000) + zipped)[address : address + length]),
    )
    device = GenTLDevice(None, [])
    device._acquirer = SimpleNamespace(remote_device=SimpleNamespace(port=port))
    assert device.xml() == "<Map>24\N{DEGREE SIGN}</Map>"


def test_a_report_finds_registers_at_computed_addresses_and_reads_no_others():
    def register(kind, name, place, access="RO", port="Device"):
        rest = f"<Length>4</Length><AccessMode>{access}</AccessMode><pPort>{port}</pPort>"
        return f'<{kind} Name="{name}">{place}{rest}</{kind}>'

    parts = [
        register("IntReg", "Sum", "<Address>0x100</Address><pAddress>Three</pAddress>"),
        register("FloatReg", "Indexed", '<Address>16</Address><pIndex Offset="0x20">Three</pIndex>'),
        register("IntReg", "Lost", "<pAddress>Unknown</pAddress>"),
        register("IntReg", "Command", "<Address>8</Address>", "WO"),
        register("IntReg", "Chunk", "<Address>0</Address>", port="Chunks"),
        register("Register", "File", "<Address>0x200</Address>"),
        '<Port Name="Device"/><Port Name="Chunks"><ChunkID>1</ChunkID></Port>',
    ]
    device = SimpleNamespace(
        xml=lambda: f'<Map xmlns="urn:map">{"".join(parts)}</Map>',
        node={"Three": Node(3, False)}.get,
        read_memory=lambda address, length: address.to_bytes(length),
    )
    found = NodeMap.from_report(f"Some lines.\n{read_node_map(device).as_text()}")
    assert found.xml == device.xml()
    read = {name: Register(at, at.to_bytes(4)) for name, at in (("Sum", 0x103), ("Indexed", 112))}
    assert found.registers == read | {"Command": Register(8, b"")}


@pytest.mark.parametrize("path", sorted(ROOT.glob("resources/rigs/*.toml")), ids=lambda path: path.stem)
def test_the_example_rig_files_read(path):
    assert read_rig_file(path).camera


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("camera = gige", "line 1"),
        ('cammera = "gige"', "camera: Field required"),
        ('camera = "gige"\nfps = 3', "fps: Extra"),
        ('camera = "gige"\n[controls]\nemisivity = 1', "no control is called 'emisivity'"),
        ('camera = "gige"\nkelvin_per_count = 0', "kelvin_per_count"),
        ('camera = "gige:the-camera"', "not an IPv4 address"),
        ('camera = "simulator"\nmirrored = true', "mirrored is only for"),
        ('camera = "webcam"', "camera must be"),
    ],
)
def test_a_bad_rig_file_is_refused_before_any_camera_is_touched(thermogui, tmp_path, text, cause):
    (tmp_path / "rig.toml").write_text(text)
    assert thermogui("record", tmp_path / "a.h5", "--camera", tmp_path / "rig.toml").failed_with(cause)


def test_a_remembered_camera_that_is_gone_gives_no_camera_and_not_the_simulator(tmp_path):
    remember(camera=str(tmp_path / "gone.toml"))
    setup = resolve_setup(None, None, Acquisition())
    assert (setup.camera, setup.is_demo) == (None, False)
    assert "gone.toml" in setup.notes[0]


def test_the_main_process_never_loads_a_vendors_binding():
    code = (
        "import sys, thermogui.cli.starting, thermogui.cli.acquire, thermogui.cli.doctor; "
        "sys.exit(bool({'genicam', 'PySide6'} & set(sys.modules)))"
    )
    assert subprocess.call([sys.executable, "-c", code]) == 0
