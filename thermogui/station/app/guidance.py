"""Where the window opens, and what it suggests that a newcomer does next."""

from dataclasses import dataclass
from enum import StrEnum

from thermogui.core.frames import Origin
from thermogui.simulator.presets import Drift
from thermogui.station.app.station import Station


class Workspace(StrEnum):
    """The window's tabs, in their order."""

    ENROL = "Enrol"
    IDENTIFY = "Identify"
    REVIEW = "Review"
    EVALUATE = "Evaluate"
    RECORD = "Record"
    POLARISATION = "Polarisation"
    CAMERA = "Camera"
    PEOPLE = "People"
    LOG = "Log"

    @property
    def is_live(self) -> bool:
        return self in (self.ENROL, self.IDENTIFY, self.RECORD, self.POLARISATION, self.CAMERA)


class Command(StrEnum):
    """What a suggestion can offer to do."""

    CONNECT = "Connect a camera…"
    IMPORT = "Import a folder…"
    OPEN_FILES = "Open files…"
    OPEN_STUDY = "Open a study…"
    PROTOCOL = "Choose a protocol…"
    PRACTISE = "Make a practice study…"
    DEMO = "Try the demo"
    SHOW_WANTED = "Have them show it"


@dataclass(frozen=True)
class NextStep:
    """A suggestion, with the commands and the workspaces that carry it out."""

    text: str
    offers: tuple[Command | Workspace, ...] = ()


_TOUR = {
    Workspace.IDENTIFY: NextStep(
        "Under “At the camera”, send someone else or a stranger. Then enrol a person of your own.",
        (Workspace.ENROL,),
    ),
    Workspace.ENROL: NextStep(
        "Type a new code and any consent, and press Enter. A simulated person comes, and does as asked.",
        (Workspace.IDENTIFY, Workspace.REVIEW),
    ),
    Workspace.REVIEW: NextStep(
        "Choose a burst to play and measure, or open thermal files of your own.",
        (Command.OPEN_FILES, Workspace.EVALUATE),
    ),
    Workspace.EVALUATE: NextStep(
        "Press Evaluate for the error rates of simulated people. For real people, connect a camera.",
        (Command.CONNECT,),
    ),
    Workspace.RECORD: NextStep(
        "Press Fingertips to follow their temperatures, and Record to keep the frames."
    ),
    Workspace.PEOPLE: NextStep(
        "A protocol says what a visit takes, and who is due when.", (Command.PROTOCOL,)
    ),
    Workspace.LOG: NextStep("Each decision of the desk is listed here.", (Workspace.IDENTIFY,)),
}
_DEMO_IS_SMALL = NextStep("The demo has too few people and visits for error rates.", (Command.PRACTISE,))
_DESK_WANTS_MORE = NextStep("The desk asks the simulated person for more.", (Command.SHOW_WANTED,))
_HARD_PEOPLE = NextStep(
    "These palms change a lot between visits, so some go unnamed. Under “At the camera”, send someone else.",
    (Workspace.ENROL, Workspace.EVALUATE),
)
_NEED_PEOPLE = Workspace.IDENTIFY, Workspace.REVIEW, Workspace.EVALUATE, Workspace.PEOPLE, Workspace.LOG


def workspaces_of(station: Station) -> list[Workspace]:
    camera = station.setup.camera if station.live else None
    has = {Workspace.RECORD: bool(camera), Workspace.CAMERA: bool(camera and camera.device)}
    return [workspace for workspace in Workspace if has.get(workspace, True)]


def first_workspace(station: Station) -> Workspace:
    """Return where there is something to see or do. Never a real desk, which logs who passes."""
    if station.live is None:
        return Workspace.REVIEW
    has_people = station.setup.is_demo or station.study.codes()
    return Workspace.IDENTIFY if station.live.simulator and has_people else Workspace.ENROL


def next_step(station: Station, workspace: Workspace) -> NextStep | None:
    """Return a suggestion, or None for an operator who is at work and lacks nothing."""
    if station.visits.visit or not station.open_study.is_listed:
        return None
    is_empty = not (station.catalogue.people or (station.setup.is_demo and not station.loading.done()))
    if station.open_study.why_read_only:
        text = "The camera stays off while this window only reads the study."
        return NextStep(text, (Command.OPEN_STUDY,)) if workspace.is_live else None
    if station.live is None:
        return _without_camera(workspace, is_empty=is_empty)
    if workspace.is_live and station.live.feed.status.has_failed:
        return NextStep("The camera does not answer. Check its power and cable.", (Command.CONNECT,))
    if is_empty:
        return _without_people(station, workspace)
    if station.setup.is_demo and workspace is Workspace.EVALUATE:
        return _DEMO_IS_SMALL
    if station.live.simulator is None:
        return None
    return _at_simulated_desk(station) if workspace is Workspace.IDENTIFY else _TOUR.get(workspace)


def _at_simulated_desk(station: Station) -> NextStep:
    assert station.desk
    status, simulation = station.desk.status, station.study.manifest.simulation
    if status.wanted and status.view and status.wanted != status.view.part:
        return _DESK_WANTS_MORE
    return (
        _HARD_PEOPLE if simulation and Drift(simulation.drift) is Drift.PAPER else _TOUR[Workspace.IDENTIFY]
    )


def _without_camera(workspace: Workspace, *, is_empty: bool) -> NextStep | None:
    if is_empty:
        offers = Command.CONNECT, Command.IMPORT, Command.OPEN_FILES, Command.DEMO
        return NextStep("This study is empty, and has no camera.", offers)
    return (
        NextStep("This needs a camera.", (Command.CONNECT, Workspace.REVIEW)) if workspace.is_live else None
    )


def _without_people(station: Station, workspace: Workspace) -> NextStep | None:
    if workspace is Workspace.ENROL:
        offers = () if station.study.manifest.protocol.is_chosen else (Command.PROTOCOL,)
        return NextStep("Type the first person's code and how they consented, and press Enter.", offers)
    fill = Command.IMPORT if station.setup.origin is Origin.REAL else Command.PRACTISE
    return NextStep("Nobody is enrolled yet.", (Workspace.ENROL, fill)) if workspace in _NEED_PEOPLE else None
