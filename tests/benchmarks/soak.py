"""The window at the desk for 50,000 frames, 500 presentations and 20 reconnections."""

import gc
import multiprocessing
import tempfile
from collections import Counter
from pathlib import Path

import psutil

from tests.benchmarks.window import application, watched
from tests.endurance.parade import FRAMES_A_TURN, Parade, with_camera
from tests.support import wait_until
from thermogui.core.frames import Origin, Trait
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study

_RECONNECTIONS, _TURNS = 20, 25


def open_study():
    gc.collect()
    process = psutil.Process()
    return (
        f"{process.memory_info().rss / 1e6:.0f} MB, {process.num_threads()} threads, "
        f"{process.num_fds()} handles, "
        f"{len(list(Path('/dev/shm').iterdir()))} shared memory blocks, {len(process.children())} children"
    )


def soak(watch):
    feed, frames, watch.workspace = watch.station.live.feed, 0, 1
    for connection in range(_RECONNECTIONS + 1):
        wait_until(lambda: (frame := feed.status.frame) and frame.frame_id > _TURNS * FRAMES_A_TURN, 120)
        frames += _TURNS * FRAMES_A_TURN
        del watch.ticks[:-1], watch.frames[:]
        if connection % 5 == 0:
            print(f"  after {frames} frames and {connection} reconnections: {open_study()}", flush=True)
        multiprocessing.active_children()[0].kill()
        wait_until(lambda: feed.status.has_failed)
    print(
        "  decisions: "
        f"{dict(Counter(str(entry.outcome) for entry in DeskLog(watch.station.study.root).entries()))}"
    )


def main():
    with application(), tempfile.TemporaryDirectory() as name:
        study, each = (
            Study.create(Path(name, "study"), Origin.SIMULATED),
            Population(Trait.PALM, 1, 1, Acquisition(2)),
        )
        list(populate(study, Recogniser(study), {"A1": "", "B2": ""}, each))
        print("Simulated 320x240, sent at 200 FPS:")
        camera = Parade(["A1", "B2", "a stranger"], 200, every_nth_pixel=2)
        watched(with_camera(resolve_setup(study.root, None, Acquisition()), camera), soak)


if __name__ == "__main__":
    main()
