from thermogui.core.frames import Trait
from thermogui.station.app.protocol_preview import preview
from thermogui.station.devices.factory import Acquisition
from thermogui.study.protocol import Protocol, read_protocol


def test_the_hand_papers_protocol_in_words():
    said = preview(read_protocol("hand-paper"), Trait.FACE, Acquisition(frames=10, fps=5))
    assert said["Each visit"] == [
        "1. Rest for 10 minutes",
        "2. Left hand: 5 bursts",
        "3. Right hand: 5 bursts",
        "The camera needs at least 20 seconds for 10 bursts.",
    ]
    assert said["3 visits"][1:] == [
        "Visit 2: from 7 minutes after visit 1",
        "Visit 3: from 14 days after visit 2",
    ]
    assert said["Consent"][1] == "Valid for 24 months from when it is first given."
    assert said["Questions"][0] == "Age: a number from 0 to 120 years  (asked once, exported)"


def test_a_protocol_without_traits_is_for_the_windows():
    protocol = Protocol(presentations=1, photos=1, acclimatisation_min=1.5, visits=2, spacing_days=[1.5])
    said = preview(protocol, Trait.FACE, Acquisition())
    assert said["Each visit"][:2] == ["1. Rest for 90 seconds", "2. Face: 1 burst"]
    assert said["2 visits"][1:] == ["Visit 2: from 36 hours after visit 1", "Each person also needs 1 photo."]
