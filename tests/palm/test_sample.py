from dataclasses import replace

import numpy as np
import pytest

from tests.support import hand
from thermogui.core.rejection import Rejection
from thermogui.palm import sample
from thermogui.palm.sample import sample_palm
from thermogui.palm.trait import PalmPipeline
from thermogui.simulator.scene import Trouble


@pytest.fixture(scope="module")
def burst():
    return hand(frames=10)


def with_frames(burst, indices, counts):
    changed = burst.counts.copy()
    changed[indices] = counts
    return replace(burst, counts=changed)


def test_a_still_hand_is_searched_for_twice_and_all_its_frames_count(burst, monkeypatch):
    searched, locate = [], sample.locate_palm
    monkeypatch.setattr(sample, "locate_palm", lambda frame_k: searched.append(1) or locate(frame_k))
    assert len(sample_palm(burst).boxes_k) == 10
    assert len(searched) == 2


def test_the_desk_makes_the_same_sample_from_frames_that_it_located_as_they_came(burst):
    seen = [PalmPipeline().locate(burst.frame(index)) for index in range(10)]
    assert np.array_equal(sample_palm(burst, None, seen).temperature_k, sample_palm(burst).temperature_k)


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ({"person": None}, Rejection.NO_HAND),
        ({"trouble": Trouble.FINGERS_CLOSED}, Rejection.FINGERS_CLOSED),
        ({"trouble": Trouble.OUT_OF_FOCUS}, Rejection.OUT_OF_FOCUS),
    ],
)
def test_good_ends_do_not_vouch_for_bad_frames_between(burst, between, expected):
    assert sample_palm(with_frames(burst, slice(1, 9), hand(frames=8, **between).counts)) is expected


def test_a_hand_that_shakes_and_ends_where_it_began_is_moving(burst):
    shaken = [np.roll(counts, 9 * (-1) ** index, axis=1) for index, counts in enumerate(burst.counts[1:9])]
    assert sample_palm(with_frames(burst, slice(1, 9), shaken)) is Rejection.MOVING


@pytest.mark.parametrize("index", [0, 4, 9])
def test_one_blank_frame_is_left_out(burst, index):
    assert len(sample_palm(with_frames(burst, index, 29500)).boxes_k) == 9
