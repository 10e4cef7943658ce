"""A backup is kept only if it reads back as it was written."""

import shutil
import zipfile

import numpy as np
import pytest

from tests.study.test_released_formats import RELEASED
from thermogui.study.copies import backup


@pytest.fixture
def study(tmp_path):
    root = shutil.copytree(RELEASED / "format-2", tmp_path / "study")
    (root / "subjects/A1/form.pdf").write_bytes(np.random.default_rng(0).bytes(2**21 + 5))
    return root


def flip(path, place):
    with path.open("r+b") as file:
        file.seek(place)
        byte = file.read(1)[0]
        file.seek(place)
        file.write(bytes([byte ^ 1]))


@pytest.mark.parametrize("name", ["subjects/A1/visit1.h5", "subjects/A1/form.pdf", "study.toml"])
def test_a_copy_that_reads_back_wrongly_is_not_kept(thermogui, study, tmp_path, monkeypatch, name):
    add_file = backup.add_file

    def add_wrongly(archive, path, added):
        add_file(archive, path, added)
        if added == name:
            archive.fp.flush()
            flip(next(tmp_path.glob(".unfinished-*/.*")), archive.fp.tell() - 1)

    monkeypatch.setattr(backup, "add_file", add_wrongly)
    assert thermogui("backup", study, tmp_path / "b.zip").failed_with(f"{study / name} reads back wrongly")
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


@pytest.mark.parametrize(("mark", "offset"), [(b"PK\1\2", 16), (b"PK\3\4", 30), (b"  study.toml\n", -1)])
def test_nor_is_one_whose_list_of_files_does(thermogui, study, tmp_path, monkeypatch, mark, offset):
    require_restorable = backup._require_restorable

    def damaged_first(out, *rest):
        flip(out, out.read_bytes().rindex(mark) + offset)
        require_restorable(out, *rest)

    monkeypatch.setattr(backup, "_require_restorable", damaged_first)
    assert thermogui("backup", study, tmp_path / "b.zip").failed_with("reads back wrongly")
    assert [path.name for path in tmp_path.iterdir()] == ["study"]


def test_a_damaged_study_is_copied_as_it_is_and_restores_so(thermogui, study, tmp_path):
    flip(damaged := study / "subjects/B2/visit1.h5", 3000)
    assert thermogui("backup", study, tmp_path / "b.zip").status == 1
    with zipfile.ZipFile(tmp_path / "b.zip") as archive:
        assert archive.testzip() is None
    assert "had 1 faulty file" in thermogui.ok("restore", tmp_path / "b.zip", tmp_path / "back").err
    for path in (damaged, study / "subjects/A1/form.pdf"):
        assert (tmp_path / "back" / path.relative_to(study)).read_bytes() == path.read_bytes()
