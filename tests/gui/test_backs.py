from tests.gui.driver import running
from thermogui.core.frames import Origin, Side, Surface, Trait
from thermogui.core.rejection import Rejection
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study
from thermogui.study.protocol import Step, read_protocol


def test_a_study_of_backs_has_true_sides_from_the_visit_to_the_desk(qtbot, qapp, tmp_path):
    study = Study.create(tmp_path / "study", Origin.SIMULATED)
    (tmp_path / "backs.toml").write_text('surface = "back"\nsides = ["left"]\npresentations = 1')
    with running(qtbot, qapp, study.root) as operator:
        workspaces, station, enrol = operator.workspaces, operator.station, operator.workspaces.enrol
        operator.until(lambda: enrol.live.picture.readout.text().startswith("Left palm"))
        station.editor.use_protocol(read_protocol(str(tmp_path / "backs.toml"))).result()
        operator.until(lambda: enrol.live.picture.readout.text().startswith("Back of left hand"))
        assert workspaces.trait.currentText() == "Back of hand"

        operator.start_visit("A1")
        status = enrol.visit.status
        assert status.instruction == "Back of left hand, 1 of 1"
        station.live.simulator.present("A1", Step(Trait.PALM, Side.RIGHT))
        operator.until(lambda: station.view.is_ready and station.view.side is Side.RIGHT)
        assert status.rejection(station.view) is Rejection.WRONG_HAND
        station.live.simulator.present("A1", status.step)
        operator.until(lambda: "Press Space" in enrol.live.advice.text())
        operator.look("backs-visit")
        operator.capture()
        operator.finish_visit()

        operator.step_away()
        operator.go_to("Identify")
        operator.until(lambda: workspaces.identify.cue.headline == "Show the back of your hand")
        operator.look("backs-desk")
        assert operator.decision_on("A1").candidates[0].subject == "A1"
        station.editor.add_as_template(station.desk.last, "A1", "knows them", "Ada").result()
        headers = [stored.header for stored in station.catalogue.people["A1"].bursts()]
        assert [(header.side, header.surface) for header in headers] == [(Side.LEFT, Surface.BACK)] * 2

        review = operator.review("A1", "visit1", "1")
        operator.until(lambda: review.player.picture.readout.text().startswith("Back of left hand"))
        assert review.facts["Shows"] == "left, back of hand"
        operator.look("backs-review")
    assert {entry.side for entry in DeskLog(study.root).entries()} == {Side.LEFT}

    with running(qtbot, qapp, study.root) as operator:
        operator.until(lambda: (view := operator.station.view) and view.side is Side.LEFT)
        assert operator.station.live.simulator.shown.is_back
