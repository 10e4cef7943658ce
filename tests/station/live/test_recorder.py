from contextlib import closing, contextmanager
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from tests.cameras.fakes import FakeCamera
from tests.support import wait_until
from thermogui.cameras import reel as reel_module
from thermogui.cameras.camera import SHUTTER, Adjusted, Gap, Outage
from thermogui.cameras.feed import Feed
from thermogui.cameras.reel import Reel
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Clip, Frame, Origin, Source
from thermogui.core.radiometry import LinearRadiometry
from thermogui.core.unit import Unit
from thermogui.files.recording_file import open_recording_file
from thermogui.files.regions import Region
from thermogui.files.session_file import CaptureConditions
from thermogui.imaging.measuring import Statistics
from thermogui.station.live import recorder as recorder_module
from thermogui.station.live.measurer import Reading
from thermogui.station.live.meter import Trends
from thermogui.station.live.plan import RecordingPlan, Trigger
from thermogui.station.live.recorder import Recorder

SOURCE = Source("Fake", Origin.REAL, LinearRadiometry.for_unit(Unit.CELSIUS))
SPOT = Region(name="spot", shape="spot", x=1, y=1)


def frame(number, **changes):
    """At 10 Hz, and a tenth of a degree warmer than the last."""
    return replace(
        Frame(np.full((4, 4), 20 + number / 10, np.float32), SOURCE, 500 + number / 10, number), **changes
    )


@pytest.fixture
def clock(monkeypatch):
    """The computer's, as the reel sees it. It stands still unless it is moved."""
    clock = SimpleNamespace(now_s=0.0)
    monkeypatch.setattr(reel_module, "time", SimpleNamespace(monotonic=lambda: clock.now_s))
    return clock


@pytest.fixture
def feed(clock):
    return SimpleNamespace(reel=Reel(), status=SimpleNamespace(frame=frame(0)))


@pytest.fixture
def recording(feed, tmp_path):
    @contextmanager
    def recording(**plan):
        with closing(
            Recorder(feed, tmp_path / "r.h5", RecordingPlan(**plan), CaptureConditions())
        ) as recorder:
            yield recorder

    return recording


def offer(feed, *readings):
    for reading in readings:
        feed.reel.offer(frame(reading) if isinstance(reading, int) else reading)


def saved(recorder):
    sequence = open_recording_file(recorder.done.result().path).sequence()
    ids = np.concatenate([part.frame_ids for part in sequence.parts()]).tolist()
    return (
        ids,
        sequence.times_s.round(3).tolist(),
        [(str(event), round(event.time_s, 3)) for event in sequence.events],
    )


@pytest.mark.parametrize(
    ("plan", "ids"),
    [
        ({"seconds": 2}, range(20)),
        ({"seconds": 2, "fps": 10}, range(20)),
        ({"frames": 7}, range(7)),
        ({"seconds": 6, "fps": 0.5}, [0, 20, 40]),
        ({"frames": 4, "fps": 3}, [0, 3, 7, 10]),
        ({}, range(80)),
    ],
)
def test_it_takes_the_frames_that_its_plan_wants(feed, recording, plan, ids):
    with recording(**plan) as recorder:
        offer(feed, *range(80))
    assert saved(recorder) == (list(ids), [number / 10 for number in ids], [])


def test_it_keeps_seconds_from_before_the_start_and_does_not_count_them(feed, recording):
    feed.reel.keep_s = 1
    offer(feed, *range(50))
    assert feed.reel.waiting <= 11
    with recording(frames=3, before_s=0.5) as recorder:
        offer(feed, *range(50, 60))
    ids, _, events = saved(recorder)
    assert (ids, events) == (list(range(45, 53)), [("start", 0.5)])


def test_a_temperature_starts_it(feed, recording):
    with recording(frames=2, before_s=0.2, trigger=Trigger(SPOT, True, 20.55)) as recorder:
        offer(feed, *range(9))
        recorder.done.result()
    ids, _, events = saved(recorder)
    assert (ids, events) == ([4, 5, 6, 7], [("start: spot is above 20.55 °C", 0.2)])


@pytest.mark.parametrize(
    ("region", "source", "words"),
    [
        (SPOT, replace(SOURCE, calibration=None), "no temperatures"),
        (SPOT.model_copy(update={"x": 9}), SOURCE, "holds no pixel"),
    ],
)
def test_a_trigger_that_could_never_fire_is_refused(feed, recording, tmp_path, region, source, words):
    with recording(trigger=Trigger(region, False, 10)) as recorder:
        offer(feed, frame(0, source=source))
        assert words in recorder.done.result().fault
    assert not list(tmp_path.iterdir())


