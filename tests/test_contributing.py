import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "thermogui"
GUIDE = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
PLACES = set(re.findall(r"`([\w/]+(?:/|\.py))`", GUIDE))


def test_every_place_on_the_map_exists():
    assert [place for place in PLACES if not ((PACKAGE / place).exists() or (ROOT / place).exists())] == []


def test_every_floor_and_room_is_on_the_map():
    markers = (path for parent in (".", "station", "gui") for path in PACKAGE.glob(f"{parent}/*/__init__.py"))
    assert {f"{path.parent.relative_to(PACKAGE).as_posix()}/" for path in markers} <= PLACES


def test_the_table_of_threads_is_whole():
    started = {
        (name, path.relative_to(PACKAGE).as_posix())
        for path in PACKAGE.rglob("*.py")
        for name in re.findall(r'\bThread(?:PoolExecutor)?\((?:[^"\n]*"([^"]*)")?', path.read_text("utf-8"))
    }
    table = GUIDE.partition("## Threads")[2]
    assert started == set(re.findall(r"^\| ([a-z -]+) \| `(\S+)` \|", table, re.MULTILINE))
