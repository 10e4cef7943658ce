"""The impostor scores on which a threshold for photos is calibrated."""

from dataclasses import replace
from statistics import mode
from typing import Any

import numpy as np

from thermogui.core.errors import ThermoguiError
from thermogui.face.cross_spectral import CrossSpectralMatcher
from thermogui.face.sample import by_modality
from thermogui.recognition.calibration import Enrolled, Impostors
from thermogui.recognition.matcher import Matcher, Template, Training

_FOLDS, _MAX_PROBES_EACH = 4, 6


class PhotoCalibrator:
    """Scores thermal faces against other people's photos, by a model that has not seen the former."""

    min_people = 20

    def eligible(self, enrolled: Enrolled) -> list[str]:
        return sorted(code for code, templates in _by_person(enrolled).items() if all(by_modality(templates)))

    def impostors(
        self, matcher: Matcher[Any], enrolled: Enrolled, probing: set[str], training: Training
    ) -> Impostors:
        """Score those `probing`. A network never saw them; other matchers are refitted without each fold."""
        people = _by_person(enrolled)
        photos, frames = ({code: by_modality(own)[side] for code, own in people.items()} for side in (0, 1))
        camera = mode([str(one["camera"]) for code in probing for one in frames[code]] or [""])
        probes = {code: [one for one in frames[code] if one["camera"] == camera] for code in sorted(probing)}
        codes = [code for code in probes if probes[code]]
        if len(codes) < self.min_people:
            raise ThermoguiError(
                f"That needs {self.min_people} people with a photo and a thermal face from one camera"
                f"{', beside as many to train on' if matcher.is_network else ''}. There are {len(codes)}."
            )
        # As at the desk, where the default method seeks only those with no thermal face among the photos.
        is_default = isinstance(matcher, CrossSpectralMatcher)
        scores, folds = [], 1 if matcher.is_network else _FOLDS
        for fold in training.job.each("Calibrating", [codes[start::folds] for start in range(folds)]):
            if not matcher.is_network:
                classes = [own for code, own in people.items() if code not in fold]
                matcher = matcher.with_model(matcher.fit(replace(training, classes=classes)))
            sought = [code for code in people if code in fold or not (frames[code] and is_default)]
            known = [code for code in sought if photos[code]]
            references = [(code, one) for code in known for one in matcher.references(photos[code])]
            for code in fold:
                others = [one for owner, one in references if owner != code]
                scores.append(matcher.scores(probes[code][:_MAX_PROBES_EACH], others).ravel())
        return Impostors(np.concatenate(scores), len(codes), camera)


def _by_person(enrolled: Enrolled) -> dict[str, list[Template]]:
    return {code: [template for _, template in own] for (code, _), own in enrolled.items()}
