"""What a command imports decides how soon it starts."""

import shutil
import subprocess
import sys

import pytest

from tests.study.test_released_formats import RELEASED
from thermogui.cli.commands import COMMANDS


def loaded_by(*arguments):
    program = (
        "import sys; from thermogui.cli.main import run; "
        "assert run(sys.argv[1:]) == 0; print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, check=True)
    return set(done.stderr.decode().split())


def test_help_loads_no_heavy_library():
    loaded = loaded_by("--help")
    assert "typer" in loaded
    assert not {"numpy", "pydantic", "rich"} & loaded


def test_help_lists_every_command_in_full(thermogui):
    listed = " ".join(thermogui.ok("--help").out.split())
    for name, (_, summary) in COMMANDS.items():
        assert f"{name} {summary}" in listed


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_loads(thermogui, name):
    assert f"Usage: thermogui {name} " in thermogui.ok(name, "--help").out


def test_inspecting_a_flir_jpeg_loads_no_library_of_other_formats_or_traits(data):
    loaded = loaded_by("inspect", str(data / "flir/IR_2412.jpg"))
    assert "cv2" in loaded
    assert not {"h5py", "PIL", "scipy", "rich", "onnxruntime", "thermogui.face"} & loaded


def test_checking_a_study_loads_nothing_that_only_pictures_need(tmp_path):
    study = shutil.copytree(RELEASED / "format-2", tmp_path / "study")
    assert list(study.rglob("*.png"))
    assert not {"cv2", "PIL", "scipy"} & loaded_by("check", str(study))


def test_the_window_loads_no_evaluation_import_or_workspace_before_it_is_asked_to():
    program = "import sys, thermogui.gui.shell.main_window; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "thermogui.station.app.station" in loaded
    assert not {"thermogui.evaluation", "thermogui.station.importing", "thermogui.gui.workspaces"} & loaded
    assert not {"scipy", "torch", "onnxruntime", "matplotlib"} & loaded
