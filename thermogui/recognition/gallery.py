"""The enrolled templates, and the search through them."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

from thermogui.recognition.decision import Decision, decide
from thermogui.recognition.matcher import Matcher, Template


@dataclass(frozen=True)
class _Entry:
    subject: str
    template: Template


class Gallery:
    """One thread may enrol while another searches."""

    def __init__(self, matcher: Matcher[Any]) -> None:
        self.matcher = matcher
        self._entries: dict[tuple[str, str], _Entry] = {}
        self._lock = Lock()

    def add(self, subject: str, key: str, template: Template) -> None:
        """`key` tells this template from the person's others."""
        with self._lock:
            self._entries[subject, key] = _Entry(subject, template)

    def remove(self, subject: str, key: str) -> None:
        with self._lock:
            self._entries.pop((subject, key), None)

    @property
    def subjects(self) -> set[str]:
        with self._lock:
            return {subject for subject, _ in self._entries}

    def search(self, probe: Template) -> Decision:
        with self._lock:
            entries = list(self._entries.values())
        scores = self.matcher.scores(probe, [entry.template for entry in entries])
        return decide(self.matcher, [entry.subject for entry in entries], scores)
