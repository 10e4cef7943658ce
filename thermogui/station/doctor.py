"""What is installed, which cameras answer, and what to fix."""

import os
import platform
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path

from thermogui import __version__
from thermogui.cameras.feed import PACKET_LOSS, Feed
from thermogui.cameras.genicam import survey
from thermogui.cameras.genicam.gentl import PRODUCER_PATH
from thermogui.cameras.host import in_child
from thermogui.core.errors import ThermoguiError, explain
from thermogui.station.devices.discovery import Listing, find_cameras
from thermogui.station.devices.factory import Acquisition, choose_camera
from thermogui.station.review.inspection import range_c


def examine(camera: str | None, acquisition: Acquisition) -> Iterator[str]:
    """Yield the report, line by line. It holds nothing of any study, and not the user's login name."""
    home = re.compile(re.escape(str(Path.home())) + r"\b")
    return (home.sub("~", line) for line in _report(camera, acquisition))


def _report(camera: str | None, acquisition: Acquisition) -> Iterator[str]:
    yield f"thermogui {__version__}, Python {platform.python_version()}, {platform.platform()}"
    yield from _packages()
    yield f"{PRODUCER_PATH} = {os.environ.get(PRODUCER_PATH, '(not set)')}"
    if camera:
        listings = [Listing(camera, "The chosen camera", acquisition.producer)]
        problems = []
    else:
        discovery = find_cameras(acquisition.producer)
        listings, problems = discovery.cameras, discovery.problems
    working = []
    for listing in listings:
        title = f"{listing.name} as --camera {listing.spec}"
        yield ""
        yield f"{title} through {listing.producer}" if listing.producer else title
        try:
            yield from _try_camera(listing.spec, replace(acquisition, producer=listing.producer), problems)
            working.append(title)
        except (ThermoguiError, OSError) as error:
            problems.append(f"{listing.spec}: {explain(error)}")
    yield ""
    yield from (f"Works: {title}" for title in working)
    yield from (f"To fix: {problem}" for problem in problems)


def _packages() -> Iterator[str]:
    for requirement in metadata.requires("thermogui") or ():
        if "extra ==" not in requirement:
            name = re.split(r"[^\w.-]", requirement)[0]
            version = next((found.version for found in metadata.distributions(name=name)), "is missing")
            yield f"  {name} {version}"


def _try_camera(spec: str, acquisition: Acquisition, problems: list[str]) -> Iterator[str]:
    choice = choose_camera(spec, acquisition)
    if choice.device:
        yield from (f"  {line}" for line in in_child(partial(survey.list_nodes, choice.device)))
    with Feed(choice.camera) as feed:
        feed.wait_until_live()
        burst = feed.take_burst(acquisition.frames)
        status = feed.status
    count, *_, height, width = burst.counts.shape
    found_c = range_c(burst)
    scene = f"{found_c[0]:.2f} to {found_c[2]:.2f} C" if found_c else "uncalibrated"
    yield f"  Family: {burst.source.settings.get('family', 'none')}"
    yield f"  Burst: {count} frames of {width}x{height}, {burst.interval_s or 0:.3f} s apart, {scene}"
    yield f"  Stream: {status.lost} lost, {status.incomplete} incomplete"
    problems += [f"{spec}: {note}" for note in feed.notes]
    if status.incomplete:
        problems.append(f"{spec}: {PACKET_LOSS}")
