"""What is installed, which cameras answer, and what to fix."""

import os
import platform
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path

from thermogui import __version__
from thermogui.cameras.camera import SURVEY, Survey
from thermogui.cameras.feed import PACKET_LOSS, Ask, Feed
from thermogui.cameras.genicam import survey
from thermogui.cameras.genicam.gentl import PRODUCER_PATH
from thermogui.cameras.host import in_child
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.jobs import Tell
from thermogui.core.words import counted
from thermogui.recognition.reduction import plain_frame
from thermogui.station.devices.discovery import Listing, find_cameras
from thermogui.station.devices.factory import Acquisition, choose_camera
from thermogui.station.devices.simulator_control import SimulatorControl
from thermogui.station.doctor.first_day import Finding, Verdict, check_camera
from thermogui.station.review.inspection import range_c

_BACK_ENDS = {"harvesters": "genicam", "viva-genicam": "gige"}


class Report:
    """A report as it grows. It holds nothing of any study, no picture, and not the user's login name."""

    def __init__(self, on_line: Tell | None = None) -> None:
        self.findings: list[Finding] = []
        """Those of the first-day check."""
        self.problems: list[str] = []
        self.node_map = ""
        self.lines: list[str] = []
        self._on_line = on_line

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines) + self.node_map

    @property
    def tally(self) -> str:
        """Count the first-day check's findings by their verdict."""
        verdicts = Counter(finding.verdict for finding in self.findings)
        return ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()) or "It could not run"

    @property
    def in_brief(self) -> list[str]:
        """Return a line for each finding, and for each problem that is not one of them."""
        findings = [str(finding) for finding in self.findings]
        others = [problem for problem in self.problems if not problem.endswith(tuple(findings))]
        return [*findings, *(f"To fix: {problem}" for problem in others)]

    def add(self, *lines: str) -> None:
        for line in lines:
            self.lines.append(re.sub(re.escape(str(Path.home())) + r"\b", "~", line))
            if self._on_line:
                self._on_line(self.lines[-1])


def examine(
    report: Report, camera: str | None, acquisition: Acquisition, ask: Ask, tell: Tell | None
) -> None:
    """Try one camera, or all that answer. With `tell`, the first that works gets the first-day check."""
    _add_computer(report)
    if camera:
        listings = [Listing(camera, "The chosen camera", acquisition.producer)]
    else:
        discovery = find_cameras(acquisition.producer)
        listings = discovery.cameras
        report.problems += discovery.problems
    working = []
    for listing in listings:
        title = f"{listing.name} as --camera {listing.spec}"
        report.add("", f"{title} through {listing.producer}" if listing.producer else title)
        try:
            through = replace(acquisition, producer=listing.producer)
            _try_camera(report, listing.spec, through, ask, None if report.findings else tell)
            working.append(title)
        except (ThermoguiError, OSError) as error:
            report.problems.append(f"{listing.spec}: {explain(error)}")
    report.add("", *(f"Works: {title}" for title in working))
    _add_conclusion(report)


def examine_open_camera(report: Report, spec: str, feed: Feed, tell: Tell) -> None:
    """Give a GenICam camera that is streaming the first-day check."""
    _add_computer(report)
    report.add("", f"--camera {spec}")
    try:
        found = feed.adjust(SURVEY, None).result().survey
        assert found
        _add_survey(report, found)
        _add_check(report, spec, feed, tell, None)
    except ThermoguiError as error:
        report.problems.append(f"{spec}: {error}")
    report.problems += [f"{spec}: {note}" for note in feed.notes]
    report.add("")
    _add_conclusion(report)


def _add_computer(report: Report) -> None:
    report.add(f"thermogui {__version__}, Python {platform.python_version()}, {platform.platform()}")
    requirements = (line for line in metadata.requires("thermogui") or () if "extra ==" not in line)
    for name in dict.fromkeys(re.split(r"[^\w.-]", line)[0] for line in requirements):
        version = next((found.version for found in metadata.distributions(name=name)), None)
        report.add(f"  {name} {version or 'is missing'}")
        if not version:
            loss = f", so --camera {_BACK_ENDS[name]} cannot work" if name in _BACK_ENDS else ""
            report.problems.append(f"{name} is missing{loss}. Try `pip install {name}`.")
    report.add(f"{PRODUCER_PATH} = {os.environ.get(PRODUCER_PATH, '(not set)')}")


def _try_camera(report: Report, spec: str, acquisition: Acquisition, ask: Ask, tell: Tell | None) -> None:
    choice = choose_camera(spec, acquisition)
    if choice.device:
        _add_survey(report, in_child(partial(survey.survey, choice.device, with_map=tell is not None)))
    with Feed(choice.camera, ask) as feed:
        feed.wait_until_live()
        report.problems += [f"{spec}: {note}" for note in feed.notes]
        burst = feed.take_burst(acquisition.frames)
        status = feed.status
        count, *_, height, width = burst.counts.shape
        found_c = range_c(plain_frame(burst.frame(0)))
        scene = "in degrees" if found_c else "uncalibrated"
        if found_c and not tell:  # a check's operator may be in view, and its wall tells more
            scene = f"{found_c[0]:.2f} to {found_c[2]:.2f} C"
        report.add(
            f"  Family: {burst.source.settings.get('family', 'none')}",
            f"  Burst: {counted(count, 'frame')} of {width}x{height}, "
            f"{burst.interval_s or 0:.3f} s apart, {scene}",
            f"  Stream: {status.lost} lost, {status.incomplete} incomplete",
        )
        if status.incomplete:
            report.problems.append(f"{spec}: {PACKET_LOSS}")
        if tell:
            _add_check(report, spec, feed, tell, SimulatorControl(feed) if choice.is_simulator else None)


def _add_survey(report: Report, found: Survey) -> None:
    report.add(*(f"  {line}" for line in found.listing))
    report.node_map = found.node_map or report.node_map


def _add_check(report: Report, spec: str, feed: Feed, tell: Tell, simulator: SimulatorControl | None) -> None:
    source = feed.wait_until_live().source
    report.add(f"  First-day check of {source.camera}, on {source.origin} frames:")
    for finding in check_camera(feed, tell, simulator):
        report.findings.append(finding)
        report.add(f"    {finding}")
        if finding.verdict is Verdict.FAILED:
            report.problems.append(f"{spec}: {finding}")


def _add_conclusion(report: Report) -> None:
    report.add(*(f"To fix: {problem}" for problem in report.problems))
