"""Whole commands, beside release 0.2.0 and beside the least that their work could take."""

import hashlib
import os
import shutil
import tempfile
import time
from pathlib import Path

from tests.benchmarks.release import python, release
from tests.benchmarks.timing import race
from tests.support import ROOT, SHARED

_PEOPLE = "--subjects", 10, "--sessions", 3, "--bursts", 3, "--seed", 2027
_BURSTS = 180


def thermogui(tree, *arguments):
    return python(tree, "-m", "thermogui", *arguments)


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def show(title, ours_s, before_s):
    print(
        f"{title}: {ours_s:.3f} s against {before_s:.3f} s, {before_s / ours_s:.1f} times faster", flush=True
    )


def quick(title, *arguments):
    ours, before = (lambda _, tree=tree: thermogui(tree, *arguments) for tree in (ROOT, release()))
    show(title, *race(ours, before, [None], repeats=9))


def slow(title, work, studies, share=1):
    """Each tree works once, on a study of its own."""
    show(title, *(seconds(work, tree, study) / share for tree, study in studies.items()))


def files_of(study):
    return [path for path in study.rglob("*") if path.is_file() and "cache" not in path.parts]


def hash_files(study):
    for path in files_of(study):
        with path.open("rb") as file:
            hashlib.file_digest(file, "sha256")


def copy_files(study, folder):
    """Synced, as a backup must be."""
    folder.mkdir()
    for number, path in enumerate(files_of(study)):
        with Path(shutil.copy(path, folder / str(number))).open("rb+") as copy:
            os.fsync(copy.fileno())
    shutil.rmtree(folder)


def rebuild(tree, study):
    shutil.rmtree(study / "cache")
    thermogui(tree, "identify", study, min(study.glob("subjects/*/*.h5")))


def evaluate(tree, study):
    thermogui(tree, "evaluate", study, "--report", study.with_suffix(".html"))
    study.with_suffix(".html").unlink()


def back_up(tree, study):
    thermogui(tree, "backup", study, study.with_suffix(".zip"))
    study.with_suffix(".zip").unlink()


def against_the_least(study):
    size_mb = sum(path.stat().st_size for path in files_of(study)) / 1e6
    pairs = {
        "check, and hashing": (lambda _: thermogui(ROOT, "check", study), lambda _: hash_files(study)),
        "backup, and copying": (
            lambda _: back_up(ROOT, study),
            lambda _: copy_files(study, study.with_name("copy")),
        ),
    }
    for title, (ours, least) in pairs.items():
        ours_s, least_s = race(ours, least, [None], repeats=5)
        print(f"{title} {size_mb:.0f} MB: {ours_s:.2f} and {least_s:.2f} s, {ours_s / least_s:.1f} times")


def main():
    quick("--help", "--help")
    if (jpeg := SHARED / "data/flir/IR_2412.jpg").exists():
        quick("inspect, of a real 640x480 JPEG", "inspect", jpeg)
    with tempfile.TemporaryDirectory() as name:
        studies = {ROOT: Path(name, "ours"), release(): Path(name, "before")}
        print(f"Simulated, {_BURSTS} bursts of 10 people:")
        slow(
            "simulate, a burst", lambda tree, at: thermogui(tree, "simulate", at, *_PEOPLE), studies, _BURSTS
        )
        slow("evaluate --report", evaluate, studies)
        slow("evaluate --report, again", evaluate, studies)
        slow("Rebuilding templates, a burst", rebuild, studies, _BURSTS)
        slow("check", lambda tree, study: thermogui(tree, "check", study), studies)
        slow("backup", back_up, studies)
        against_the_least(studies[ROOT])


if __name__ == "__main__":
    main()
