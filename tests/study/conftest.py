import hashlib
import zipfile
from pathlib import Path

import pytest

from tests.study.people import records_of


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
