"""The identification desk: one decision for each turn, shown only while that person is seen to stay."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from threading import Event, RLock, Thread

from thermogui.core.frames import Burst, Frame, Side
from thermogui.core.rejection import Rejection
from thermogui.recognition.decision import TARGET_FPIR, Decision, Outcome, SearchQuery
from thermogui.recognition.fusion import search_first_side, search_second_side
from thermogui.recognition.trait import Detection, Located
from thermogui.station.desk.claims import Claims
from thermogui.station.desk.presence import Appearance, is_same_person
from thermogui.station.error_log import reported
from thermogui.station.live.analyser import LiveCamera
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.matching.recogniser import Probe, Recogniser
from thermogui.station.samples.traits import TRAITS
from thermogui.study.desk_log import Entry

OTHER_HAND_WITHIN_S = 20.0
CONFIRM_AFTER_S = 2.0
NAME_LASTS_S = 5.0
# Someone who changes pose can seem to be the next person. So until a name is given or the place is seen
# empty, there are only so many searches, with these shares of the false alarms.
SEARCH_SHARES = (0.9, 0.05, 0.05)
_CONFIRMING_FRAMES = 3


class DeskState(Enum):
    """What the desk is doing. Only its thread enters READING or CONFIRMING; another may cancel them."""

    CLOSED = auto()
    WAITING = auto()
    READING = auto()
    """Taking a burst, and searching for it."""
    CONFIRMING = auto()
    """Taking a burst, to see whether the person who has an answer is still there."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """One burst and its decision. Only `entry` is stored, unless the study keeps probes."""

    presentation: int | None
    decision: Decision
    entry: Entry
    burst: Burst
    probe: Probe | None
    made_s: float
    wants: Side | None = None
    """The hand that could settle it."""

    @property
    def is_final(self) -> bool:
        """Return whether it counts as a try. A burst rejected for its quality was never searched for."""
        return self.decision.rejection in (None, Rejection.NOT_ALIVE)


@dataclass(frozen=True)
class DeskStatus:
    """All that the window shows of the desk, as of one moment."""

    view: AnalysedFrame | None = None
    decision: Decision | None = None
    """About the person in `view`, who is also in the camera's newest frame. Show it with no other view."""
    is_in_doubt: bool = False
    """This presentation has an answer, which is withheld until its owner is confirmed."""
    last: Attempt | None = None
    wanted_hand: Side | None = None
    problem: str | None = None
    claimed: str | None = None
    tries_left: int = 0
    needs_claim: bool = False
    must_step_away: bool = False
    """This presentation has had all its searches."""
    allows_a_try: bool = False


@dataclass(frozen=True)
class _Turn:
    """An answer, and how its owner looked when last confirmed. A refused burst has no probe or appearance."""

    attempt: Attempt
    probe: Probe | None
    """The last that was searched for."""
    appearance: Appearance | None
    confirmed_s: float