def test_losses_shutters_and_markers_are_marked_and_time_never_goes_back(feed, recording, clock):
    with recording() as recorder:
        offer(feed, 0, Gap(incomplete=1), Gap(lost=2, breach="frames were lost"), 4)
        offer(feed, Adjusted(SHUTTER, None), Gap(held=1), Gap(held=1), frame(5, fault="settling"), 6)
        wait_until(lambda: not recorder.status.is_waiting)
        assert [recorder.mark(name) for name in (" hand\nin ", "")] == ["hand in", "marker 2"]
        offer(feed, Outage("cable"), Outage("cable"))
        clock.now_s += 3
        offer(feed, frame(7, timestamp_s=0.0), frame(8, timestamp_s=0.1))
    ids, times_s, events = saved(recorder)
    assert (ids, times_s) == ([0, 4, 5, 6, 7, 8], [0, 0.4, 0.5, 0.6, 3.6, 3.7])
    assert events[:3] == [("3 frames lost", 0.4), ("shutter", 0.4), ("unsound: settling", 0.5)]
    assert events[3:] == [("hand in", 0.6), ("marker 2", 0.6), ("no signal: cable", 0.6)]
    assert recorder.done.result().lost == 3


def test_a_replay_without_times_gives_the_frames_asked_for_however_late_they_come(feed, recording, clock):
    with recording(seconds=1, fps=5) as recorder:
        for number in range(9):
            clock.now_s += number % 3 / 4
            offer(feed, frame(number, timestamp_s=0.0, clip=Clip(0, 0, 1, None, interval_s=0.2)))
    assert saved(recorder) == ([0, 1, 2, 3, 4], [0, 0.2, 0.4, 0.6, 0.8], [])


def test_a_timed_recording_ends_though_the_camera_never_comes_back(feed, recording, clock):
    with recording(seconds=5) as recorder:
        offer(feed, 0, 1)
        wait_until(lambda: recorder.status.frames == 2)
        feed.status.frame, clock.now_s = None, 6
        assert recorder.done.result(30).frames == 2


def test_behind_a_slow_disk_memory_is_limited_and_the_loss_is_marked(feed, monkeypatch):
    monkeypatch.setattr(reel_module, "MAX_WAITING_BYTES", 5 * frame(0).counts.nbytes)
    feed.reel.begin()
    offer(feed, *range(20))
    *frames, lost = feed.reel.end()
    assert (len(frames), lost.frames, lost.text) == (5, 15, reel_module.TOO_SLOW)


def test_it_stops_in_good_order_before_the_disk_is_full(feed, recording, monkeypatch):
    disk = SimpleNamespace(free=2**40)
    monkeypatch.setattr(recorder_module.shutil, "disk_usage", lambda _: disk)
    with recording() as recorder:
        offer(feed, 0, 1)
        wait_until(lambda: recorder.status.frames == 2)
        assert "of disk left" in recorder.progress()
        disk.free = 2**20
        offer(feed, 2)
        recorded = recorder.done.result(30)
    assert "nearly full" in recorded.fault
    assert (saved(recorder)[0], open_recording_file(recorded.path).file_notes) == ([0, 1, 2], ())


def test_the_feed_passes_on_every_frame_and_a_crash(tmp_path):
    with Feed(FakeCamera()) as feed:
        feed.wait_until_live()
        with closing(Recorder(feed, tmp_path / "r.h5", RecordingPlan(), CaptureConditions())) as recorder:
            wait_until(lambda: recorder.status.frames > 5)
            connected_s = feed.status.connected_s
            feed.adjust("mood", "crash")
            wait_until(lambda: feed.status.has_failed or feed.status.connected_s != connected_s)
    ids, _, events = saved(recorder)
    assert set(np.diff(ids[:6])) == {1}
    assert any(text.startswith("no signal") for text, _ in events)


@pytest.mark.parametrize(
    "plan",
    [
        {"seconds": 0},
        {"seconds": np.nan},
        {"frames": 0},
        {"fps": 0},
        {"fps": 61},
        {"before_s": 11},
        {"seconds": 1e6, "fps": 50},
    ],
)
def test_an_impossible_plan_is_refused(plan):
    with pytest.raises(ThermoguiError, match="not "):
        RecordingPlan(**plan)


def test_trends_span_any_time_in_limited_memory():
    trends = Trends(since_s=0)
    for number in range(9000):
        trends = trends.with_point(number / 4, [Reading(SPOT, None, Statistics(mean=number / 4))])
    assert len(trends.times_s) <= 2000
    assert (trends.times_s[0], np.diff(trends.times_s).max() < 5, trends.times_s[-1] > 2245) == (
        0,
        True,
        True,
    )
    assert np.array_equal(trends.of(SPOT.model_copy(update={"name": "renamed"})), trends.times_s)
