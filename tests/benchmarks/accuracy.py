"""Single hands at the desk, under mild drift. The product was tuned on other seeds than these."""

from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.stand import Stand, presented
from thermogui.core.false_alarms import upper_bound
from thermogui.core.frames import Side, Trait
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.rendering import render_burst
from thermogui.simulator.scene import Presentation

PEOPLE = [f"held-out-{number}" for number in range(30)]


class Experiment:
    def __init__(self, frames):
        self.frames = frames
        self.stand = Stand(self._hands(PEOPLE, Visit(), list(Side), 2))

    def returning(self, day, session):
        """How many were named rightly and wrongly, and how many came."""
        hands = self._hands(PEOPLE, Visit(day, session), list(Side), 2)
        names = [(person, self.stand.turn([shown]).subject) for person, shown in hands]
        return (
            sum(name == own for own, name in names),
            sum(name not in (own, None) for own, name in names),
            len(names),
        )

    def strangers(self, count):
        halves = {side: [f"stranger-{side}-{number}" for number in range(count // 2)] for side in Side}
        hands = (self._hands(halves[side], Visit(0, 1), [side], 1) for side in Side)
        return [shown for half in hands for _, shown in half if shown]

    def named_among(self, strangers, people):
        return sum(self.stand.turn([one], without=PEOPLE[people:]).subject is not None for one in strangers)

    def _hands(self, people, visit, sides, presentations):
        def show(presentation):
            return presentation.person, presented(render_burst(presentation, self.frames), Trait.PALM)

        shown = [
            Presentation(p, side, visit, n) for p in people for side in sides for n in range(presentations)
        ]
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(show, shown))


def main():
    print("Simulated, mild drift; 30 people, both hands, 2 bursts of 10 frames a hand.")
    experiment = Experiment(10)
    for when, visit in (("minutes", (0, 1)), ("two weeks", (14, 2))):
        print(
            "One burst, {} later: named {} rightly and {} wrongly, of {}".format(
                when, *experiment.returning(*visit)
            )
        )
    strangers = experiment.strangers(640)
    for people in (1, 30):
        named = experiment.named_among(strangers, people)
        bound = upper_bound(named, len(strangers))
        print(f"Strangers among {people}: {named} of {len(strangers)}, FPIR < {bound:.2%}")


if __name__ == "__main__":
    main()
