from dataclasses import replace
from functools import cache

import h5py
import numpy as np
import pytest

from tests.polarimetry.test_arithmetic import angle_between
from tests.support import celsius, hand
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Origin, Trait
from thermogui.core.polarisation import Layout, Polarimetry
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import CaptureConditions
from thermogui.polarimetry.calibration import calibrate
from thermogui.recognition.reduction import as_thermal, reduce_frame
from thermogui.simulator.filters import MOSAIC_DEG, SWEEP_DEG
from thermogui.simulator.perfusion import Visit
from thermogui.simulator.polarimeter import render_polarised, simulated_blackbodies
from thermogui.simulator.scene import Presentation, Trouble
from thermogui.simulator.targets import SPHERE_RADIUS_PX, Blackbody, Sphere
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.live import tracking
from thermogui.station.live.tracking import Sought, analyse_for_any
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.stokes import stokes_display
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study

SWEEP, MOSAIC = Polarimetry(Layout.SWEEP, SWEEP_DEG), Polarimetry(Layout.MOSAIC, MOSAIC_DEG)
both_rigs = pytest.mark.parametrize("rig", [SWEEP, MOSAIC], ids=["sweep", "mosaic"])
Y, X = np.indices((480, 640))


@cache
def calibrated(rig):
    return replace(rig, blackbodies=simulated_blackbodies(rig))


def analysed(frame, with_stokes=False):
    return analyse_for_any(frame, Sought((Trait.PALM,)), with_stokes=with_stokes, near=lambda _: None)


def mean_stokes(presentation, rig, frames=10, **options):
    burst = render_polarised(presentation, rig, frames, **options)
    each = [reduce_frame(burst.frame(index)) for index in range(frames)]
    assert not any(reduced.has_moved for reduced in each)
    return np.mean([(r.stokes.s0, r.stokes.s1, r.stokes.s2) for r in each], axis=0)


def block_dolp(rig):
    s0, s1, s2 = mean_stokes(Presentation(Blackbody(31)), rig).reshape(3, 30, 16, 40, 16).mean(axis=(2, 4))
    return np.hypot(s1, s2) / s0


@both_rigs
def test_calibration_takes_the_rigs_own_polarisation_out_of_a_blackbody(rig):
    assert block_dolp(calibrated(rig)).max() < 0.0005
    assert block_dolp(rig).min() > 0.01


@both_rigs
def test_the_sphere_has_the_dolp_of_water_and_a_radial_aolp(rig):
    s0, s1, s2 = mean_stokes(Presentation(Sphere()), calibrated(rig), frames=4)
    azimuth, slant = np.arctan2(240 - Y, X - 320), np.hypot(X - 320, Y - 240) / SPHERE_RADIUS_PX
    radial = (s1 * np.cos(2 * azimuth) + s2 * np.sin(2 * azimuth)) / s0
    for angle_deg, percent in ((30, 0.09), (45, 0.25), (60, 0.59), (70, 0.98)):
        ring = np.abs(slant - np.sin(np.radians(angle_deg))) < 0.005
        assert 100 * radial[ring].mean() == pytest.approx(percent, rel=0.04, abs=0.006)
    ring = (slant > 0.88) & (slant < 0.94)
    assert np.median(angle_between(np.arctan2(s2, s1) / 2, azimuth)[ring]) < np.radians(4)


@both_rigs
def test_degrees_are_shown_only_after_a_calibration(rig):
    def thermal(polarimetry):
        return as_thermal(render_polarised(Presentation(Blackbody(31)), polarimetry, 1))

    assert thermal(rig).source.calibration is None
    assert np.median(celsius(thermal(calibrated(rig)))) == pytest.approx(31, abs=0.02)


def test_calibration_finds_dead_pixels_and_refuses_bad_blackbodies():
    cold, hot, sphere = (
        render_polarised(Presentation(target), SWEEP, 3)
        for target in (Blackbody(20), Blackbody(40), Sphere())
    )
    hot.counts[:, :, 100, 200] = cold.counts[:, :, 100, 200]
    blackbodies = calibrate(cold, 20, hot, 40)
    assert np.argwhere(blackbodies.bad.any(axis=0)).tolist() == [[100, 200]]
    assert not reduce_frame(
        render_polarised(Presentation(None), replace(SWEEP, blackbodies=blackbodies), 1).frame(0)
    ).stokes.valid[100, 200]
    for arguments, cause in (
        ((hot, 20, cold, 40), "swapped"),
        ((cold, 20, cold, 40), "the same"),
        ((cold, 20, hot, 22), "at least 5 K"),
        ((cold, 20, sphere, 34), "fill the whole view"),
        ((cold, 20, render_polarised(Presentation(Blackbody(40)), MOSAIC, 1), 40), "different"),
        ((hand(), 20, hand(), 40), "not a polarimeter"),
    ):
        with pytest.raises(ThermoguiError, match=cause):
            calibrate(*arguments)


