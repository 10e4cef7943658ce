"""Templates kept between runs. Deleting any of them loses nothing."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from thermogui.files.atomic import make_private_folder, replacing
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst


class TemplateCache:
    def __init__(self, study: Study, kind: str) -> None:
        self._folder = study.root / "cache" / kind

    def get(self, stored: StoredBurst) -> dict[str, NDArray[Any]] | None:
        try:
            with self._path(stored).open("rb") as stream, np.load(stream) as arrays:
                return dict(arrays)
        except (OSError, ValueError, EOFError, BadZipFile, NotImplementedError, RuntimeError):
            return None  # missing or damaged, and rebuilt either way

    def put(self, stored: StoredBurst, template: Mapping[str, NDArray[Any]]) -> None:
        path = self._path(stored)
        with suppress(OSError):  # a read-only study still identifies, only more slowly
            for folder in reversed(path.parents[:3]):
                make_private_folder(folder)
            with replacing(path) as partial, partial.open("wb") as stream:
                np.savez(stream, allow_pickle=False, **template)

    def _path(self, stored: StoredBurst) -> Path:
        # By content, so that a template can never outlive a change of its frames.
        return self._folder / stored.session.subject / f"{stored.header.sha256}.npz"
