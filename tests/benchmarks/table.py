"""The hand paper's Table I on 70 simulated people.

It fills .benchmarks/hands with about 6 GB, and goes on from what is already there.
"""

import csv
import subprocess
from collections import defaultdict

import numpy as np
from PIL import Image
from sklearn.metrics import roc_curve

from tests.support import PROGRAM, ROOT
from thermogui.core.frames import Side
from thermogui.simulator.anatomy import anatomy_of


def draw_veins(folder):
    """A stand-in for the paper's infrared vein pictures: the vessels of people who are not in the study."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(20):
        vessels = anatomy_of(f"veins-{number}", Side.LEFT).vessels_k[160:310, 130:260]
        noisy = (
            220 - 180 * vessels / vessels.max() + np.random.default_rng(number).normal(0, 2, vessels.shape)
        )
        Image.fromarray(noisy.astype(np.uint8)).save(folder / f"{number}.png")


def both_hands_eer(scores_path):
    """Two weeks apart, with each left probe's score added to a right probe's."""
    totals = defaultdict(list)
    with scores_path.open(newline="") as file:
        for row in csv.DictReader(file):
            if (row["scenario"], row["split"]) == ("S1-S3", "1"):
                turn = int(row["probe_burst"]) % 5
                totals[row["probe_subject"], row["gallery_subject"], turn].append(float(row["score"]))
    labels, sums = zip(
        *((key[0] == key[1], sum(two)) for key, two in totals.items() if len(two) == 2), strict=True
    )
    fmr, tmr, _ = roc_curve(labels, sums)
    return np.maximum(fmr, 1 - tmr).min()


def main():
    folder = ROOT / ".benchmarks" / "hands"
    draw_veins(folder / "veins")
    if not (folder / "study/subjects/sim2026-070/visit3.h5").exists():
        simulate = "simulate study --subjects 70 --sessions 3 --bursts 5 --seed 2026"
        subprocess.run(PROGRAM + simulate.split(), cwd=folder, check=True)
    for options in (
        "--method all --veins veins --report table.html --overwrite",
        "--method default --method bsif-stability --single-frame",
        "--method default --splits 1 --scores default.csv --overwrite",
    ):
        subprocess.run([*PROGRAM, "evaluate", "study", "--json", *options.split()], cwd=folder, check=True)
    print(f"default with both hands, S1-S3, one split: EER {both_hands_eer(folder / 'default.csv'):.1%}")


if __name__ == "__main__":
    main()
