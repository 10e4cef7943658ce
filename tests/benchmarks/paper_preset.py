"""How hard the `paper` preset is for `bsif-stability`, and how much of that is left with the true poses."""

import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from sklearn.metrics import roc_curve

from thermogui.core.frames import Burst, Side
from thermogui.core.rejection import Rejection
from thermogui.imaging.filters import blur, repair_bad_pixels
from thermogui.palm.paper.bartuzi_roi import SIDE_PX, disc, equalised
from thermogui.palm.paper.binary_codes import paper_template
from thermogui.palm.paper.bsif import BsifMatcher
from thermogui.palm.sample import sample_palm
from thermogui.recognition.matcher import Training
from thermogui.simulator import canvas
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import simulated_source
from thermogui.simulator.scene import Presentation, Scene

MATCHER = BsifMatcher(has_stability=True)
VISITS = {Visit(0, 0, Drift.PAPER): 4, Visit(0, 1, Drift.PAPER): 2, Visit(14, 2, Drift.PAPER): 2}
PALM_CENTRE_MM, PALM_RADIUS_MM = np.array([-2.0, 6.0]), 40.0


def templates(presentation):
    """With the pose found in the pixels, and with the simulator's own."""
    scene = Scene(presentation)
    burst = Burst.of([scene.frame(0, 1, simulated_source())])
    if isinstance(sample := sample_palm(burst), Rejection):
        return None
    step = 2 * PALM_RADIUS_MM / SIDE_PX / canvas.MM_PER_PX
    left, top = (PALM_CENTRE_MM - PALM_RADIUS_MM - canvas.CORNER_MM) / canvas.MM_PER_PX
    to_frame = scene.homography(0) @ [[step, 0, left], [0, step, top], [0, 0, 1]]
    frame_k = blur(repair_bad_pixels(burst.source.calibration.kelvin(burst.counts[0])), 0.65)
    true_k = cv2.warpPerspective(
        frame_k, to_frame, (SIDE_PX, SIDE_PX), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )
    return MATCHER.template(sample), paper_template(equalised(true_k, disc(SIDE_PX)))


def errors(people):
    def person(name):
        shown = [
            [Presentation(name, Side.LEFT, visit, n) for n in range(count)] for visit, count in VISITS.items()
        ]
        return [list(filter(None, map(templates, session))) for session in shown]

    with ThreadPoolExecutor(2) as pool:
        hands = [hand for hand in pool.map(person, people) if all(hand)]
    result = {}
    for way, pose in enumerate(("found", "true")):
        enrolled = [[pair[way] for pair in hand[0]] for hand in hands]
        matcher = MATCHER.with_model(MATCHER.fit(Training(enrolled)))
        references = [reference for hand in enrolled for reference in matcher.references(hand)]
        starts = np.cumsum([0, *map(len, enrolled[:-1])])
        for session, when in ((1, "minutes"), (2, "two weeks")):
            owners, probes = zip(
                *((n, pair[way]) for n, hand in enumerate(hands) for pair in hand[session]), strict=True
            )
            scores = np.maximum.reduceat(matcher.scores(probes, references), starts, axis=1)
            fmr, tmr, _ = roc_curve(np.equal.outer(owners, range(len(hands))).ravel(), scores.ravel())
            result[pose, when] = float(np.interp(0, fmr - (1 - tmr), fmr))
    return result


def main():
    seed = sys.argv[1] if sys.argv[1:] else "held-out"
    for (pose, when), eer in errors([f"{seed}-{number}" for number in range(140)]).items():
        print(f"Simulated, 140 hands, single frames, {pose} pose, {when} later: EER {eer:.1%}")


if __name__ == "__main__":
    main()
