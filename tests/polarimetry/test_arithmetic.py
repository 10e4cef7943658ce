import cv2
import h5py
import numpy as np
import polanalyser
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.constants import c, h, k

from thermogui.core.errors import ThermoguiError
from thermogui.core.polarisation import Layout, Polarimetry
from thermogui.core.radiometry import apparent_k, radiance
from thermogui.polarimetry.intensities import intensities
from thermogui.polarimetry.stokes import require_solvable, smoothed, solve

ANGLES = (0, 45, 90, 135)


def angle_between(first, second):
    return np.abs((first - second + np.pi / 2) % np.pi - np.pi / 2)


@given(
    angles=st.sampled_from(
        [ANGLES, (0, 60, 120), (-45, 0, 45, 90), (170, 10, 35, 80, 121), tuple(range(0, 360, 30))]
    ),
    seed=st.integers(0, 2**32),
)
def test_random_inputs_agree_with_polanalyser(angles, seed):
    planes = np.random.default_rng(seed).uniform(1, 2, (len(angles), 6, 7)) * 100
    ours, theirs = solve(planes, angles), polanalyser.calcStokes(planes, np.radians(angles))
    assert np.stack([ours.s0, ours.s1, ours.s2], axis=-1) == pytest.approx(theirs, abs=1e-3)
    assert ours.dolp == pytest.approx(polanalyser.cvtStokesToDoLP(theirs), abs=1e-5)
    assert angle_between(ours.aolp, polanalyser.cvtStokesToAoLP(theirs)).max() < 1e-3
    assert {plane.dtype for plane in (ours.s0, ours.s1, ours.s2, ours.dolp, ours.aolp)} == {np.dtype("f4")}


def test_s1_and_s2_are_differences():
    stokes = solve(np.array([7.0, 6.5, 3.0, 3.5]).reshape(4, 1, 1), ANGLES)
    assert [stokes.s0.item(), stokes.s1.item(), stokes.s2.item(), stokes.dolp.item()] == pytest.approx(
        [10, 4, 3, 0.5]
    )


def test_the_real_mosaic_agrees_with_polanalyser(thermogui, data, tmp_path):
    path = data / "polarisation/polarizer_IMX250MZR.png"
    thermogui.ok("stokes", path, "--mosaic", "90,45,135,0", "--out", tmp_path / "out.h5")
    # As 16 bits, so that polanalyser's rounding to whole counts does not hide a difference.
    raw = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    theirs = (
        polanalyser.calcStokes(polanalyser.demosaicing(raw.astype(np.uint16) * 256), np.radians(ANGLES)) / 256
    )
    inner = np.s_[2:-2, 2:-2]
    with h5py.File(tmp_path / "out.h5") as file:
        ours = {name: file[name][inner] for name in file}
    theirs, valid = theirs[inner], ours["valid"] > 0
    assert np.abs(np.stack([ours["s0"], ours["s1"], ours["s2"]], axis=-1) - theirs).max() < 0.01
    assert np.abs(ours["dolp"] - polanalyser.cvtStokesToDoLP(theirs))[valid].max() < 1e-3
    assert (
        angle_between(ours["aolp"], polanalyser.cvtStokesToAoLP(theirs))[valid & (ours["dolp"] > 0.02)].max()
        < 2e-3
    )
    assert not valid[raw[inner] == 255].any()
    assert valid.mean() > 0.7


def test_dark_and_saturated_pixels_are_masked_and_nothing_is_nan():
    counts = np.full((4, 2, 3), 1000, np.uint16)
    counts[:, 0, 0], counts[1, 1, 2] = 0, 4095
    measured = intensities(counts, Polarimetry(Layout.SWEEP, ANGLES))
    stokes = solve(measured.planes, ANGLES, measured.usable)
    assert stokes.valid.tolist() == [[False, True, True], [True, True, False]]
    for result in (stokes, solve(np.zeros((4, 2, 3)), ANGLES)):
        assert np.isfinite([result.dolp, result.aolp, result.debiased_dolp(result.noise)]).all()
        assert not result.dolp[~result.valid].any()


@pytest.mark.parametrize("sigma_px", [0, 1.5])
def test_the_noise_floor_is_what_noise_alone_gives_and_debiasing_removes_it(sigma_px):
    noise = np.random.default_rng(0).normal(0, 0.1, (4, 300, 300))

    def measured(dolp):
        stokes = solve(50 * (1 + dolp * np.array([1, 0, -1, 0]))[:, None, None] + noise, ANGLES)
        return smoothed(stokes, sigma_px) if sigma_px else stokes

    plain = measured(0)
    floor = plain.dolp_floor(plain.noise)
    assert floor == pytest.approx(plain.dolp.mean(), rel=0.06)
    faint = measured(2 * floor)
    assert np.sqrt((faint.dolp**2).mean()) > 2.2 * floor
    assert np.sqrt((faint.debiased_dolp(faint.noise) ** 2).mean()) == pytest.approx(2 * floor, rel=0.04)


@pytest.mark.parametrize(
    "angles", [(), (0, 90), (0, 90, 180, 270), (0, 0.785, 1.571, 2.356), (0, 45, np.nan)]
)
def test_angles_that_cannot_be_solved_are_refused(angles):
    with pytest.raises(ThermoguiError, match="three or more"):
        require_solvable(angles)


def test_radiance_follows_plancks_law():
    temperatures_k, wavelength_m = np.array([273.15, 295.15, 307.15, 333.15]), 10e-6
    per_metre = 2 * h * c**2 / wavelength_m**5 / np.expm1(h * c / (wavelength_m * k * temperatures_k))
    assert radiance(temperatures_k) == pytest.approx(per_metre * 1e-6, rel=1e-4)
    assert apparent_k(radiance(temperatures_k)) == pytest.approx(temperatures_k)
