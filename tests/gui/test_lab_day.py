import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.gui.driver import running
from tests.study.traces import Traces
from tests.support import ROOT
from thermogui.core.frames import Side, Trait
from thermogui.station.devices.factory import Acquisition
from thermogui.station.enrolment.guided_visit import Phase
from thermogui.study.protocol import Step

BRISK = Acquisition(frames=2, fps=12)
PEOPLE = {"P-alpha": "<i>Quill</i> Vexworth", "P-beta": "=Second", "P-gamma": ""}
PROTOCOL = """
presentations = 1
visits = 3
spacing_days = [0, 0]
acclimatisation_min = 5
consent.months = 12
questions = [
    { key = "age", label = "<b>Age</b>", kind = "number", limits = [0, 120], required = true, once = true },
    { key = "health", label = "Health", choices = ["well", "unwell"] },
]
"""


def begin(operator, code):
    """By keyboard alone."""
    enrol, qtbot = operator.workspaces.enrol, operator.qtbot
    operator.until(lambda: enrol.form.answers and enrol.form.code.hasFocus())
    operator.until(enrol.form.answers["health"].isVisible)  # Tab skips a question that is not shown yet
    qtbot.keyClicks(enrol.form.code, code)
    if not enrol.form.consent.text():
        for text in (PEOPLE[code], "signed form", "", "", "", None, None, "44", "w"):
            operator.press(Qt.Key.Key_Tab)
            qtbot.keyClicks(operator.window.focusWidget(), text or "")
    operator.press(Qt.Key.Key_Return)
    operator.until(lambda: enrol.visit)
    return enrol.visit


def complete(operator, visit):
    operator.until(lambda: visit.phase is Phase.COMPLETE and operator.workspaces.enrol.panel.next.isEnabled())
    operator.press(Qt.Key.Key_Space)
    operator.until(lambda: operator.workspaces.enrol.visit is None)


def whole_visit(operator, code):
    visit = begin(operator, code)
    assert visit.instruction.startswith(("Rest, and touch nothing: 5:00", "Rest, and touch nothing: 4:5"))
    operator.press(Qt.Key.Key_Space)
    complete(operator, visit)


def statuses(operator):
    operator.go_to("People")
    operator.qtbot.wait(100)
    rows = map(
        operator.workspaces.people.table.topLevelItem,
        range(operator.workspaces.people.table.topLevelItemCount()),
    )
    return {row.text(0): (row.text(2), row.text(3)) for row in rows}


def test_three_visits_a_kill_a_mix_up_a_stranger_and_an_erasure(qtbot, qapp, thermogui, tmp_path):
    study = tmp_path / "study"
    (tmp_path / "protocol.toml").write_text(PROTOCOL)
    thermogui.ok("protocol", study, tmp_path / "protocol.toml", "--simulated")
    with running(qtbot, qapp, study, acquisition=BRISK) as operator:
        operator.look("intake")
        for code in PEOPLE:
            whole_visit(operator, code)
        assert statuses(operator) == dict.fromkeys(PEOPLE, ("due", "1 of 3"))

    command = [sys.executable, "-m", "tests.gui.visit_process", study, "P-alpha"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        saved = process.stdout.readline().strip()
        assert saved
        with running(qtbot, qapp, study) as second:
            assert f"open for writing by process {process.pid}" in second.workspaces.banner.text()
            assert second.review("P-alpha", "visit2", "1").reviewed.stored.header.sha256 == saved
            assert "only reads" in str(second.workspaces.station.editor.erase("P-beta").exception())
        process.kill()

    with running(qtbot, qapp, study, acquisition=BRISK) as operator:
        workspaces, station, desk = (
            operator.workspaces,
            operator.workspaces.station,
            operator.workspaces.identify,
        )
        operator.until(station.loading.done)
        assert statuses(operator)["P-alpha"] == ("interrupted", "1 of 3")
        operator.go_to("Enrol")
        visit = begin(operator, "P-alpha")
        assert [shot.stored.header.sha256 for shot in visit.shots] == [saved]
        assert (visit.enrolment.session.name, visit.instruction) == ("visit2", "Right hand, 1 of 1")
        complete(operator, visit)
        whole_visit(operator, "P-alpha")
        whole_visit(operator, "P-beta")

        # The operator calls for one person, and another steps up.
        visit, present = begin(operator, "P-beta"), station.live.simulator.present
        station.live.simulator.present = lambda _, *rest: present("P-gamma", *rest)
        present("P-gamma", Step(Trait.PALM, Side.LEFT)).result()
        operator.until(lambda: station.view.presentation is None)
        operator.press(Qt.Key.Key_Space)
        operator.until(
            lambda: "This looks like P-gamma" in workspaces.enrol.panel.warning.text() and not visit.is_busy
        )
        operator.look("warning")
        operator.until(workspaces.enrol.panel.next.isEnabled)
        operator.press(Qt.Key.Key_Space)
        complete(operator, visit)
        station.live.simulator.present = present
        operator.review("P-beta", "visit3", "1")
        operator.do("Move the session")
        operator.answer("P-gamma")
        operator.go_to("Enrol")
        for code in ("P-beta", "P-gamma"):
            whole_visit(operator, code)
        assert statuses(operator) == dict.fromkeys(PEOPLE, ("complete", "3 of 3"))
        assert station.catalogue.people["P-alpha"].notes["visit3"].answers == {"age": 44}
        operator.look("people")

        operator.go_to("Identify")
        workspaces.subject_window.present()
        for person, verdict, outcome in (
            (PEOPLE["P-alpha"], PEOPLE["P-alpha"], "✓ Recognised"),
            ("A stranger", "Not recognised", "✗ Not recognised"),
        ):
            operator.choose(workspaces.simulator.person, person)
            operator.verdict_becomes(verdict)
            operator.until(lambda outcome=outcome: workspaces.subject_window.headline.text() == outcome)
            shown = " ".join(label.text() for label in workspaces.subject_window.findChildren(QLabel))
            assert not any(word in shown for word in ("P-", "Quill", "Second"))
        assert workspaces.subject_window.picture.box.xInverted()
        assert not desk.live.picture.box.xInverted()
        operator.look("person")
        workspaces.subject_window.hide()
        operator.click(desk.override)
        operator.answer("P-alpha", f"it was {PEOPLE['P-alpha']} with a burn")
        operator.go_to("Log")
        operator.until(lambda: workspaces.log.table.topLevelItemCount() >= 3)
        assert workspaces.log.table.topLevelItem(0).text(10) == "it was [P-alpha] with a burn"
        assert not (study / "desk/probes").exists()
        operator.look("log")

        traces = Traces(study, "P-alpha", "Quill", "Vexworth")
        assert {name.split("/")[0] for name in traces.found()} == {"subjects", "cache", "desk", "inventory"}
        statuses(operator)
        workspaces.people.table.setCurrentItem(workspaces.people.table.topLevelItem(0))
        operator.click(workspaces.people.erase)
        operator.answer("P-alpha")
        assert traces.found() == set()
        operator.go_to("Identify")
        present("P-alpha", Step(Trait.PALM, Side.LEFT))
        operator.verdict_becomes("Not recognised")
    assert traces.found() == set()
    assert thermogui.ok("check", study, "--json").records == [
        {"subjects": 2, "sessions": 6, "bursts": 12, "damaged": []}
    ]
