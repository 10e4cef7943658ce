"""A search for one person in every file of a study, decoded."""

import hashlib
import io
import zipfile

import h5py
import numpy as np
from PIL import Image
from safetensors.numpy import load_file


def _arrays(path):
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            for burst in file["bursts"].values():
                yield from burst["counts"][()]
    elif zipfile.is_zipfile(path):
        yield from np.load(io.BytesIO(path.read_bytes())).values()
    elif path.suffix == ".png":
        yield np.array(Image.open(io.BytesIO(path.read_bytes())))
    elif path.suffix == ".safetensors":
        yield from load_file(path).values()


def _digests(path):
    return {hashlib.sha256(array.tobytes()).hexdigest() for array in _arrays(path) if array.size > 100}


class Traces:
    """Make it while the person is still there: it learns their frames, photos and templates."""

    def __init__(self, root, code, *words):
        self._root, self._words = root, [word.lower().encode() for word in (code, *words)]
        own = [path for path in self._files() if code in path.relative_to(root).parts]
        self._digests = set().union(*map(_digests, own))
        self._words += [digest.encode() for digest in self._digests]

    def found(self):
        """The paths that hold or name anything of theirs, from the study's folder."""
        return {
            name
            for path in self._root.rglob("*")
            for name in [path.relative_to(self._root).as_posix()]
            for data in [name.encode() + (path.read_bytes() if path.is_file() else b"")]
            if any(word in data.lower() for word in self._words)
            or (path.is_file() and _digests(path) & self._digests)
        }

    def _files(self):
        return [path for path in self._root.rglob("*") if path.is_file()]
