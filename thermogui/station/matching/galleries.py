"""One method's gallery in one study, with its model and its threshold."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.recognition.calibration import ScoreCalibration, Threshold
from thermogui.recognition.decision import Decision, SearchQuery
from thermogui.recognition.gallery import Gallery
from thermogui.recognition.matcher import Matcher, Template, Training
from thermogui.station.matching.methods import matcher_for, model_name
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Stored
from thermogui.study.folder import Study
from thermogui.study.models import ModelMetadata, digest_of, load_model, model_path
from thermogui.study.photos import StoredPhoto
from thermogui.study.records import read_json

CALIBRATION_SUFFIX = ".threshold.json"
THERMAL, PHOTOS = "thermal", "photos"
"""The names of the galleries."""


@dataclass(frozen=True)
class MethodGallery:
    """The bursts or the photos that one method searches."""

    method: str
    gallery: Gallery
    searches_photos: bool = False
    trained: ModelMetadata | None = None
    calibration: ScoreCalibration | None = None
    raised_by: float = 0.0

    @property
    def matcher(self) -> Matcher[Any]:
        return self.gallery.matcher

    def threshold(self, camera: str | None) -> Threshold:
        """Return a camera's threshold. A calibration holds for its own camera alone; None takes any."""
        site = self.calibration if self.calibration and camera in (None, self.calibration.camera) else None
        return Threshold(self.matcher, site, self.raised_by)

    def add(self, stored: Stored, template: Template) -> None:
        is_searched = isinstance(stored, StoredPhoto) == self.searches_photos
        # Without a model of its own, a search among photos learns from the thermal faces too.
        if is_searched or (self.searches_photos and not self.trained):
            self.gallery.add(stored.subject, stored.side, stored.key, template, is_searched=is_searched)

    def ask(self, probe: Template, camera: str, query: SearchQuery) -> Decision:
        decision = self.gallery.search(probe, self.threshold(camera), query)
        return replace(decision, gallery=PHOTOS if self.searches_photos else THERMAL)


def make_galleries(study: Study, trait: Trait, method: str) -> list[MethodGallery]:
    """Make a trait's empty galleries. `method` searches the last of them."""
    matcher = matcher_for(trait, method)
    name = model_name(trait, method)
    path = model_path(study.root, name)
    stored = load_model(path) if path.exists() else None
    stored = stored if stored and stored.facts.version == matcher.version else None
    if not stored and matcher.is_network and path.name in study.manifest.recognition.missing:
        raise ThermoguiError(
            f"The model of {method} was deleted with the data of someone it was trained on. Train it again."
        )
    model = stored.arrays if stored else matcher.fit(Training([]))
    calibration = None
    with suppress(OSError, ThermoguiError):  # without it the default holds, as far as it was ever raised
        found = read_json(model_path(study.root, name, CALIBRATION_SUFFIX), ScoreCalibration)
        calibration = found if found.model == model_tag(matcher.version, digest_of(model)) else None
    pipeline, raised_by = TRAITS[trait], study.manifest.recognition.raised_by.get(name, 0.0)
    gallery = Gallery(matcher.with_model(model), adapts=pipeline.adapts and not stored)
    metadata = stored.facts if stored else None
    chosen = MethodGallery(method, gallery, pipeline.takes_photos, metadata, calibration, raised_by)
    if not pipeline.takes_photos:
        return [chosen]
    return [MethodGallery(THERMAL, Gallery(pipeline.burst_matcher, adapts=pipeline.adapts)), chosen]


def model_tag(version: int, digest: str) -> str:
    return f"v{version} {digest}"