class Desk:
    """Decides on its own thread. Its methods may be called from any other, and never wait for a search."""

    def __init__(
        self,
        live: LiveCamera,
        recogniser: Recogniser,
        claims: Claims,
        ready: Event,
        record: Callable[[Attempt], Future[None]],
    ) -> None:
        """Start the desk, closed. `ready` is set while the galleries are whole. `record` must not block."""
        self.claims = claims
        self._live = live
        self._recogniser = recogniser
        self._ready = ready
        self._record = record
        self._lock = RLock()  # over the claims and the five fields below
        self._state = DeskState.CLOSED
        self._turn: _Turn | None = None
        self._earlier: tuple[Attempt, ...] = ()  # of one presentation, from its last name on
        self._last: Attempt | None = None
        self._problem: str | None = None
        self._closing = Event()
        self._thread = Thread(target=self._serve, name="desk")
        self._thread.start()

    @property
    def status(self) -> DeskStatus:
        """Weigh the evidence now, on the caller's thread, so that no stalled worker can leave a name up."""
        view, claims = self._live.analyser.view, self.claims
        with self._lock:
            turn = self._turn_of(view)
            status = DeskStatus(
                view,
                last=self._last,
                wanted_hand=self.wanted_hand,
                problem=self._problem,
                claimed=claims.code,
                tries_left=claims.tries_left,
                needs_claim=claims.are_required and claims.code is None,
                must_step_away=not self._share_for(view),
                allows_a_try=claims.allows_a_try and bool(self._share_for(view)),
            )
            if turn is None or view is None:
                return status
            is_present = self._ready.is_set() and self._is_seen(turn, view)
            if is_present and not _has_name_older_than(turn, NAME_LASTS_S):
                return replace(status, decision=turn.attempt.decision)
            return replace(status, is_in_doubt=True)

    @property
    def state(self) -> DeskState:
        return self._state

    @property
    def last(self) -> Attempt | None:
        return self._last

    @property
    def wanted_hand(self) -> Side | None:
        turn = self._turn
        if turn and time.monotonic() - turn.attempt.made_s < OTHER_HAND_WITHIN_S:
            return turn.attempt.wants
        return None

    def set_open(self, is_open: bool) -> None:
        with self._lock:
            if is_open == (self._state is DeskState.CLOSED):
                self._state = DeskState.WAITING if is_open else DeskState.CLOSED
                self.reset()  # someone may have been enrolled meanwhile

    def require_claims(self, are_required: bool) -> None:
        with self._lock:
            self.claims.are_required = are_required
            self.claim("")

    def claim(self, code: str) -> None:
        with self._lock:
            self.claims.make(code)
            self.reset()

    def reset(self, *, forget: bool = False) -> None:
        """Drop the answer that is shown, and any that is on its way."""
        with self._lock:
            self._resume_waiting()
            self._turn, self._earlier = None, ()
            if forget:
                self._last = None

    def close(self) -> None:
        self.set_open(False)
        self._closing.set()
        self._thread.join()

    def _resume_waiting(self) -> None:
        with self._lock:
            if self._state is not DeskState.CLOSED:
                self._state = DeskState.WAITING

    def _is_in(self, state: DeskState) -> bool:
        # Half a gallery could name a look-alike whose rightful owner is not loaded yet.
        return self._state is state and self._ready.is_set()

    def _turn_of(self, view: AnalysedFrame | None) -> _Turn | None:
        turn = self._turn
        return turn if turn and view and view.presentation == turn.attempt.presentation else None

    def _earlier_in(self, presentation: int | None) -> tuple[Attempt, ...]:
        return tuple(attempt for attempt in self._earlier if attempt.presentation == presentation)

    def _share_for(self, view: AnalysedFrame | None) -> float:
        """Return the next search's share of the false alarms, or 0 if there may be none."""
        if self.claims.are_required:
            return 1 / self.claims.tries
        earlier = self._earlier_in(view.presentation if view else None)
        searches = sum(attempt.decision.subject is None for attempt in earlier)
        return SEARCH_SHARES[searches] if searches < len(SEARCH_SHARES) else 0.0

    def _is_seen(self, turn: _Turn, view: AnalysedFrame) -> bool:
        """Return whether the person is still there. The analysis may lag, so check the newest frame too."""
        if turn.appearance is None:
            return True
        feed = self._live.feed.status
        if feed.frame is None or not feed.is_live(feed.arrived_s):
            return False
        return turn.appearance.is_in(feed.frame) and turn.appearance.is_in(view.frame)

    def _serve(self) -> None:
        while not self._closing.wait(0.02):
            if not self._is_in(DeskState.WAITING):
                continue
            try:
                self._recogniser.prepare(self._live.analyser.trait)
                if view := self._live.analyser.wait_for(lambda view: view.is_ready, 0.3):
                    self._handle(view)
            except Exception as error:  # the desk must outlive one bad burst, and say what happened
                with self._lock:
                    self._problem = reported(error, unless=self._problem)
            finally:
                self._resume_waiting()

    def _handle(self, view: AnalysedFrame) -> None:
        with self._lock:
            if not self._is_in(DeskState.WAITING):
                return
            turn, claimed, share = self._turn_of(view), self.claims.code, self._share_for(view)
            if turn and turn.attempt.is_final:
                if self._is_seen(turn, view) and not _has_name_older_than(turn, CONFIRM_AFTER_S):
                    return
                self._state = DeskState.CONFIRMING
            elif self.claims.allows_a_try and share:
                self._state, turn = DeskState.READING, None
            else:
                return
        if turn:
            self._confirm(turn, view)
        else:
            self._publish(self._read(view, claimed, share * TARGET_FPIR))

    def _examine(self, view: AnalysedFrame, frames: int) -> tuple[Burst, Probe | Rejection]:
        pipeline = TRAITS[view.trait]
        detections: dict[tuple[int, float], Detection[Located]] = {}

        def locate(frame: Frame) -> None:
            if pipeline.is_quick and not frame.source.polarimetry:
                detections[frame.frame_id, frame.timestamp_s] = pipeline.locate(frame)

        burst = self._live.feed.take_burst(frames, locate)
        keys = zip(burst.frame_ids, burst.timestamps_s, strict=True)
        seen = [detections[key] for key in keys] if detections else []
        probe = self._recogniser.examine(burst, view.trait, seen)
        if isinstance(probe, Probe) and not _shows_one_person(view, burst):
            return burst, pipeline.advice.moving
        return burst, probe

    def _read(self, view: AnalysedFrame, claimed: str | None, fpir: float) -> Attempt:
        burst, probe = self._examine(view, self._live.frames)
        wants = None
        if isinstance(probe, Rejection):
            decision = Decision(Outcome.REJECTED, rejection=probe)
            examined = None
        else:
            decision, wants = self._decide(probe, claimed, fpir)
            examined = probe
        entry = Entry(
            event="verification" if claimed else "identification",
            trait=view.trait,
            side=examined.side if examined else None,
            outcome=decision.outcome,
            subject=decision.subject,
            claimed=claimed,
            candidates=[(candidate.subject, round(candidate.score, 3)) for candidate in decision.candidates],
            threshold=decision.threshold and round(decision.threshold, 3),
            reason=decision.rejection or ("both hands" if decision.is_combined else ""),
        )
        return Attempt(view.presentation, decision, entry, burst, examined, time.monotonic(), wants)

    def _publish(self, attempt: Attempt) -> None:
        appearance = Appearance.of_sample(attempt.probe.sample) if attempt.probe else None
        with self._lock:
            if not self._is_in(DeskState.READING):
                return
            earlier, name = self._earlier_in(attempt.presentation), attempt.decision.subject
            is_repeat = name and earlier and earlier[-1].decision.subject == name
            shown = earlier[-1] if is_repeat else attempt
            self._turn = _Turn(shown, attempt.probe, appearance, time.monotonic())
            self._problem = None
            if attempt.is_final and not is_repeat:
                self._earlier = (attempt,) if name else (*earlier, attempt)
                self._last = attempt
                if claimed := attempt.entry.claimed:
                    self.claims.settle(claimed, has_passed=name is not None)
                self._record(attempt).add_done_callback(self._check_recorded)

    def _confirm(self, turn: _Turn, view: AnalysedFrame) -> None:
        """Renew the turn, or end it if someone else is there. Nothing is searched, logged or counted."""
        first, name = turn.probe, turn.attempt.decision.subject
        assert first
        _, probe = self._examine(view, min(_CONFIRMING_FRAMES, self._live.frames))
        if isinstance(probe, Rejection):
            return
        is_enrolled = name is None or name in self._recogniser.subjects(first.trait)  # consent can end
        renewed = None
        if is_enrolled and is_same_person(first, probe, is_named=name is not None):
            renewed = _Turn(turn.attempt, first, Appearance.of_sample(probe.sample), time.monotonic())
        with self._lock:
            if self._is_in(DeskState.CONFIRMING):
                self._turn, self._problem = renewed, None

    def _decide(self, probe: Probe, claimed: str | None, fpir: float) -> tuple[Decision, Side | None]:
        """Search, within the false alarms that all the searches of one person's turn have to share."""
        search, query = partial(self._recogniser.search, probe), SearchQuery(fpir, claimed)
        if probe.side is None:
            return search(query), None
        turn = self._turn
        if not (turn and self.wanted_hand is probe.side and turn.attempt.entry.claimed == claimed):
            return search_first_side(search, query, probe.side)
        threshold = self._recogniser.searches[probe.trait][0].threshold(probe.camera)
        people = len(self._recogniser.subjects(probe.trait))
        return search_second_side(search, query, turn.attempt.decision, threshold, people), None

    def _check_recorded(self, recording: Future[None]) -> None:
        if error := recording.exception():
            with self._lock:
                self._problem = f"The decision could not be logged. {reported(error)}"


def _has_name_older_than(turn: _Turn, limit_s: float) -> bool:
    return turn.attempt.decision.subject is not None and time.monotonic() - turn.confirmed_s > limit_s


def _shows_one_person(view: AnalysedFrame, burst: Burst) -> bool:
    """Return whether the burst begins and ends with the hand or face that it was taken for."""
    assert view.found
    appearance = Appearance(view.trait, view.frame.counts.astype("float32"), view.found)
    return all(appearance.is_in(burst.frame(index)) for index in (0, len(burst) - 1))
