from contextlib import closing
from dataclasses import replace

from tests.support import hand, wait_until
from thermogui.cameras.feed import Feed
from thermogui.core.frames import Clip, Side
from thermogui.core.rejection import Rejection
from thermogui.simulator.scene import Trouble
from thermogui.station.devices.factory import Acquisition, choose_camera
from thermogui.station.live.analyser import LiveAnalyser
from thermogui.station.live.tracking import Tracker, analyse_frame


def follow(*frames):
    tracker = Tracker()
    timed = (replace(frame, timestamp_s=index / 6.3) for index, frame in enumerate(frames))
    return [tracker.follow(analyse_frame(frame)) for frame in timed]


def test_a_presentation_outlasts_one_bad_frame_and_ends_with_two():
    there, gone = hand().frame(0), hand(None).frame(0)
    views = follow(gone, there, gone, there, gone, gone, there)
    assert [view.presentation for view in views] == [None, 1, 1, 1, 1, None, 2]


def test_another_hand_or_another_recording_is_a_new_presentation_at_once():
    left, right = hand().frame(0), hand(side=Side.RIGHT).frame(0)
    views = follow(left, right, replace(right, clip=Clip(1, 0, 1, None)))
    assert [view.presentation for view in views] == [1, 2, 3]


def test_motion_shows_live():
    burst = hand(trouble=Trouble.MOTION)
    assert follow(burst.frame(0), burst.frame(1))[1].detection.rejection is Rejection.MOVING
    assert follow(hand().frame(0), hand().frame(1))[1].is_ready


def test_a_frame_that_cannot_be_analysed_blanks_the_picture_and_says_why(monkeypatch, worker_errors):
    worker_errors.expect(ZeroDivisionError)
    with (
        Feed(choose_camera("simulator", Acquisition(fps=20)).camera) as feed,
        closing(LiveAnalyser(feed)) as analyser,
    ):
        wait_until(lambda: analyser.view)
        with monkeypatch.context() as patch:
            patch.setattr("thermogui.palm.trait.locate_palm", lambda _: 1 / 0)
            wait_until(lambda: analyser.view is None)
            assert "could not be analysed" in analyser.problem
        wait_until(lambda: analyser.view)
