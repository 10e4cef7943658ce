"""Finding faces, against release 0.2.0: on idle cores, and while other programs keep every core busy."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import cv2
import numpy as np

from tests.benchmarks.release import python, release
from tests.benchmarks.window import application, present, watched
from tests.support import ROOT, celsius, save_csv, wait_until
from thermogui.core.frames import Origin, Trait
from thermogui.simulator.faces.scene import RANGES_M, Sitting
from thermogui.simulator.rendering import render_burst
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.simulated import Population, populate
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.folder import Study

_FACES = 12
_TODAY = """
from thermogui.core.threads import limit_library_threads
limit_library_threads()
from thermogui.station.samples.face_weights import face_locator
"""
_RELEASE = "from thermogui.station.weights import face_locator"
_MEDIANS = """
import sys, time
from statistics import median

def report(work, inputs):
    spent = []
    for one in [inputs[0], *inputs]:
        start_s, start_cpu_s = time.perf_counter(), time.process_time()
        work(one)
        spent.append((time.perf_counter() - start_s, time.process_time() - start_cpu_s))
    print(*map(median, zip(*spent[1:])))
"""
_FINDING = """
import numpy as np
locator, pictures = face_locator(), [np.loadtxt(path, np.float32, delimiter=",") for path in sys.argv[1:]]
followed = []

def find(picture):
    face, _ = vars(locator.locate(picture)).values()
    assert face
    followed.append((picture, face))

report(find, pictures)
report(lambda both: locator.follow(*both), followed[1:])
"""
_SCRIPT = """
import thermogui.api as tg
report(lambda one: tg.align(one, trait="face"), [tg.open_file(path, unit="C") for path in sys.argv[1:]])
"""


@contextmanager
def busy_cores():
    """One program for each core. Each ends by itself if this one is killed."""
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(100_000))"
    programs = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for program in programs:
            program.kill()
            program.wait()


def medians(tree, program, files):
    """Seconds by the clock and of processor time, for each thing that the program reports."""
    return np.loadtxt(python(tree, "-c", _MEDIANS + program, *files).splitlines(), ndmin=2)


def inspecting(tree, files):
    start_s = time.perf_counter()
    python(tree, "-m", "thermogui", "inspect", *files, "--trait", "face", "--unit", "C", "--json")
    return time.perf_counter() - start_s


def timings(tree, files):
    """By the work's name, its seconds by the clock, and those of processor time where they are known."""
    finding, following = medians(tree, (_TODAY if tree == ROOT else _RELEASE) + _FINDING, files)
    found = {"finding a face in one picture": finding, "following it into the next frame": following}
    found[f"`inspect` of {len(files)} faces"] = [inspecting(tree, files)]
    if tree == ROOT:
        found["`align` from a script"] = medians(tree, _SCRIPT, files)[0]
    return found


def against_the_release(files):
    for tree in (ROOT, release()):
        inspecting(tree, files[:1])  # which compiles it
    now, before = timings(ROOT, files), timings(release(), files)
    with busy_cores():
        now_busy, before_busy = timings(ROOT, files), timings(release(), files)
    for name, (now_s, *now_cpu_s) in now.items():
        print(f"  {name}: {now_s * 1e3:.0f} ms, and {now_busy[name][0] / now_s:.1f} times that on busy cores")
        if name in before:
            before_s, *before_cpu_s = before[name]
            ratios = f"{before_s / now_s:.1f} times as long; {before_busy[name][0] / before_s:.1f} when busy"
            print(f"    before: {before_s * 1e3:.0f} ms ({ratios})")
            for ours_s, theirs_s in zip(now_cpu_s, before_cpu_s, strict=True):
                print(f"    processor: {ours_s * 1e3:.0f} ms, against {theirs_s * 1e3:.0f} ms", flush=True)


def at_the_desk(watch):
    station = watch.station
    wait_until(lambda: station.view)
    for title, load in (("idle cores", nullcontext), ("busy cores", busy_cores)):
        with load(), watch.reporting(f"the desk searching faces, on {title}", 1):
            first_id, shown = station.view.frame.frame_id, len(watch.frames)
            present(watch, Trait.FACE, ["P0", "P1", "P2", "P3"])
            sent, shown = station.view.frame.frame_id - first_id, len(watch.frames) - shown
        print(f"  {shown} of {sent} frames were analysed and shown")


def main():
    del os.environ["OMP_NUM_THREADS"]  # the tests' own setting, which a user's programs lack
    cv2.setNumThreads(1)  # as in the window's own process
    with tempfile.TemporaryDirectory() as name:
        sittings = [Sitting(f"timed-{n}", range_m=RANGES_M[n % len(RANGES_M)]) for n in range(_FACES)]
        files = [save_csv(Path(name, f"{one.person}.csv"), celsius(render_burst(one, 1))) for one in sittings]
        print("Simulated 640x480, with each release's own threads:")
        against_the_release(files)
        with application():
            study = Study.create(Path(name, "study"), Origin.SIMULATED)
            each = Population(Trait.FACE, 1, 1, Acquisition(frames=1), photos=1)
            list(populate(study, Recogniser(study), {f"P{n}": "" for n in range(4)}, each))
            watched(resolve_setup(study.root, None, Acquisition()), at_the_desk)


if __name__ == "__main__":
    main()
