"""200 kills. The tests run a few of the same."""

import tempfile
from pathlib import Path

from tests.endurance.kills import survive

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        during = survive(Path(name), 200)
    print(f"The study opened whole after all {during.total()} kills, which fell in: {dict(during)}")
