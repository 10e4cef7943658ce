import pytest

from thermogui.core.frames import Side, Surface, Trait
from thermogui.recognition.decision import Candidate, Decision, Outcome
from thermogui.recognition.evidence import Part
from thermogui.station.desk.prompts import desk_cue, under_the_picture
from thermogui.station.desk.reasons import odds_in_words
from thermogui.station.desk.status import DeskStatus
from thermogui.station.live.prompts import Tone

RIGHT = Part(Trait.PALM, Side.RIGHT)


@pytest.mark.parametrize(
    ("wanted", "is_repeat", "surface", "words"),
    [
        (RIGHT, False, Surface.PALM, "Now show your right hand"),
        (RIGHT, True, Surface.BACK, "Show the back of your right hand again"),
        (Part(Trait.FACE), False, Surface.PALM, "Now look at the camera"),
    ],
)
def test_nobody_is_sent_away_from_whom_more_is_wanted(wanted, is_repeat, surface, words):
    status = DeskStatus(decision=Decision(Outcome.UNSURE, next=wanted), wanted=wanted, is_repeat=is_repeat)
    cue = desk_cue(status, surface)
    assert cue.headline == words
    assert "away" not in under_the_picture(cue)[0]


@pytest.mark.parametrize("outcome", [Outcome.MATCH, Outcome.UNSURE, Outcome.NO_MATCH])
def test_only_a_name_is_green(outcome):
    _, tone = under_the_picture(
        desk_cue(DeskStatus(decision=Decision(outcome, in_question=Candidate("a", 9))))
    )
    assert (tone is Tone.GOOD) == (outcome is Outcome.MATCH)


@pytest.mark.parametrize(
    ("odds", "words"),
    [
        (99.9, "99 to 1 for"),
        (3456, "3,400 to 1 for"),
        (1.2, "even"),
        (0.05, "20 to 1 against"),
        (1e9, "over a million to 1 for"),
    ],
)
def test_odds_are_said_without_false_precision(odds, words):
    assert odds_in_words(odds) == words


def test_nobody_is_asked_for_anything_while_the_galleries_load():
    status = DeskStatus(traits=(Trait.PALM,), is_loading=True)
    assert desk_cue(status).headline == "One moment, please"
