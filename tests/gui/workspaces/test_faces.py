"""Photos and thermal faces, in the window."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.gui.driver import position_of, running
from thermogui.station.enrolment.simulated import simulated_photo


@pytest.fixture
def study(face_study, tmp_path):
    """Nine of its people have a photo alone."""
    root = shutil.copytree(face_study, tmp_path / "study")
    for rival in root.glob("subjects/sim98-00?/visit1.*"):
        rival.unlink()
    return root


@pytest.fixture
def operator(qtbot, qapp, study):
    with running(qtbot, qapp, study) as operator:
        operator.until(operator.workspaces.trait.isEnabled)
        operator.choose(operator.workspaces.trait, "Face")
        operator.until(lambda: operator.station.takes_photos)  # until then it finds the last hand
        operator.until(lambda: (view := operator.station.view) and view.found)
        yield operator


def test_a_dropped_photo_is_stored_with_its_points_as_moved_and_becomes_a_candidate(
    qtbot, operator, tmp_path
):
    workspaces = operator.workspaces
    # Someone who stands out so clearly that it does not matter which live frames are read.
    (photo := tmp_path / "new.png").write_bytes(simulated_photo("N2").as_png())
    operator.fill_in("N2", "A newcomer")
    operator.drop(photo)
    editor = operator.dialog().body
    found = editor.placed
    operator.look("photo")
    qtbot.waitUntil(editor.window().windowHandle().isExposed)
    editor.canvas.grab()  # the picture takes its place when it is painted
    start = position_of(editor, *found[2])
    qtbot.mousePress(editor.canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
    for step in (3, 6, 8):
        qtbot.wait(30)
        qtbot.mouseMove(editor.canvas.viewport(), position_of(editor, *(found[2] + [0, step])))
    qtbot.mouseRelease(
        editor.canvas.viewport(), Qt.MouseButton.LeftButton, pos=position_of(editor, *(found[2] + [0, 8]))
    )
    qtbot.keyClicks(editor, "1")
    qtbot.keyClick(editor, Qt.Key.Key_Left)
    operator.answer()
    operator.until(lambda: (person := workspaces.station.catalogue.people.get("N2")) and person.photos)
    [stored] = workspaces.station.catalogue.people["N2"].photos
    assert np.array(stored.facts.points) - found == pytest.approx(
        np.array([[-1, 0], [0, 0], [0, 8], [0, 0], [0, 0]]), abs=2.5
    )
    assert stored.facts.points[0][0] == pytest.approx(found[0, 0] - 1, abs=0.01)

    operator.go_to("Identify")
    assert rank_of(operator, "A newcomer") == 1


def rank_of(operator, person):
    operator.decision_on(person)
    listed = [operator.workspaces.identify.evidence.candidates.topLevelItem(row).text(1) for row in range(5)]
    [rank] = [rank for rank, text in enumerate(listed, 1) if text.startswith(person)]
    return rank


def test_people_with_only_a_photo_lead_the_candidates(operator):
    desk = operator.workspaces.identify
    operator.go_to("Identify")
    ranks = [rank_of(operator, f"sim98-00{number}") for number in (1, 2, 3)]
    # About one search in seven puts someone else first.
    assert max(ranks) <= 3
    assert ranks.count(1) >= 2
    assert "by photo" in desk.evidence.candidates.topLevelItem(0).text(1)
    operator.until(desk.explanation.captions[1].text)
    operator.look("face-desk")


def test_someone_with_a_photo_enrols_their_face_and_is_named_at_the_first_try(operator):
    operator.start_visit("sim98-004")
    operator.capture()
    operator.finish_visit()
    review = operator.review("sim98-004", "visit1", "1")
    operator.do("Move the points")
    moved = operator.dialog().body.placed
    operator.answer()
    operator.until(lambda: review.reviewed.stored.landmarks)
    assert np.array(review.reviewed.stored.landmarks) == pytest.approx(moved, abs=0.01)
    operator.go_to("Identify")
    assert operator.decision_on("sim98-004").subject == "sim98-004"
