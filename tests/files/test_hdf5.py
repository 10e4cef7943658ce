import h5py
import numpy as np
import pytest

from thermogui.core.errors import ThermoguiError
from thermogui.files import hdf5

OURS = {"chunks": (1, 1, 6, 8), "compression": "gzip", "shuffle": True}


@pytest.mark.parametrize("kind", ["u1", "<u2", ">u2", "<f4", ">f8", "?"])
@pytest.mark.parametrize(
    "storage",
    [OURS, OURS | {"shuffle": False}, OURS | {"fletcher32": True}, OURS | {"chunks": (2, 1, 4, 8)}, {}],
)
def test_frames_are_read_as_h5py_reads_them_however_they_are_stored(tmp_path, kind, storage):
    values = np.random.default_rng(0).integers(0, 60000, (4, 2, 6, 8)).astype(kind)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", values.shape, kind, fillvalue=1, **storage)[:3] = values[:3]
    values[3] = 1  # never written
    with hdf5.reading(tmp_path / "a.h5", None) as file:
        assert np.array_equal(hdf5.read_images(file["a"]), values)
        assert np.array_equal(hdf5.read_frames(file["a"], slice(1, None, 2)), values[1::2])


def test_a_chunk_that_skipped_its_filters_is_read_and_a_spoilt_one_refused(tmp_path):
    values = np.arange(96, dtype=np.uint16).reshape(2, 1, 6, 8)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for name, skipped in (("plain", 0b11), ("spoilt", 0)):
            stored = file.create_dataset(name, data=values, **OURS)
            stored.id.write_direct_chunk((1, 0, 0, 0), values[1].tobytes(), skipped)
    with hdf5.reading(tmp_path / "a.h5", None) as file:
        assert np.array_equal(hdf5.read_images(file["plain"]), values)
    with pytest.raises(ThermoguiError, match="damaged"), hdf5.reading(tmp_path / "a.h5", None) as file:
        hdf5.read_images(file["spoilt"])


def test_a_file_that_gains_a_link_after_it_was_read_is_refused(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["a"] = 1
    with hdf5.reading(tmp_path / "a.h5", None) as file:
        assert file["a"][()] == 1
    with h5py.File(tmp_path / "a.h5", "a") as file:
        file["b"] = h5py.ExternalLink("other.h5", "a")
    with pytest.raises(ThermoguiError, match="elsewhere"), hdf5.reading(tmp_path / "a.h5", None):
        pass


def virtual(file):
    layout = h5py.VirtualLayout((4,), "u1")
    layout[:] = h5py.VirtualSource("other.h5", "a", (4,))
    file.create_virtual_dataset("inner/b", layout)


def external(file):
    file.create_dataset("inner/b", (4,), "u1", external=[("other.bin", 0, 4)])


def soft(file):
    file["inner/b"] = h5py.SoftLink("/a")


@pytest.mark.parametrize("add", [virtual, external, soft])
def test_data_that_lies_elsewhere_is_refused(tmp_path, add):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        add(file)
    with pytest.raises(ThermoguiError, match="inner/b links to data elsewhere"):
        hdf5.is_ours(tmp_path / "a.h5")
