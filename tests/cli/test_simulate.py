import numpy as np
import pytest

from thermogui.api import open_study


def test_a_compact_study_holds_small_uncalibrated_frames(thermogui, tmp_path):
    thermogui.ok("simulate", tmp_path / "s", "--compact", "--subjects", 1, "--sessions", 1, "--frames", 2)
    recordings = [burst.open() for burst in open_study(tmp_path / "s").bursts(only_enrolled=False)]
    assert len(recordings) == 4
    for one in recordings:
        assert (one.shape, one[0].counts.dtype) == ((2, 120, 160), np.uint8)
        assert (one.origin, one.is_calibrated) == ("simulated", False)


@pytest.mark.parametrize(
    ("other", "words"), [(["--trait", "face"], "is for hands"), (["--polarimetric"], "no polarisers")]
)
def test_the_compact_camera_takes_only_plain_hands(thermogui, tmp_path, other, words):
    assert thermogui("simulate", tmp_path / "s", "--compact", *other).failed_with(words)
    assert not (tmp_path / "s").exists()
