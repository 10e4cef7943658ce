"""Stokes arithmetic against polanalyser's, and whether the live view keeps up with each simulated rig."""

import time
from contextlib import closing

import numpy as np
import polanalyser

from tests.benchmarks.timing import race
from thermogui.cameras.feed import Feed
from thermogui.polarimetry.stokes import solve
from thermogui.station.devices.factory import Acquisition, choose_camera
from thermogui.station.live.analyser import LiveAnalyser

ANGLES = (0, 45, 90, 135)


def with_polanalyser(planes):
    stokes = polanalyser.calcStokes(planes, np.radians(ANGLES))
    return polanalyser.cvtStokesToDoLP(stokes), polanalyser.cvtStokesToAoLP(stokes)


def keeps_up(spec):
    with Feed(choose_camera(spec, Acquisition()).camera) as feed, closing(LiveAnalyser(feed)) as analyser:
        analyser.want_stokes(True)
        feed.wait_until_live()
        shown, end_s = [], time.monotonic() + 12
        while time.monotonic() < end_s:
            shown.append(analyser.wait_for(lambda view: view.stokes is not None, 5).frame.frame_id)
        sent = shown[-1] - shown[0] + 1
        print(f"{spec}: {feed.status.fps:.2f} a second; {len(shown)} of {sent} were analysed live.")


def main():
    stacks = list(np.random.default_rng(0).uniform(20, 30, (10, 4, 480, 640)).astype(np.float32))
    ours_s, theirs_s = race(lambda planes: solve(planes, ANGLES), with_polanalyser, stacks, repeats=10)
    print(
        f"S0, S1, S2, DoLP and AoLP of 640x480: {ours_s * 1e3:.2f} ms against {theirs_s * 1e3:.1f} ms "
        f"for polanalyser, {theirs_s / ours_s:.1f} times faster."
    )
    for spec in ("simulator:polarimetric", "simulator:microgrid"):
        keeps_up(spec)


if __name__ == "__main__":
    main()
