import shutil

import pytest

from tests.face.real_faces import as_strangers, at_an_unnamed_camera, later_shots, shots_in, stand_of, visit
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording
from thermogui.recognition.query import SearchQuery
from thermogui.station.matching.together import FileTurn


@pytest.fixture(scope="module")
def t360(data, locator):
    return shots_in(data / "faces/t360")


@pytest.fixture(scope="module")
def visits(data, locator):
    return stand_of(visit(data, 1)), list(visit(data, 2).items())


def test_nearly_all_are_found(t360):
    shots = [shot for own in t360.values() for shot in own]
    assert shots.count(None) <= 0.05 * len(shots)


def test_one_shot_of_each_names_the_others(t360):
    stand = stand_of(t360, slice(1))
    names = [(person, stand.turn(shown).subject) for person, shown in later_shots(t360)]
    assert all(name in (person, None) for person, name in names)
    assert sum(name == person for person, name in names) >= 0.9 * len(names)


@pytest.mark.parametrize(
    ("shown", "least"),
    [(slice(1), 0.75), (slice(1, 2), 0.25), (slice(None), 0.85)],
    ids=["face", "hand", "both"],
)
def test_people_are_named_an_hour_later(visits, shown, least):
    stand, turns = visits
    names = [(person, stand.turn(own[shown]).subject) for person, own in turns]
    assert all(name in (person, None) for person, name in names)
    assert sum(name == person for person, name in names) >= least * 21 == least * len(names)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 10, 20])
def test_no_stranger_is_named_at_any_gallery_size(t360, visits, size):
    decisions = as_strangers(*visits, size) + as_strangers(stand_of(t360, slice(1)), later_shots(t360), size)
    assert [decision.subject for decision in decisions] == [None] * len(decisions)
    assert sum(decision.outcome == "no_match" for decision in decisions) > 0.9 * len(decisions) > 100


def test_no_face_is_found_where_there_is_no_person(thermogui, data, locator):
    files = [
        data / "palm/left-palm.csv",
        *(p for p in (data / "flir").iterdir() if p.suffix in (".jpg", ".fff", ".seq")),
    ]
    files.remove(data / "flir/DJI_H20T.jpg")
    records = thermogui.ok("inspect", *files, "--trait", "face", "--json").records
    assert [(record["reasons"], record["face"]) for record in records] == [(["no_face"], None)] * 13


def test_eight_bit_faces_are_imported_and_identified_as_contrast(thermogui, data, locator, tmp_path):
    folder = data / "faces/t360"
    thermogui.ok(
        "import", tmp_path / "s", folder, "--pattern", "{subject}_001*", "--consent", "y", "--trait", "face"
    )
    probe = next(folder.glob("S32_002*"))
    assert thermogui.ok("inspect", probe, "--trait", "face", "--json").records[0]["mean_c"] is None
    [found] = thermogui.ok("identify", tmp_path / "s", probe, "--trait", "face", "--json").records
    assert found["candidates"][0]["subject"] == "S32"


def test_strangers_at_a_camera_that_enrolled_one_person_do_not_pass_for_them(
    thermogui, data, locator, tmp_path
):
    study, options = tmp_path / "s", ("--consent", "y", "--trait", "face")
    thermogui.ok("import", study, data / "visits", "--pattern", "{subject}/visit1/face.tif", *options)
    (tmp_path / "other").mkdir()
    shutil.copy(min(data.glob("faces/flir-one/S34_*")), tmp_path / "other/S34.tiff")
    thermogui.ok("import", study, tmp_path / "other", "--pattern", "{subject}.tiff", *options)
    strangers = sorted(data.glob("faces/flir-one/S0[1246]_017*"))
    found = thermogui.ok("identify", study, *strangers, "--trait", "face", "--json").records
    assert [one["subject"] for one in found] == [None] * 4


def test_nor_where_nothing_but_its_blur_tells_that_camera_from_the_other(data, t360):
    """Without `Gallery._by_smoothness`, 1 in 15 of these strangers gets a name."""
    names = [decision.subject for decision in at_an_unnamed_camera(data, t360)]
    assert len(names) > 400
    assert len(list(filter(None, names))) <= 0.005 * len(names)


def test_no_real_hand_is_named_as_a_strangers(visits):
    stand, turns = visits
    hands = [(person, own[1:]) for person, own in turns if own[1]]
    assert {one.subject for size in (1, 5, 20) for one in as_strangers(stand, hands, size)} == {None}


def test_from_files_a_poor_hand_does_not_undo_the_face_that_the_desk_would_have_named(visits, data):
    stand, _ = visits
    turn = FileTurn(stand.recogniser, SearchQuery())
    for name in ("hand.tif", "face.tif"):
        turn.add(open_recording(data / "visits/p29/visit2" / name, ReadOptions()).sequences)
    assert turn.decide().subject == "p29"
