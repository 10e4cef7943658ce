import numpy as np
import pytest

from tests.support import celsius, real_palm_c, still
from thermogui.core.frames import Origin, Side
from thermogui.imaging.filters import blur
from thermogui.palm.roi import palm_regions
from thermogui.palm.sample import sample_palm
from thermogui.simulator.perfusion import Visit, skin_k
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation


def test_a_burst_is_ten_seeded_frames_of_counts():
    burst = render_burst(Presentation("a"))
    assert (burst.counts.shape, burst.counts.dtype) == ((10, 480, 640), np.uint16)
    assert burst.source.origin is Origin.SIMULATED
    assert burst.interval_s == pytest.approx(1 / 6.3)
    assert burst.frame_ids.tolist() == list(range(1, 11))
    assert burst.digest == render_burst(Presentation("a")).digest != render_burst(Presentation("b")).digest


def test_the_sensor_has_noise_stripes_and_bad_pixels():
    burst = render_burst(Presentation(None))
    frames_k = burst.source.calibration.kelvin(burst.counts)
    assert frames_k.std(axis=0, ddof=1).mean() == pytest.approx(0.05, rel=0.1)
    mean_k = frames_k.mean(axis=0)
    assert np.diff(np.median(mean_k[:, :500], axis=0)).std() / np.sqrt(2) == pytest.approx(0.03, rel=0.3)
    assert 10 < (np.abs(mean_k - blur(mean_k, 2)) > 1).sum() < 50


def pattern_change(first, second):
    before, after = (skin_k("a", Side.LEFT, visit)[180:280, 140:240] for visit in (first, second))
    change = after - before
    return (blur(change, 2) - blur(change, 10)).std()


def test_the_pattern_changes_more_in_two_weeks_than_in_minutes():
    minutes, weeks = pattern_change(Visit(0, 0), Visit(0, 1)), pattern_change(Visit(0, 0), Visit(14, 2))
    assert 0 < 1.3 * minutes < weeks
    assert pattern_change(Visit(0, 0, Drift.PAPER), Visit(0, 1, Drift.PAPER)) > 1.5 * minutes


def palm_statistics(image_c):
    """The deviation inside the circle, then that of three octaves of texture."""
    sample = sample_palm(still(image_c))
    circle = sample.palm.circle
    y, x = np.indices(image_c.shape)
    inside = np.hypot(x - circle.x, y - circle.y) < 0.95 * circle.radius
    region_k = palm_regions(sample)[0].temperature_k
    octaves = [(blur(region_k, s) - blur(region_k, 2 * s))[26:62, 26:62].std() for s in (0.7, 1.4, 2.8)]
    return np.array([image_c[inside].std(), *octaves])


@pytest.mark.parametrize("drift", Drift)
def test_simulated_palms_are_as_faint_as_the_real_one(data, drift):
    bursts = [render_burst(Presentation(f"look{n}", visit=Visit(drift=drift)), 1) for n in range(15)]
    simulated = np.median([palm_statistics(celsius(burst)) for burst in bursts], axis=0)
    ratios = simulated / palm_statistics(real_palm_c(data))
    assert ((ratios > 0.65) & (ratios < 1.5)).all(), ratios
