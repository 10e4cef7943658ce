import pytest

from tests.benchmarks.accuracy import Experiment


@pytest.fixture(scope="module")
def experiment():
    return Experiment(frames=1)  # harder than the default ten, and quicker


def test_people_are_named_minutes_later(experiment):
    tally = experiment.tally(experiment.returning(0, 1))
    assert tally.named_rightly >= 0.95 * tally.trials == 114
    assert tally.named_wrongly == 0


def test_strangers_stay_within_one_percent_at_any_gallery_size(experiment):
    strangers = experiment.strangers(620)
    for hands in (1, 2, 10, 60):
        tally = experiment.tally(strangers, hands)
        assert tally.trials - tally.rejected >= 600
        assert tally.false_alarm_bound < 0.01
