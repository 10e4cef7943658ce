"""The identification desk: one decision for each presentation, for as long as the person stays."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Event, Thread

from thermogui.core.frames import Burst, Frame, Side, Trait
from thermogui.core.rejection import Rejection
from thermogui.palm.locate import Sighting
from thermogui.recognition.decision import FALSE_ALARM_RATE, Decision, Outcome, Question, combine
from thermogui.station.claims import Claims
from thermogui.station.error_log import reported
from thermogui.station.live import Rig
from thermogui.station.recogniser import Probe, Recogniser
from thermogui.station.tracking import View, find_palm
from thermogui.study.desk_log import Entry

OTHER_HAND_WITHIN_S = 20.0


@dataclass(frozen=True, eq=False)
class Verdict:
    """It lives in memory until the next one. Only `entry` is stored, unless the study keeps probes."""

    presentation: int | None
    decision: Decision
    entry: Entry
    burst: Burst
    probe: Probe | None
    made_s: float
    wants: Side | None = None
    """The hand that could settle it."""


class Desk:
    def __init__(
        self,
        rig: Rig,
        recogniser: Recogniser,
        claims: Claims,
        ready: Event,
        record: Callable[[Verdict], Future[None]],
    ) -> None:
        self.problem: str | None = None
        self.last: Verdict | None = None
        self.claims = claims
        self._rig = rig
        self._recogniser = recogniser
        self._ready = ready
        self._record = record
        self._era = 0
        self._shown: Verdict | None = None
        self._open, self._closing = Event(), Event()
        self._thread = Thread(target=self._serve, name="desk")
        self._thread.start()

    @property
    def decision(self) -> Decision | None:
        """About the person in view at this moment, and never about an earlier one."""
        verdict, view = self._shown, self._rig.watcher.view
        return verdict.decision if verdict and view and view.presentation == verdict.presentation else None

    @property
    def wanted_hand(self) -> Side | None:
        last = self._shown
        return last.wants if last and time.monotonic() - last.made_s < OTHER_HAND_WITHIN_S else None

    def set_open(self, is_open: bool) -> None:
        if is_open != self._open.is_set():
            self.start_afresh()  # someone may have been enrolled meanwhile
            (self._open.set if is_open else self._open.clear)()

    def claim(self, code: str) -> None:
        self.claims.make(code)
        self.start_afresh()

    def start_afresh(self, *, forget: bool = False) -> None:
        """Drop the answer that is shown, and any that is on its way."""
        self._era, self._shown = self._era + 1, None
        if forget:
            self.last = None

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _serve(self) -> None:
        while not self._closing.wait(0.02):
            # Half a gallery could name a look-alike whose rightful owner is not loaded yet.
            if not (self._open.wait(0.1) and self._ready.wait(0.1)):
                continue
            try:
                self._recogniser.prepare(self._rig.watcher.trait)
                if (view := self._rig.watcher.wait_for(self._needs_decision, 0.3)) and self._open.is_set():
                    self._attend(view)
            except Exception as error:  # the desk must outlive one bad burst, and say what happened
                self.problem = reported(error, unless=self.problem)

    def _needs_decision(self, view: View) -> bool:
        """A refused burst was no search, so the same person may try again."""
        decision = self.decision
        is_due = decision is None or decision.rejection not in (None, Rejection.NOT_ALIVE)
        return view.is_ready and is_due and self.claims.allows_a_try

    def _attend(self, view: View) -> None:
        era = self._era
        claimed = self.claims.code
        sightings = dict[tuple[int, float], Sighting]()

        def as_it_comes(frame: Frame) -> None:
            if view.trait is Trait.PALM and not frame.source.polarimetry:
                sightings[frame.frame_id, frame.timestamp_s] = find_palm(frame)

        burst = self._rig.feed.take_burst(self._rig.frames, as_it_comes)
        seen = [sightings[key] for key in zip(burst.frame_ids, burst.timestamps_s, strict=True) if sightings]
        probe = self._recogniser.examine(burst, view.trait, seen)
        wants = None
        if isinstance(probe, Rejection):
            decision = Decision(Outcome.REJECTED, rejection=probe)
            examined = None
        else:
            decision, wants = self._decide(probe, claimed)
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
        if era != self._era:
            return
        self.problem = None
        self._shown = verdict = Verdict(
            view.presentation, decision, entry, burst, examined, time.monotonic(), wants
        )
        if decision.rejection in (None, Rejection.NOT_ALIVE):
            self.last = verdict
            if claimed:
                self.claims.settle(claimed, has_passed=decision.subject is not None)
            self._record(verdict).add_done_callback(self._check_recorded)

    def _decide(self, probe: Probe, claimed: str | None) -> tuple[Decision, Side | None]:
        """All the searches of one person's turn share the false alarms that one search would be allowed."""
        rate = FALSE_ALARM_RATE / (self.claims.tries if claimed else 1)
        first = self._shown
        if probe.side is None:
            return self._recogniser.search(probe, Question(rate, claimed)), None
        if first and self.wanted_hand is probe.side and first.entry.claimed == claimed:
            second = self._recogniser.search(probe, Question(rate / 4, claimed))
            if second.subject or (claimed and second.candidates and second.candidates[0].subject != claimed):
                return second, None
            people = 1 if claimed else len(self._recogniser.subjects(Trait.PALM))
            threshold = self._recogniser.searches[Trait.PALM][0].threshold(probe.camera)
            return combine(first.decision, second, threshold, people, rate / 4), None
        decision = self._recogniser.search(probe, Question(rate / 2, claimed))
        is_near = decision.outcome is Outcome.UNSURE and decision.threshold is not None
        return decision, next(side for side in Side if side is not probe.side) if is_near else None

    def _check_recorded(self, recording: Future[None]) -> None:
        if error := recording.exception():
            self.problem = f"The decision could not be logged. {reported(error)}"
