import cv2
import numpy as np
import pytest

from tests.support import altered, celsius, hand, real_palm_c, still
from thermogui.core.frames import Side, Trait
from thermogui.core.rejection import Rejection
from thermogui.imaging.filters import blur
from thermogui.station.samples.traits import sample_probe


@pytest.mark.parametrize(("scale", "noise_k"), [(1, 0), (0.45, 0.1), (1.5, 0.15)])
def test_the_real_palm_passes(data, scale, noise_k):
    assert (
        sample_probe(still(altered(real_palm_c(data), 40, scale, noise_k)), Trait.PALM).palm.side is Side.LEFT
    )


def test_simulated_hands_pass():
    assert not [
        n for n in range(12) if isinstance(sample_probe(hand(f"alive {n}", frames=1), Trait.PALM), Rejection)
    ]


def fakes(palm_c):
    shape = (palm_c > (palm_c.min() + palm_c.max()) / 2).astype(np.float32)
    depth, soft = cv2.distanceTransform(shape.astype(np.uint8), cv2.DIST_L2, 5), blur(shape, 1)
    slope = np.linspace(-1.5, 1.5, palm_c.shape[1], dtype=np.float32)
    return {
        "print": 22 + 0.03 * (palm_c - palm_c.min()),
        "warmed print": 32 + 0.05 * (palm_c - palm_c.min()),
        "cut-out": 22 + 10 * soft,
        "cut-out, warmed from one side": 22 + (10 + slope) * soft,
        "dummy, which cools towards its edges": 22 + (11 - 1.5 * np.exp(-depth / 5)) * soft,
        "too hot": palm_c - np.percentile(palm_c, 95) + 42,
    }


@pytest.mark.parametrize("noise_k", [0.03, 0.12])
@pytest.mark.parametrize("kind", list(fakes(np.eye(3, dtype=np.float32))))
def test_what_is_not_alive_is_refused(kind, noise_k):
    refusal = sample_probe(still(altered(fakes(celsius(hand()))[kind], noise_k=noise_k)), Trait.PALM)
    # The quality check stops the plainest of them first.
    earlier = {"print": "no_hand", "warmed print": "too_cold"}
    assert refusal in (Rejection.NOT_ALIVE, earlier.get(kind, "no_pattern"))
