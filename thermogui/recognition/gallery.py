"""The enrolled templates, and the search through them."""

from collections.abc import Hashable, Iterable
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from thermogui.recognition.calibration import Threshold
from thermogui.recognition.decision import Decision, Outcome, SearchQuery, decide
from thermogui.recognition.exhaustive import Exhaustive
from thermogui.recognition.matcher import Index, Indexed, Matcher, Rows, Template

_COHORT_SIZE = 64


class Gallery:
    """The enrolled templates of one matcher. One thread may enrol while another searches."""

    def __init__(self, matcher: Matcher[Any], *, adapts: bool = False) -> None:
        self._matcher = matcher
        index = matcher.index() if isinstance(matcher, Indexed) else Exhaustive(matcher, adapts=adapts)
        self._index: Index = index
        self._rows: dict[str, dict[str, int]] = {}
        self._entries: list[tuple[str, str]] = []
        self._is_searched = bytearray()
        self._lock = Lock()

    @property
    def matcher(self) -> Matcher[Any]:
        return self._index.matcher if isinstance(self._index, Exhaustive) else self._matcher

    @property
    def subjects(self) -> set[str]:
        with self._lock:
            return {subject for subject in self._rows if len(self._rows_of([subject]))}

    @property
    def is_empty(self) -> bool:
        return True not in self._is_searched

    def add(
        self, subject: str, side: Hashable, key: str, template: Template, *, is_searched: bool = True
    ) -> None:
        """Add a template. One that is not searched is there for the matcher to adapt to."""
        with self._lock:
            own = self._rows.setdefault(subject, {})
            if key not in own:
                own[key] = len(self._entries)
                self._index.put(own[key], (subject, side), template)
                self._entries.append((subject, key))
                self._is_searched.append(is_searched)

    def remove(self, subject: str, key: str | None = None) -> None:
        """Remove one template, or without a key all of that person's."""
        with self._lock:
            own = self._rows.get(subject, {})
            for removed in [one for one in own if key in (None, one)]:
                row = own.pop(removed)
                self._index.drop(row)
                self._entries[row], self._is_searched[row] = ("", ""), False

    def prepare(self) -> None:
        """Do now what the next search would otherwise have to."""
        with self._lock:
            if isinstance(self._index, Exhaustive) and not self.is_empty:
                self._index.prepare(np.flatnonzero(np.array(self._is_searched)))

    def search(self, probe: Template, threshold: Threshold, query: SearchQuery) -> Decision:
        with self._lock:
            is_searched = np.array(self._is_searched, bool)
            is_searched[self._rows_of(query.without_people)] = False
            if query.without_keys:
                is_searched &= np.array([key not in query.without_keys for _, key in self._entries], bool)
            rows = np.flatnonzero(is_searched)
            claimed = self._rows_of([query.claimed or ""])
            claimed = claimed[is_searched[claimed]]
            if not len(claimed if query.claimed else rows):
                return Decision(Outcome.NO_MATCH)
            sample = rows[_cohort_sample(len(rows))]
            scored, scores = self._index.scores(probe, rows, np.union1d(sample, claimed))
            owners, keys = zip(*(self._entries[row] for row in scored.tolist()), strict=True)
        in_cohort = np.isin(scored, sample, kind="table") if len(scored) < len(rows) else None
        searched = len(claimed) or len(rows)
        return decide(threshold, owners, scores, searched, query, keys=keys, in_cohort=in_cohort)

    def _rows_of(self, subjects: Iterable[str]) -> Rows:
        rows = (row for subject in subjects for row in self._rows.get(subject, {}).values())
        return np.array([row for row in rows if self._is_searched[row]], np.intp)


@lru_cache(maxsize=4)
def _cohort_sample(count: int) -> Rows:
    return np.random.default_rng(0).choice(count, min(count, _COHORT_SIZE), replace=False)
