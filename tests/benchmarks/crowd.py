"""Templates of many simulated hands, which are slow to make and so are kept in a folder."""

import numpy as np

from tests.support import ROOT
from thermogui.core.frames import Side
from thermogui.core.rejection import Rejection
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.sample import sample_palm
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation

FOLDER = ROOT / ".benchmarks" / "crowd"
_BATCH = 500


def presentation(hand, prefix="throng", session=0, number=0):
    return Presentation(f"{prefix}-{hand // 2}", list(Side)[hand % 2], Visit(0, session, Drift.PAPER), number)


def crowd(hands, **which):
    """Yield (presentation, template) for single frames of that many hands, two to a person."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    kind = "-".join(["crowd", *(f"{name}={value}" for name, value in which.items())])
    for start in range(0, hands, _BATCH):
        path = FOLDER / f"{kind}-{start}.npz"
        if not path.exists():
            samples = (
                (n, sample_palm(render_burst(presentation(n, **which), 1)))
                for n in range(start, start + _BATCH)
            )
            made = {n: LineCodeMatcher().template(s) for n, s in samples if not isinstance(s, Rejection)}
            parts = {
                key: np.stack([template[key] for template in made.values()])
                for key in next(iter(made.values()))
            }
            np.savez(path, hands=list(made), **parts)
        with np.load(path) as kept:
            parts = dict(kept)
        for row, hand in enumerate(parts.pop("hands").tolist()):
            if hand < hands:
                yield presentation(hand, **which), {key: values[row] for key, values in parts.items()}
