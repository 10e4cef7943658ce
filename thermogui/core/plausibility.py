"""What a user should know before trusting a frame's temperatures, whatever their source."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from thermogui.core.arrays import Counts, known_median
from thermogui.core.frames import Frame
from thermogui.core.planck import UNCLIPPED_K, ObjectParameters, PlanckCalibration, Radiometry
from thermogui.core.radiometry import ZERO_CELSIUS_K
from thermogui.core.words import counted

USUAL_SCENE_C = (-50.0, 60.0)
"""For the median of a frame."""
_USUAL_AIR_K = (ZERO_CELSIUS_K - 50, ZERO_CELSIUS_K + 60)
_USUAL_PARAMETERS = {
    "emissivity": (0.6, 1.0),
    "distance_m": (0.0, 500.0),
    "reflected_k": _USUAL_AIR_K,
    "air_k": _USUAL_AIR_K,
    "window_k": _USUAL_AIR_K,
    "window_transmission": (0.5, 1.0),
}
_WORTH_NAMING_K = 1.0
_THINNED_SIDE_PX = 64


def notes_on(frame: Frame) -> tuple[str, ...]:
    """Name a frame's unknown pixels, and whatever makes its temperatures implausible."""
    calibration = frame.source.calibration
    notes = [_unknown_pixels(frame)]
    if calibration:
        counts = thinned(frame.counts)
        if isinstance(calibration, PlanckCalibration):
            notes += _unusual_parameters(counts, calibration)
        if not is_usual_scene(counts, calibration) and np.isfinite(typical := median_c(counts, calibration)):
            notes.append(f"reads around {typical:,.1f} C, which is implausible for a scene with people")
    return tuple(filter(None, notes))


def is_usual_scene(counts: Counts, calibration: Radiometry) -> bool:
    return USUAL_SCENE_C[0] <= median_c(counts, calibration) <= USUAL_SCENE_C[1]


def median_c(counts: Counts, calibration: Radiometry) -> float:
    return known_median(calibration.celsius(counts))


def thinned(counts: Counts) -> Counts:
    """Return enough of a frame's pixels for a median."""
    step = max(1, min(counts.shape[-2:]) // _THINNED_SIDE_PX)
    return counts[..., ::step, ::step]


def _unknown_pixels(frame: Frame) -> str:
    is_unknown = np.isnan(frame.values())
    if not (count := np.count_nonzero(is_unknown)):
        return ""
    note = f"has {counted(int(count), 'unknown pixel')} of {is_unknown.size:,}"
    calibration = frame.source.calibration
    if not isinstance(calibration, PlanckCalibration) or calibration.clip_k == UNCLIPPED_K:
        return note
    lowest_c, highest_c = (round(limit_k - ZERO_CELSIUS_K) for limit_k in calibration.clip_k)
    is_above = frame.counts[is_unknown] > calibration.counts_for(sum(calibration.clip_k) / 2)
    where = "above" if is_above.all() else "outside" if is_above.any() else "below"
    return f"{note}, dead or {where} the file's range of {lowest_c} to {highest_c} C"


def _unusual_parameters(counts: Counts, calibration: PlanckCalibration) -> Iterator[str]:
    objects = calibration.objects
    for name, (lowest, highest) in _USUAL_PARAMETERS.items():
        if lowest <= getattr(objects, name) <= highest:
            continue
        usual = objects.changed({name: getattr(ObjectParameters(), name)})
        usual_c = median_c(counts, replace(calibration, objects=usual))
        is_same = abs(usual_c - median_c(counts, calibration)) < _WORTH_NAMING_K  # not where either is NaN
        if np.isfinite(usual_c) and not is_same:
            yield (
                f"has the unusual {objects.in_words(name)}; with {usual.in_words(name)} it would read "
                f"around {usual_c:.1f} C. Review's Object tab and the options of `convert` override it"
            )
