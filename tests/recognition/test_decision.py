import numpy as np
import pytest

from thermogui.palm.default import DefaultMatcher
from thermogui.recognition.decision import Outcome, decide
from thermogui.recognition.gallery import Gallery

MATCHER = DefaultMatcher()


def decided(*scored):
    owners, scores = zip(*scored, strict=True)
    return decide(MATCHER, owners, np.array(scores))


@pytest.mark.parametrize(
    ("scored", "outcome", "subject"),
    [
        ([("a", 15)], Outcome.MATCH, "a"),
        ([("a", 15), ("a", 14.9), ("b", 6)], Outcome.MATCH, "a"),
        ([("a", 15), ("b", 14.5)], Outcome.UNSURE, None),
        ([("a", 8.2)], Outcome.UNSURE, None),
        ([("a", 6.5), ("b", 1)], Outcome.NO_MATCH, None),
    ],
)
def test_a_name_needs_a_score_and_a_lead(scored, outcome, subject):
    decision = decided(*scored)
    assert (decision.outcome, decision.subject) == (outcome, subject)


def test_candidates_are_people_best_first():
    decision = decided(("a", 5), ("b", 7), ("a", 9), ("c", 6))
    assert [(c.subject, c.score) for c in decision.candidates] == [("a", 9), ("b", 7), ("c", 6)]


def test_the_threshold_rises_with_the_gallery():
    thresholds = [decided(*((str(n), 5.0) for n in range(size))).threshold for size in (1, 10, 1000)]
    assert thresholds == pytest.approx([8.6, 9.3, 10.7])


def test_a_camera_on_which_everyone_looks_alike_raises_the_threshold():
    rng = np.random.default_rng(0)
    owners = [str(n // 2) for n in range(60)]
    searches = rng.normal(8.5, 1.2, (2000, 60))
    assert np.mean(searches.max(axis=1) > MATCHER.floor(0.01 / 60)) > 0.9
    assert np.mean([decide(MATCHER, owners, scores).subject is not None for scores in searches]) < 0.01


def test_an_empty_gallery_names_nobody():
    probe = {"codes": np.zeros((2, 2, 88, 88), np.int8), "freedom": np.zeros(2, np.float32)}
    assert Gallery(MATCHER).search(probe).outcome is Outcome.NO_MATCH
