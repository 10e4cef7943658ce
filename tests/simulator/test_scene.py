import numpy as np
import pytest

from tests.support import celsius, real_palm_c, still
from thermogui.core.frames import Origin, Side
from thermogui.imaging.filters import blur
from thermogui.palm.roi import palm_regions
from thermogui.palm.sample import sample_palm
from thermogui.simulator.anatomy import anatomy_of, family_of
from thermogui.simulator.compact_camera import through_compact_camera
from thermogui.simulator.perfusion import Visit, skin_k
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation, Scene, Trouble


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


def vessel_strength(person, visit):
    """The slope of the skin's fine pattern on the person's own vessels, and the correlation of the two."""
    fine = [
        (blur(image, 1) - blur(image, 8))[170:300, 140:240].ravel()
        for image in (anatomy_of(person, Side.LEFT, True).vessels_k, skin_k(person, Side.LEFT, visit, True))
    ]
    return np.polyfit(*fine, 1)[0], np.corrcoef(fine)[0, 1]


def test_vessels_wax_and_wane_but_stay_in_place():
    strengths, likenesses = np.transpose([vessel_strength("a", Visit(n, n, Drift.PAPER)) for n in range(12)])
    assert strengths.max() > 3 * strengths.min() > 0
    assert likenesses.min() > 0.3


def test_people_of_one_family_look_alike():
    people = [f"kin{number}" for number in range(100)]
    first, second = [person for person in people if family_of(person) == 0][:2]
    stranger = next(person for person in people if family_of(person) is None)
    own, *others = (anatomy_of(person, Side.LEFT) for person in (first, second, stranger))
    kin_mm, stranger_mm = (
        np.std([a.length_mm - b.length_mm for a, b in zip(own.digits, other.digits, strict=True)])
        for other in others
    )
    assert kin_mm < stranger_mm / 2


@pytest.mark.parametrize(("side", "as_a_palm"), [(Side.LEFT, Side.RIGHT), (Side.RIGHT, Side.LEFT)])
def test_the_back_of_a_hand_has_the_outline_of_the_other_palm(side, as_a_palm):
    assert sample_palm(render_burst(Presentation("a", side, is_back=True), 1)).palm.side is as_a_palm


def test_a_rewarming_hand_is_both_warmer_and_cooler_than_the_room():
    scene = Scene(Presentation("a", trouble=Trouble.REWARMING))
    excess_k = scene.temperature_k(0) - scene.room_k
    assert min((excess_k > 2).sum(), (excess_k < -2).sum()) > 2000


def test_the_compact_camera_gives_only_contrast_with_the_same_stripes_for_everyone():
    bursts = [through_compact_camera(render_burst(Presentation(person), 2)) for person in "ab"]
    for burst in bursts:
        assert (burst.counts.shape, burst.source.calibration) == ((2, 120, 160), None)
        assert (burst.counts.min(), burst.counts.max()) == (0, 255)
    stripes = [np.diff(burst.counts[:, :, :16].mean(axis=(0, 1))) for burst in bursts]
    assert np.corrcoef(stripes)[0, 1] > 0.8
