from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from tests.support import altered, celsius, hand, real_palm_c, still
from thermogui.core.frames import Side
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.imaging.filters import blur
from thermogui.palm.geometry_evidence import outline_evidence
from thermogui.palm.hand_geometry import BREADTH, LENGTHS, MEASURES, WIDTHS, measure_hand
from thermogui.palm.locating.locate import heat_k
from thermogui.palm.sample import PalmSample, sample_palm
from thermogui.simulator.randomness import mottle

FINGER_LENGTHS = slice(0, 4)
LOWER_WIDTHS = slice(WIDTHS.start, WIDTHS.start + 4)


def measured(image_c):
    return measure_hand(sample_palm(still(image_c)))


@cache
def silhouette(person):
    """How much of each pixel is hand, and how far each is from the palm towards the fingertips."""
    sample = sample_palm(hand(person))
    cover = np.zeros(sample.temperature_k.shape, np.float32)
    cv2.fillPoly(cover, [sample.palm.outline.astype(np.int32)], (1,))
    places = np.stack(np.indices(cover.shape)[::-1], axis=-1)
    height = (places - sample.palm.centre) @ sample.palm.up / sample.palm.size_px
    return cover, np.clip(height - 0.8, 0, 1).astype(np.float32)


def painted(person, palm_c, fingers_c, blur_px=1.2, noise_k=0.05, seed=0):
    """A still hand before a wall at 22 degrees."""
    cover, fingers = silhouette(person)
    skin_c = palm_c + fingers * (fingers_c - palm_c) + 0.25 * mottle(np.random.default_rng(9), cover.shape, 4)
    image_c = blur(22 + cover * (skin_c - 22), blur_px)
    return image_c + noise_k * np.random.default_rng(seed).standard_normal(cover.shape, np.float32)


def made_up(rng, count):
    return np.stack([rng.normal(3, 0.05, (count, MEASURES)), np.full((count, MEASURES), 0.01)], 1).astype("f")


@pytest.mark.parametrize("person", ["ada", "bo", "cy"])
@pytest.mark.parametrize("warmed_c", [(35, 33), (29, 33), (35, 27)], ids=["all", "fingers", "palm"])
def test_no_measure_moves_by_two_percent_as_a_still_hand_warms_by_six_kelvin(person, warmed_c):
    cool, warm = measured(painted(person, 29, 27)), measured(painted(person, *warmed_c, seed=1))
    assert np.abs(warm[0] - cool[0]).max() < 0.02


@pytest.mark.parametrize("person", ["ada", "bo", "cy"])
def test_fingers_cooler_than_the_wall_are_measured_where_they_are(person):
    warm = sample_palm(still(painted(person, 32, 32)))
    cold = replace(warm, temperature_k=painted(person, 18, 17) + 273.15)
    assert np.abs(measure_hand(cold)[0] - measure_hand(warm)[0]).max() < 0.02


def test_a_turned_or_mirrored_hand_has_the_same_measures():
    image_c = celsius(hand())
    upright = measured(image_c)
    assert sample_palm(still(image_c[:, ::-1])).palm.side is Side.RIGHT
    for other_c in (image_c[:, ::-1], *(altered(image_c, turn_deg) for turn_deg in (40, 90, 180, 250))):
        assert np.abs(measured(other_c)[0] - upright[0]).max() < 0.03


def test_blur_noise_and_coarse_pixels_each_raise_the_uncertainty():
    clean_c = painted("ada", 31, 30, blur_px=1.0)
    clean = sample_palm(still(clean_c))
    worse = (
        replace(clean, temperature_k=painted("ada", 31, 30, blur_px=2.2) + 273.15),
        replace(clean, temperature_k=painted("ada", 31, 30, noise_k=0.5) + 273.15),
        sample_palm(still(cv2.resize(clean_c, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))),
    )
    for sample in worse:
        assert np.median(measure_hand(sample)[1] / measure_hand(clean)[1]) > 1.1


def test_a_hand_without_its_fingertips_keeps_its_lower_widths_and_breadth():
    image_c = painted("ada", 32, 31)
    palm = sample_palm(still(image_c)).palm
    whole, cut = measured(image_c), measured(image_c[round(palm.valleys[:, 1].min() - 0.8 * palm.size_px) :])
    assert np.isnan(cut[:, 1:3]).all()
    for part in (LOWER_WIDTHS, BREADTH):
        assert cut[0, part] == pytest.approx(whole[0, part], abs=0.02)
    assert outline_evidence(cut, whole[None]) > 1


def test_an_image_without_edges_gives_no_measures():
    sample = sample_palm(hand())
    blank = replace(sample, temperature_k=np.full_like(sample.temperature_k, 300))
    assert np.isnan(measure_hand(blank)).all()


