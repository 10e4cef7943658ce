"""Starting the window, or the demo where there is no display."""

import os
import sys
from pathlib import Path

from thermogui.cli.output import print_note
from thermogui.core.errors import ThermoguiError
from thermogui.core.starting import without_collecting
from thermogui.files.read_options import ReadOptions
from thermogui.station.app.startup import resolve_setup
from thermogui.station.devices.factory import Acquisition
from thermogui.station.preferences import load_preferences


def start_window(
    study: Path | None,
    camera: str | None,
    frames: int | None,
    fps: float | None,
    producer: Path | None,
    read_options: ReadOptions,
) -> None:
    """Open the window. What is None is as it was last set."""
    last = load_preferences()
    acquisition = Acquisition(
        last.frames if frames is None else frames,
        last.fps if fps is None else fps,
        read_options,
        producer or last.producer,
    )
    setup = resolve_setup(study, camera, acquisition)
    if not has_display():
        if study or camera:
            raise ThermoguiError(
                "There is no display for the window. `thermogui --help` lists what works without."
            )
        from thermogui.cli.simulate import demo

        print_note("There is no display for the window, so here is `thermogui demo`.")
        demo()
        return
    try:
        with without_collecting():
            from thermogui.gui.application import run
    except ImportError as error:
        raise ThermoguiError(
            f"Qt cannot start: {error}. See docs/install.md for its system libraries."
        ) from error
    run(setup)


def has_display() -> bool:
    variables = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return sys.platform != "linux" or any(os.environ.get(name) for name in variables)
