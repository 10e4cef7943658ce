import re
import shutil
import subprocess
import sys

import pytest

from tests.files import fff_writer
from tests.support import ROOT, celsius, hand
from thermogui.cli.commands import COMMANDS
from thermogui.study.protocol import read_protocol

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_python_examples_run_without_qt_or_torch(thermogui, tmp_path):
    counts = fff_writer.counts_for(image_c := celsius(hand()))
    (tmp_path / "hand.seq").write_bytes(b"".join(fff_writer.fff(counts, time_s=n / 2) for n in range(2)))
    thermogui.ok("import", tmp_path / "study", tmp_path, "--pattern", "{subject}.seq", "--consent", "y")
    check = "import sys\nassert not {'torch', 'PySide6'} & sys.modules.keys()"
    program = "\n".join([*examples("python.md", "python"), check])
    command = [sys.executable, "-X", "utf8", "-c", program]  # a Windows pipe cannot spell the camera's name
    printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    about, _, second, stored, found = (line.split() for line in printed.splitlines())
    assert (about[:3], about[-1]) == (["(2,", "480,", "640)"], "1.0")
    assert list(map(float, second)) == pytest.approx([0.5, image_c.max()], abs=0.02)
    assert stored == ["hand", "imported", "left", "None", second[1]]
    assert found == ["match", "hand", "None"]


def test_the_tutorial_runs_on_real_hands_and_prints_the_table_that_it_shows(data, tmp_path):
    [program], [table] = examples("tutorial.md", "python"), examples("tutorial.md", "text")
    assert len(program.splitlines()) < 30
    shutil.copytree(data / "visits", tmp_path / "visits", ignore=shutil.ignore_patterns("face.tif"))
    again = 'assert study.rerun("report.html", Veins()).rows() == results.rows()'
    command = [sys.executable, "-X", "utf8", "-c", program + again]
    printed = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")
    found, shown = (dict(re.findall(r"(default|Veins) +([\d.]+) \(", text)) for text in (printed, table))
    assert found.keys() == shown.keys() == {"default", "Veins"}
    for method, eer in shown.items():  # one of the 13 pairs may fall otherwise on another processor
        assert float(found[method]) == pytest.approx(float(eer), abs=8)
    assert (tmp_path / "det.pdf").read_bytes().startswith(b"%PDF")
    assert f"Veins & {found['Veins']} (" in (tmp_path / "table.tex").read_text("utf-8")


def test_the_example_matcher_runs(thermogui, answered, tmp_path):
    (tmp_path / "mine.py").write_text(*examples("own-methods.md", "python"))
    method = "--method", f"{tmp_path / 'mine.py'}:Correlation"
    assert thermogui.ok("evaluate", answered, *method, "--splits", 1, "--json").records[0]["eer"] < 0.2


def test_the_example_protocol_reads(tmp_path):
    (tmp_path / "own.toml").write_text(*examples("protocols.md", "toml"))
    assert read_protocol(str(tmp_path / "own.toml")).questions[0].parse("72") == 72


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {file}#{anchor}"


def test_every_command_is_listed():
    assert COMMANDS.keys() <= set(re.findall(r"`([\w-]+)", (ROOT / "docs/commands.md").read_text("utf-8")))
