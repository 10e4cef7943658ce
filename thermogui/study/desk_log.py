"""The desk's decisions: desk/<year>-<month>.jsonl, one line each. It holds codes, and never names."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from thermogui.core.frames import Side, Trait, now
from thermogui.files.atomic import make_private_folder, write_text

FOLDER = "desk"


class Entry(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(8), pattern="^[0-9a-f]+$")
    at: AwareDatetime = Field(default_factory=now)
    event: str
    """identification, verification, override or template added."""
    trait: Trait
    side: Side | None = None
    outcome: str
    subject: str | None = None
    claimed: str | None = None
    candidates: list[tuple[str, float]] = []
    threshold: float | None = None
    reason: str = ""
    operator: str = ""
    about: str | None = None
    """The id of the decision that an operator acted on."""

    def concerns(self, code: str) -> bool:
        """Whether the person at the desk was, or may well have been, this one."""
        return code in (self.subject, self.claimed, *(subject for subject, _ in self.candidates[:1]))


class DeskLog:
    def __init__(self, root: Path) -> None:
        self._folder = root / FOLDER

    def append(self, entry: Entry) -> None:
        make_private_folder(self._folder)
        path = self._folder / f"{entry.at:%Y-%m}.jsonl"
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
            after_a_torn_line = file.read() not in (b"", b"\n")
            file.write(b"\n" * after_a_torn_line + entry.model_dump_json().encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def entries(self) -> Iterator[Entry]:
        """Oldest first."""
        for path in self._files():
            yield from _read(path)

    def since(self, moment: datetime) -> Iterator[Entry]:
        for path in self._files():
            if path.stem >= f"{moment:%Y-%m}":
                yield from (entry for entry in _read(path) if entry.at >= moment)

    def rewrite(self, change: Callable[[Entry], Entry]) -> None:
        """Lines that cannot be read are dropped, since nobody can say whom they name."""
        for path in self._files():
            write_text(path, "".join(change(entry).model_dump_json() + "\n" for entry in _read(path)))

    def probe_path(self, entry: Entry) -> Path:
        """Where its frames are, if the study keeps probes."""
        return self._folder / "probes" / f"{entry.id}.h5"

    def probes(self) -> list[Path]:
        return sorted((self._folder / "probes").glob("*.h5"))

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[!.]*.jsonl"))


def _read(path: Path) -> Iterator[Entry]:
    for line in path.read_bytes().splitlines():
        with suppress(ValidationError):  # the last line of a station that lost power
            yield Entry.model_validate_json(line)
