import cv2
import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from thermogui.imaging.filters import blur_inside, repair_bad_pixels, stripes
from thermogui.imaging.registration import motion_between, warp
from thermogui.imaging.thresholds import Histogram, gmm_threshold, otsu_threshold
from thermogui.simulator.randomness import mottle


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_otsu_agrees_with_opencv(rng):
    values = (
        np.concatenate([rng.normal(80, 20, 7000), rng.normal(170, 25, 3000)]).clip(0, 255).astype(np.uint8)
    )
    expected, _ = cv2.threshold(values, 0, 255, cv2.THRESH_OTSU)
    assert otsu_threshold(Histogram.of(values.astype(np.float32))) == pytest.approx(expected, abs=1.5)


def test_mixture_agrees_with_scikit_learn_and_keeps_more_than_otsu(rng):
    values = np.concatenate([rng.normal(22, 0.3, 8000), rng.normal(30, 2.0, 2000)])
    mixture = GaussianMixture(2, random_state=0, tol=1e-6).fit(values[:, None])
    warm = values[mixture.predict(values[:, None]) == mixture.means_.argmax()]
    histogram = Histogram.of(values)
    assert gmm_threshold(histogram) == pytest.approx(warm[warm > 22].min(), abs=0.2)
    assert gmm_threshold(histogram) < otsu_threshold(histogram) - 2


def test_blurring_inside_a_mask_leaves_no_trace_of_the_outside():
    mask = np.zeros((40, 40), np.uint8)
    mask[10:30, 10:30] = 1
    image = np.where(mask, 5, -100).astype(np.float32)
    assert blur_inside(image, mask, 3)[mask > 0] == pytest.approx(5, abs=1e-3)


def test_bad_pixels_and_dead_rows_go_and_the_rest_stays(rng):
    clean = rng.normal(300, 0.05, (50, 50)).astype(np.float32)
    spoilt = clean.copy()
    spoilt[5, 5], spoilt[20] = 310, 273
    repaired = repair_bad_pixels(spoilt)
    assert np.abs(repaired - 300).max() < 0.3
    assert np.array_equal(repaired[30:], clean[30:])


def test_stripes_are_found_behind_an_edge(rng):
    columns = rng.normal(0, 0.03, 200).astype(np.float32)
    scene = rng.normal(295, 0.05, (160, 200)).astype(np.float32)
    scene[40:100, 60:120] += 10
    left = stripes(scene + columns) - columns
    assert left.std() < 0.5 * columns.std()


def test_registration_undoes_a_turn_and_a_shift_and_refuses_another_picture(rng):
    reference = mottle(rng, (200, 200), 6) + 300
    motion = cv2.getRotationMatrix2D((100, 100), 3, 1.02)
    motion[:, 2] += 9, -6
    moved = cv2.warpAffine(reference, motion, (200, 200), borderMode=cv2.BORDER_REPLICATE)
    centre, guess = np.array([100.0, 100.0]), np.array([8.0, -5.0])
    aligned = warp(moved, motion_between(moved, reference, centre, 60, guess), (200, 200))
    assert np.abs(aligned - reference)[60:140, 60:140].max() < 0.08
    assert motion_between(mottle(rng, (200, 200), 6) + 300, reference, centre, 60, guess) is None
