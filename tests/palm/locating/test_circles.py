import cv2
import pytest

from tests.support import hand
from thermogui.palm.locating import circles
from thermogui.palm.locating.locate import heat_k, locate_palm


@pytest.mark.parametrize(("scale", "turn_deg"), [(0.6, 0), (1, 0), (1, 40), (2.3, 100)])
def test_a_circle_from_the_coarse_map_is_that_of_the_whole_map(monkeypatch, scale, turn_deg):
    frame = hand().frame(0)
    outline = locate_palm(heat_k(frame.counts, frame.source.calibration)).found.outline
    turned = cv2.transform(outline[None], cv2.getRotationMatrix2D((0, 0), turn_deg, scale))[0]
    rough = next(circles.Inside(turned).rough_circles())
    exact = next(circles.inscribed_circles(turned))
    monkeypatch.setattr(circles, "_ROUGH_SIDE_PX", 10_000)
    whole = next(circles.inscribed_circles(turned))
    assert vars(exact) == pytest.approx(vars(whole), abs=1e-3)
    assert vars(rough) == pytest.approx(vars(whole), abs=0.1 * whole.radius)
    assert rough != whole
