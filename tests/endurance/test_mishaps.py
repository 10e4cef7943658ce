import sys
from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest

from tests.endurance.kills import KINDS, survive
from tests.station.desk.attempts import step_up
from tests.support import hand, study_of_two
from thermogui.core import frames
from thermogui.core.errors import ThermoguiError
from thermogui.files import session_file
from thermogui.files.session_file import CaptureConditions, describe
from thermogui.station.app.startup import resolve_setup
from thermogui.station.app.station import Station
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.visit_status import Phase

BRISK = Acquisition(frames=2, fps=15)


@pytest.fixture
def study(tmp_path):
    return study_of_two(tmp_path / "study", bursts=2, acquisition=Acquisition(1))


def test_nothing_acknowledged_is_lost_to_a_kill(tmp_path):
    assert survive(tmp_path, len(KINDS)).keys() & KINDS


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_that_jumps_within_a_visit_neither_stalls_it_nor_loses_a_burst(study, monkeypatch, days):
    with closing(Station(resolve_setup(study.root, None, BRISK))) as station:
        visit = station.visits.begin(Intake("C3", "signed"), CaptureConditions()).result()
        visit.set_hands_free(False)
        for jump in (0, days):
            true_now = frames.now
            for module in [m for name, m in sys.modules.items() if name.startswith("thermogui")]:
                if jump and getattr(module, "now", None) is true_now:
                    monkeypatch.setattr(module, "now", lambda now=true_now: now() + timedelta(days))
            step_up(station, "C3", visit.status.step)
            assert not visit.status.must_withdraw(station.view)
            assert visit.status.phase is Phase.PRESENTING
            visit.capture().result()
        station.visits.finish().result()
        first, second = station.catalogue.people["C3"].sessions["visit1"]
    assert (first.number, second.number, first.is_enrolled, second.is_enrolled) == (1, 2, True, True)
    assert round((second.header.saved_at - first.header.saved_at) / timedelta(1)) == days


def test_a_session_file_with_bytes_changed_reads_as_it_was_or_is_refused(tmp_path):
    whole = hand()
    burst = frames.Burst.of(
        [frames.Frame(counts[:24, :32], whole.source, n, n) for n, counts in enumerate(whole.counts)]
    )
    session_file.write_burst(
        path := tmp_path / "burst.h5", 1, burst, describe(burst, CaptureConditions(), None)
    )
    sound, rng, refused = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0), 0
    heap = sound.tobytes().index(b"GCOL")
    for low, high in [(0, len(sound)), (heap, heap + 500)] * 150:
        spoilt = sound.copy()
        spoilt[rng.integers(low, high, size=2)] ^= np.uint8(1 << rng.integers(8))
        path.write_bytes(spoilt)
        try:
            assert np.array_equal(session_file.read_burst(path, 1).counts, burst.counts)
        except ThermoguiError:
            refused += 1
    assert refused > 10
