from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.support import altered, celsius, hand, still
from thermogui.core.frames import Side
from thermogui.core.rejection import Rejection
from thermogui.imaging.filters import blur
from thermogui.palm.locating.locate import heat_k, locate_palm
from thermogui.palm.sample import sample_palm
from thermogui.simulator.compact_camera import through_compact_camera
from thermogui.simulator.scene import Trouble


def locate(image_c):
    return locate_palm((image_c + 273.15).astype(np.float32))


@pytest.mark.parametrize("side", Side)
@pytest.mark.parametrize("turn_deg", range(0, 360, 50))
def test_a_hand_may_point_any_way(side, turn_deg):
    image_c = celsius(hand(side=side))
    upright, turned = locate(image_c).found, locate(altered(image_c, turn_deg))
    assert turned.rejection is None
    assert turned.found.side is side
    assert turned.found.circle.radius == pytest.approx(upright.circle.radius, rel=0.03)
    assert (turned.found.angle_deg - upright.angle_deg - turn_deg + 180) % 360 - 180 == pytest.approx(
        0, abs=3
    )


@pytest.mark.parametrize(
    ("trouble", "expected"),
    [
        (Trouble.COLD_HAND, Rejection.TOO_COLD),
        (Trouble.FACE_BEHIND, Rejection.MERGED_WITH_FACE),
        (Trouble.MOTION, Rejection.MOVING),
        (Trouble.FINGERS_CLOSED, Rejection.FINGERS_CLOSED),
        (Trouble.TOO_FAR, Rejection.TOO_FAR),
        (Trouble.CUT_OFF, Rejection.CUT_OFF),
        (Trouble.OUT_OF_FOCUS, Rejection.OUT_OF_FOCUS),
    ],
)
def test_each_trouble_gets_its_own_advice(trouble, expected):
    verdicts = [sample_palm(hand(f"trouble{n}", trouble=trouble)) for n in range(8)]
    assert all(isinstance(verdict, Rejection) for verdict in verdicts)
    assert verdicts.count(expected) >= 7


@pytest.mark.parametrize("person", ["fresh6", "fresh11", "trouble3", "trouble6"])
def test_a_hand_that_overflows_the_frame_is_told_to_move_back(person):
    assert sample_palm(hand(person, trouble=Trouble.TOO_NEAR)) is Rejection.CUT_OFF


def test_closed_fingers_are_not_blamed_on_a_face():
    assert sample_palm(hand("fresh11", trouble=Trouble.FINGERS_CLOSED)) is Rejection.FINGERS_CLOSED


@pytest.mark.parametrize("person", "abc")
def test_a_hand_on_a_table_is_parted_from_the_warmth_that_it_leaves(person):
    free, lying = (sample_palm(hand(person, trouble=one)).palm for one in (Trouble.NONE, Trouble.ON_A_TABLE))
    assert lying.fingers.whole
    assert lying.size_px == pytest.approx(free.size_px, rel=0.05)


def test_the_wrong_hand_and_an_empty_room_are_refused():
    assert sample_palm(hand(side=Side.RIGHT), Side.LEFT) is Rejection.WRONG_HAND
    assert sample_palm(hand(None)) is Rejection.NO_HAND


@pytest.mark.parametrize("shape", [(8, 8), (9, 300), (120, 160)])
@pytest.mark.parametrize("noise_k", [0, 0.05, 5])
def test_walls_and_noise_hold_no_hand(shape, noise_k):
    assert locate(np.random.default_rng(0).normal(28, noise_k, shape)).found is None


def test_a_face_beside_the_hand_does_not_take_the_circle():
    image_c = celsius(hand())
    beside = np.full((480, 400), 22, np.float32)
    cv2.ellipse(beside, (200, 240), (150, 200), 0, 0, 360, (34,), cv2.FILLED)
    seen = locate(np.hstack([image_c, blur(beside, 1.5)]))
    assert seen.rejection is None
    assert seen.found.circle.centre == pytest.approx(locate(image_c).found.circle.centre, abs=3)


@pytest.mark.parametrize("behind", ["torso", "mug"])
def test_warm_things_behind_do_not_hide_the_hand(behind):
    image_c = celsius(hand())
    things = np.full_like(image_c, 20)
    if behind == "torso":
        things[150:] = 27
    else:
        things[20:170, 10:120] = 65
    seen = locate(np.maximum(image_c, blur(things, 1.5)))
    assert seen.rejection is None
    assert seen.found.circle.radius == pytest.approx(locate(image_c).found.circle.radius, rel=0.05)


def test_uncalibrated_counts_work_as_contrast():
    burst = hand()
    raw = replace(burst, counts=burst.counts // 8, source=replace(burst.source, calibration=None))
    assert sample_palm(raw).palm.circle.centre == pytest.approx(sample_palm(burst).palm.circle.centre, abs=2)


@pytest.mark.parametrize("camera", [lambda burst: burst, through_compact_camera], ids=["16 bits", "8 bits"])
def test_an_empty_room_without_a_calibration_is_empty(camera):
    frames = [camera(hand(None, number=number, frames=1)).counts[0] for number in range(8)]
    assert {locate_palm(heat_k(counts, None)).rejection for counts in frames} == {Rejection.NO_HAND}


def test_averaging_a_burst_lowers_its_noise_and_keeps_its_edges():
    burst = hand(frames=10)
    averaged, single = sample_palm(burst), sample_palm(still(celsius(burst)))

    def fine_detail(sample):
        x, y = sample.palm.circle.centre.astype(int)
        return (sample.temperature_k - blur(sample.temperature_k, 1))[y - 30 : y + 30, x - 30 : x + 30].std()

    def edge_steepness(sample):
        gradient = np.hypot(*np.gradient(sample.temperature_k))
        x, y = sample.palm.outline.T
        return np.median(gradient[y, x])

    assert fine_detail(averaged) < 0.5 * fine_detail(single)
    assert edge_steepness(averaged) > 0.85 * edge_steepness(single)


@pytest.mark.parametrize("line", [np.s_[0], np.s_[-1], np.s_[:, 0]])
def test_a_line_of_data_at_the_border_does_not_set_the_contrast(line):
    counts = hand().counts[0, ::2, ::2].copy()
    counts[line] = 65535
    assert locate_palm(heat_k(counts, None)).rejection is None
