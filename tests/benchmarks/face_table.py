"""The face paper's Table 1 on 60 simulated people.

It fills .benchmarks/faces, and goes on from what is there.
"""

import subprocess

from tests.support import PROGRAM, ROOT

_COMMANDS = (
    "simulate study --trait face --subjects 60 --seed 600",
    "simulate earlier --trait face --subjects 150 --seed 700 --plain --bursts 2 --frames 1 --photos 2",
    "evaluate study --trait face --method all --splits 3 --visible-study earlier --thermal-study "
    "earlier --report table.html",
    "evaluate study --method cpdcnn",
)

if __name__ == "__main__":
    (folder := ROOT / ".benchmarks" / "faces").mkdir(parents=True, exist_ok=True)
    for command in _COMMANDS:
        subprocess.run([*PROGRAM, *command.split()], cwd=folder, check=True)
