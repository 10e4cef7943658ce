"""Keeping a hand's regions on it, from frame to frame."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from thermogui.core.arrays import Image, Mask, Vector
from thermogui.core.frames import Frame, Side
from thermogui.core.rejection import Rejection
from thermogui.imaging.measuring import Outline, Statistics
from thermogui.palm.following.edges import Edges
from thermogui.palm.following.finding import possible_hands
from thermogui.palm.following.fitting import bent_onto, held_together, shifted_onto, sized_onto
from thermogui.palm.following.model import FINGERS, PALM, TIPS, Hand, as_points, palm_region
from thermogui.palm.locating.locate import heat_k, locate_palm
from thermogui.palm.locating.shape import Palm

_SHOWS = 0.3
_CLEAR = 0.5
_MIN_TO_FIND, _MIN_TO_KEEP = 4, 2
_MAX_GUESSES = 12
_CLEARLY_BETTER = 0.5
_FADING_K, _FLAT_K = 1.0, 0.3
_SEARCH_EVERY_S = 1.0
_WIDE_TURNS_DEG = (0, -7, 7, -14, 14)


@dataclass(frozen=True, eq=False)
class _Fit:
    hand: Hand
    clarity: Vector
    """Of each fingertip."""
    first: "_Fit | None" = None
    """As the hand was found, if that was in an earlier frame."""

    @property
    def found(self) -> "_Fit":
        return self.first or self

    @property
    def is_clear(self) -> bool:
        return bool(self.clarity.min() > _CLEAR)

    @property
    def showing(self) -> int:
        return int((self.clarity > _SHOWS).sum())

    @property
    def worth(self) -> float:
        return self.showing + float(self.clarity.sum())


@dataclass(frozen=True, eq=False)
class PlacedHand:
    """A hand in one frame, and which of its digits are surely where it says."""

    palm: Outline
    hand: Hand | None = None
    is_sure: tuple[bool, ...] = ()

    @property
    def extent(self) -> int:
        return 1 + sum(self.is_sure)

    def outline_of(self, part: str) -> Outline | None:
        if part == PALM:
            return self.palm
        digit = (FINGERS + TIPS).index(part) % len(TIPS)
        if not (self.hand and self.is_sure[digit]):
            return None
        return self.hand.tip(digit) if part in TIPS else self.hand.finger(digit)


class HandFollower:
    """Finds an open hand, and then follows it by its digits' edges."""

    def __init__(self, *, keeps_to_one: bool) -> None:
        self._keeps_to_one = keeps_to_one
        self._side: Side | None = None
        self._last: _Fit | None = None
        self._tips_k = np.full(len(TIPS), np.nan)
        self._digits_placed = 0
        self._searched_s = -np.inf

    def follow(self, frame: Frame) -> PlacedHand | None:
        temperature_k = heat_k(frame.counts, frame.source.calibration)
        fit = self._tracked(temperature_k, self._last) if self._last else None
        is_due = not 0 < abs(frame.timestamp_s - self._searched_s) < _SEARCH_EVERY_S
        palm = None
        if fit is None or (is_due and not (fit.found.is_clear and self._sure(temperature_k, fit).all())):
            self._searched_s = frame.timestamp_s if is_due else self._searched_s
            palm, guesses = self._guesses(temperature_k, is_thorough=is_due)
            fit = self._best_of(temperature_k, guesses, fit, palm)
        if fit is None:
            self._tips_k = np.full(len(TIPS), np.nan)
            self._side = palm.side if palm else self._side
            return PlacedHand(palm_region(complex(*palm.centre), palm.size_px)) if palm else None
        hand, is_sure = fit.hand, self._sure(temperature_k, fit)
        self._last, self._side, self._digits_placed = fit, hand.side, int(is_sure.sum())
        self._tips_k = np.where(is_sure, _tips_k(temperature_k, hand), np.nan)
        return PlacedHand(palm_region(hand.centre, hand.radius_px), hand, tuple(is_sure.tolist()))

    def _guesses(self, temperature_k: Image, *, is_thorough: bool) -> tuple[Palm | None, Iterable[Hand]]:
        """Return the palm that recognition would accept, if any, and the hands that are worth fitting."""
        detection = locate_palm(temperature_k)
        others = possible_hands(temperature_k) if is_thorough else ()
        if detection.rejection is Rejection.MERGED_WITH_FACE:
            # Such an outline has no true palm. But the wall around a cold hand can pass for a head.
            wall_k = np.median(temperature_k[::4, ::4])
            return None, (hand for hand in others if _tips_k(temperature_k, hand).max() < wall_k - _FADING_K)
        found = detection.found if detection.found and self._may_be(detection.found.side) else None
        first = [Hand.of(found)] if found and found.fingers.whole else []
        return None if detection.rejection else found, chain(first, others)

    def _may_be(self, side: Side) -> bool:
        return not self._keeps_to_one or self._side in (None, side)

    def _sure(self, temperature_k: Image, fit: _Fit) -> Mask:
        """Trust a fingertip that fades into the background. One that vanishes at once has gone."""
        is_there = fit.clarity > _SHOWS
        if not is_there.all():
            around = map(Outline.disc, as_points(fit.hand.pads), 1.5 * fit.hand.half_widths_px)
            spreads_k = [
                Statistics.of(temperature_k, one.pixels(temperature_k.shape)).deviation for one in around
            ]
            changes_k = np.abs(_tips_k(temperature_k, fit.hand) - self._tips_k)
            is_there |= (changes_k < _FADING_K) & (np.array(spreads_k) < _FLAT_K)
        return np.asarray(is_there & _are_inside(fit.hand, temperature_k))

    def _tracked(self, temperature_k: Image, last: _Fit) -> _Fit | None:
        edges = Edges(temperature_k, last.hand)
        fit = _refitted(edges, last, shifted_onto(edges, last.hand, reach=2), swings=1)
        has_lost_one = fit.showing < last.showing and not self._sure(temperature_k, fit).all()
        if has_lost_one or fit.showing < _MIN_TO_KEEP:
            wide = _refitted(edges, last, shifted_onto(edges, last.hand, 10, _WIDE_TURNS_DEG), swings=8)
            # The wider the search, the likelier a chance fit.
            is_convincing = (wide.clarity > _CLEAR).sum() >= _MIN_TO_KEEP
            fit = wide if is_convincing and wide.showing > max(fit.showing, _MIN_TO_KEEP) else fit
        return None if fit.showing < _MIN_TO_KEEP or self._may_have_slipped(temperature_k, fit) else fit

    def _may_have_slipped(self, temperature_k: Image, fit: _Fit) -> bool:
        """Without its thumb, a hand's fingers also fit those of the other hand, or its own one further on."""
        is_sure = self._sure(temperature_k, fit)
        return not is_sure[0] and bool(is_sure.sum() < self._digits_placed - 1)

    def _best_of(
        self, temperature_k: Image, guesses: Iterable[Hand], tracked: _Fit | None, palm: Palm | None
    ) -> _Fit | None:
        """Return the guess that fits best, or the tracked hand unless a guess is better."""
        best = None
        for guess in islice(guesses, _MAX_GUESSES):
            is_elsewhere = tracked and abs(guess.centre - tracked.hand.centre) > tracked.hand.radius_px
            if is_elsewhere or not self._may_be(guess.side):
                continue
            edges = Edges(temperature_k, guess)
            hand = sized_onto(edges, guess)
            fit = _Fit(hand, edges.at_tips(hand))
            is_seen = (fit.clarity > _SHOWS) & _are_inside(hand, temperature_k)
            is_vouched_for = palm and palm.side is hand.side and abs(complex(*palm.centre) - hand.centre) < 1
            # Unless recognition has accepted it, only its thumb tells which finger is which.
            is_known = is_vouched_for or (is_seen[0] and is_seen.sum() >= _MIN_TO_FIND)
            is_sound = is_known and _are_apart(hand).all()
            if is_sound and (best is None or fit.worth > best.worth + _CLEARLY_BETTER):
                best = fit
            if best and best.is_clear:
                break
        if not (best and tracked):
            return best or tracked
        if not tracked.found.is_clear and best.worth > tracked.found.worth + _CLEARLY_BETTER:
            return best
        # A hand that was well seen keeps its shape. The guess only leads it to the digits that it has lost.
        tips = np.where(best.clarity > np.maximum(tracked.clarity, _CLEAR), best.hand.tips, tracked.hand.tips)
        led = _refitted(
            Edges(temperature_k, tracked.hand), tracked, replace(tracked.hand, tips=tips), swings=2
        )
        return led if led.showing > tracked.showing else tracked


