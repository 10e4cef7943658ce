import hashlib
import zipfile
from pathlib import Path

import pytest

from tests.study.people import TABLE, import_command, records_of, write_palms


@pytest.fixture
def importing(tmp_path):
    """The command that imports three people, with two bursts each, into tmp_path / "study"."""
    (tmp_path / "people.csv").write_text(TABLE, "utf-8")
    folder = write_palms(tmp_path / "in", ["1", "2", "12"], each=2)
    return import_command(tmp_path / "study", folder, "--metadata", tmp_path / "people.csv")


@pytest.fixture
def imported(thermogui, importing):
    thermogui.ok(*importing)
    return importing[1]


@pytest.fixture
def old_backup(tmp_path):
    """The study of format 1, as that release's `backup` packed it."""
    root = Path(__file__).with_name("released") / "format-1"
    files = records_of(root)
    with zipfile.ZipFile(path := tmp_path / "old.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
        lines = (f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
        archive.writestr("SHA256SUMS", "".join(lines))
    return path
