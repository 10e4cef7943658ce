import pytest

from tests.benchmarks.accuracy import Experiment
from thermogui.core.false_alarms import upper_bound


@pytest.fixture(scope="module")
def experiment():
    return Experiment(frames=1)  # harder than the default ten, and quicker


def test_people_are_named_minutes_later(experiment):
    rightly, wrongly, trials = experiment.returning(0, 1)
    assert rightly >= 0.95 * trials == 114
    assert wrongly == 0


def test_strangers_stay_within_one_percent_at_any_gallery_size(experiment):
    strangers = experiment.strangers(620)
    assert len(strangers) >= 600
    for people in (1, 2, 5, 30):
        assert upper_bound(experiment.named_among(strangers, people), len(strangers)) < 0.01
