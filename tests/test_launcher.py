import importlib
import os

import pytest

from tests.support import ROOT


@pytest.fixture
def libraries(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    module = importlib.import_module("system_libraries")
    monkeypatch.setattr(module, "missing_libraries", lambda _: ["libEGL", "libxcb-cursor"])
    return module


@pytest.mark.parametrize(
    ("installer", "line"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends libegl1 libxcb-cursor0"),
        ("dnf", "sudo dnf install -y libglvnd-egl xcb-util-cursor"),
    ],
)
def test_a_user_who_may_not_install_gets_the_exact_line(libraries, monkeypatch, installer, line):
    monkeypatch.setattr(libraries.shutil, "which", lambda name: name == installer)
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)
    with pytest.raises(SystemExit, match=line):
        libraries.provide(ROOT, for_tests=False)
