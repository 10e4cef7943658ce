"""Open-set identification of simulated people. The product was tuned on other seeds than these."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tests.benchmarks.rates import upper_bound
from thermogui.core.frames import Side
from thermogui.core.rejection import Rejection
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.palm.sample import sample_palm
from thermogui.recognition.calibration import Threshold
from thermogui.recognition.decision import decide
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.presets import Drift
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation

MATCHER = LineCodeMatcher()
PEOPLE = [f"held-out-{number}" for number in range(30)]


@dataclass
class Tally:
    trials: int = 0
    rejected: int = 0
    named_rightly: int = 0
    named_wrongly: int = 0

    @property
    def false_alarm_bound(self):
        """Over the presentations that were searched."""
        return upper_bound(self.named_wrongly, self.trials - self.rejected)


class Experiment:
    def __init__(self, frames, drift=Drift.MILD, people=PEOPLE, bursts=2):
        self.frames, self.drift, self.bursts = frames, drift, bursts
        enrolled = self._templates(people, Visit(0, 0, drift), list(Side), bursts)
        self.owners, self.references = zip(*((p, t) for p, t in enrolled if t), strict=True)

    def returning(self, day, session, presentations=2):
        return self._scored(
            self._templates(PEOPLE, Visit(day, session, self.drift), list(Side), presentations)
        )

    def strangers(self, count):
        halves = {side: [f"stranger-{side}-{number}" for number in range(count // 2)] for side in Side}
        visit = Visit(0, 1, self.drift)
        return [
            trial for side in Side for trial in self._scored(self._templates(halves[side], visit, [side], 1))
        ]

    def tally(self, trials, hands=None):
        count = hands and hands * self.bursts
        tally = Tally(len(trials))
        for person, scores in trials:
            if scores is None:
                tally.rejected += 1
            elif named := decide(Threshold(MATCHER), self.owners[:count], scores[:count]).subject:
                tally.named_rightly += named == person
                tally.named_wrongly += named != person
        return tally

    def _templates(self, people, visit, sides, presentations):
        def template(presentation):
            sample = sample_palm(render_burst(presentation, self.frames))
            return presentation.person, None if isinstance(sample, Rejection) else MATCHER.template(sample)

        shown = [
            Presentation(p, side, visit, n) for p in people for side in sides for n in range(presentations)
        ]
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(template, shown))

    def _scored(self, probes):
        return [(person, probe and MATCHER.scores([probe], self.references)[0]) for person, probe in probes]


def strangers_by_gallery_size():
    """On single frames, which are quicker and give strangers no lower scores."""
    experiment = Experiment(1, Drift.PAPER, [f"crowd-{number}" for number in range(500)], bursts=1)
    strangers = experiment.strangers(640)
    for hands in (1, 10, 140, 1000):
        tally = experiment.tally(strangers, hands)
        print(f"paper drift, strangers, {hands} hands: {tally}, FPIR < {tally.false_alarm_bound:.2%}")
    scores = np.concatenate([scores for _, scores in strangers if scores is not None])
    print(f"Impostor scores at 99, 99.9, 99.99 %: {np.percentile(scores, [99, 99.9, 99.99])}")


def main():
    print("Simulated; 30 people, both hands, 2 bursts of 10 frames a hand.")
    experiment = Experiment(10)
    for when, visit in (("minutes", (0, 1)), ("two weeks", (14, 2))):
        print(f"mild drift, {when} later: {experiment.tally(experiment.returning(*visit))}")
    tally = experiment.tally(experiment.strangers(640))
    print(f"mild drift, strangers: {tally}, FPIR < {tally.false_alarm_bound:.2%}")
    strangers_by_gallery_size()


if __name__ == "__main__":
    main()