def test_a_tilted_hand_is_still_its_own_and_not_anothers():
    image_c = celsius(hand())
    enrolled = np.stack([measured(celsius(hand(person))) for person in ("someone", "ada", "bo", "cy")])
    shrink = np.cos(np.radians(20))
    for across, along in ((shrink, 1), (1, shrink)):
        evidence = outline_evidence(measured(cv2.resize(image_c, None, fx=across, fy=along)), enrolled)
        assert evidence[0] > 2
        assert evidence[1:].mean() < 0


def test_evidence_is_symmetric_free_of_scale_and_bounded():
    hands = made_up(np.random.default_rng(0), 30)
    hands[::3, :, LENGTHS] = np.nan
    evidence = np.array([outline_evidence(probe, hands) for probe in hands])
    assert evidence == pytest.approx(evidence.T, abs=0.01)
    assert outline_evidence(hands[1] + np.float32([[0.7], [0]]), hands) == pytest.approx(
        evidence[1], abs=0.01
    )
    assert np.abs(evidence).max() < 3.1


def test_nothing_comparable_is_no_evidence():
    probe, *references = made_up(np.random.default_rng(1), 4)
    probe[:, LENGTHS] = np.nan
    references[0][:] = np.nan
    references[1][:, LENGTHS.stop :] = np.nan
    references[2][:, :-1] = np.nan  # one length says nothing where the scale is unknown
    assert outline_evidence(probe, np.array(references)) == pytest.approx(0, abs=1e-3)
    assert outline_evidence(probe, np.empty((0, 2, MEASURES), np.float32)).shape == (0,)


@pytest.mark.parametrize("index", range(MEASURES))
def test_one_wild_measure_does_not_turn_the_vote(index):
    hands = made_up(np.random.default_rng(2), 1)
    probe = hands[0].copy()
    probe[0, index] += 0.6
    assert outline_evidence(probe, hands) > 2


def test_doubtful_measures_count_for_little():
    hands = made_up(np.random.default_rng(3), 50)
    doubtful = hands[0] * np.float32([[1], [24]])
    assert (
        np.abs(outline_evidence(doubtful, hands)).max()
        < 0.5
        < np.abs(outline_evidence(hands[0], hands)).mean()
    )


def real_burst(path):
    return open_recording(path, ReadOptions()).sequence().load()


def test_the_real_hands_proportions_survive_a_cheap_camera_and_being_cut_off(data):
    palm_c = real_palm_c(data)
    images = (altered(palm_c, 30, 0.7, 0.1), altered(palm_c, 200, 0.45, 0.1), palm_c[70:])
    enrolled = measured(palm_c)
    copy, coarse, cut = probes = np.stack([measured(image_c) for image_c in images])
    assert np.abs(copy[0] - enrolled[0] - np.log(0.7)).max() < 0.02
    assert np.abs(coarse[0] - enrolled[0] - np.log(0.45)).max() < 0.06
    assert np.isnan(cut[:, 1:4]).all()
    assert outline_evidence(enrolled, probes).min() > 2.5
    assert outline_evidence(measured(celsius(hand())), enrolled[None]) < -1


@pytest.mark.parametrize("person", ["p01", "p03", "p15", "p21"])
def test_a_real_hand_that_lies_still_varies_no_more_than_its_uncertainty_says(data, person):
    burst = real_burst(data / "visits" / person / "visit1/hand.tif")
    samples = [sample_palm(still(frame_k - 273.15)) for frame_k in heat_k(burst.counts, None)]
    logs, errors = np.stack([measure_hand(s) for s in samples if isinstance(s, PalmSample)], axis=1)
    always_seen = ~np.isnan(logs).any(axis=0)
    changes = np.abs(logs - np.median(logs, axis=0))
    assert always_seen.sum() >= 8
    assert (changes / errors)[:, always_seen].max() < 4
    assert np.nanmax(changes[:, WIDTHS]) < 0.1


def test_real_hands_an_hour_apart_mostly_vote_for_their_owners(data):
    pairs = []
    for folder in sorted((data / "visits").iterdir()):
        samples = [sample_palm(real_burst(path)) for path in sorted(folder.glob("*/hand.tif"))]
        if [type(sample) for sample in samples] == [PalmSample, PalmSample]:
            pairs.append([measure_hand(sample) for sample in samples])
    enrolled, probes = np.stack(pairs, axis=1)
    evidence = np.array([outline_evidence(probe, enrolled) for probe in probes])
    is_genuine = np.eye(len(pairs), dtype=bool)
    assert len(pairs) >= 10
    assert np.mean(evidence[is_genuine] > 0) >= 0.75
    # A true likelihood ratio averages 1 over impostors. More than that would be overconfident.
    assert np.exp(evidence[~is_genuine]).mean() < 1.3
