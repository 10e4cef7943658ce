"""One method's gallery in one study, with its model and its calibration."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import Trait
from thermogui.recognition.calibration import Calibration, SiteCalibration
from thermogui.recognition.evidence import Evidence, Part, findings_of, ranked_only
from thermogui.recognition.gallery import Comparison, Gallery
from thermogui.recognition.matcher import Calibrated, Matcher, Model, Reference, Template, Training
from thermogui.recognition.query import SearchQuery
from thermogui.recognition.trait import DEFAULT_METHOD
from thermogui.station.matching.methods import (
    THERMAL,
    Method,
    label_of,
    matcher_for,
    model_name,
    remembers_people,
    seeks_photos,
)
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Stored
from thermogui.study.folder import Study
from thermogui.study.models import ModelMetadata, digest_of, load_calibration, load_model, model_path
from thermogui.study.photos import StoredPhoto

CALIBRATION_SUFFIX = ".threshold.json"


@dataclass(frozen=True)
class MethodGallery:
    """The bursts or the photos that one method searches."""

    method: str
    gallery: Gallery
    trained: ModelMetadata | None = None
    site: SiteCalibration | None = None
    stricter_by: float = 0.0
    """How far the study's last calibration lay above the built-in one."""
    problem: str | None = None
    """Why the study's calibration could not be read."""

    @property
    def matcher(self) -> Matcher[Any]:
        return self.gallery.matcher

    def site_for(self, camera: str | None) -> SiteCalibration | None:
        """Return the study's calibration, which holds for its own camera alone. None takes any."""
        return self.site if self.site and camera in (None, self.site.camera) else None

    def calibration(self, camera: str | None) -> Calibration | None:
        if site := self.site_for(camera):
            return site.fitted
        return self.matcher.calibration if isinstance(self.matcher, Calibrated) else None

    def basis(self, camera: str | None) -> str:
        if site := self.site_for(camera):
            return site.in_words
        if self.calibration(camera) is None:
            return "Not calibrated for this camera, so nobody is named."
        return "The built-in calibration" + (
            ", made stricter by an earlier one." if self.stricter_by else "."
        )

    def add(self, stored: Stored, template: Template) -> None:
        if self.gallery.of_photos or not isinstance(stored, StoredPhoto):
            self.gallery.add(reference_of(stored, template), template)

    def weigh(
        self, comparison: Comparison, part: Part, camera: str, query: SearchQuery, elsewhere: Collection[str]
    ) -> Evidence:
        """Turn a comparison into evidence about everyone but those who are sought `elsewhere`."""
        basis = self.basis(camera)
        if (calibration := self.calibration(camera)) is None:
            groups = self.gallery.groups(comparison, np.ones(1), query, elsewhere, with_cohort=False)
            return Evidence(part, ranked_only(groups), is_calibrated=False, basis=basis)
        findings = findings_of(self.gallery, comparison, calibration, query, elsewhere)
        caution = 0.0 if self.site_for(camera) else self.stricter_by
        return Evidence(part, findings, caution=caution, basis=basis)


def reference_of(stored: Stored, template: Template) -> Reference:
    # A face's template says also whether it was taken through a polariser, which counts as another camera.
    camera, size = str(template.get("camera", stored.camera)), str(template.get("frame_size", ""))
    return Reference(stored.subject, stored.key, stored.side, camera, isinstance(stored, StoredPhoto), size)


def make_galleries(
    study: Study, trait: Trait, method: Method, *, is_trained: bool = True
) -> list[MethodGallery]:
    """Make a trait's empty galleries. `method` searches the last, with its stored model if `is_trained`."""
    pipeline, matcher = TRAITS[trait], matcher_for(trait, method)
    path = model_path(study.root, model_name(trait, method))
    is_stored = is_trained and not always_adapts(trait, method) and path.exists()
    stored = load_model(path) if is_stored else None
    if stored and stored.facts.version != matcher.version:
        if matcher.is_network:
            raise ThermoguiError(
                f"The model of {method} is from another release of thermogui. Train it again."
            )
        stored = None
    if not stored and matcher.is_network and path.name in study.manifest.recognition.missing:
        raise ThermoguiError(
            f"The model of {method} was deleted with the data of someone it was trained on. Train it again."
        )
    model = stored.arrays if stored else matcher.fit(Training([]))
    of_photos = seeks_photos(trait, method)
    adapts = not stored and (of_photos or remembers_people(matcher))
    gallery = Gallery(matcher.with_model(model), of_photos=of_photos, adapts=adapts)
    chosen = _calibrated(study, trait, method, gallery, model, stored.facts if stored else None)
    if not pipeline.takes_photos:
        return [chosen]
    if not of_photos:  # those who have only a photo are still sought
        return [make_galleries(study, trait, DEFAULT_METHOD)[-1], chosen]
    return [_calibrated(study, trait, THERMAL, Gallery(pipeline.burst_matcher), {}, None), chosen]


def always_adapts(trait: Trait, method: Method) -> bool:
    """Return whether a method keeps no model, and is fitted anew on whoever is enrolled."""
    return TRAITS[trait].takes_photos and method == DEFAULT_METHOD


def model_tag(matcher: Matcher[Any], model: Model) -> str:
    return f"v{matcher.version} {digest_of(model)}"


def _calibrated(
    study: Study, trait: Trait, method: Method, gallery: Gallery, model: Model, trained: ModelMetadata | None
) -> MethodGallery:
    name = model_name(trait, method)
    path = model_path(study.root, name, CALIBRATION_SUFFIX)
    # Without the study's calibration the built-in one holds, made as strict as that was.
    without = MethodGallery(
        label_of(trait, method), gallery, trained, None, study.manifest.recognition.stricter_by.get(name, 0.0)
    )
    try:
        fields = load_calibration(path) if path.exists() else None
    except (OSError, ThermoguiError) as error:
        return replace(without, problem=f"{explain(error)} {without.basis(None)}")
    if fields and fields["model"] == model_tag(gallery.matcher, model):
        return replace(without, site=SiteCalibration.model_validate(fields))
    return without
