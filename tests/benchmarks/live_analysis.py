"""The whole live analysis of a frame, against only the segmentation and distance map of the usual script."""

import numpy as np
from scipy.ndimage import distance_transform_edt
from sklearn.mixture import GaussianMixture

from tests.benchmarks.timing import race
from thermogui.palm.trait import PalmPipeline
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation, Trouble


def usual_script(frame):
    values = frame.source.calibration.kelvin(frame.counts).astype(np.float64).reshape(-1, 1)
    mixture = GaussianMixture(2, random_state=0)
    mask = mixture.fit_predict(values) == mixture.means_.argmax()
    return distance_transform_edt(mask.reshape(frame.counts.shape)).argmax()


def main():
    print("Simulated 640x480, against GaussianMixture and distance_transform_edt:")
    scenes = {f"trouble: {t}": [Presentation(f"timed-{n}", trouble=t) for n in range(8)] for t in Trouble}
    scenes["an empty room"] = [Presentation(None, number=n) for n in range(8)]
    for title, shown in scenes.items():
        ours_s, theirs_s = race(
            PalmPipeline().locate, usual_script, [render_burst(one, 1).frame(0) for one in shown], 2
        )
        print(
            f"  {title}: {ours_s * 1e3:.1f} ms against {theirs_s * 1e3:.0f} ms, "
            f"{theirs_s / ours_s:.0f} times faster"
        )


if __name__ == "__main__":
    main()
