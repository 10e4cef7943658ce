"""Weighing the outlines of one frame against each other."""

import math
from dataclasses import replace

import cv2

from thermogui.core.arrays import Image, Points
from thermogui.core.rejection import Rejection
from thermogui.palm.locating.circles import Inside
from thermogui.palm.locating.cold_fingers import has_cold_fingers
from thermogui.palm.locating.fingers import finger_like
from thermogui.palm.locating.head import has_fingers_on_a_head
from thermogui.palm.locating.quality import SMALLEST_RADIUS_PX, check_palm, diagnose, is_beyond_doubt
from thermogui.palm.locating.shape import Blob, Palm, as_palm
from thermogui.recognition.trait import Detection

SOUND_SHARE = 0.03  # of an outline that may lack an edge, for noise and the corners of valleys
_FADED_SHARE = 0.1
_SAME_SHARE = 0.03  # outlines this alike in area and length are one
_PARTED_SHARE = 0.85  # of the circle that held a head, below which a palm has been parted from it
_SAME_HEAD_SHARE = 0.95  # and above which nothing has changed
# No other threshold would change these.
_SETTLED = (Rejection.TOO_FAR, Rejection.OUT_OF_FOCUS, Rejection.TOO_COLD, Rejection.NO_PATTERN)
# Where several blobs each suggest a cause, the one that takes the most evidence wins.
_CAUSES = (
    Rejection.MERGED_WITH_FACE,
    Rejection.CUT_OFF,
    Rejection.TOO_COLD,
    Rejection.OUT_OF_FOCUS,
    Rejection.FINGERS_CLOSED,
    Rejection.TOO_FAR,
)


class Search:
    """The soundest palm that a frame's outlines have shown so far, or else the reasons to refuse."""

    def __init__(self, temperature_k: Image) -> None:
        self.accepted: Palm | None = None
        self.is_settled = False
        """Whether a whole hand was refused for a reason that no other outline would change."""
        self._temperature_k = temperature_k
        self._missing_share = 1.0
        self._refused: Detection[Palm] | None = None
        self._causes: set[Rejection] = set()
        self._head_radius_px = math.inf
        self._has_faded = False
        self._sizes: list[tuple[float, int]] = []

    @property
    def is_sound(self) -> bool:
        return self._missing_share <= SOUND_SHARE

    @property
    def has_seen_head(self) -> bool:
        return self._head_radius_px < math.inf or Rejection.MERGED_WITH_FACE in self._causes

    def read(self, outline: Points, missing_share: float, *, is_fallback: bool) -> None:
        """Take in an outline, of which `missing_share` follows no edge."""
        if self.accepted:
            # A later outline must be clearly sounder, or the two would take turns from frame to frame.
            if missing_share > self._missing_share - SOUND_SHARE:
                return
        elif self._is_repeat(outline):
            return
        inside = Inside(outline)
        for rank, circle in enumerate(inside.rough_circles()):
            if circle.radius > _SAME_HEAD_SHARE * self._head_radius_px:
                continue
            blob, palm = Blob(outline, circle, self._temperature_k.shape), None
            is_likely = rank == 0 and not is_fallback
            # Most of the smaller circles lie in a head or an arm, as their rough place shows already.
            if is_likely or (len(finger_like(blob.digits)) >= 5 and (rank == 0 or as_palm(blob))):
                blob = replace(blob, circle=inside.exact(circle))
                palm = as_palm(blob)
            if palm and (is_likely or is_beyond_doubt(self._temperature_k, palm)):
                if self._judge(palm, missing_share):
                    return
            elif is_likely:
                self._causes.add(diagnose(self._temperature_k, blob))
                self._has_faded |= missing_share > _FADED_SHARE
            elif not is_fallback and circle.radius >= SMALLEST_RADIUS_PX and has_fingers_on_a_head(blob):
                self._causes.add(Rejection.MERGED_WITH_FACE)

    def verdict(self) -> Detection[Palm]:
        if self.accepted:
            return Detection(self.accepted, None)
        if self._refused:
            return self._refused
        cause = next((cause for cause in _CAUSES if cause in self._causes), Rejection.NO_HAND)
        may_be_cold = cause is Rejection.NO_HAND or (self._has_faded and not self.has_seen_head)
        if may_be_cold and has_cold_fingers(self._temperature_k):
            cause = Rejection.TOO_COLD
        return Detection(None, cause)

    def _judge(self, palm: Palm, missing_share: float) -> bool:
        """Keep a palm or the reason to refuse it, and return whether its outline is done with."""
        rejection = check_palm(self._temperature_k, palm)
        if rejection is Rejection.MERGED_WITH_FACE:
            self._head_radius_px = min(self._head_radius_px, palm.circle.radius)
        elif rejection is Rejection.NO_HAND or palm.circle.radius > _PARTED_SHARE * self._head_radius_px:
            return False
        if rejection is None:
            self.accepted, self._missing_share = palm, missing_share
            return True
        if not self._refused:
            self._refused = Detection(palm, rejection)
            self.is_settled = rejection in _SETTLED and palm.fingers.whole
        return rejection in _SETTLED

    def _is_repeat(self, outline: Points) -> bool:
        area, length = cv2.contourArea(outline), len(outline)
        for other_area, other_length in self._sizes:
            if max(abs(other_area / area - 1), abs(other_length / length - 1)) < _SAME_SHARE:
                return True
        self._sizes.append((area, length))
        return False
