import json
import shutil
import subprocess
from pathlib import Path

import numpy as np

import thermogui
from tests.support import PROGRAM, save_csv


def add_line(path, after, line):
    text = path.read_text(encoding="utf-8")
    assert text.count(after) == 1
    path.write_text(text.replace(after, f"{after}\n{line}"), encoding="utf-8")


def test_a_trait_needs_a_folder_a_name_and_a_line_in_the_table(tmp_path):
    package = Path(shutil.copytree(Path(thermogui.__file__).parent, tmp_path / "thermogui"))
    (package / "patch").mkdir()
    shutil.copy(Path(__file__).with_name("warm_patch.py"), package / "patch/__init__.py")
    add_line(package / "core/frames.py", '    FACE = "face"', '    PATCH = "patch"')
    table = package / "station/samples/traits.py"
    add_line(table, '"palm.trait:PalmPipeline",', '    Trait.PATCH: "patch:PatchPipeline",')

    def run(*arguments):
        command = [*PROGRAM, *arguments, "--trait", "patch", "--json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    random = np.random.default_rng(0)
    patterns_c = {person: random.normal(30, 1, (64, 64)) for person in "ABCD"}
    for person, pattern_c in patterns_c.items():
        enrolled = () if person == "D" else (f"in/{person}/visit1", f"in/{person}/visit2")
        for folder in (*enrolled, f"later/{person}"):
            save_csv(tmp_path / folder / "0.csv", random.normal(pattern_c, 0.5))

    run("import", "study", "in", "--pattern", "{subject}/{session}/*.csv", "--consent", "signed")
    named = [one["subject"] for one in run("identify", "study", "later/B/0.csv", "later/D/0.csv")]
    assert named == ["B", None]
    assert {result["eer"] for result in run("evaluate", "study")} == {0}
