"""Finding real hands, as other people and other cameras would show them."""

from itertools import pairwise

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.palm.locating.variations import (
    CENTRE,
    RADIUS_PX,
    SIZES,
    posed,
    sensed_k,
    with_cool_fingers,
    with_fingers,
    with_vessels,
)
from tests.support import real_palm_c
from thermogui.core.frames import Side
from thermogui.core.rejection import Rejection
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.imaging.filters import blur
from thermogui.palm.locating.locate import heat_k, locate_palm
from thermogui.palm.sample import sample_palm

CLOSED_OR_COLD = {(17, 1), (23, 1), (33, 1), (33, 2), (41, 1), (41, 2)}
WRAPPED = {(11, 1), (13, 1)}


def load(path):
    return open_recording(path, ReadOptions()).sequence().load()


@pytest.fixture(scope="module")
def palm_c(data):
    return real_palm_c(data)


@pytest.fixture(scope="module")
def backs(data):
    paths = sorted(data.glob("visits/*/*/hand.tif"))
    return {(int(path.parts[-3][1:]), int(path.parts[-2][-1])): load(path) for path in paths}


@pytest.fixture(scope="module")
def open_backs(backs):
    usable = backs.keys() - CLOSED_OR_COLD - WRAPPED
    return {visit: sample_palm(backs[visit]).palm for visit in sorted(usable)}


def test_the_palm_is_accepted_whatever_its_vessels_fingers_and_camera(palm_c):
    rng, sound = np.random.default_rng(17), 0
    for number in range(100):
        varied_c = with_fingers(with_vessels(palm_c, rng.uniform(1, 6)), int(rng.integers(-4, 4)))
        image_c, motion = posed(varied_c, SIZES[number % 5], rng.uniform(0, 360))
        seen = locate_palm(sensed_k(image_c, rng.uniform(0.03, 0.25), number % 2, rng))
        assert seen.rejection is not Rejection.MERGED_WITH_FACE
        if seen.rejection is None and seen.found.side is Side.LEFT:
            radius_px = RADIUS_PX * np.hypot(*motion[0, :2])
            shift_px = np.linalg.norm(seen.found.centre - motion @ [*CENTRE, 1])
            sound += max(shift_px, abs(seen.found.size_px - radius_px)) < 0.1 * radius_px
    assert sound >= 98


@pytest.mark.parametrize("size", SIZES[:4])
@pytest.mark.parametrize(("depth", "growth_px"), [(1, 0), (4, -3)])
def test_a_still_palm_does_not_flicker(palm_c, size, depth, growth_px):
    rng = np.random.default_rng(0)
    image_c, _ = posed(with_fingers(with_vessels(palm_c, depth), growth_px), size, 170)
    frames = [locate_palm(sensed_k(image_c, 0.1, False, rng)) for _ in range(10)]
    assert {(seen.rejection, seen.found.side) for seen in frames} == {(None, Side.LEFT)}
    landmarks = np.array([[*seen.found.valleys, seen.found.centre] for seen in frames])
    assert landmarks.std(axis=0).max() < 0.03 * frames[0].found.size_px


@pytest.mark.parametrize("drop_k", [5, 11, 14])
def test_fingers_cooler_than_the_wall_are_outlined_to_their_tips(palm_c, drop_k):
    warm, cool = (locate_palm(image_c + 273.15) for image_c in (palm_c, with_cool_fingers(palm_c, drop_k)))
    assert cool.rejection is None
    assert cool.found.side is Side.LEFT
    assert cool.found.circle.radius == pytest.approx(warm.found.circle.radius, rel=0.03)
    assert cool.found.outline[:, 1].min() == pytest.approx(warm.found.outline[:, 1].min(), abs=4)


@pytest.mark.parametrize("excess_k", [-2, -0.5, 0.4, 0.8])
def test_a_hand_that_is_warm_only_at_the_wrist_is_too_cold(palm_c, excess_k):
    share = np.clip((250 - np.indices(palm_c.shape)[0]) / 60, 0, 1)
    cold_c = 23.8 + excess_k * np.clip((palm_c - 23.8) / 5, 0, 1)
    image_c, _ = posed((palm_c + share * (cold_c - palm_c)).astype(np.float32), (320, 240), 40)
    assert (
        locate_palm(sensed_k(image_c, 0.05, True, np.random.default_rng(0))).rejection is Rejection.TOO_COLD
    )


def test_a_rewarming_hand_is_too_cold_between_its_frames_too(data):
    frames_k = []
    for number in (1, 10, 20, 30, 40):
        with Image.open(data / f"palm/cold-hand/{number}.Tif") as picture:
            frames_k.append((291.55 + np.array(picture)[:235] / 16).astype(np.float32))
    for earlier_k, later_k in pairwise(frames_k):
        assert locate_palm((earlier_k + later_k) / 2).rejection is Rejection.TOO_COLD


def test_parallel_slats_are_no_cold_fingers():
    room_k = np.full((240, 320), 295, np.float32)
    for left in range(100, 220, 26):
        room_k[80:150, left : left + 13] = 293
    assert locate_palm(blur(room_k, 1)).rejection is Rejection.NO_HAND


def test_every_frame_of_an_open_back_is_accepted_with_one_side(backs, open_backs):
    assert len(open_backs) == 33
    for visit, palm in open_backs.items():
        frames = [locate_palm(frame_k) for frame_k in heat_k(backs[visit].counts, None)]
        assert {(seen.rejection, seen.found.side) for seen in frames} == {(None, palm.side)}, visit


def test_two_visits_agree_on_side_and_proportions(open_backs):
    for (person, visit), first in open_backs.items():
        if visit == 1 and (second := open_backs.get((person, 2))):
            assert first.side is second.side
            assert first.size_px / first.span_px == pytest.approx(second.size_px / second.span_px, rel=0.13)


def test_a_back_is_found_alike_by_a_larger_camera_with_the_fingers_down(backs, open_backs):
    for visit, palm in open_backs.items():
        counts = cv2.resize(backs[visit].counts[0], None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
        seen = locate_palm(heat_k(cv2.rotate(counts, cv2.ROTATE_90_CLOCKWISE), None))
        assert (seen.rejection, seen.found.side) == (None, palm.side), visit
        assert seen.found.size_px == pytest.approx(4 * palm.size_px, rel=0.1)


def test_the_other_backs_are_told_what_to_change(backs):
    for visit in CLOSED_OR_COLD:
        assert sample_palm(backs[visit]) in (Rejection.CUT_OFF, Rejection.FINGERS_CLOSED, Rejection.TOO_COLD)
    assert "move back" in Rejection.CUT_OFF.advice.lower()


def test_no_close_face_or_scene_passes_for_a_hand(data):
    for path in [*data.glob("visits/*/*/face.tif"), *data.glob("flir/[0-9]*.jpg")]:
        burst = load(path)
        assert locate_palm(heat_k(burst.counts[0], burst.source.calibration)).rejection, path
