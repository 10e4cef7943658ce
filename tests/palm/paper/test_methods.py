import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.decomposition import FastICA

from tests.support import altered, celsius, hand, real_palm_c, still
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.palm.paper import known_codes
from thermogui.palm.paper.bartuzi_roi import disc, paper_region
from thermogui.palm.paper.binary_codes import (
    _compare_bits,
    _compare_codes,
    best_bank,
    binary_codes,
    stability_map,
)
from thermogui.palm.paper.bsif import BsifMatcher, independent_axes, leading_components, learn_filters
from thermogui.palm.paper.gabor import ORIENTATIONS_DEG, WAVELENGTHS_PX, gabor_kernel
from thermogui.palm.paper.network_input import network_template, resized, training_images, versions_a_frame
from thermogui.palm.sample import sample_palm
from thermogui.recognition.matcher import Training
from thermogui.simulator.randomness import mottle
from thermogui.station.matching.methods import matcher_for


@pytest.mark.parametrize("turn_deg", [20, 135, 270])
def test_the_region_is_equalised_and_turned_upright(turn_deg):
    image_c = celsius(hand())
    upright, turned = (
        paper_region(sample_palm(still(altered(image_c, a, s)))) for a, s in ((0, 1), (turn_deg, 0.8))
    )
    assert upright.shape == (101, 101)
    assert np.percentile(upright[disc(101)], [25, 50, 75]) == pytest.approx([64, 128, 191], abs=1)
    assert np.corrcoef(upright[disc(101)], turned[disc(101)])[0, 1] > 0.95


def test_chi_square_and_stability_weights_worked_by_hand():
    probe = np.array([[[1, 0, 1], [1, 0, 0]]], bool)  # codes 3, 0, 1
    reference = np.array([[[1, 0, 0], [0, 0, 1]]], bool)  # codes 1, 0, 2
    shares = np.array([[0.5, 0.25, 0.25]])
    assert _compare_bits(probe, reference, shares).item() == pytest.approx(1 - (0.5 * 1 + 0.25 * 2) / 2)
    assert _compare_codes(probe, reference, shares).item() == pytest.approx(
        1 - (0.5 * 4 / 4 + 0.25 * 1 / 3) / 3
    )
    first, second = np.zeros((2, 101, 101))
    second[50, 50:52] = 8, 2
    assert stability_map([first, second])[50, 49:52].tolist() == [1, 0, 0.75]


def test_learned_filters_are_balanced_and_their_responses_uncorrelated():
    rng = np.random.default_rng(0)
    images = [np.abs(mottle(rng, (90, 90), 2)) for _ in range(4)]
    kernels = learn_filters(images, [7, 9], 4000, leading_components)[0].reshape(8, -1)
    patches = np.lib.stride_tricks.sliding_window_view(np.abs(mottle(rng, (200, 200), 2)), (7, 7)).reshape(
        -1, 49
    )
    assert np.abs(kernels.sum(axis=1)).max() < 1e-3
    assert np.abs(np.corrcoef(kernels @ patches.T) - np.eye(8)).max() < 0.2


def test_natural_filters_are_the_same_whether_their_size_is_named_or_chosen():
    chosen = BsifMatcher().fit(Training(noisy_hands(0)))["kernels"]
    assert np.array_equal(BsifMatcher(size=chosen.shape[-1]).fit(Training([]))["kernels"], chosen)


@pytest.mark.parametrize("size", [3, 13])
def test_the_leading_components_are_those_of_a_whole_decomposition(size):
    picture = mottle(np.random.default_rng(0), (90, 90), 1).cumsum(axis=0)
    patches = np.lib.stride_tricks.sliding_window_view(picture, (size, size)).reshape(-1, size**2)
    covariance = np.cov(patches.T)
    variances, directions = leading_components(covariance.astype(np.float32))
    theirs = np.linalg.eigh(covariance)
    assert variances[-8:] == pytest.approx(theirs.eigenvalues[-8:], rel=1e-3)
    assert np.linalg.svd(directions[:, -8:].T @ theirs.eigenvectors[:, -8:]).S.min() > 0.999


def test_the_independent_axes_are_those_that_scikit_learn_finds():
    rng = np.random.default_rng(0)
    mixed = np.linalg.qr(rng.normal(size=(3, 8, 8)))[0] @ rng.laplace(0, 0.5**0.5, (3, 8, 4000))
    theirs = [FastICA(whiten=False, random_state=0).fit(one.T).components_ for one in mixed]
    assert independent_axes(mixed.astype(np.float32)) == pytest.approx(np.array(theirs), abs=1e-3)


@pytest.mark.parametrize(
    ("count", "size", "step"), [(1, 3, 2), (11, 17, 2), (3, 37, 2), (9, 15, 4), (2, 4, 2)]
)
def test_codes_are_the_signs_of_a_plain_filter(count, size, step):
    rng = np.random.default_rng(size)
    regions, kernels = rng.integers(0, 256, (count, 101, 101), np.uint8), rng.normal(size=(2, size, size))
    filtered = [
        [cv2.filter2D(r - 128.0, -1, k, borderType=cv2.BORDER_REFLECT) for k in kernels] for r in regions
    ]
    expected = np.array(filtered)[..., ::step, ::step][..., disc(101)[::step, ::step]] > 0
    assert np.array_equal(binary_codes(list(regions), kernels.astype(np.float32), step), expected)


