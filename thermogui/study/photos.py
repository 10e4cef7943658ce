"""A person's visible photos: photos/<checksum>.png, and beside it what is known of it."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import AwareDatetime, BaseModel

from thermogui.core.arrays import Points
from thermogui.core.frames import Origin, Trait, now
from thermogui.files.disk.atomic import make_private_folder, replacing
from thermogui.files.disk.sharing import open_to_read, remove_file, rename, require_movable
from thermogui.study.inventory import Inventory, require_sha256
from thermogui.study.records import FiveLandmarks, five_landmarks, landmarks_tag, read_json, write_json

if TYPE_CHECKING:  # OpenCV and Pillow are slow to load, and most commands decode no photo
    from thermogui.files.photos import Photo

FOLDER = "photos"
_PHOTO_FILE = re.compile(r"[0-9a-f]{32}\.(png|json)")


class PhotoMetadata(BaseModel):
    """The record beside a photo: its origin, checksum and landmarks."""

    origin: Origin
    sha256: str
    """Of the stored file."""
    added_at: AwareDatetime
    points: FiveLandmarks
    expression: str = ""


@dataclass(frozen=True)
class StoredPhoto:
    """A photo in a study, with the attributes that it shares with a stored burst."""

    path: Path
    facts: PhotoMetadata
    trait, side, camera, is_accepted = Trait.FACE, None, "", True

    @property
    def subject(self) -> str:
        return self.path.parent.parent.name

    @property
    def key(self) -> str:
        return self.path.stem + landmarks_tag(self.facts.points)

    def require_unchanged(self) -> None:
        require_sha256(self.path, self.facts.sha256)

    def load(self) -> "Photo":
        from thermogui.files.photos import read_photo

        with open_to_read(self.path):  # so that nobody locks readers out between the two
            self.require_unchanged()
            return read_photo(self.path)

    def with_landmarks(self, landmarks: Points) -> "StoredPhoto":
        facts = self.facts.model_copy(update={"points": five_landmarks(landmarks)})
        record = self.path.with_suffix(".json")
        with Inventory.of_subject(self.path.parent.parent).changing(record):
            write_json(record, facts)
        return StoredPhoto(self.path, facts)

    def remove(self) -> None:
        record = self.path.with_suffix(".json")
        if self.path.exists():
            require_movable(self.path)  # or it would stay without its record, where nobody sees it
        with Inventory.of_subject(self.path.parent.parent).changing(record, self.path):
            remove_file(record)
            remove_file(self.path)


def photo_records(subject_folder: Path) -> list[Path]:
    return [path for path in photo_files(subject_folder) if path.suffix == ".json"]


def photo_files(subject_folder: Path) -> list[Path]:
    return sorted(path for path in (subject_folder / FOLDER).glob("*") if _PHOTO_FILE.fullmatch(path.name))


def move_photos(source: Path, target: Path) -> None:
    """Give one person's photos to another. Records go last, so a kill leaves none without its picture."""
    files = sorted(photo_files(source), key=lambda file: file.suffix == ".json")
    with Inventory.of_subject(target).changing(*(target / FOLDER / file.name for file in files)):
        for file in files:
            make_private_folder(target / FOLDER)
            rename(file, target / FOLDER / file.name)


def stored_photo(record: Path) -> StoredPhoto:
    return StoredPhoto(record.with_suffix(".png"), read_json(record, PhotoMetadata))


def add_photo(subject_folder: Path, photo: "Photo", landmarks: Points, expression: str = "") -> StoredPhoto:
    """Store a photo. The record comes last, so a kill leaves no record without its picture."""
    record, data = subject_folder / FOLDER / f"{name_of(photo)}.json", photo.as_png()
    facts = PhotoMetadata(
        origin=photo.origin,
        sha256=hashlib.sha256(data).hexdigest(),
        added_at=now(),
        points=five_landmarks(landmarks),
        expression=expression,
    )
    with Inventory.of_subject(subject_folder).changing(record, record.with_suffix(".png")):
        make_private_folder(record.parent)
        with replacing(record.with_suffix(".png")) as partial:
            partial.write_bytes(data)
        write_json(record, facts)
    return StoredPhoto(record.with_suffix(".png"), facts)


def name_of(photo: "Photo") -> str:
    return photo.digest[:32]
