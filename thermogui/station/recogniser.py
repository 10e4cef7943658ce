"""A study's enrolled hands, ready to be searched."""

from collections.abc import Callable

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Burst
from thermogui.core.rejection import Rejection
from thermogui.palm.sample import PalmSample, sample_palm
from thermogui.recognition.decision import Decision, Outcome
from thermogui.recognition.gallery import Gallery
from thermogui.station.catalogue import read_catalogue
from thermogui.station.methods import DEFAULT_METHOD, PALM_METHODS
from thermogui.station.polarised import as_thermal
from thermogui.study.cache import TemplateCache
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst


class Recogniser:
    def __init__(self, study: Study, method: str = DEFAULT_METHOD) -> None:
        self._study = study
        self._matcher = PALM_METHODS[method]()
        self._cache = TemplateCache(study, self._matcher.name, self._matcher.version)
        self.gallery = Gallery(self._matcher)

    def load(self, should_stop: Callable[[], bool] = bool) -> list[str]:
        """Enrol what the study holds. A damaged file costs only its own bursts; returns a line for each."""
        catalogue = read_catalogue(self._study)
        problems = list(catalogue.problems)
        for stored in catalogue.bursts():
            if should_stop():
                break
            try:
                if stored.is_enrolled:
                    self._enrol_stored(stored)
            except (ThermoguiError, OSError) as error:
                problems.append(explain(error))
        return problems

    def enrol(self, stored: StoredBurst, sample: PalmSample) -> None:
        template = self._matcher.template(sample)
        self._cache.put(stored, template)
        self.gallery.add(stored.session.subject, stored.header.sha256, template)

    def withdraw(self, stored: StoredBurst) -> None:
        self.gallery.remove(stored.session.subject, stored.header.sha256)

    def identify(self, burst: Burst) -> Decision:
        sample = sample_palm(as_thermal(burst))
        if isinstance(sample, Rejection):
            return Decision(Outcome.REJECTED, rejection=sample)
        return self.gallery.search(self._matcher.template(sample))

    def _enrol_stored(self, stored: StoredBurst) -> None:
        if template := self._cache.get(stored):
            self.gallery.add(stored.session.subject, stored.header.sha256, template)
        elif isinstance(sample := sample_palm(as_thermal(stored.load())), PalmSample):
            self.enrol(stored, sample)
