import shutil

import pytest


@pytest.fixture
def study(small_study, tmp_path):
    return shutil.copytree(small_study, tmp_path / "study")
