"""What Qt's wheels expect a Linux system to have, and do not bring."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

INSTALLERS = {
    "apt-get": ["install", "-y", "--no-install-recommends"],
    "dnf": ["install", "-y"],
    "pacman": ["-S", "--needed", "--noconfirm"],
}
# The package for each of INSTALLERS, in that order.
PACKAGES = {
    "libEGL": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libX11": ("libx11-6", "libX11", "libx11"),
    "libX11-xcb": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libdbus-1": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libfreetype": ("libfreetype6", "freetype", "freetype2"),
    "libglib-2.0": ("libglib2.0-0", "glib2", "glib2"),
    "libgthread-2.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxcb": ("libxcb1", "libxcb", "libxcb"),
    "libxcb-cursor": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-render-util": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-util": ("libxcb-util1", "xcb-util", "xcb-util"),
    "libxcb-xkb": ("libxcb-xkb1", "libxcb", "libxcb"),
    "libxcb-sync": ("libxcb-sync1", "libxcb", "libxcb"),
    **{
        f"libxcb-{part}": (f"libxcb-{part}0", "libxcb", "libxcb")
        for part in ("randr", "render", "shape", "shm", "xfixes", "xinerama", "xinput")
    },
    "libxkbcommon": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
    "libxkbcommon-x11": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libzstd": ("libzstd1", "libzstd", "zstd"),
    "Xvfb": ("xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"),
}


def provide(environment: Path, *, for_tests: bool) -> None:
    """Install what is missing where that needs no password; otherwise exit with the line to run."""
    needs = missing_libraries(environment)
    # The tests fall back on Qt's offscreen platform, so they need not stop for a missing Xvfb.
    config = ["Xvfb"] if for_tests and not shutil.which("Xvfb") else []
    if not needs + config:
        return
    command = install_command(needs + config)
    if command and _run_as_root(command):
        needs = missing_libraries(environment)
    if needs:
        remedy = f"Run this, then start again:\n  sudo {shlex.join(command)}" if command else "Install them."
        sys.exit(f"Qt needs system libraries that are missing: {', '.join(needs)}. {remedy}")


def missing_libraries(environment: Path) -> "list[str]":
    plugin = next(environment.glob("lib/python*/site-packages/PySide6/Qt/plugins/platforms/libqxcb.so"))
    report = subprocess.run(["ldd", str(plugin)], capture_output=True, text=True, check=False).stdout
    return sorted(set(re.findall(r"(\S+)\.so\S* => not found", report)))


def install_command(missing: "list[str]") -> "list[str] | None":
    for column, (installer, arguments) in enumerate(INSTALLERS.items()):
        if shutil.which(installer):
            packages = sorted({PACKAGES[name][column] for name in missing if name in PACKAGES})
            return [installer, *arguments, *packages] if packages else None
    return None


def _run_as_root(command: "list[str]") -> bool:
    prefix = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if prefix and (not shutil.which("sudo") or subprocess.call([*prefix, "true"], stderr=subprocess.DEVNULL)):
        return False
    print(f"Installing system packages: {shlex.join(prefix + command)}", file=sys.stderr)
    if command[0] == "apt-get":
        subprocess.call([*prefix, "apt-get", "update", "-qq"], stdout=sys.stderr)
    return subprocess.call([*prefix, *command], stdout=sys.stderr) == 0
