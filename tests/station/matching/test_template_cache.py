import shutil

import numpy as np
import pytest

from thermogui.cli import progress
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job, Progress
from thermogui.palm.line_code_matcher import LineCodeMatcher
from thermogui.station.matching.aligned import Aligner
from thermogui.station.matching.methods import matcher_for, methods_meant
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study


@pytest.fixture
def study(small_study, tmp_path):
    return Study(shutil.copytree(small_study, tmp_path / "study"))


def bursts_of(study):
    return [one for person in read_catalogue(study).people.values() for one in person.bursts()]


def lose_templates(study, bursts):
    for burst in bursts:
        for path in study.root.glob(f"cache/*/{burst.subject}/{burst.key}.npz"):
            path.unlink()


def test_lost_templates_come_back_the_same_and_only_those_are_counted(study):
    bursts, matcher = bursts_of(study)[:6], LineCodeMatcher()

    def loaded():
        seen, cache = [], TemplateCache(study, [matcher])
        made = cache.each(bursts, Job(lambda job: seen.append(job.progress)))
        return [one[matcher.template_kind] for one in made], seen

    before, seen = loaded()
    assert seen == [Progress("Loading templates", done, 6) for done in range(6)]
    lose_templates(study, bursts[1:5:3])
    after, seen = loaded()
    assert seen == [Progress("Building templates", done, 2) for done in (0, 0, 1, 1, 1, 2)]
    np.testing.assert_equal(after, before)
    assert loaded()[1][0].stage == "Loading templates"


def test_the_usual_evaluation_and_an_export_of_crops_read_no_burst_again(study):
    usual = [matcher_for(Trait.PALM, method) for method in methods_meant(Trait.PALM, None, None)]
    job = Job()
    assert all(TemplateCache(study, [Aligner(), *usual]).each(bursts_of(study)[:4], job))
    assert job.progress.stage == "Loading templates"


def test_a_long_rebuild_is_announced_also_without_a_terminal(thermogui, study, monkeypatch):
    monkeypatch.setattr(progress, "_MANY_TEMPLATES", 3)
    bursts = bursts_of(study)
    lose_templates(study, bursts[:3])
    assert "Building templates: 0 of 3" in thermogui.ok("identify", study.root, bursts[0].path).err
    assert "Building" not in thermogui.ok("identify", study.root, bursts[0].path).err
