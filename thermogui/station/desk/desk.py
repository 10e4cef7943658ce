"""The identification desk: it takes what it sees, and shows an answer only while that person stays."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from enum import Enum, auto
from threading import Event, RLock, Thread

from thermogui.core.frames import Trait
from thermogui.core.rejection import Rejection
from thermogui.recognition.asking import TIMES_ASKED
from thermogui.recognition.query import SearchQuery
from thermogui.station.desk.claims import Claims
from thermogui.station.desk.presence import Appearance, is_same_person
from thermogui.station.desk.reading import read_burst
from thermogui.station.desk.status import Attempt, DeskStatus
from thermogui.station.desk.turn import Turn
from thermogui.station.error_log import reported
from thermogui.station.live.analyser import LiveCamera
from thermogui.station.live.tracking import AnalysedFrame, Sought
from thermogui.station.matching.probes import Probe
from thermogui.station.matching.recogniser import Recogniser

NEXT_WITHIN_S, GONE_AFTER_S = 20.0, 8.0
"""How long an open turn waits for what it asked for, and how long while nobody is in the picture."""
CONFIRM_AFTER_S = 2.0
NAME_LASTS_S = 5.0
# Someone who changes pose can seem to be the next person. So until a name is given or the place is seen
# empty, there are only so many turns, with these shares of the false alarm rate.
TURN_SHARES = (1.0, 0.05, 0.05)
_CONFIRMING_FRAMES = 3


class DeskState(Enum):
    """What the desk is doing. Only its thread enters READING or CONFIRMING; another may cancel them."""

    CLOSED = auto()
    WAITING = auto()
    READING = auto()
    """Taking a burst, and searching for it."""
    CONFIRMING = auto()
    """Taking a burst, to see whether the person who has an answer is still there."""


@dataclass(frozen=True)
class _Current:
    """The newest turn, with the attempt that last changed it."""

    turn: Turn
    attempt: Attempt
    arrival: int
    made_s: float
    nameless_before: int
    """Turns since this arrival, or since its last name."""


@dataclass(frozen=True)
class _Answer:
    """What one presentation is told, and how its owner looked when last confirmed."""

    presentation: int | None
    attempt: Attempt
    appearance: Appearance | None
    """None for a refused burst."""
    confirmed_s: float

    def has_name_older_than(self, limit_s: float) -> bool:
        return self.attempt.decision.subject is not None and time.monotonic() - self.confirmed_s > limit_s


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
        self._lock = RLock()  # over the claims and the six fields below
        self._state = DeskState.CLOSED
        self._current: _Current | None = None
        self._has_left = False  # someone else has taken the place of the current turn's person
        self._answer: _Answer | None = None
        self._last: Attempt | None = None
        self._problem: str | None = None
        self._seen_s = 0.0
        self._closing = Event()
        self._thread = Thread(target=self._serve, name="desk")
        self._thread.start()

    @property
    def status(self) -> DeskStatus:
        """Weigh the evidence now, on the caller's thread, so that no stalled worker can leave a name up."""
        view, claims = self._live.analyser.view, self.claims
        with self._lock:
            turn, answer, sought = self._open_turn, self._answer_to(view), self._live.analyser.at_desk
            wanted = turn.decision.next if turn else None
            may_begin = bool(self._share_for(view))
            status = DeskStatus(
                view,
                last=self._last,
                traits=sought.traits if sought else (),
                wanted=wanted,
                is_repeat=bool(turn and wanted and turn.probes_of(wanted)),
                problem=self._problem,
                claimed=claims.code,
                tries_left=claims.tries_left,
                needs_claim=claims.are_required and claims.code is None,
                must_step_away=not (turn or may_begin),
                allows_a_try=bool(turn) or (claims.allows_a_try and may_begin),
                is_loading=not self._ready.is_set(),
            )
            if answer is None or view is None:
                return status
            is_present = self._ready.is_set() and self._is_seen(answer, view)
            if is_present and not answer.has_name_older_than(NAME_LASTS_S):
                return replace(status, decision=answer.attempt.decision)
            return replace(status, is_in_doubt=True)

    @property
    def state(self) -> DeskState:
        return self._state

    @property
    def last(self) -> Attempt | None:
        return self._last

    def set_open(self, is_open: bool) -> None:
        with self._lock:
            if is_open == (self._state is DeskState.CLOSED):
                self._state = DeskState.WAITING if is_open else DeskState.CLOSED
                self._live.analyser.seek_at_desk(None)
                self.reset()  # someone may have been enrolled meanwhile

    def require_claims(self, are_required: bool) -> None:
        with self._lock:
            self.claims.are_required = are_required
            self.claim("")

    def claim(self, code: str) -> None:
        with self._lock:
            self.reset()
            self.claims.make(code)

    def reset(self, *, forget: bool = False) -> None:
        """End the turn, and drop the answer that is shown and any that is on its way."""
        with self._lock:
            self._resume_waiting()
            self._end_turn()
            self._current = self._answer = None
            if forget:
                self._last = None

    def close(self) -> None:
        self.set_open(False)
        self._closing.set()
        self._thread.join()

    @property
    def _open_turn(self) -> Turn | None:
        return self._current.turn if self._current and self._current.turn.is_open else None

    def _resume_waiting(self) -> None:
        with self._lock:
            if self._state is not DeskState.CLOSED:
                self._state = DeskState.WAITING

    def _is_in(self, state: DeskState) -> bool:
        # Half a gallery could name a look-alike whose rightful owner is not loaded yet.
        return self._state is state and self._ready.is_set()

    def _answer_to(self, view: AnalysedFrame | None) -> _Answer | None:
        answer = self._answer
        return answer if answer and view and view.presentation == answer.presentation else None

    def _since_arrival(self, view: AnalysedFrame | None) -> _Current | None:
        """Return the newest turn, unless the place was seen empty after it."""
        current = self._current
        return current if current and view and view.arrival == current.arrival else None

    def _nameless_turns(self, view: AnalysedFrame | None) -> int:
        current = self._since_arrival(view)
        return current.nameless_before + 1 if current and not current.turn.decision.subject else 0

    def _share_for(self, view: AnalysedFrame | None) -> float:
        """Return a new turn's share of the false alarm rate, or 0 if none may begin."""
        current = self._since_arrival(view)
        # The face behind a lowered hand is most likely the same person's, and begins no turn.
        if current and not self._has_left and view and view.part and not current.turn.probes_of(view.part):
            return 0.0
        if self.claims.are_required:
            return 1 / self.claims.tries
        turns = self._nameless_turns(view)
        return TURN_SHARES[turns] if turns < len(TURN_SHARES) else 0.0

    def _is_seen(self, answer: _Answer, view: AnalysedFrame) -> bool:
        """Return whether the person is still there. The analysis may lag, so check the newest frame too."""
        if answer.appearance is None:
            return True
        feed = self._live.feed.status
        if feed.frame is None or not feed.is_live(feed.arrived_s):
            return False
        return answer.appearance.is_in(feed.frame) and answer.appearance.is_in(view.frame)

    def _serve(self) -> None:
        while not self._closing.wait(0.02):
            if not self._is_in(DeskState.WAITING):
                continue
            try:
                self._keep_watch()
                self._recogniser.prepare()
                if view := self._live.analyser.wait_for(lambda view: view.is_ready, 0.3):
                    self._handle(view)
            except Exception as error:  # the desk must outlive one bad burst, and say what happened
                with self._lock:
                    self._problem = reported(error, unless=self._problem)
            finally:
                self._resume_waiting()

    def _keep_watch(self) -> None:
        """End a turn that its person has given up, and tell the analysis what to look for."""
        analyser, now_s = self._live.analyser, time.monotonic()
        traits = tuple(self._recogniser.traits_with_people or [analyser.trait])
        with self._lock:
            if (view := analyser.view) and view.presentation:
                self._seen_s = now_s
            if current := self._current:
                is_gone = now_s - max(self._seen_s, current.made_s) > GONE_AFTER_S
                if is_gone or now_s - current.made_s > NEXT_WITHIN_S:
                    self._end_turn()
            if self._state is not DeskState.CLOSED:
                analyser.seek_at_desk(Sought(traits, self._trait_to_follow(view)))

    def _trait_to_follow(self, view: AnalysedFrame | None) -> Trait | None:
        """Return what an open turn asks for, or else what has an answer."""
        if (turn := self._open_turn) and turn.decision.next:
            return turn.decision.next.trait
        current = self._since_arrival(view)
        return current.attempt.entry.trait if current and not self._has_left else None

    def _handle(self, view: AnalysedFrame) -> None:
        """Read a presentation that adds to a turn or begins one, and confirm one that is shown once more."""
        assert view.part
        with self._lock:
            if not self._is_in(DeskState.WAITING):
                return
            turn, answer = self._open_turn, self._answer_to(view)
            answer = answer if answer and answer.attempt.counts else None
            current = self._current if turn else self._since_arrival(view)
            known = current.turn.probes_of(view.part) if current and not self._has_left else []
            is_offered = answer is None and len(known) < TIMES_ASKED
            if turn and (view.part == turn.decision.next or is_offered):
                self._state = DeskState.READING
            elif answer and self._is_seen(answer, view) and not answer.has_name_older_than(CONFIRM_AFTER_S):
                return
            elif known:
                self._state = DeskState.CONFIRMING
            elif self.claims.allows_a_try and self._share_for(view):
                self._state = DeskState.READING
            else:
                return
            is_confirming = self._state is DeskState.CONFIRMING
            query = SearchQuery(self.claims.fpir * self._share_for(view), self.claims.code)
        if is_confirming:
            self._confirm(view, known[0])
        else:
            self._read(view, turn or Turn(query))

    def _read(self, view: AnalysedFrame, turn: Turn) -> None:
        assert view.part
        burst, probe = read_burst(self._live, self._recogniser, view, self._live.frames)
        if isinstance(probe, Rejection):
            turn = turn.refused(probe)
            self._publish(view, turn, Attempt(turn.decision, turn.entry(view.part), burst, None))
            return
        if (continued := turn.continued(probe, self._recogniser)) is None:
            with self._lock:
                if not self._is_in(DeskState.READING):
                    return
                self._see_off()
                if not (self.claims.allows_a_try and (share := self._share_for(view))):
                    return
                query = SearchQuery(self.claims.fpir * share, self.claims.code)
            continued = Turn(query).with_probe(probe, self._recogniser)
        elif not self._since_arrival(view) and (
            newcomer := continued.as_newcomer(self._recogniser, TURN_SHARES[1])
        ):
            with self._lock:
                if self._is_in(DeskState.READING):
                    self._see_off()
            continued = newcomer
        self._publish(view, continued, Attempt(continued.decision, continued.entry(probe.part), burst, probe))

    def _publish(self, view: AnalysedFrame, turn: Turn, attempt: Attempt) -> None:
        appearance = Appearance.of_sample(attempt.probe.sample) if attempt.probe else None
        with self._lock:
            if not self._is_in(DeskState.READING):
                return
            before, name = self._since_arrival(view), attempt.decision.subject
            is_repeat = bool(name and before and before.turn.decision.subject == name)
            if before and is_repeat:
                attempt = before.attempt
            self._answer = _Answer(view.presentation, attempt, appearance, time.monotonic())
            self._problem = None
            if attempt.counts:
                earlier = self._current if self._current and self._current.turn.id == turn.id else None
                nameless = earlier.nameless_before if earlier else self._nameless_turns(view)
                self._current = _Current(turn, attempt, view.arrival, time.monotonic(), nameless)
                self._has_left, self._last = False, attempt
                if not (turn.is_open or is_repeat):
                    self._log(attempt)

    def _confirm(self, view: AnalysedFrame, known: Probe) -> None:
        """Renew the answer, or see that someone else is there. Nothing is searched or counted."""
        _, probe = read_burst(self._live, self._recogniser, view, min(_CONFIRMING_FRAMES, self._live.frames))
        if isinstance(probe, Rejection) or (current := self._current) is None:
            return
        name = current.turn.decision.subject
        is_enrolled = name is None or name in self._recogniser.subjects()  # consent can end
        is_same = is_enrolled and is_same_person(known, probe, is_named=name is not None)
        appearance = Appearance.of_sample(probe.sample)
        with self._lock:
            if self._is_in(DeskState.CONFIRMING) and is_same:
                self._answer = _Answer(view.presentation, current.attempt, appearance, time.monotonic())
                self._problem = None
            elif self._is_in(DeskState.CONFIRMING):
                self._see_off()

    def _see_off(self) -> None:
        self._end_turn()
        self._answer, self._has_left = None, True

    def _end_turn(self) -> None:
        """Decide an open turn as it stands, and log it."""
        if (current := self._current) and current.turn.is_open:
            turn = current.turn.ended()
            attempt = replace(current.attempt, decision=turn.decision, entry=turn.entry(turn.probes[-1].part))
            self._current, self._last = replace(current, turn=turn, attempt=attempt), attempt
            if self._answer and self._answer.attempt is current.attempt:
                self._answer = replace(self._answer, attempt=attempt)
            self._log(attempt)

    def _log(self, attempt: Attempt) -> None:
        if claimed := attempt.entry.claimed:
            self.claims.settle(claimed, has_passed=attempt.decision.subject is not None)
        self._record(attempt).add_done_callback(self._check_recorded)

    def _check_recorded(self, recording: Future[None]) -> None:
        if error := recording.exception():
            with self._lock:
                self._problem = f"The decision could not be logged. {reported(error)}"
