import pytest
from PySide6.QtCore import Qt

from tests.gui.driver import running
from tests.gui.small_screen import ROOM
from thermogui.cameras.genicam.node_map import NodeMap
from thermogui.core.frames import Origin
from thermogui.gui.widgets.dialogs import ListDialog
from thermogui.station.devices.factory import Acquisition
from thermogui.station.doctor.first_day import AT_THE_WALL, WITH_A_HAND

SHORT = Acquisition(frames=4)


@pytest.mark.parametrize("back_end", ["genicam:E001", "gige:127.0.0.1"])
def test_an_operator_finds_a_camera_enrols_and_identifies(qtbot, qapp, camera, back_end):
    camera.power_on()
    camera.show_hand("A")
    with running(qtbot, qapp, acquisition=SHORT) as operator:
        window, dialog = operator.window, operator.window.camera_dialog
        dialog.open()
        operator.click(dialog.search)
        operator.until(lambda: dialog.found.count() == 2)
        dialog.found.setCurrentRow(int(back_end.startswith("gige")))
        assert dialog.spec.text() == back_end
        assert dialog.size().boundedTo(ROOM.size()) == dialog.size()
        operator.click(dialog.use)
        operator.until(lambda: operator.workspaces.isEnabled() and "6.25 FPS" in window.stream.text())
        window.activateWindow()
        workspaces = operator.workspaces
        assert workspaces.station.study.origin is Origin.REAL
        assert "warming up, 0 of 30 min" in window.stream.text()

        operator.go_to("Camera")
        operator.until(lambda: workspaces.camera.editors)
        assert window.minimumSizeHint().boundedTo(ROOM.size()) == window.minimumSizeHint()
        qtbot.keyClick(workspaces.camera.editors["emissivity"], Qt.Key.Key_Down)
        operator.until(lambda: camera.get("ObjectEmissivity") == pytest.approx(0.97))

        operator.go_to("Enrol")
        operator.start_visit("P1")
        operator.until(lambda: "Press Space" in workspaces.enrol.live.advice.text())
        operator.click(workspaces.enrol.panel.next)
        operator.go_to("Camera")
        operator.until(lambda: not workspaces.camera.controls.isEnabled())
        operator.until(workspaces.camera.controls.isEnabled)
        operator.go_to("Enrol")
        operator.finish_visit()

        # While it still streams, or the shutter at the next connection would hold up the old pose.
        before = operator.station.view.frame.counts.astype(int)
        camera.show_hand("A", "left", 1)
        operator.until(lambda: (view := operator.station.view) and abs(view.frame.counts - before).max() > 50)

    with running(qtbot, qapp, acquisition=SHORT) as operator:  # the choice is remembered
        desk = operator.workspaces.identify
        operator.go_to("Identify")
        operator.desk_names("P1")
        camera.power_off()
        operator.verdict_becomes("No signal")
        assert not desk.live.picture.canvas.isVisible()
        assert operator.workspaces.simulator is None


def test_the_first_day_check_finds_a_mirror_and_saves_its_report(qtbot, qapp, camera, tmp_path, monkeypatch):
    report = tmp_path / "report.txt"
    monkeypatch.setattr("thermogui.gui.workspaces.camera.file_to_save", lambda *_: report)
    camera.power_on()
    camera.spoil({"mirrored": True})
    with running(qtbot, qapp, tmp_path / "study", "gige", SHORT) as operator:
        operator.go_to("Camera")
        workspace = operator.workspaces.camera
        operator.until(lambda: workspace.editors)
        operator.click(workspace.run_check)
        operator.until(lambda: workspace.live.advice.text() == AT_THE_WALL)
        assert not workspace.controls.isEnabled()
        operator.look("camera-check-wall")
        camera.show_wall()
        operator.until(lambda: workspace.live.advice.text() == WITH_A_HAND)
        camera.show_hand("A", "right")
        findings = operator.dialog(ListDialog).lines.toPlainText()
        operator.look("camera-check")
        assert "Mirroring: FAILED" in findings
        assert "Wall: passed. It reads 22.0 C." in findings
        operator.dialog(ListDialog).accept()
        operator.click(workspace.save_report)
        operator.until(report.exists)
    assert NodeMap.from_report(report.read_text("utf-8")).registers["WidthRegister"].data == (640).to_bytes(4)
