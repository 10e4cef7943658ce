import subprocess
import sys

import numpy as np
import pytest
import torch

from tests.support import ROOT, wait_until
from thermogui.core.jobs import Job
from thermogui.face.paper.variants import blended
from thermogui.imaging.filters import blur
from thermogui.learning.coupled import Coupled, CoupledTrainer, contrastive_loss
from thermogui.learning.sizing import Build

TINY = Build(0.06, None, is_frozen=False, is_near_identity=False)


def test_the_loss_is_what_the_equations_give_by_hand_for_the_nearest_impostors():
    distances = torch.tensor([[[0.2, 0.3, 0.9], [1.5, 0.6, 1.7], [0.8, 0.5, 0.0]]])
    # Genuine: 0.2^2 / 2 = 0.02, 0.18 and 0. Impostor: (1 - 0.3)^2 / 2 = 0.245, 0 past the margin, and 0.125.
    assert contrastive_loss(distances, 1).item() == pytest.approx((0.02 + 0.18 + 0.245 + 0.125) / 6)
    # With a margin of 2: 1.445, 0.125 and 1.125.
    assert contrastive_loss(distances, 2).item() == pytest.approx((0.2 + 1.445 + 0.125 + 1.125) / 6)


def test_a_trunk_is_vgg16s_thirteen_convolutions():
    with torch.device("meta"):
        network = Coupled(1)
        trunk = torch.nn.Sequential(network.lower, network.tops["heat"])
        assert trunk(torch.empty(2, 100, 100)).shape == (2, 512, 12, 12)
    assert sum(parameter.numel() for parameter in trunk.parameters()) == 14_714_688


def test_a_new_person_is_the_same_one_in_each_modality():
    faces = [
        [blur(face, 3)] for face in np.random.default_rng(0).normal(size=(6, 100, 100)).astype(np.float32)
    ]
    photos, heat = (blended(faces, 24, 7, modality).reshape(24, -1) for modality in (0, 1))
    likeness = np.abs(np.corrcoef(photos, heat)[:24, 24:])
    assert likeness.argmax(axis=1).tolist() == list(range(24))
    assert 0.8 < likeness.diagonal().min() <= likeness.diagonal().max() < 0.999  # their landmarks err apart


def pairs(seed):
    photos, noise = np.random.default_rng(seed).normal(size=(2, 4, 50, 50)).astype(np.float16)
    return photos, photos + noise / 4


def changed(before, after):
    return {name.rpartition(".")[0] for name in before if not np.array_equal(before[name], after[name])}


def tops(*modalities):
    return {f"tops.{modality}.{layer}" for modality in modalities for layer in (0, 2, 4)}


@pytest.mark.parametrize("is_frozen", [False, True])
def test_each_stage_changes_only_its_own_layers(is_frozen):
    trainer = CoupledTrainer(Build(0.06, None, is_frozen, False), 2, Job(), None)
    start = trainer.weights()
    trainer.share(*pairs(1), 1, seed=0, is_own=True)
    shared = trainer.weights()
    assert len(changed(start, shared) - tops("photo", "heat", "slant")) == (0 if is_frozen else 10)
    assert np.array_equal(shared["tops.photo.4.weight"], shared["tops.heat.4.weight"])

    trainer.couple(*pairs(2), 1, seed=0)
    coupled = trainer.weights()
    assert changed(shared, coupled) == tops("photo", "heat", "slant")
    assert not np.array_equal(coupled["tops.photo.4.weight"], coupled["tops.heat.4.weight"])

    trainer.add_slant(*pairs(3), 1, seed=0)
    assert changed(coupled, trainer.weights()) == tops("slant")


@pytest.mark.parametrize(("is_own", "files"), [(True, 3), (False, 1)])
def test_another_studys_faces_are_not_cached_beside_the_checkpoint(tmp_path, is_own, files):
    CoupledTrainer(Build(0.06, None, True, False), 1, Job(), tmp_path).share(
        *pairs(1), 1, seed=0, is_own=is_own
    )
    assert len(list(tmp_path.iterdir())) == files


@pytest.mark.parametrize("has_earlier_stage", [False, True])
def test_the_last_stage_trains_the_lower_layers_only_where_nothing_else_has(has_earlier_stage, tmp_path):
    trainer = CoupledTrainer(TINY, 1, Job(), tmp_path)
    if has_earlier_stage:
        trainer.share(*pairs(1), 1, seed=5, is_own=True)
    before = {name: weights.copy() for name, weights in trainer.weights().items()}
    trainer.couple(*pairs(2), 2, seed=5)
    changed = {name for name, weights in trainer.weights().items() if (weights != before[name]).any()}
    assert {"tops.photo.0.weight", "tops.heat.0.weight"} <= changed
    assert ("lower.1.weight" in changed) is not has_earlier_stage


def trained(checkpoints, job=None):
    trainer = CoupledTrainer(TINY, 3, job or Job(), checkpoints)
    trainer.classify(pairs(0)[0], np.arange(4), 2)
    trainer.share(*pairs(1), 6, seed=5, is_own=True)
    trainer.couple(*pairs(2), 2, seed=5)
    return trainer.weights()


def test_a_run_that_is_killed_and_resumed_ends_like_an_unbroken_one(tmp_path):
    program = (
        "import pathlib, sys, time\n"
        "from tests.learning.test_coupled import Job, trained\n"
        "trained(pathlib.Path(sys.argv[1]), Job(lambda job: "
        "len(job.losses) == 3 and (print(flush=True), time.sleep(60))))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, tmp_path], cwd=ROOT, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        wait_until(lambda: len(list(tmp_path.glob("*.safetensors"))) == 2)
        process.kill()
    stages = []
    resumed, unbroken = trained(tmp_path, Job(lambda job: stages.append(job.progress.stage))), trained(None)
    assert stages.count("Training") == 3 * (3 + 2)
    assert all(np.array_equal(resumed[name], unbroken[name]) for name in unbroken)
