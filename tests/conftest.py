import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings

from tests.study.people import TABLE, answer_and_keep_eight, import_command, write_palms
from tests.support import FACE_PEOPLE, SHARED, CommandLine, fix_the_simulator
from thermogui.cli.main import run
from thermogui.core.errors import ThermoguiError
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.samples.face_weights import face_locator

pytest_plugins = ["tests.guards"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_xdist_auto_num_workers():
    """Only on Linux has each worker its own screen. Elsewhere their windows would fight for the focus."""
    return 2 if sys.platform == "linux" else 0


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        reason, allowed = report.longrepr[2], os.environ.get("THERMOGUI_MAY_SKIP")
        if not (allowed and re.search(allowed, reason)):
            report.outcome, report.longrepr = "failed", f"This may not skip in CI: {reason}"
    return report


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    """No test sees the user's preferences or studies, nor does a program that it starts."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "data"))  # which holds both on Windows


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """Only a power cut would show a missing sync. Windows still syncs, since it refuses some handles."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform != "win32":
            patch.setattr(os, "fsync", os.fstat)
        yield


@pytest.fixture(autouse=True)
def _same_people_every_run(monkeypatch):
    fix_the_simulator(monkeypatch)


@pytest.fixture(scope="session")
def data():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real thermal files in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def locator():
    try:
        return face_locator()
    except ThermoguiError as error:
        pytest.skip(f"needs a download: {error}")


@pytest.fixture
def thermogui(capsys):
    return CommandLine(capsys)


@pytest.fixture(scope="session")
def display():
    """A virtual screen on Linux, so that windows are real and stay off the developer's desktop."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform != "linux":
            yield
        elif not shutil.which("Xvfb"):
            assert not os.environ.get("CI"), "CI must drive the window under Xvfb"
            patch.setenv("QT_QPA_PLATFORM", "offscreen")
            yield
        else:
            # It ends with its last client, since Qt aborts if the screen goes first. It has only an abstract
            # socket, which belongs to one network namespace and so cannot clash with the rig's.
            command = [
                "Xvfb",
                "-displayfd",
                "1",
                "-screen",
                "0",
                "1366x768x24",
                "-nolisten",
                "unix",
                "-terminate",
            ]
            server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
            with server.stdout:
                patch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            server.returncode = 0  # not ours to wait for
            patch.setenv("QT_QPA_PLATFORM", "xcb")
            yield


@pytest.fixture(scope="session")
def qapp_args(display):
    return ["thermogui"]


def _three_to_import(folder):
    (folder / "people.csv").write_text(TABLE, "utf-8")
    palms = write_palms(folder / "in", ["1", "2", "12"], each=2)
    return import_command(folder / "study", palms, "--metadata", folder / "people.csv")


@pytest.fixture
def importing(tmp_path):
    """The command that imports three people, with two bursts each, into tmp_path / "study"."""
    return _three_to_import(tmp_path)


@pytest.fixture(scope="session")
def _imported_study(tmp_path_factory):
    command = _three_to_import(tmp_path_factory.mktemp("imported"))
    assert run(list(map(str, command))) == 0
    return command[1]


@pytest.fixture
def imported(_imported_study, importing, capsys):
    """The study as `importing` leaves it."""
    capsys.readouterr()
    return shutil.copytree(_imported_study, importing[1], copy_function=shutil.copy)


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    """A small version of the table's study, on seeds of its own. Copy it before use."""
    root = tmp_path_factory.mktemp("small") / "study"
    simulate = "--subjects 16 --bursts 2 --frames 1 --seed 99"
    assert run(["simulate", str(root), *simulate.split()]) == 0
    return root


@pytest.fixture(scope="session")
def _answered_study(small_study, tmp_path_factory):
    root = shutil.copytree(small_study, tmp_path_factory.mktemp("answered") / "study")
    answer_and_keep_eight(root)
    return root


@pytest.fixture
def answered(_answered_study, tmp_path, capsys):
    """Eight of the small study's people, with names and answers, and with their crops in the cache."""
    capsys.readouterr()

    def link_or_copy(source, target):  # frames and templates are replaced, and never changed in place
        return os.link(source, target) if source.endswith((".h5", ".npz")) else shutil.copy2(source, target)

    return shutil.copytree(_answered_study, tmp_path / "study", copy_function=link_or_copy)


@pytest.fixture
def own_file(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("own_matchers.py"), tmp_path / "own.py"))


@pytest.fixture(scope="session")
def face_study(tmp_path_factory, locator):
    """People with a thermal face and a photo each. Copy it before use."""
    root = tmp_path_factory.mktemp("faces") / "study"
    simulate = f"--trait face --subjects {FACE_PEOPLE} --bursts 1 --frames 1 --plain --seed 98"
    assert run(["simulate", str(root), *simulate.split()]) == 0
    return root


@pytest.fixture(scope="session")
def desk_study(tmp_path_factory, locator):
    """Five people's faces and hands at two visits, with a photo each. Copy it before changing it."""
    root = tmp_path_factory.mktemp("desk") / "study"
    simulate = "--trait both --subjects 5 --sessions 2 --bursts 1 --frames 1 --drift mild --seed 97"
    assert run(["simulate", str(root), *simulate.split()]) == 0
    return root


@pytest.fixture
def faint(monkeypatch):
    """At the desk no one presentation is enough, though two are."""
    weigh = Recogniser.weigh

    def capped(*arguments):
        evidence = weigh(*arguments)
        findings = {
            code: replace(one, log_ratio=min(one.log_ratio, 4.5)) for code, one in evidence.findings.items()
        }
        return replace(evidence, findings=findings)

    monkeypatch.setattr(Recogniser, "weigh", capped)
