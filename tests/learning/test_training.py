import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from thermogui.core.errors import CancelledError, ThermoguiError
from thermogui.core.jobs import Job
from thermogui.learning import networks, sizing
from thermogui.learning.classifying import Example, Recipe, TrainedClassifier, fit_classifier
from thermogui.learning.frozen import frozen_outputs
from thermogui.learning.sizing import Build, NetworkOptions
from thermogui.learning.training import Schedule, train

LABELS = np.arange(96) % 4
_RNG = np.random.default_rng(0)
IMAGES = (
    _RNG.integers(0, 2, (4, 4, 4)).repeat(8, 1).repeat(8, 2)[LABELS] * 150
    + _RNG.integers(0, 100, (96, 32, 32))
).astype("u1")


SCRATCH = Build(0.125, None, is_frozen=False, is_near_identity=False)


def fit(architecture, job=None, checkpoints=None, seed=0, build=SCRATCH, held_out=()):
    recipe = Recipe(architecture, build, 32, Schedule(8, 0.02, 0.005, batch=16))
    examples = [Example(IMAGES[n::24], int(LABELS[n]), LABELS[n] in held_out) for n in range(24)]
    return fit_classifier(recipe, examples, seed=seed, job=job or Job(), checkpoints=checkpoints)[0]


@pytest.mark.parametrize("architecture", ["simplenet", "vgg16"])
def test_a_network_learns_and_a_cancelled_run_resumes_to_the_same_weights(architecture, tmp_path):
    unbroken = fit(architecture, job := Job())
    assert job.losses[-1] < 0.5 * job.losses[0]
    assert TrainedClassifier(architecture, 0.125, 32, unbroken).embeddings(IMAGES).shape[0] == 96

    steps = []
    with pytest.raises(CancelledError):
        fit(architecture, Job(lambda job: job.progress.done == 20 and job.cancel()), tmp_path)
    resumed = fit(architecture, Job(lambda job: steps.append(job.progress.done)), tmp_path)
    assert steps[0] == 18
    assert all(np.array_equal(unbroken[name], resumed[name]) for name in unbroken)
    assert not np.array_equal(unbroken["head.weight"], fit(architecture, seed=1)["head.weight"])


def test_training_stops_where_the_held_out_error_is_least_also_after_a_cancel(tmp_path):
    def run(job, checkpoint):
        network, errors, weights = torch.nn.Linear(1, 1, bias=False), [0.5, 0.2, 0.3, 0.2, 0.1], []
        torch.nn.init.ones_(network.weight)

        def error():
            weights.append(network.weight.item())
            return errors[len(job.losses) - 1]

        options = {"seed": 0, "job": job, "checkpoint": checkpoint, "held_out_error": error}
        history = train(network, lambda _: network.weight.sum(), 1, Schedule(9, 0.1, 0.1), **options)
        return history, weights, network.weight.item()

    history, weights, kept = run(Job(), None)
    assert (history.errors, history.best_epoch, kept) == ([0.5, 0.2, 0.3, 0.2], 2, weights[1])
    with pytest.raises(CancelledError):
        run(Job(lambda job: job.progress.done == 2 and job.cancel()), tmp_path / "run")
    assert run(Job(), tmp_path / "run") == (history, weights[3:], kept)
    assert run(Job(), tmp_path / "run") == (history, [], kept)


def test_only_the_top_of_a_pretrained_network_is_trained_and_its_softmax_knows_the_held_out(tmp_path):
    torch.manual_seed(1)
    donor = networks.vgg16(4, 0.125, 32).state_dict()
    save_file(donor, tmp_path / "vgg.safetensors")
    build = Build(0.125, str(tmp_path / "vgg.safetensors"), is_frozen=True, is_near_identity=False)
    weights = fit("vgg16", build=build, held_out=(2, 3))
    trained = {name for name in donor if not np.array_equal(weights[name], donor[name])}
    assert {name.split(".")[1] for name in trained if name.startswith("features")} == {"24", "26", "28"}
    trained = TrainedClassifier("vgg16", 0.125, 32, weights)
    guesses = trained.class_scores(trained.embeddings(IMAGES)).argmax(axis=1)
    assert np.array_equal(guesses, LABELS)


def test_the_frozen_layers_run_once_for_each_burst_and_again_if_its_file_is_damaged(tmp_path):
    layers, runs = torch.nn.Sequential(networks.AsColours(), torch.nn.Conv2d(3, 2, 3)), []
    layers.register_forward_hook(lambda *_: runs.append(1))
    first = frozen_outputs(layers, [IMAGES[:3], IMAGES[3:5]], Job(), tmp_path)
    again = frozen_outputs(layers, [IMAGES[3:5], IMAGES[5:6], IMAGES[:3]], Job(), tmp_path)
    assert len(runs) == 3
    assert torch.equal(again[[3, 4, 5, 0, 1]], first)

    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert torch.equal(frozen_outputs(layers, [IMAGES[:3]], Job(), tmp_path), first[:3])
    torch.nn.init.ones_(layers[1].bias)
    assert not torch.equal(frozen_outputs(layers, [IMAGES[:3]], Job(), tmp_path), first[:3])


@pytest.mark.parametrize(
    ("options", "has_gpu", "expected"),
    [
        ({}, False, Build(1, "hub", is_frozen=True, is_near_identity=True)),
        ({}, True, Build(1, "hub", is_frozen=False, is_near_identity=False)),
        ({"layers": "all"}, False, Build(1, "hub", is_frozen=False, is_near_identity=False)),
        ({"conv5": "imagenet"}, False, Build(1, "hub", is_frozen=True, is_near_identity=False)),
        ({"scale": "narrow"}, False, SCRATCH),
        ({"weights": "none"}, False, Build(1, None, is_frozen=False, is_near_identity=False)),
    ],
)
def test_full_width_from_imagenet_is_the_default_and_a_gpu_trains_it_all(
    monkeypatch, options, has_gpu, expected
):
    monkeypatch.setattr(sizing, "has_gpu", lambda: has_gpu)
    assert NetworkOptions(**options).build(0.125) == expected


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
    network = networks.vgg16(5, 1 / 16, 64)
    build = Build(1 / 16, str(tmp_path / "vgg.safetensors"), is_frozen=False, is_near_identity=False)
    assert networks.load_dense(network, networks.load_convolutions(network.features, build, Job()))
    assert all(
        torch.equal(value, donor[name]) for name, value in network.state_dict().items() if "head" not in name
    )
    with pytest.raises(ThermoguiError, match="does not fit"):
        networks.load_convolutions(networks.vgg16_trunk(1 / 8), build, Job())


def test_a_pickle_is_never_loaded(tmp_path):
    torch.save({"features.0.weight": torch.zeros(1)}, tmp_path / "vgg.pth")
    with pytest.raises(ThermoguiError, match="not a safetensors file"):
        networks.imagenet_weights(str(tmp_path / "vgg.pth"), Job())
