import socket
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data
from PIL import Image

from tests.support import celsius, hand, save_csv
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.core.rejection import Rejection
from thermogui.face.geometry import Face
from thermogui.face.heads import CLOSE_UP, READING
from thermogui.face.locate import Locator
from thermogui.files.photos import read_photo
from thermogui.imaging.filters import blur
from thermogui.learning.dinov2 import Reading
from thermogui.recognition.reduction import heat_picture
from thermogui.simulator.faces.anatomy import hair_of
from thermogui.simulator.faces.scene import RANGES_M, FaceScene, FaceTrouble, Sitting
from thermogui.simulator.rendering import render_burst
from thermogui.station.preferences import load_preferences
from thermogui.station.samples import face_weights
from thermogui.station.samples.faces import sample_photo
from thermogui.station.samples.traits import sample_burst, sample_probe

ASTRONAUTS_EYES = np.array([[204, 101], [247, 103]])  # model-labelled


def test_the_backbone_gives_what_the_reference_implementation_does(locator):
    """The expected values are from transformers' Dinov2Model."""
    picture = skimage.data.camera()[::3, ::2][:168, :224] / 255
    tokens = locator.backbone.tokens(picture, Reading((8,))).reshape(-1, 384)
    expected = [[0.887, -1.003, -0.047], [0.096, 3.023, 0.712], [0.181, 0.043, 0.388]]
    assert tokens[[0, 77, 191], :3] == pytest.approx(np.array(expected), abs=0.02)


def test_in_8_bits_the_backbone_stays_near_the_exact_one_on_a_smooth_face(locator):
    """With its first block in 8 bits too, the error is over twice as large."""
    sitting = Sitting("unseen 1")
    picture = blur(heat_picture(render_burst(sitting, 1).frame(0)), 4)
    crop = CLOSE_UP.normalised(CLOSE_UP.crop(picture, Face(FaceScene(sitting).landmarks_px(0))))
    exact, rough = (locator.backbone.tokens(crop, one) for one in (Reading(READING.after_blocks), READING))
    assert 0 < (rough - exact).std() < 0.22 * exact.std()


@pytest.mark.parametrize("range_m", RANGES_M)
def test_the_points_of_an_unseen_head_are_found_at_every_range(locator, range_m):
    sitting = Sitting(f"unseen {range_m}", range_m=range_m, is_speaking=True)
    sample, truth = (
        sample_burst(render_burst(sitting, 3), Trait.FACE),
        Face(FaceScene(sitting).landmarks_px(1 / 6.3)),
    )
    assert np.linalg.norm(sample.face.landmarks - truth.landmarks, axis=1).max() < 0.14 * truth.size_px
    assert truth.size_px == pytest.approx(217 / range_m, rel=0.13)


@pytest.mark.parametrize(
    ("trouble", "rejection"),
    [
        (FaceTrouble.GLASSES, Rejection.GLASSES),
        (FaceTrouble.TURNED_AWAY, Rejection.TURNED_AWAY),
        (FaceTrouble.TOO_FAR, Rejection.FACE_TOO_SMALL),
        (FaceTrouble.TWO_PEOPLE, Rejection.SEVERAL_FACES),
    ],
)
def test_what_is_wrong_is_named(locator, trouble, rejection):
    for person in ("unseen 1", "unseen 2"):
        assert sample_burst(render_burst(Sitting(person, trouble=trouble), 1), Trait.FACE) is rejection


def test_a_hand_is_no_face_and_a_cold_face_is_not_alive(locator):
    assert sample_burst(hand(), Trait.FACE) is Rejection.NO_FACE
    burst = render_burst(Sitting("unseen 1"), 1)
    assert not isinstance(sample_probe(burst, Trait.FACE), Rejection)
    burst.counts[:] -= 1200
    assert sample_probe(burst, Trait.FACE) is Rejection.NOT_ALIVE


def test_a_person_mostly_keeps_their_hair_and_sometimes_changes_it():
    lengths = np.array([[hair_of(str(person), day).length > 0 for day in (0, 14)] for person in range(200)])
    assert 0.05 < (lengths[:, 0] != lengths[:, 1]).mean() < 0.3


