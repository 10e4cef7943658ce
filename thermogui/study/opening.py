"""Opening a study in order to add to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thermogui.core.frames import Origin, Surface
from thermogui.core.jobs import Tell
from thermogui.study.folder import Study, is_study, open_study, require_room_for_study


def existing_study(root: Path, origin: Origin | None) -> Study | None:
    """Return the study if there is one, after checking that frames of this origin could go there."""
    if not is_study(root):
        require_room_for_study(root)
        return None
    study = open_study(root)
    if origin:
        study.require_origin(origin)
    return study


def surface_of(study: Study | None) -> Surface:
    """Return a study's surface, or that of one which is yet to be created."""
    return study.surface if study else Surface.PALM


@contextmanager
def adding_to(root: Path, origin: Origin, tell: Tell) -> Iterator[Study]:
    study = existing_study(root, origin)
    if study is None:
        study = Study.create(root, origin)
        tell(f"Created the {origin} study {root}.")
    with study.writing():
        yield study
