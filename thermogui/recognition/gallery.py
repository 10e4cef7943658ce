"""The enrolled templates, and the search through them."""

from collections.abc import Hashable, Sequence
from threading import Lock
from typing import Any

from thermogui.recognition.decision import Decision, Outcome, decide
from thermogui.recognition.matcher import Matcher, Template
from thermogui.recognition.threshold import Threshold

_Class = tuple[str, Hashable]


class Gallery:
    """One thread may enrol while another searches. A class is a person and which of their hands."""

    def __init__(self, matcher: Matcher[Any]) -> None:
        self.matcher = matcher
        self._templates: dict[_Class, dict[str, Template]] = {}
        self._references: dict[_Class, Sequence[Template]] = {}
        self._lock = Lock()

    def add(self, owner: _Class, key: str, template: Template) -> None:
        with self._lock:
            self._templates.setdefault(owner, {})[key] = template
            self._references.pop(owner, None)

    def remove(self, owner: _Class, key: str) -> None:
        with self._lock:
            self._templates.get(owner, {}).pop(key, None)
            self._references.pop(owner, None)

    @property
    def subjects(self) -> set[str]:
        with self._lock:
            return {subject for (subject, _), templates in self._templates.items() if templates}

    def search(self, probe: Template, threshold: Threshold) -> Decision:
        with self._lock:
            for owner, templates in self._templates.items():
                if templates and owner not in self._references:
                    self._references[owner] = self.matcher.references(list(templates.values()))
            entries = [(subject, one) for (subject, _), many in self._references.items() for one in many]
        if not entries:
            return Decision(Outcome.NO_MATCH)
        owners, references = zip(*entries, strict=True)
        return decide(threshold, owners, self.matcher.scores([probe], references)[0])
