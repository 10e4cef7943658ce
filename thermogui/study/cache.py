"""What is kept between runs, to save time. Deleting any of it loses nothing.

All that concerns one person lies in cache/<kind>/<code>/, so that it can be erased with them.
"""

import io
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import RootModel

from thermogui.core.errors import ThermoguiError
from thermogui.files import session_file
from thermogui.files.disk.atomic import make_private_folder, replacing
from thermogui.files.disk.contents import is_newer
from thermogui.files.disk.sharing import remove_file, remove_tree
from thermogui.files.session_file import BurstHeader
from thermogui.study.records import read_json

FOLDER = "cache"
_CHECKPOINTS = "checkpoints"
_OUTDATED = (
    "aligned-v1",
    "aligned-whole-v1",
    "face-bands-v[12]",
    "face-features-v[12]",
    "face-pattern-v[123]",
    "line-codes-v1",
    "network-*-v[12]",
    "paper-region-v1",
)
"""The kinds of template that only earlier releases read."""
_Headers = dict[int, BurstHeader]
_Index = RootModel[dict[str, _Headers]]


class ArrayCache:
    """Templates or thumbnails, by a key that follows the content, so that none outlives a change."""

    def __init__(self, root: Path, kind: str) -> None:
        self._root = root
        self._folder = root / FOLDER / kind

    def has(self, code: str, key: str) -> bool:
        with suppress(OSError):
            return self._path(code, key).is_file()
        return False

    def get(self, code: str, key: str) -> dict[str, NDArray[Any]] | None:
        try:
            with self._path(code, key).open("rb") as stream, np.load(stream) as arrays:
                return dict(arrays)
        except Exception:  # missing or damaged in any way, and rebuilt either way
            return None

    def put(self, code: str, key: str, arrays: Mapping[str, NDArray[Any]]) -> None:
        data = io.BytesIO()
        np.savez(data, allow_pickle=False, **arrays)
        _write(self._root, self._path(code, key), data.getvalue())

    def _path(self, code: str, key: str) -> Path:
        return self._folder.joinpath(code, f"{key}.npz")


class HeaderIndex:
    """One person's burst headers, so that listing a study opens no session file twice."""

    def __init__(self, root: Path, code: str) -> None:
        self._root = root
        self._path = root / FOLDER / "index" / code / "headers.json"
        self._known: dict[str, _Headers] = {}
        self._used: dict[str, _Headers] = {}
        with suppress(OSError, ThermoguiError):
            self._known = read_json(self._path, _Index).root

    def __call__(self, path: Path) -> _Headers:
        state = path.stat()
        key = f"{state.st_size} {state.st_mtime_ns} {state.st_ino}"
        self._used[key] = self._known[key] if key in self._known else session_file.read_headers(path)
        return self._used[key]

    def save(self) -> None:
        if self._used.keys() != self._known.keys():
            _write(self._root, self._path, _Index(self._used).model_dump_json().encode())


def checkpoint_folder(root: Path) -> Path:
    folder = root / FOLDER / _CHECKPOINTS
    with suppress(OSError):  # a read-only study trains without them
        make_private_folder(folder.parent)
        make_private_folder(folder)
    return folder


def forget(root: Path, code: str) -> None:
    """Delete a person's cache and all checkpoints, since those do not say whose data they saw."""
    forget_person(root, code)
    if (checkpoints := root / FOLDER / _CHECKPOINTS).is_dir():
        remove_tree(checkpoints)


def forget_person(root: Path, code: str) -> None:
    for kind in (root / FOLDER).glob("*"):
        if (kind / code).is_dir():
            remove_tree(kind / code)


def forget_burst(root: Path, code: str, sha256: str, saved_at: datetime) -> None:
    """Delete what was made from one burst, and the checkpoints that may have seen it."""
    for kind in (root / FOLDER).glob("*"):
        for path in (*(kind / code).glob(f"{sha256}*"), *(kind / code).glob("headers.json")):
            remove_file(path)
    for path in list((root / FOLDER / _CHECKPOINTS).rglob("*")):
        if path.is_file() and is_newer(path, saved_at):
            remove_file(path)


def is_outdated(kind: str) -> bool:
    return any(fnmatchcase(kind.removesuffix("-single"), pattern) for pattern in _OUTDATED)


def remove_outdated(root: Path) -> None:
    """Delete the templates of earlier releases, which are biometric data and of no more use."""
    for folder in list((root / FOLDER).glob("*")):
        if is_outdated(folder.name):
            with suppress(OSError):  # a read-only study keeps them
                remove_tree(folder)


def clear(root: Path) -> None:
    with suppress(OSError):
        remove_tree(root / FOLDER)


def _write(root: Path, path: Path, data: bytes) -> None:
    with suppress(OSError):  # a read-only study still works, only more slowly
        for folder in reversed(path.parents[:3]):
            make_private_folder(folder)
        with replacing(path, durable=False) as partial:
            partial.write_bytes(data)
        if not (root / "subjects" / path.parent.name).is_dir():  # another station has just erased them
            remove_tree(path.parent)
