"""Templates of stored bursts: from the cache, or rebuilt from the frames."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst
from thermogui.core.jobs import Job
from thermogui.files.atomic import make_private_folder
from thermogui.palm.sample import PalmSample, sample_palm
from thermogui.recognition.matcher import Matcher, Template
from thermogui.station.polarised import as_thermal
from thermogui.study.cache import TemplateCache
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst

Templates = dict[str, Template]
"""By kind."""


class TemplateMaker:
    """Reads and checks a burst once, however many methods want it."""

    def __init__(
        self, study: Study, matchers: Sequence[Matcher[PalmSample]], *, single_frame: bool = False
    ) -> None:
        self._matchers = {matcher.template_kind: matcher for matcher in matchers}
        self._caches = {
            kind: TemplateCache(study, kind + "-single" * single_frame) for kind in self._matchers
        }
        self._single_frame = single_frame
        self.problems: list[str] = []
        """One line for each burst that could not be read."""

    def of_sample(self, stored: StoredBurst, sample: PalmSample) -> Templates:
        templates = {kind: matcher.template(sample) for kind, matcher in self._matchers.items()}
        for kind, template in templates.items():
            self._caches[kind].put(stored, template)
        return templates

    def each(self, bursts: Sequence[StoredBurst], job: Job) -> Iterator[Templates | None]:
        """In order, with two bursts in memory at a time. None for one that gives no template."""
        pool = ThreadPoolExecutor(2, "templates")
        try:
            for _, templates in zip(
                job.each("Templates", bursts), pool.map(self._of_stored, bursts), strict=True
            ):
                yield templates
        finally:
            pool.shutdown(cancel_futures=True)

    def _of_stored(self, stored: StoredBurst) -> Templates | None:
        if not stored.header.accepted:
            return None
        cached = {kind: template for kind, cache in self._caches.items() if (template := cache.get(stored))}
        if len(cached) == len(self._caches):
            return dict(cached)
        try:
            burst = stored.load()
        except (ThermoguiError, OSError) as error:
            self.problems.append(explain(error))
            return None
        if self._single_frame:  # at random, and the same every time
            burst = Burst.of([burst.frame(int(burst.digest, 16) % len(burst))])
        sample = sample_palm(as_thermal(burst))
        return self.of_sample(stored, sample) if isinstance(sample, PalmSample) else None


def checkpoint_folder(study: Study) -> Path:
    folder = study.root / "cache" / "checkpoints"
    with suppress(OSError):  # a read-only study trains without them
        make_private_folder(folder.parent)
        make_private_folder(folder)
    return folder
