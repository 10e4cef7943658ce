"""Corrections and erasure, for the window and the commands alike. Call them inside `study.writing()`."""

import shutil

from thermogui.core.errors import ThermoguiError
from thermogui.station.rescue import rescue_folder
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst


def exclude(stored: StoredBurst, reason: str | None) -> None:
    """None lets it count again."""
    if reason is not None and not reason.strip():
        raise ThermoguiError("Say why the burst is excluded.")
    stored.session.exclude(stored.number, reason and reason.strip())


def require_erasable(study: Study, code: str) -> None:
    """A rescued burst may be all that there is of someone."""
    if not rescue_folder(study.root, code).exists():
        study.require_subject(code)


def erase(study: Study, code: str) -> None:
    """Rescued bursts go first, since the study's own journal cannot finish that after a kill."""
    require_erasable(study, code)
    if (rescued := rescue_folder(study.root, code)).exists():
        shutil.rmtree(rescued)
    if code in study.codes():
        study.erase(code)


def merge(study: Study, code: str, into: str) -> None:
    """Rescued bursts follow, so that erasing the code that stays finds them."""
    study.merge(code, into)
    if (rescued := rescue_folder(study.root, code)).exists():
        shutil.copytree(rescued, rescue_folder(study.root, into), dirs_exist_ok=True)
        shutil.rmtree(rescued)
