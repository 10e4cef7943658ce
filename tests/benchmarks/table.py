"""The hand paper's Table I on 70 simulated people: `python -m tests.benchmarks.table FOLDER`.

It fills FOLDER with about 6 GB, and goes on from what is already there.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

from tests.support import PROGRAM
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


def main():
    folder = Path(sys.argv[1])
    draw_veins(folder / "veins")
    if not (folder / "study/subjects/sim2026-070/visit3.h5").exists():
        simulate = "simulate study --subjects 70 --sessions 3 --bursts 5 --seed 2026"
        subprocess.run(PROGRAM + simulate.split(), cwd=folder, check=True)
    for options in ("--method all --veins veins --report table.html", "--method default --single-frame"):
        subprocess.run([*PROGRAM, "evaluate", "study", "--json", *options.split()], cwd=folder, check=True)


if __name__ == "__main__":
    main()