def _refitted(edges: Edges, last: _Fit, hand: Hand, swings: int) -> _Fit:
    hand = bent_onto(edges, hand, 0.4, swings)
    for step in (0.4, 0.4, 0.2, 0.08) if swings > 1 else (0.2, 0.08):
        hand = bent_onto(edges, hand, step)
    clarity = edges.at_tips(hand) * _are_apart(hand)
    if (clarity > _SHOWS).sum() < _MIN_TO_KEEP:
        return _Fit(hand, clarity, last.found)
    hand = held_together(last.found.hand, last.hand, hand, clarity * (clarity > _SHOWS), is_loose=swings > 1)
    return _Fit(hand, edges.at_tips(hand) * _are_apart(hand), last.found)


def _are_inside(hand: Hand, image: Image) -> Mask:
    """Return which digits end within the frame."""
    ends = as_points(hand.tips)
    return np.asarray(((ends > 1) & (ends < np.array(image.shape[::-1]) - 2)).all(axis=1))


def _are_apart(hand: Hand) -> Mask:
    """Return which digits have not slipped onto a neighbour."""
    gaps_px = np.abs(hand.pads - hand.pads[:, None]) + np.diag(np.full(len(TIPS), np.inf))
    return np.asarray(gaps_px.min(axis=1) > 1.2 * hand.half_widths_px)


def _tips_k(temperature_k: Image, hand: Hand) -> Vector:
    each = (hand.tip(digit).pixels(temperature_k.shape) for digit in range(len(TIPS)))
    return np.array([Statistics.of(temperature_k, pixels).mean for pixels in each])
