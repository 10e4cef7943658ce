"""GigE discovery broadcasts on every interface, so it is run only where there is nothing but loopback."""

import os
import shutil
import socket
import subprocess
import sys

MARK = "THERMOGUI_RIG"


def what_is_missing():
    if sys.platform != "linux" or not all(map(shutil.which, ("unshare", "ip", "gcc", "pkg-config"))):
        return "Linux with gcc, iproute2 and pkg-config"
    if subprocess.call(["pkg-config", "--exists", "gio-2.0"]) or not os.access(
        "/usr/include/aravis-0.8", os.R_OK
    ):
        return "libaravis-dev"
    if subprocess.call(["unshare", "-rn", "true"], stderr=subprocess.DEVNULL):
        return "permission to make a network namespace"
    return None


def isolated(command):
    return [
        "unshare",
        "-rn",
        "env",
        f"{MARK}=1",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
        *map(str, command),
    ]


def is_inside():
    return MARK in os.environ


def require_isolation():
    with open("/proc/net/route") as routes:  # noqa: PTH123
        assert len(routes.readlines()) <= 1, "the rig runs only in a namespace without routes"
    assert is_inside()
    assert "lo" in dict(map(reversed, socket.if_nameindex()))
