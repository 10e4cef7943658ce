"""The desk with 1,000 and 10,000 simulated hands, which have templates and no stored frames."""

import time
from statistics import median
from unittest.mock import patch

import cv2
import numpy as np
import psutil

from tests.benchmarks.crowd import crowd, presentation
from tests.benchmarks.stand import Stand
from tests.benchmarks.timing import race
from thermogui.core.false_alarms import upper_bound
from thermogui.core.frames import Burst, Trait
from thermogui.core.rejection import Rejection
from thermogui.palm import index
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.paper.bartuzi_roi import SIDE_PX, disc
from thermogui.palm.paper.bsif import BsifMatcher
from thermogui.palm.sample import sample_palm
from thermogui.palm.trait import PalmPipeline
from thermogui.recognition.evidence import Part
from thermogui.recognition.matcher import Training
from thermogui.recognition.query import SearchQuery
from thermogui.simulator.rendering import render_burst
from thermogui.station.matching.probes import Presented

PERIOD_S = 1 / 6.3
_PROBES = 200  # of each visit; the shortlist was tuned on later ones
_STRANGERS = 1500


def as_presented(shown, template):
    return Presented(Part(Trait.PALM, shown.side), "", {LineCodeMatcher.template_kind: template})


def desk_with(hands):
    """As it stands once the desk has been idle for some seconds."""
    stand, start = (
        Stand((shown.person, as_presented(shown, one)) for shown, one in crowd(hands)),
        time.perf_counter(),
    )
    for _ in range(hands // 256 + 1):
        stand.recogniser.prepare()
    print(f"Simulated, {hands} hands: the cohort was scored in {time.perf_counter() - start:.1f} s")
    return stand


def latency_s(recogniser):
    """The desk's own steps, which has analysed each earlier frame as it came."""
    spent = []
    for hand in range(15):
        burst = render_burst(presentation(hand, number=1), 10)
        frames = [burst.frame(index) for index in range(len(burst))]
        detections = list(map(PalmPipeline().locate, frames[:-1]))
        start = time.perf_counter()
        probe = recogniser.examine(
            Burst.of(frames), Trait.PALM, [*detections, PalmPipeline().locate(frames[-1])]
        )
        if not isinstance(probe, Rejection):
            recogniser.search(probe, SearchQuery())
            spent.append(time.perf_counter() - start)
    return median(spent)


def against_bsif(recogniser):
    """Probes and references are coded beforehand, on both sides.

    BSIF's time does not depend on whose they are.
    """
    bsif, inside = BsifMatcher(), disc(SIDE_PX)
    kernels = bsif.fit(Training([]))["kernels"]
    regions = (
        bsif.template(sample_palm(render_burst(presentation(hand), 1)))["region"] for hand in range(10)
    )
    bits = np.array(
        [[cv2.filter2D(region - np.float32(128), -1, k)[inside] > 0 for k in kernels] for region in regions]
    )
    codes = np.tile(2 ** np.arange(8, dtype=np.float32) @ bits, (100, 1)) + np.float32(1e-6)
    words = np.tile(
        np.packbits(bits[..., : bits.shape[2] // 8 * 8].reshape(10, -1), axis=1).view(np.uint64), (100, 1)
    )

    def chi_square(_):
        return [(np.square(part - codes[0]) / (part + codes[0])).sum(axis=1) for part in np.split(codes, 125)]

    def bit_count(_):
        return np.bitwise_count(words ^ words[0]).sum(axis=1)

    for who, which in (("enrolled hands", {"number": 1}), ("strangers", {"prefix": "passer"})):
        probes = [as_presented(*pair) for pair in crowd(20, **which)]
        for title, rival in (("the paper's chi-square", chi_square), ("counting bits", bit_count)):
            ours_s, theirs_s = race(lambda probe: recogniser.search(probe, SearchQuery()), rival, probes)
            print(
                f"  search alone, for {who}: {ours_s * 1e3:.1f} ms; BSIF by {title} {theirs_s * 1e3:.1f} ms"
            )


def agreement(stand, hands):
    """The first candidate, against that of a search which compares every hand in full."""
    for title, which in (("the same visit", {"number": 1}), ("a later visit", {"session": 1})):
        probes = [as_presented(*pair) for pair in crowd(_PROBES, **which)]
        quick = [stand.recogniser.search(probe, SearchQuery()) for probe in probes]
        with patch.object(index, "EXHAUSTIVE_UP_TO", hands):
            full = [stand.recogniser.search(probe, SearchQuery()) for probe in probes]
        pairs = list(zip(quick, full, strict=True))
        first = sum(one.candidates[0].subject == other.candidates[0].subject for one, other in pairs)
        named = sum(one.subject == other.subject for one, other in pairs)
        print(f"  as in an exhaustive search, of {len(probes)} from {title}: first {first}, name {named}")


def two_handed_strangers(stand):
    hands = {}
    for shown, template in crowd(_STRANGERS, prefix="passer"):
        hands.setdefault(shown.person, []).append(as_presented(shown, template))
    named = [stand.turn(own).subject is not None for own in hands.values()]
    bound = upper_bound(sum(named), len(named))
    print(f"  strangers named with two hands: {sum(named)} of {len(named)} (below {bound:.2%})")


def main():
    for hands in (1000, 10_000):
        stand = desk_with(hands)
        spent_s, memory_gb = latency_s(stand.recogniser), psutil.Process().memory_info().rss / 1e9
        print(
            f"  last frame to decision {spent_s * 1e3:.0f} ms, "
            f"{spent_s / PERIOD_S:.2f} frame periods, in {memory_gb:.2f} GB"
        )
        if hands == 1000:
            against_bsif(stand.recogniser)
        two_handed_strangers(stand)
        agreement(stand, hands)


if __name__ == "__main__":
    main()
