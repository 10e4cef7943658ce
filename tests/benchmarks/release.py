"""Release 0.2.0 beside the code of today, so that both are timed in one run."""

import io
import os
import subprocess
import sys
import tarfile

from tests.support import ROOT

COMMIT = "160951c"


def release():
    """The release's tree, taken from git's history on first use."""
    folder = ROOT / ".benchmarks" / COMMIT
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as tree:
            tree.extractall(folder, filter="data")
    return folder


def python(tree, *arguments):
    """Run Python with the thermogui of `tree`, which is `release()` or `ROOT`, and return what it prints."""
    # An installed program is compiled once.
    variables = os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, cwd=tree, env=variables, text=True)
