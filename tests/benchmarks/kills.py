"""1,000 kills, or as many as the first argument says. The tests run a few of the same."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.endurance.kills import survive

_KILLS_A_STUDY = 40


def main(kills=1000):
    during = Counter()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, WIN_PD_OVERRIDE_LOCAL_APPDATA=home)
        while (left := kills - during.total()) > 0:
            with tempfile.TemporaryDirectory() as name:
                during += survive(Path(name), min(left, _KILLS_A_STUDY), seed=during.total())
    print(f"The study opened whole after all {during.total()} kills, which fell in: {dict(during)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
