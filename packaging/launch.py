"""Run thermogui from a checkout, in an environment of pinned versions that is made on first use.

python packaging/launch.py [ARGUMENTS]          the station, or any thermogui command
python packaging/launch.py --test [ARGUMENTS]   the tests
python packaging/launch.py --prepare            only make the environment, with the developer's tools
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import system_libraries

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
NETWORKS = "requirements-networks.txt"


def main(arguments: "list[str]") -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"thermogui needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    mode = arguments.pop(0) if arguments[:1] in (["--test"], ["--prepare"]) else None
    install("requirements.txt", "--editable", str(ROOT))
    if mode:
        install(NETWORKS)
        install("requirements-dev.txt")
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    opens_window = has_display and not (arguments and not arguments[0].startswith("-"))
    if sys.platform == "linux" and (mode or opens_window):
        system_libraries.provide(ENVIRONMENT, for_tests=bool(mode))
    if mode == "--prepare":
        return 0
    if mode:
        os.chdir(ROOT)
    command = [str(PYTHON), "-m", "pytest" if mode else "thermogui", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that signals reach the station itself
    return subprocess.call(command)


def install(pins_name: str, *extra: str) -> None:
    """Does nothing, and needs no network, while the pins are as they were."""
    pins, stamp = ROOT / "packaging" / pins_name, ENVIRONMENT / f"{pins_name}.installed"
    recipe = pins, ROOT / "packaging" / NETWORKS, ROOT / "pyproject.toml"
    state = hashlib.sha256(b"".join(path.read_bytes() for path in recipe) + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == state:
        return
    print(f"Installing packaging/{pins_name} into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    try:
        if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
            venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
        pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--requirement", str(pins), *extra]
        subprocess.run(pip, check=True, stdout=sys.stderr)
    except subprocess.CalledProcessError:
        sys.exit("Could not install the packages. It needs a network, and on Debian or Ubuntu python3-venv.")
    # From there, thermogui installs PyTorch when a network is first asked for.
    shutil.copy(ROOT / "packaging" / NETWORKS, ENVIRONMENT)
    stamp.write_text(state)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
