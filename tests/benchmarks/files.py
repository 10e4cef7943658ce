"""Reading FLIR's files: speed beside flyr, and memory beside the length of a recording."""

import tempfile
import tracemalloc
from pathlib import Path

import flyr
import numpy as np

from tests.benchmarks.timing import race
from tests.files import fff_writer
from tests.support import SHARED, celsius, hand
from thermogui.api import open_file


def main():
    jpegs = sorted((SHARED / "data/flir").glob("*.jpg"))
    for path in (path for path in jpegs if not path.name.startswith("DJI")):
        if open_file(path).shape[1:] == (480, 640):
            ours_s, theirs_s = race(
                lambda path: open_file(path)[0].celsius,
                lambda path: flyr.unpack(str(path)).celsius,
                [path] * 5,
            )
            print(
                f"Real 640x480, {path.name}: {ours_s * 1e3:.1f} ms against {theirs_s * 1e3:.1f} ms for flyr, "
                f"{theirs_s / ours_s:.1f} times faster."
            )
    if not jpegs:
        print("FLIR JPEGs: skipped, as they need ../shared/data.")
    counts = fff_writer.counts_for(celsius(hand()))
    with tempfile.TemporaryDirectory() as name:
        for frames in (100, 1000):
            with (path := Path(name, f"{frames}.seq")).open("wb") as stream:
                stream.writelines(fff_writer.fff(counts, time_s=n / 30) for n in range(frames))
            tracemalloc.start()
            means = [np.mean(frame.celsius) for frame in open_file(path)]
            print(
                f"Simulated .seq of {len(means)} frames: "
                f"peak {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB"
            )
            tracemalloc.stop()


if __name__ == "__main__":
    main()