def test_registration_removes_the_polarisation_that_sway_fakes():
    rig, presentation = calibrated(SWEEP), Presentation("sways")
    swaying, still = (render_polarised(presentation, rig, 1, step_s).frame(0) for step_s in (0.2, 0))

    def strongest(frame, register):
        return np.percentile(reduce_frame(frame, register=register).stokes.dolp, 99.5)

    assert strongest(swaying, False) > 4 * strongest(still, False)
    assert strongest(swaying, True) < 1.5 * strongest(still, False)


def test_a_sweep_is_reduced_once_however_many_traits_are_sought(monkeypatch, locator):
    reduced, sweep = [], render_polarised(Presentation(None), SWEEP, 1).frame(0)
    monkeypatch.setattr(tracking, "reduce_frame", lambda frame: reduced.append(frame) or reduce_frame(frame))
    view = analyse_for_any(sweep, Sought(tuple(Trait)), with_stokes=True, near=lambda _: None)
    assert (view.is_empty, view.stokes.is_synthetic, len(reduced)) == (True, False, 1)


def test_a_sweep_that_moved_too_much_is_refused_and_ordinary_ones_are_not():
    def rejection(number, trouble):
        sweep = render_polarised(Presentation(f"p{number}", trouble=trouble), SWEEP, 1).frame(0)
        return analysed(sweep).detection.rejection

    assert {rejection(number, Trouble.MOTION) for number in range(4)} == {Rejection.MOVING}
    assert {rejection(number, Trouble.NONE) for number in range(10)} == {None}


@pytest.mark.parametrize("is_calibrated", [True, False])
@both_rigs
def test_a_session_keeps_every_angle_and_palms_enrol_from_s0(tmp_path, rig, is_calibrated):
    rig = calibrated(rig) if is_calibrated else rig
    study = Study.create(tmp_path / "study", Origin.SIMULATED)
    recogniser = Recogniser(study)
    recogniser.load()
    enrolment = Enrolment(study, recogniser, Intake("P1", "y"))
    bursts = [render_polarised(Presentation("P1", number=number), rig, 2) for number in range(2)]
    assert all(enrolment.save(burst, CaptureConditions()).header.accepted for burst in bursts)
    enrolment.close()

    back = enrolment.session.bursts()[1].load()
    assert back.source == bursts[1].source
    assert np.array_equal(back.exposures_s, bursts[1].exposures_s)
    assert np.array_equal(
        reduce_frame(back.frame(1)).stokes.dolp, reduce_frame(bursts[1].frame(1)).stokes.dolp
    )
    with h5py.File(enrolment.session.packed_path(1)) as file:
        facts = file["bursts/0002/polarimetry"].attrs
        assert (facts["calibrated"], len(file.get("blackbodies", ()))) == (is_calibrated, is_calibrated)
        assert facts["rate_hz"] == pytest.approx(1.25 if rig.layout is Layout.SWEEP else 5)
    assert not verify(study).damaged
    later = Presentation("P1", visit=Visit(session=1))
    assert recogniser.identify(render_polarised(later, rig, 2)).subject == "P1"
    assert recogniser.identify(hand("P1", session=1)).subject == "P1"
    assert recogniser.identify(render_polarised(Presentation("other"), rig, 2)).subject is None


@pytest.mark.parametrize("has_degrees", [True, False])
def test_a_plain_frame_gets_synthetic_images_with_a_polarised_rim(has_degrees):
    frame = hand().frame(0)
    frame = frame if has_degrees else replace(frame, source=replace(frame.source, calibration=None))
    shown, palm = stokes_display(frame), analysed(frame).found
    assert shown.is_synthetic
    x, y = palm.circle.centre.astype(int)
    assert np.median(shown.dolp[palm.outline[:, 1], palm.outline[:, 0]]) > 0.002 > shown.dolp[y, x]
    assert analysed(frame, with_stokes=True).frame is frame
