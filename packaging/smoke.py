"""Try an installed or bundled thermogui from an empty folder: `python packaging/smoke.py PROGRAM`.

It uses the simulator alone. The face's weights are downloaded, unless they are already at hand.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_STEPS = (
    ("demo", "simulated"),
    ("record burst.h5 --camera simulator --frames 2", "Saved 2"),  # through the camera's own process
    ("convert burst.h5 burst.tiff", "burst.tiff"),
    ("inspect burst.tiff --json", '"accepted": true'),
    ("simulate study --subjects 3 --sessions 2 --bursts 1 --frames 1", "3 of 3"),
    ("evaluate study --method bsif --splits 1 --report report.html", "bsif"),
    ("protocol study hand-paper", "visit"),
    ("simulate faces --trait face --subjects 1 --bursts 1 --frames 1 --plain", "1 of 1"),
    ("check faces --json", '"bursts": 1'),
)
_WINDOW_PATIENCE_S = 90


def try_window(program: Path, folder: Path) -> None:
    """The desk logs a decision only once the window is up and the camera's frames have been searched."""
    study, deadline_s = folder / "study", time.monotonic() + _WINDOW_PATIENCE_S
    with subprocess.Popen([program, "--study", study], cwd=folder) as window:
        try:
            while not any(study.glob("desk/*.jsonl")):
                if window.poll() is not None or time.monotonic() > deadline_s:
                    sys.exit("The window made no decision.")
                time.sleep(0.2)
        finally:
            window.terminate()
    if window.returncode and sys.platform != "win32":  # where terminating is killing
        sys.exit(f"The window ended with status {window.returncode}.")


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        os.environ.update(XDG_CONFIG_HOME=name, XDG_DATA_HOME=name, WIN_PD_OVERRIDE_LOCAL_APPDATA=name)
        Path(name, "thermogui").mkdir()
        Path(name, "thermogui", "preferences.json").write_text('{"layout": {"workspace": "Identify"}}')
        for command, expected in _STEPS:
            done = subprocess.run(
                [program, *command.split()], cwd=name, capture_output=True, text=True, check=False
            )
            if done.returncode or expected not in done.stdout:
                sys.exit(f"Failed: {command}\n{done.stdout}{done.stderr}")
            print(f"Passed: {command}", flush=True)
        try_window(program, Path(name))
    print("Passed: the window")


if __name__ == "__main__":
    main()
