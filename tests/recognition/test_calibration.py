"""Normalising and calibrating, on made-up scores whose truth is known."""

import numpy as np
import pytest

from thermogui.palm.cues import CALIBRATION as PALMS
from thermogui.recognition import refitting
from thermogui.recognition.calibration import Calibration, Cue
from thermogui.recognition.normalisation import CohortScores, normalise
from thermogui.recognition.refitting import Rehearsal

CUES = [Cue(name=name, weight=0.5**0.5, mean=5, spread=2) for name in ("one", "other")]
PLAIN = Calibration(cues=CUES, tail=30, separation=4, separation_spread=1)


def scores(rng, people, level=0.0, spread=1.0, tail=np.inf):
    """Every reference and every probe has a level of its own."""
    size = 1 + min(people, 32), people, 2
    noise = rng.normal(size=size) * (
        1 if np.isinf(tail) else np.sqrt(tail / rng.chisquare(tail, (*size[:2], 1)))
    )
    levels = 0.7 * (rng.normal(size=(size[0], 1, 2)) + rng.normal(size=(people, 2)))
    raw = 5 + 2 * (level + spread * (noise + levels))
    raw[1:][np.eye(size[0] - 1, people, dtype=bool)] = np.nan
    return CohortScores(raw[0], raw[1:], np.ones(people, bool))


def deviations(found, calibration=PLAIN):
    return normalise(found, calibration).deviations(calibration.tail)


def rehearsals(people, strengths, **impostors):
    rng, made = np.random.default_rng(0), []
    for person in range(people):
        found, is_mate = scores(rng, people, **impostors), np.arange(people) == person
        found.probe[person] += 2 * np.array(strengths or 0)
        made.append(Rehearsal(str(person), found, is_mate & bool(strengths)))
    return made


@pytest.mark.parametrize("people", [1, 2, 3, 8, 40])
def test_impostors_are_no_luckier_than_promised_from_a_gallery_of_one_up(people):
    rng = np.random.default_rng(people)
    found = np.concatenate([deviations(scores(rng, people)) for _ in range(4000 // people)])
    assert 0.6 < found.std() < 1.03
    assert np.mean(found > 2.326) < 0.012


def test_a_camera_on_which_everyone_looks_alike_makes_no_impostor_lucky():
    rng = np.random.default_rng(0)
    found = np.concatenate([deviations(scores(rng, 20, level=6, spread=2)) for _ in range(200)])
    assert np.mean(found > 2.326) < 0.012


def test_a_reference_that_is_like_everyone_gains_nothing_by_it():
    found = scores(np.random.default_rng(0), 30)
    found.probe[7] += 10
    as_a_mate = deviations(found)[7]
    found.cohort[:, 7] += 10
    assert deviations(found)[7] < 2 < 3.5 < as_a_mate


def test_a_stranger_gains_little_by_sharing_what_makes_a_reference_unlike_the_cohort():
    found = scores(np.random.default_rng(0), 30)
    found.cohort[:, 7] -= 7
    found.probe[7] = np.median(found.probe)
    assert deviations(found)[7] < 2


def test_two_strangers_from_another_camera_than_everyone_elses_are_not_taken_for_one():
    found = scores(np.random.default_rng(0), 30)
    found.cohort[:, 7] -= 6
    found.probe[np.arange(30) != 7] -= 6
    found.probe[7] = 5
    assert deviations(found)[7] < 1.5


def test_someone_who_is_enrolled_twice_stands_out_both_times():
    found = scores(np.random.default_rng(0), 5)
    found.probe[:2] += 50
    assert deviations(found)[:2].min() > 4


@pytest.mark.parametrize("calibration", [PLAIN, PALMS, refitting.UNFITTED])
def test_a_ratio_rises_with_the_deviation_and_averages_one_over_impostors(calibration):
    grid = np.arange(-8, 20, 0.01)
    ratios = calibration.log_ratios(grid)
    assert np.diff(ratios).min() > 0
    assert np.trapezoid(np.exp(ratios - grid**2 / 2), grid) / np.sqrt(2 * np.pi) == pytest.approx(1, abs=1e-3)


def test_a_perfect_outline_with_a_strangers_lines_is_evidence_for_nobody():
    """Even with the most weight that a study could give it, and with everyone else's quite unlike."""
    lines, outline = PALMS.cues[:2], PALMS.cues[2]
    heaviest = PALMS.model_copy(
        update={"cues": (*lines, outline.model_copy(update={"weight": outline.highest_weight}))}
    )
    for people in (1, 30):
        probe = np.tile([lines[0].mean, lines[1].mean, -3], (people, 1))
        probe[0, 2] = 3
        found = deviations(CohortScores(probe, np.empty((0, people, 3)), np.ones(people, bool)), heaviest)
        assert heaviest.log_ratios(found)[0] < np.log(people / 0.5)


def test_a_study_learns_which_cue_tells_its_people_apart():
    tried = rehearsals(40, (5, 0))
    refitted = refitting.refit(PLAIN, tried)
    one, other = refitted.calibration.cues
    assert one.weight > 3 * other.weight
    unfitted, fitted = refitted.costs
    assert fitted < 0.7 * unfitted


def test_only_many_people_who_came_back_can_lower_the_threshold():
    cautious = PLAIN.model_copy(update={"tail": 8})
    assert refitting.refit(cautious, rehearsals(40, (3, 3))).calibration.tail > 8
    assert refitting.refit(cautious, rehearsals(20, (3, 3))).calibration.tail == 8
    assert refitting.refit(cautious, rehearsals(40, None)).calibration == cautious


def test_look_alikes_raise_the_threshold_even_without_repeat_visits():
    fitted = refitting.refit(PLAIN, rehearsals(40, None, tail=3)).calibration
    assert fitted.tail <= 8
    assert refitting.stricter_by(PLAIN, [fitted]) > 3
    assert refitting.stricter_by(fitted, [PLAIN]) == 0


def test_cllr_is_one_bit_for_no_evidence_and_more_for_misleading_evidence():
    assert refitting.cllr(np.zeros(3), np.zeros(5)) == pytest.approx(1)
    assert refitting.cllr(np.full(3, 20.0), np.full(5, -20.0)) == pytest.approx(0, abs=1e-6)
    assert refitting.cllr(np.full(3, -2.0), np.full(5, 2.0)) > 3
