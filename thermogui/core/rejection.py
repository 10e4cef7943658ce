"""Why a presentation cannot be used, and what the person can do about it."""

from enum import StrEnum


class Rejection(StrEnum):
    """A reason to refuse: an answer, not a fault. Sessions store the values, and `--json` prints them."""

    NO_HAND = "no_hand"
    TOO_FAR = "too_far"
    CUT_OFF = "cut_off"
    MOVING = "moving"
    OUT_OF_FOCUS = "out_of_focus"
    TOO_COLD = "too_cold"
    MERGED_WITH_FACE = "merged_with_face"
    FINGERS_CLOSED = "fingers_closed"
    WRONG_HAND = "wrong_hand"
    NO_PATTERN = "no_pattern"
    NOT_ALIVE = "not_alive"
    CONTINUATION = "continuation"
    NO_FACE = "no_face"
    SEVERAL_FACES = "several_faces"
    FACE_TOO_SMALL = "face_too_small"
    FACE_CUT_OFF = "face_cut_off"
    FACE_MOVING = "face_moving"
    TURNED_AWAY = "turned_away"
    GLASSES = "glasses"

    @property
    def advice(self) -> str:
        return _ADVICE[self]

    @property
    def is_absence(self) -> bool:
        """Whether nobody is in view, and so nobody has done anything wrong."""
        return self in (Rejection.NO_HAND, Rejection.NO_FACE)


_ADVICE = {
    Rejection.NO_HAND: "No hand found. Show an open, warm hand, away from your face.",
    Rejection.TOO_FAR: "Too far away. Bring your hand closer to the camera.",
    Rejection.CUT_OFF: "The hand is cut off. Move back, and keep it in the middle of the picture.",
    Rejection.MOVING: "The hand is moving. Hold it still.",
    Rejection.OUT_OF_FOCUS: "Out of focus. Move your hand nearer or further, or refocus the camera.",
    Rejection.TOO_COLD: "The hand is too cold to stand out from the room. Warm it and try again.",
    Rejection.MERGED_WITH_FACE: "The hand merges with your face or body. Hold it out to the side.",
    Rejection.FINGERS_CLOSED: "Spread your fingers.",
    Rejection.WRONG_HAND: "Wrong hand. Show your other hand.",
    Rejection.NO_PATTERN: "The hand shows no heat pattern. Show a bare hand, and check the camera's range.",
    Rejection.NOT_ALIVE: "This does not look like living skin. Show bare skin, or ask the operator.",
    Rejection.CONTINUATION: (
        "A later part of a recording that is enrolled already. It is kept, and counts once."
    ),
    Rejection.NO_FACE: "No face found. Face the camera, upright and with nothing in the way.",
    Rejection.SEVERAL_FACES: "There is more than one face. One person at a time, please.",
    Rejection.FACE_TOO_SMALL: "The face is too small. Come closer to the camera.",
    Rejection.FACE_CUT_OFF: "The face is cut off. Move to the middle of the picture.",
    Rejection.FACE_MOVING: "The head is moving. Hold it still.",
    Rejection.TURNED_AWAY: "The face is turned away. Look straight at the camera.",
    Rejection.GLASSES: "The eyes are hidden. Take off your glasses.",
}
