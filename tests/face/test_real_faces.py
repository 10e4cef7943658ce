import pytest

from tests.face.real_faces import first_rate, searched, shots, templates_in

FIRST, OTHERS, ALL = slice(1), slice(1, None), slice(None)


@pytest.fixture(scope="module")
def t360(data, locator):
    return templates_in(data / "faces/t360")


def test_nearly_all_are_found(t360):
    people, files = t360
    assert sum(map(len, people.values())) >= 0.95 * files


def test_one_shot_of_each_ranks_the_others_first(t360):
    assert first_rate(searched(shots(t360[0], FIRST), shots(t360[0], OTHERS))) >= 0.95


@pytest.mark.parametrize("enrolled", [FIRST, slice(3)])
@pytest.mark.parametrize("half", [0, 1])
def test_with_half_enrolled_no_stranger_is_named_and_many_others_are(t360, half, enrolled):
    known, strangers = slice(half, None, 2), slice(1 - half, None, 2)
    gallery = shots(t360[0], enrolled, known)
    assert {decision.subject for _, decision in searched(gallery, shots(t360[0], ALL, strangers))} == {None}
    returning = searched(gallery, shots(t360[0], slice(enrolled.stop, None), known))
    assert all(decision.subject in (person, None) for person, decision in returning)
    assert sum(decision.subject is not None for _, decision in returning) > 0.4 * len(returning)


def test_one_person_enrolled_is_not_everyone(t360):
    gallery, strangers = shots(t360[0], ALL, slice(1)), shots(t360[0], ALL, slice(1, None))
    assert {decision.subject for _, decision in searched(gallery, strangers)} == {None}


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
