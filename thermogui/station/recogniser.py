"""A study's enrolled hands, ready to be searched."""

from contextlib import suppress

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.palm.sample import PalmSample, sample_palm
from thermogui.recognition.decision import Decision, Outcome
from thermogui.recognition.gallery import Gallery
from thermogui.recognition.matcher import Training
from thermogui.recognition.threshold import SiteCalibration, Threshold
from thermogui.station.catalogue import read_catalogue
from thermogui.station.methods import DEFAULT_METHOD, palm_matcher
from thermogui.station.polarised import as_thermal
from thermogui.station.templates import TemplateMaker, Templates
from thermogui.study.folder import Study
from thermogui.study.models import digest_of, load_model, model_path
from thermogui.study.records import read_json
from thermogui.study.sessions import StoredBurst

CALIBRATION_SUFFIX = ".threshold.json"


class Recogniser:
    """It starts empty, with the default method, which is all that adding to a study needs."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.method = DEFAULT_METHOD
        self.gallery = Gallery(palm_matcher(DEFAULT_METHOD))
        self.calibration: SiteCalibration | None = None
        self._maker = TemplateMaker(study, [self.gallery.matcher])

    def load(self, method: str | None = None, job: Job | None = None) -> list[str]:
        """Enrol all that the study holds, by the study's own method unless told another.

        A damaged file costs only its own bursts. Returns a line for each.
        """
        method = method or self._study.manifest.recognition.method
        matcher, path = palm_matcher(method), model_path(self._study, method)
        stored_model = load_model(path) if path.exists() else None
        is_current = stored_model and stored_model.facts.version == matcher.version
        model = stored_model.arrays if stored_model and is_current else matcher.fit(Training([]))
        self.method, self.calibration = method, None
        self.gallery, self._maker = Gallery(matcher.using(model)), TemplateMaker(self._study, [matcher])
        with suppress(OSError, ThermoguiError):  # without it the floor holds, as far as it was ever raised
            calibration = read_json(model_path(self._study, method, CALIBRATION_SUFFIX), SiteCalibration)
            if calibration.model == model_tag(matcher.version, digest_of(model)):
                self.calibration = calibration

        catalogue = read_catalogue(self._study)
        enrolled = [stored for stored in catalogue.bursts() if stored.is_enrolled]
        for stored, templates in zip(enrolled, self._maker.each(enrolled, job or Job()), strict=True):
            if templates:
                self._add(stored, templates)
        return catalogue.problems + self._maker.problems

    def enrol(self, stored: StoredBurst, sample: PalmSample) -> None:
        self._add(stored, self._maker.of_sample(stored, sample))

    def withdraw(self, stored: StoredBurst) -> None:
        self.gallery.remove((stored.session.subject, stored.header.side), stored.header.sha256)

    def threshold(self, camera: str | None) -> Threshold:
        """A calibration holds for its own camera alone. None asks for the best that there is."""
        site = self.calibration if self.calibration and camera in (None, self.calibration.camera) else None
        return Threshold(
            self.gallery.matcher, site, self._study.manifest.recognition.raised_by.get(self.method, 0.0)
        )

    def identify(self, burst: Burst) -> Decision:
        sample = sample_palm(as_thermal(burst))
        if isinstance(sample, Rejection):
            return Decision(Outcome.REJECTED, rejection=sample)
        return self.gallery.search(self.gallery.matcher.template(sample), self.threshold(burst.source.camera))

    def _add(self, stored: StoredBurst, templates: Templates) -> None:
        template = templates[self.gallery.matcher.template_kind]
        self.gallery.add((stored.session.subject, stored.header.side), stored.header.sha256, template)


def model_tag(version: int, digest: str) -> str:
    return f"v{version} {digest}"
