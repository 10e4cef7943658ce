import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from thermogui.core.errors import ThermoguiError
from thermogui.core.jobs import CancelledError, Job
from thermogui.learning import networks
from thermogui.learning.classifying import Embedder, Recipe, fit_classifier
from thermogui.learning.training import Schedule

LABELS = np.arange(96) % 4
_RNG = np.random.default_rng(0)
IMAGES = (
    _RNG.integers(0, 2, (4, 4, 4)).repeat(8, 1).repeat(8, 2)[LABELS] * 150
    + _RNG.integers(0, 100, (96, 32, 32))
).astype("u1")


def fit(architecture, job=None, checkpoint=None, seed=0):
    recipe = Recipe(architecture, 0.125, 32, Schedule(8, 0.02, 0.005, batch=16), None)
    return fit_classifier(recipe, IMAGES, LABELS, seed=seed, job=job or Job(), checkpoint=checkpoint)


@pytest.mark.parametrize("architecture", ["simplenet", "vgg16"])
def test_a_network_learns_and_a_cancelled_run_resumes_to_the_same_weights(architecture, tmp_path):
    unbroken = fit(architecture, job := Job())
    assert job.losses[-1] < 0.5 * job.losses[0]
    assert Embedder(architecture, 0.125, 32, unbroken)(IMAGES).shape[0] == 96

    checkpoint, steps = tmp_path / "run.safetensors", []
    with pytest.raises(CancelledError):
        fit(architecture, Job(lambda job: job.progress.done == 20 and job.cancel()), checkpoint)
    resumed = fit(architecture, Job(lambda job: steps.append(job.progress.done)), checkpoint)
    assert steps[0] == 18
    assert all(np.array_equal(unbroken[name], resumed[name]) for name in unbroken)
    assert not np.array_equal(unbroken["head.weight"], fit(architecture, seed=1)["head.weight"])


def test_the_papers_rate_falls_from_first_to_last():
    schedule = Schedule(30, 0.05, 0.0005)
    assert [schedule.rate(0), schedule.rate(29)] == pytest.approx([0.05, 0.0005])


def test_vgg16_has_the_published_layers():
    with torch.device("meta"):
        network = networks.vgg16(1000, 1.0, 224)
    assert sum(parameter.numel() for parameter in network.parameters()) == 138_357_544
    assert [n for n, layer in enumerate(network.features) if hasattr(layer, "weight")] == [
        0,
        2,
        5,
        7,
        10,
        12,
        14,
        17,
        19,
        21,
        24,
        26,
        28,
    ]


@pytest.mark.parametrize("dense", [("pre_logits.fc1", "pre_logits.fc2"), ("classifier.0", "classifier.3")])
def test_weights_load_from_a_file_in_timms_or_torchvisions_layout(tmp_path, dense):
    donor = networks.vgg16(1000, 1 / 16, 64).state_dict()
    renamed = {
        name.replace("hidden.0", dense[0]).replace("hidden.3", dense[1]): value
        for name, value in donor.items()
    }
    save_file(renamed, tmp_path / "vgg.safetensors")
    weights, network = (
        networks.imagenet_weights(str(tmp_path / "vgg.safetensors"), Job()),
        networks.vgg16(5, 1 / 16, 64),
    )
    networks.start_from(network, weights)
    assert all(
        torch.equal(value, donor[name]) for name, value in network.state_dict().items() if "head" not in name
    )
    with pytest.raises(ThermoguiError, match="does not fit"):
        networks.start_from(networks.vgg16(5, 1 / 8, 64), weights)


def test_a_pickle_is_never_loaded(tmp_path):
    torch.save({"features.0.weight": torch.zeros(1)}, tmp_path / "vgg.pth")
    with pytest.raises(ThermoguiError, match="not a safetensors file"):
        networks.imagenet_weights(str(tmp_path / "vgg.pth"), Job())
