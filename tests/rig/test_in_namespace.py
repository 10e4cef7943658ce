"""Runs each file of isolated/ in a network namespace of its own. Out here they are not even collected."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.rig.namespace import isolated, what_is_missing
from tests.support import ROOT


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("isolated/test_*.py")), ids=lambda f: f.stem
)
def test_against_the_emulated_camera(file, tmp_path):
    if missing := what_is_missing():
        pytest.skip(f"the camera rig needs {missing}")
    command = [
        sys.executable,
        "-m",
        "pytest",
        file,
        "-q",
        "-n0",
        "--tb=short",
        "--basetemp",
        tmp_path / "inner",
    ]
    done = subprocess.run(isolated(command), cwd=ROOT, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stdout + done.stderr
