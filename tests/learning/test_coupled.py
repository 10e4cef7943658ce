import subprocess
import sys

import numpy as np
import pytest
import torch

from tests.support import ROOT, wait_until
from thermogui.core.jobs import Job
from thermogui.learning.coupled import CoupledTrainer, Trunk, contrastive_loss, patches_of


def test_the_loss_is_what_the_equations_give_by_hand():
    distances, is_impostor = torch.tensor([0.2, 0.6, 0.3, 1.5]), torch.tensor([False, False, True, True])
    # Genuine: 0.2^2 / 2 = 0.02 and 0.18. Impostor: (1 - 0.3)^2 / 2 = 0.245, and 0 beyond the margin.
    assert contrastive_loss(distances, is_impostor).item() == pytest.approx((0.02 + 0.18 + 0.245 + 0) / 4)
    # With a margin of 2: 1.445 and 0.125.
    assert contrastive_loss(distances, is_impostor, 2).item() == pytest.approx((0.2 + 1.445 + 0.125) / 4)
    # Three impostor pairs weigh as much as one genuine one: 0.08, and the mean of 0.5, 0.125 and 0.
    uneven = contrastive_loss(torch.tensor([0.4, 0, 0.5, 1]), torch.tensor([False, True, True, True]))
    assert uneven.item() == pytest.approx((0.08 + 0.625 / 3) / 2)


def test_patches_are_40_pixels_at_stride_10_and_a_trunk_is_vgg16s():
    faces = torch.rand(2, 3, 100, 100)
    assert patches_of(faces).shape == (2, 49, 3, 40, 40)
    assert torch.equal(patches_of(faces)[1, 7 * 2 + 3], faces[1, :, 20:60, 30:70])
    trunk = Trunk(1)
    assert sum(parameter.numel() for parameter in trunk.parameters()) == 14_714_688
    assert trunk(faces[:, :, :40, :40]).shape == (2, 512)


def pairs(seed):
    faces = np.random.default_rng(seed).normal(size=(4, 2, 1, 3, 50, 50)).astype(np.float16)
    return [(photos, photos + frames / 4) for photos, frames in faces]


def trained(checkpoints, job=None):
    trainer = CoupledTrainer(0.06, None, 3, 5, job or Job(), checkpoints)
    trainer.classify([photos for photos, _ in pairs(0)], 2)
    trainer.couple(pairs(1), 6, only_last_three=False)
    before = trainer.weights()
    trainer.couple(pairs(2), 2, only_last_three=True)
    return before, trainer.weights()


def test_the_last_stage_changes_only_the_last_three_convolutions_of_each_trunk():
    before, after = trained(None)
    changed = {name.rpartition(".")[0] for name in before if not np.array_equal(before[name], after[name])}
    assert changed == {
        f"{trunk}.features.{layer}" for trunk in ("visible", "thermal") for layer in (24, 26, 28)
    }
    assert not np.array_equal(before["visible.features.0.weight"], before["thermal.features.0.weight"])


def test_the_trunks_leave_a_warm_up_alike_and_then_part():
    trainer, last = CoupledTrainer(0.06, None, 3, 5, Job(), None), "features.28.weight"
    cold = trainer.weights()[f"thermal.{last}"].copy()
    trainer.warm_up(pairs(1), 1)
    assert np.array_equal(trainer.weights()[f"visible.{last}"], trainer.weights()[f"thermal.{last}"])
    assert not np.array_equal(trainer.weights()[f"thermal.{last}"], cold)
    trainer.couple(pairs(1), 1, only_last_three=True)
    assert not np.array_equal(trainer.weights()[f"visible.{last}"], trainer.weights()[f"thermal.{last}"])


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
    steps = []
    resumed, unbroken = trained(tmp_path, Job(steps.append))[1], trained(None)[1]
    assert len(steps) == 3 * (3 + 2)
    assert all(np.array_equal(resumed[name], unbroken[name]) for name in unbroken)
