"""The window at the desk, recording all the while, through 20 reconnections or as many as are named."""

import gc
import multiprocessing
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import psutil

from tests.benchmarks.window import application, watched
from tests.endurance.parade import Parade, with_camera
from tests.support import wait_until
from thermogui.core.frames import Origin, Trait
from thermogui.files.recording_file import open_recording_file
from thermogui.files.regions import Region
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.live.plan import RecordingPlan
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.checking.integrity import verify
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study

_PEOPLE = ["A1", "B2", "a stranger"]
_FRAMES_A_CONNECTION = 2500
_CONNECTIONS_A_RECORDING = 2


def resources():
    gc.collect()
    process = psutil.Process()
    return (
        f"{process.memory_info().rss / 1e6:.0f} MB, {process.num_threads()} threads, "
        f"{process.num_fds()} handles, "
        f"{len(list(Path('/dev/shm').iterdir()))} shared memory blocks, {len(process.children())} children"
    )


def soak(reconnections, watch):
    """The recordings go to a file and to a person in turn, and each lasts through a reconnection."""
    station, watch.workspace = watch.station, 1
    feed, recordings, saving = station.live.feed, station.recordings, []
    recordings.use_plan(RecordingPlan(fps=5))
    recordings.use_regions((Region(name="spot", shape="spot", x=160, y=120),))
    for connection in range(reconnections + 1):
        if connection % _CONNECTIONS_A_RECORDING == 0:
            recordings.stop()
            wait_until(lambda: not recordings.recorder)
            recordings.chosen = None if recordings.chosen else _PEOPLE[0]
            saving.append(recordings.start())
        wait_until(lambda: feed.status.frame)
        wait_until(lambda: feed.status.frame.frame_id > _FRAMES_A_CONNECTION, 120)
        del watch.ticks[:-1], watch.frames[:]
        if connection % 5 == 0 or connection == reconnections:
            frames = (connection + 1) * _FRAMES_A_CONNECTION
            print(f"  after {frames} frames and {connection} reconnections: {resources()}", flush=True)
        multiprocessing.active_children()[0].kill()
        wait_until(lambda: feed.status.has_failed)
    recordings.stop()
    report_recordings([one.result().recorded for one in saving])
    entries = list(DeskLog(station.study.root).entries())
    print(f"  {len(entries)} turns: {dict(Counter(f'{entry.trait} {entry.outcome}' for entry in entries))}")
    assert not verify(station.study).damaged


def report_recordings(recorded):
    for one in recorded:
        assert not one.fault
        assert sum(map(len, open_recording_file(one.path).sequence().parts())) == one.frames
    frames, lost = sum(one.frames for one in recorded), sum(one.lost for one in recorded)
    print(f"  {len(recorded)} recordings hold their {frames} frames, and lost {lost}")


def main(reconnections=20):
    with application(), tempfile.TemporaryDirectory() as name:
        study = Study.create(Path(name, "study"), Origin.SIMULATED)
        each = (Population(trait, 1, 1, Acquisition(2)) for trait in Trait)
        list(populate(study, Recogniser(study), dict.fromkeys(_PEOPLE[:2], ""), *each))
        print("Simulated 320x240, sent at 200 FPS:")
        camera = Parade(_PEOPLE * 3, 200, every_nth_pixel=2, faces=_PEOPLE)
        setup = with_camera(resolve_setup(study.root, None, Acquisition()), camera)
        watched(setup, partial(soak, reconnections))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
