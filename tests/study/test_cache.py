"""No template outlives its person, or the release that could read it."""

import re
import shutil

import numpy as np
import pytest

from tests.study.test_released_formats import RELEASED
from tests.support import ROOT
from thermogui.study import cache
from thermogui.study.folder import Study

OF_0_2_0 = ["line-codes-v1", "paper-region-v1-single", "network-roi-v1", "face-features-v1", "face-bands-v1"]


@pytest.fixture
def study(tmp_path):
    root = shutil.copytree(RELEASED / "format-1", tmp_path / "study")
    for kind in (*OF_0_2_0, "thumbnails-v1", "line-codes-v99"):
        for code in ("A1", "B2"):
            cache.ArrayCache(root, kind).put(code, "key", {"code": np.ones(3)})
    assert len(kinds_in(root)) == 7
    return root


def kinds_in(root):
    return {path.parts[-3] for path in root.glob("cache/*/*/*.npz")}


def test_the_templates_of_earlier_releases_go_when_a_study_is_read(thermogui, study):
    thermogui.ok("roster", study)
    assert kinds_in(study) == {"thumbnails-v1", "line-codes-v99"}


def test_and_when_it_is_written_to(study):
    with Study(study).writing():
        assert kinds_in(study) == {"thumbnails-v1", "line-codes-v99"}


def test_an_erasure_reaches_the_templates_of_any_release(study):
    Study(study).erase("A1")
    assert {path.name for path in study.glob("cache/*/*")} == {"B2"}


def test_a_new_version_of_a_template_outdates_the_ones_before():
    """If this fails, add the old version to `_OUTDATED`."""
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "thermogui").rglob("*.py"))
    kinds = re.findall(r'(?:= |return f?|else |root, )"([a-z][\w{}.-]*-v)(\d+)"', sources)
    assert len(kinds) >= 10
    for name, version in kinds:
        outdated = [cache.is_outdated(f"{name}{number}") for number in range(1, int(version) + 1)]
        assert outdated == [True] * (int(version) - 1) + [False], name
