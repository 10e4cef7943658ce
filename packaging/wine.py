"""Run the tests on Python for Windows, under Wine: `.venv/bin/python packaging/wine.py [PYTEST ARGUMENTS]`.

The first run builds that Python in build/wine, from conda-forge and the pinned versions' Windows wheels.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / "build/wine"
PYTHON = HOME / "python"
PACKAGES = PYTHON / "Lib/site-packages"
PREFIX = HOME / "prefix"
PINS = sorted(ROOT.glob("packaging/requirements*.txt"))
BINUTILS = "x86_64-w64-mingw32"
PROGRAMS = {
    "wine": "the packages wine and wine64",
    f"{BINUTILS}-ld": "the package binutils-mingw-w64-x86-64",
    "ip": "the package iproute2",
    "xvfb-run": "the packages xvfb and xauth",
    "micromamba": "micromamba, from conda-forge",
}
SETTINGS = {
    "LC_ALL": "C.UTF-8",  # or Wine cannot spell every file name
    "WINEPREFIX": str(PREFIX),
    "WINEPATH": f"Z:{PYTHON};Z:{PYTHON}/Library/bin",
    "WINEDEBUG": "-all",
    # No Mono, Gecko, debugger or menu entries; and Microsoft's C runtime, since numpy aborts on Wine's.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase,mscms=n,b",
    "KMP_AFFINITY": "disabled",  # torch's OpenMP would ask for a call that Wine lacks
    "HF_HUB_CACHE": f"Z:{HF_HUB_CACHE}",
    "PYTHONPATH": f"Z:{ROOT}",
    "PYTHONPYCACHEPREFIX": f"Z:{HOME}/bytecode",  # apart from Linux's, whose paths Windows cannot use
}
SESSION = """
ip link set lo up
setpriv --bounding-set=-dac_override wine "$@"  # or root could write to a read-only file
status=$?
wineserver --kill; wineserver --wait  # a later run could not use a server in this namespace
exit $status
"""
SCREEN = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1366x768x24 -nolisten unix"]


def main(arguments: list[str]) -> int:
    if missing := [source for program, source in PROGRAMS.items() if not shutil.which(program)]:
        sys.exit(f"Install {'; '.join(missing)}.")
    stamp = HOME / "installed"
    recipe = [*PINS, ROOT / "pyproject.toml", Path(__file__)]
    state = hashlib.sha256(b"".join(path.read_bytes() for path in recipe)).hexdigest()
    if not (stamp.exists() and stamp.read_text() == state):
        print(f"Installing Python for Windows into {HOME}. This happens once.", file=sys.stderr)
        shutil.rmtree(HOME, ignore_errors=True)
        install_python()
        make_prefix()
        stamp.write_text(state)
    return wine(PYTHON / "python.exe", "-u", "-m", "pytest", "-p", "no:cacheprovider", *arguments)


def install_python() -> None:
    conda = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge", "python=3.11"]
    run("micromamba", "create", "--quiet", "--yes", "--prefix", PYTHON, *conda)
    shutil.rmtree(PYTHON / "lib")  # pip and its kin, which Wine could take for Lib
    wheels = ["--platform", "win_amd64", "--python-version", "3.11", "--only-binary", ":all:"]
    wheels += ["--no-binary", "flyr"]  # which has no wheel, and is plain Python
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    run(*pip, "--target", PACKAGES, *wheels, *(f"--requirement={pins}" for pins in PINS), ROOT)
    shutil.rmtree(PACKAGES / "thermogui")  # `doctor` reads its metadata, and the code is the checkout's
    # Under Wine there is no network. Without the weights, the tests of faces skip.
    subprocess.call([sys.executable, "-m", "thermogui", "weights"], cwd=ROOT, stdout=sys.stderr)


def make_prefix() -> None:
    if wine("winecfg", "-v", "win10"):
        sys.exit("Wine did not start. It needs permission to make a network namespace.")
    # Wine 8 lacks the random numbers that wheels written in Rust ask for.
    add_library("bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
    # It also lacks old text encodings and colour profiles, which Qt links to and can do without.
    for name, user in (("icuuc.dll", "Qt6Core.dll"), ("mscms.dll", "plugins/platforms/qwindows.dll")):
        add_library(name, dict.fromkeys(imports_of(PACKAGES / "PySide6" / user, name), "return_zero"))


def imports_of(user: Path, library: str) -> list[str]:
    """Return the functions that one library takes from another."""
    tables = subprocess.check_output([f"{BINUTILS}-objdump", "--private-headers", user], text=True)
    rows = tables.partition(f"DLL Name: {library}\n")[2].partition("\n\n")[0].splitlines()[1:]
    return [row.split()[-1] for row in rows]


def add_library(name: str, exports: dict[str, str]) -> None:
    """Link a library each of whose functions is another library's, or `return_zero`."""
    source, code, definition = (HOME / f"library.{suffix}" for suffix in ("s", "o", "def"))
    source.write_text(".globl return_zero\nreturn_zero:\n xor %eax, %eax\n ret\n")
    lines = (f"{function} = {target}\n" for function, target in exports.items())
    definition.write_text(f"LIBRARY {name}\nEXPORTS\n{''.join(lines)}")
    run(f"{BINUTILS}-as", source, "-o", code)
    library = PREFIX / "drive_c/windows/system32" / name
    run(f"{BINUTILS}-ld", "--shared", "--entry=0", code, definition, "-o", library)


def wine(*command: str | Path) -> int:
    """Run a Windows program where there is only loopback, since a search for cameras broadcasts."""
    with subprocess.Popen(
        ["unshare", "--map-root-user", "--net", *SCREEN, "sh", "-c", SESSION, "-", *command],
        cwd=ROOT,
        env=os.environ | SETTINGS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # Python cannot start under Wine with its output going to a file
        stderr=subprocess.STDOUT,
    ) as process:
        subprocess.call(["cat"], stdin=process.stdout)
    return process.returncode


def run(*command: str | Path) -> None:
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit(f"Could not install Python for Windows: {command[0]} failed.")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