def saved_as(kind, path):
    upright = Image.fromarray(skimage.data.astronaut())
    if kind == "turned by EXIF":
        exif = Image.Exif()
        exif[0x0112], exif[0x013B] = 6, "A Name"
        upright.transpose(Image.Transpose.ROTATE_90).save(path := path / "a.jpg", exif=exif)
    elif kind == "huge":
        upright.resize((6000, 6000)).save(path := path / "a.jpg")
    elif kind == "16-bit grey":
        Image.fromarray(np.array(upright.convert("L")).astype(np.uint16) * 200).save(path := path / "a.png")
    else:
        upright.putalpha(
            Image.fromarray(cv2.circle(np.zeros((512, 512), np.uint8), (225, 120), 115, 255, -1))
        )
        upright.save(path := path / "a.png")
    return path


@pytest.mark.parametrize("kind", ["turned by EXIF", "huge", "16-bit grey", "transparent"])
def test_a_real_photo_is_found_however_it_was_saved(locator, tmp_path, kind):
    photo = read_photo(saved_as(kind, tmp_path))
    eyes = sample_photo(photo).face.landmarks[:2] * 512 / len(photo.pixels)
    assert np.abs(eyes - ASTRONAUTS_EYES).max() < 5


def test_a_stored_photo_has_no_exif_and_no_file_name(locator, thermogui, tmp_path):
    (folder := tmp_path / "in/P1").mkdir(parents=True)
    saved_as("turned by EXIF", folder).rename(folder / "holiday.jpg")
    Image.fromarray(skimage.data.coffee()).save(folder / "cup.png")
    command = (
        "import",
        tmp_path / "s",
        tmp_path / "in",
        "--pattern",
        "{subject}/*",
        "--consent",
        "y",
        "--photos",
        "--json",
    )
    assert [record["fate"] for record in thermogui.ok(*command).records] == ["rejected", "enrolled"]
    assert thermogui.ok(*command).records[1]["fate"] == "skipped"
    [stored] = (tmp_path / "s/subjects/P1/photos").glob("*.png")
    for path in filter(Path.is_file, (tmp_path / "s").rglob("*")):
        assert b"A Name" not in path.read_bytes()
        assert b"holiday" not in path.read_bytes() + bytes(path)
    stored.write_bytes(stored.read_bytes()[:-1] + b"!")
    assert thermogui("check", tmp_path / "s").failed_with("has changed")


def test_offline_the_message_says_what_to_fetch_and_palms_still_work(thermogui, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise socket.gaierror("Name or service not known")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    palm = save_csv(tmp_path / "palm.csv", celsius(hand()))
    assert thermogui("inspect", palm, "--trait", "face").failed_with(face_weights.ON_THE_HUB.url)
    assert thermogui("simulate", tmp_path / "s", "--trait", "face").failed_with("--folder")
    assert not (tmp_path / "s").exists()
    assert thermogui.ok("inspect", palm, "--json").records[0]["accepted"]


def test_weights_come_from_a_folder_that_the_user_names(locator, thermogui, tmp_path):
    from_the_hub = face_weights.weights_file(Job())
    assert thermogui("weights", "--folder", tmp_path).failed_with("holds no model.safetensors")
    (tmp_path / "model.safetensors").write_bytes(b"something else")
    assert thermogui("weights", "--folder", tmp_path).failed_with("not the weights of")
    thermogui.ok("weights", "--folder", from_the_hub.parent)
    assert load_preferences().weights == from_the_hub.parent.resolve()


def test_the_command_that_refits_the_heads_gives_heads_that_find_a_face(locator, thermogui, data, tmp_path):
    thermogui.ok("fit-locator", data / "faces/scenes", tmp_path / "heads.safetensors", "--examples", 40)
    sitting = Sitting("unseen 1")
    _, guess = next(
        Locator(locator.backbone, tmp_path / "heads.safetensors")._guesses(
            heat_picture(render_burst(sitting, 1).frame(0)), 200
        )
    )
    truth = Face(FaceScene(sitting).landmarks_px(0))
    assert np.linalg.norm(guess.centre - truth.centre) < 0.7 * truth.size_px


def test_a_face_keeps_the_roll_that_it_was_given():
    face = Face.at(np.array([50.0, 60.0]), 30, roll_deg=20)
    assert face.roll_deg == pytest.approx(20)
    assert face.landmarks[1, 1] < face.landmarks[0, 1]  # anticlockwise, so the eye on the right is higher


def test_close_ups_side_by_side_give_what_they_give_in_turn(locator, monkeypatch):
    picture = skimage.data.astronaut().mean(axis=2, dtype=np.float32)
    side_by_side = locator.locate(picture).found.landmarks
    monkeypatch.setattr("thermogui.face.locate.map_ahead", map)
    assert np.array_equal(locator.locate(picture).found.landmarks, side_by_side)
