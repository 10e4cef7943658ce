"""Moving a hand, and each of its digits, onto a frame's edges. Steps are in a digit's half widths."""

from dataclasses import replace

import numpy as np

from thermogui.core.arrays import Places, Vector
from thermogui.palm.following.edges import Edges
from thermogui.palm.following.model import TIP_WIDTH, Hand

_EACH = np.arange(5)
_STIFFNESS = 0.03  # of a score, for a whole step: a digit that does not show stays as it was
_THINNEST = 0.75  # of the hand's usual digit
_SIDE_SHOWS = 0.2
_FURTHEST_TIP = np.array([3.0, 3.5, 3.7, 3.5, 3.1])  # from the palm's centre, in its radii


def shifted_onto(edges: Edges, hand: Hand, reach: int, turns_deg: tuple[float, ...] = (0,)) -> Hand:
    """Return the hand, moved as a whole by up to `reach` half steps, where its digits fit best."""
    steps = np.arange(-reach, reach + 1) / 2
    offsets = (steps + 1j * steps[:, None]).ravel()
    shifts = offsets * hand.half_widths_px[1:].mean()
    best_score, best = -np.inf, hand
    for turn_deg in turns_deg:
        turned = hand.moved(np.exp(1j * np.radians(turn_deg)), 0)
        scores = edges.score(
            turned.roots + shifts[:, None], turned.tips + shifts[:, None], hand.half_widths_px
        )
        totals = scores.mean(axis=1) - _STIFFNESS * (np.abs(offsets) / reach + abs(turn_deg) / 30)
        if totals.max() > best_score:
            best_score, best = totals.max(), turned.moved(1, shifts[totals.argmax()])
    return best


def bent_onto(edges: Edges, hand: Hand, step: float, swings: int = 1) -> Hand:
    """Return the hand with each digit moved by up to a step, and its tip sideways by up to `swings` steps."""
    grid = np.meshgrid([-1, 0, 1], np.arange(-swings, swings + 1), [-1, 0, 1])
    at_root, at_tip, along = (step * axis.reshape(-1, 1) for axis in grid)
    units = hand.headings * hand.half_widths_px
    roots, tips = hand.roots + units * (along + 1j * at_root), hand.tips + units * (along + 1j * at_tip)
    cost = _STIFFNESS * (np.abs(at_root) + np.abs(at_tip) + np.abs(along))
    best = (edges.score(roots, tips, hand.half_widths_px) - cost).argmax(axis=0)
    return replace(hand, roots=roots[best, _EACH], tips=tips[best, _EACH])


def sized_onto(edges: Edges, hand: Hand) -> Hand:
    """Return a first outline's hand with the widths and lengths that the edges show."""
    for step in (0.5, 0.4, 0.2):
        hand = bent_onto(edges, hand, step, swings=3)
        widths_px = hand.half_widths_px * (1 + step / 4 * np.arange(-2, 3)[:, None])
        best = edges.score(hand.roots, hand.tips, widths_px).argmax(axis=0)
        fitted_px = widths_px[best, _EACH]
        fitted_px = np.maximum(fitted_px, _THINNEST * np.median(fitted_px))
        hand = _to_the_tips(edges, replace(hand, half_widths_px=fitted_px))
    return bent_onto(edges, hand, 0.1)


def _to_the_tips(edges: Edges, hand: Hand) -> Hand:
    """Follow each digit's sides to their end. A threshold cuts a finger off where it turns cold."""
    headings, widths_px = hand.headings[:, None], TIP_WIDTH * hand.half_widths_px[:, None]
    steps = np.arange(-4, 9, 0.2)
    tips = hand.tips[:, None] + headings * widths_px * steps
    sides = edges.sides(tips - headings * widths_px, headings, widths_px)
    ends = edges.ends(tips[..., None], headings[..., None], widths_px[..., None])
    scores = 0.2 * np.cumsum(sides - _SIDE_SHOWS, axis=1) + 3 * ends
    scores[(np.abs(tips - hand.centre) > _FURTHEST_TIP[:, None] * hand.radius_px) & (steps > 0.5)] = -np.inf
    scores[((tips - hand.roots[:, None]) / headings).real < 3 * widths_px] = -np.inf
    return replace(hand, tips=tips[_EACH, scores.argmax(axis=1)])


def held_together(rest: Hand, last: Hand, fitted: Hand, weights: Vector, *, is_loose: bool) -> Hand:
    """Return `rest`, placed on the digits that show, with each swung about its root as it was fitted.

    A digit that does not show keeps the swing that it had. So nothing can wander off, however long it runs.
    """
    trust = np.concatenate([weights, weights]) + 1e-6
    swings = _swings(rest, last)
    posed = replace(rest, tips=rest.roots + (rest.tips - rest.roots) * swings)
    before, after = _ends(posed), _ends(fitted)
    before_mean, after_mean = np.average(before, weights=trust), np.average(after, weights=trust)
    spread = trust @ np.abs(before - before_mean) ** 2
    turn = (trust * (before - before_mean).conj()) @ (after - after_mean) / spread
    placed = posed.moved(turn, after_mean + turn * (rest.centre - before_mean) - rest.centre)
    # A faint tip is easily taken for the place where its finger turns cold, so it may hardly move along.
    play_px = 0.6 * placed.half_widths_px
    slack_px = play_px * (1 if is_loose else np.clip(3 * weights - 1, 0.1, 1))
    offsets = (fitted.roots - placed.roots) / placed.headings * (weights > 0)
    offsets = offsets.real.clip(-slack_px, slack_px) + 1j * offsets.imag.clip(-play_px, play_px)
    roots = placed.roots + placed.headings * offsets
    tips = np.where(weights > 0, fitted.tips, placed.tips)
    lengths_px, stretch_px = np.abs(placed.tips - placed.roots), 2 * slack_px
    reach_px = np.clip(np.abs(tips - roots), lengths_px - stretch_px, lengths_px + stretch_px)
    return replace(placed, roots=roots, tips=roots + (tips - roots) / np.abs(tips - roots) * reach_px)


def _swings(rest: Hand, hand: Hand) -> Places:
    """Return how each digit has turned, beyond the turn of the knuckles as a whole."""
    whole = np.vdot(rest.roots - rest.centre, hand.roots - hand.centre)
    return np.asarray(hand.headings / rest.headings * abs(whole) / whole)


def _ends(hand: Hand) -> Places:
    return np.concatenate([hand.roots, hand.tips])
