import shutil

import pytest

from thermogui.cli.main import run


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """A small version of the table's study, on seeds of its own."""
    root = tmp_path_factory.mktemp("small") / "study"
    assert (
        run(["simulate", str(root), "--subjects", "16", "--bursts", "2", "--frames", "1", "--seed", "99"])
        == 0
    )
    return root


@pytest.fixture
def study(small_study, tmp_path):
    return shutil.copytree(small_study, tmp_path / "study")
