import os
import subprocess
import sys

import pytest

from tests.support import ROOT

PRELUDE = """
def blas_threads():
    from threadpoolctl import threadpool_info
    return max(one["num_threads"] for one in threadpool_info() if one.get("threading_layer") == "pthreads")
"""
COMMAND = """
import atexit, sys
from thermogui.__main__ import main

@atexit.register
def report():
    import cv2
    print(blas_threads(), cv2.getNumThreads())

sys.argv[1:] = ["--help"]
main()
"""
SCRIPT = """
import os
import numpy as np
from threadpoolctl import threadpool_limits
variables = dict(os.environ)
import thermogui.api as tg
threadpool_limits(3, "blas")

class Watching:
    def __array__(self, *_, **__):
        seen.append(blas_threads())
        return np.ones((8, 8))

seen = []
tg.stokes(Watching(), Watching(), Watching(), angles=[0, 60, 120])
try:
    tg.align("missing.csv")
except tg.ThermoguiError:
    print(max(seen), blas_threads(), [name for name in os.environ.keys() - variables if "THREADS" in name])
"""

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="numpy there has no OpenBLAS")
COUNTED = slice(None) if sys.platform == "linux" else slice(1)  # elsewhere OpenCV uses the system's threads


def last_line(program, **variables):
    by_default = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    command = [sys.executable, "-c", PRELUDE + program]
    return subprocess.check_output(command, cwd=ROOT, env=by_default | variables, text=True).splitlines()[-1]


def test_commands_keep_the_libraries_to_one_thread_unless_the_user_says_otherwise():
    assert last_line(COMMAND)[COUNTED] == "1 1"[COUNTED]
    if os.cpu_count() > 1:
        assert last_line(COMMAND, OMP_NUM_THREADS="2", OPENCV_FOR_THREADS_NUM="2")[COUNTED] == "2 2"[COUNTED]


def test_a_script_has_one_blas_thread_only_while_thermogui_works_even_if_that_fails():
    assert last_line(SCRIPT) == "1 3 []"