def noisy_hands(seed):
    """Return hands whose wide pattern is their own, under noise that is not."""
    rng = np.random.default_rng(seed)
    patterns = [128 + 15 * mottle(rng, (101, 101), 3) for _ in range(3)]
    return [
        [{"region": (one + rng.uniform(-50, 50, one.shape)).astype(np.uint8)} for _ in range(2)]
        for one in patterns
    ]


def test_the_bank_that_tells_the_hands_apart_is_chosen():
    banks = [gabor_kernel(0, *shape)[None] for shape in ((3, 1.0), (17, 5.1), (5, 1.0))]
    assert best_bank(banks, Training(noisy_hands(0)), None, 27) is banks[1]


@pytest.mark.parametrize("method", ["gabor-stability", "bsif", "bsif:filters=study,size=5"])
def test_what_earlier_fits_remember_changes_no_fit(method):
    matcher, memo, first, other = matcher_for(Trait.PALM, method), {}, noisy_hands(0), noisy_hands(1)
    for classes in (first, first[:2] + other[:1], first):
        alone = matcher.fit(Training(classes))["kernels"]
        assert np.array_equal(matcher.fit(Training(classes, memo=memo))["kernels"], alone)
    assert memo


@pytest.mark.parametrize("max_bytes", [10**6, 5000])
def test_remembered_codes_change_no_score(monkeypatch, max_bytes):
    monkeypatch.setattr(known_codes, "_MAX_BYTES", max_bytes)
    memo, rng = {}, np.random.default_rng(0)
    templates = [template for hand in noisy_hands(0) for template in hand]
    for kernels in [*rng.normal(size=(2, 8, 5, 5)).astype(np.float32)] * 2:
        plain = BsifMatcher(has_stability=True, kernels=kernels)
        probes, enrolled = np.split(rng.permutation(templates), [4])
        expected, found = (
            one.scores(probes, one.references(enrolled)) for one in (plain, plain.with_memo(memo))
        )
        assert np.array_equal(found, expected)


def test_filters_come_from_any_folder_of_pictures(tmp_path):
    matcher = BsifMatcher(filters=str(tmp_path), size=5)
    with pytest.raises(ThermoguiError, match="holds no picture"):
        matcher.fit(Training([]))
    (tmp_path / "deeper").mkdir()
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)).save(
        tmp_path / "deeper/a.jpg"
    )
    kernels = matcher.fit(Training([]))["kernels"]
    assert kernels.shape == (8, 5, 5)
    assert not np.allclose(kernels, BsifMatcher(size=5).fit(Training([]))["kernels"])
    Image.fromarray(np.random.default_rng(1).integers(0, 255, (64, 64), np.uint8)).save(tmp_path / "b.png")
    assert not np.allclose(kernels, matcher.fit(Training([]))["kernels"])


def test_a_gabor_kernel_answers_to_its_own_grating():
    assert (len(ORIENTATIONS_DEG), len(WAVELENGTHS_PX)) == (8, 10)
    kernel = gabor_kernel(30, 11, 3.3)
    y, x = np.indices(kernel.shape) - len(kernel) // 2

    def response(angle_deg):
        along = x * np.cos(np.radians(angle_deg)) + y * np.sin(np.radians(angle_deg))
        return (kernel * np.cos(2 * np.pi * along / 11)).sum()

    assert max(ORIENTATIONS_DEG, key=response) == 30


@pytest.mark.parametrize("method", ["bsif", "bsif-stability:compare=codes", "gabor-stability"])
def test_the_papers_methods_know_a_copy_of_the_real_palm(data, method):
    palm_c, matcher = real_palm_c(data), matcher_for(Trait.PALM, method)
    matcher = matcher.with_model(matcher.fit(Training([])))
    images = palm_c, altered(palm_c, 70, 0.8, 0.05), palm_c[:, ::-1], celsius(hand())
    enrolled, *probes = (matcher.template(sample_palm(still(image))) for image in images)
    copy, *others = matcher.scores(probes, matcher.references([enrolled]))[:, 0]
    assert 1 - copy < 0.5 * (1 - max(others))


@pytest.mark.parametrize(("frames", "on_a_gpu", "count"), [(1, False, 4), (5, False, 5), (5, True, 20)])
def test_a_network_is_trained_on_every_frame_and_in_all_four_versions(frames, on_a_gpu, count):
    template = network_template(sample_palm(hand(frames=frames)), "hand", 128)
    assert len({frame.tobytes() for frame in template["frames"]}) == frames
    assert np.abs(template["frames"].mean(axis=0) - resized(template["image"], 128)).mean() < 0.5

    # Each frame as a line of its own brightness, whose turn can be read off.
    lines = np.zeros((frames, 128, 128), np.uint8)
    lines[:, 10:118, 60:68] = 40 * np.arange(1, frames + 1)[:, None, None]
    marked = template | {"frames": lines, "roll_deg": np.array(12.0)}
    _, *images = training_images(marked, 128, versions_a_frame(frames, has_time_for_all=on_a_gpu))
    assert len(images) == count
    assert {int(image.max()) for image in images} == set(range(40, 40 * frames + 1, 40))
    slopes = [np.polyfit(*np.nonzero(image), 1)[0] for image in images[:4]]
    assert -np.degrees(np.arctan(slopes)) == pytest.approx([0, 12, 7, 17], abs=0.5)
