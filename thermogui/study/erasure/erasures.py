"""The memory of who and what was erased, so that no old import or backup brings it back unasked.

Each erasure is a file of salted hashes, in the study's erased/ and again in the user's folder.
"""

import hashlib
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, Field

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, now
from thermogui.files.disk.atomic import make_private_folder
from thermogui.files.disk.sharing import remove_file
from thermogui.files.disk.user_folder import make_user_folder, user_folder
from thermogui.study.erasure import redaction
from thermogui.study.records import Subject, read_json, write_json

FOLDER = "erased"
FILES = "[0-9a-f]" * 16 + ".json"
_NO_RECORD = "no record"


class Erasure(BaseModel):
    """One person, burst or photo that was removed for good."""

    id: str = Field(default_factory=lambda: secrets.token_hex(8), pattern="^[0-9a-f]{16}$")
    study: str
    """The study's id, which also salts the hashes."""
    at: AwareDatetime = Field(default_factory=now)
    hashes: list[str]
    name_lengths: list[int] = []
    """In words, to find the name in a text by its hash."""


def erasure_of(
    study_id: str,
    contents: Iterable[str],
    code: str = "",
    subject: Subject | None = None,
    members: Iterable[Subject] = (),
    frames: Iterable[str] = (),
) -> Erasure:
    """Describe an erasure of bursts and photos, by their checksums, and perhaps of their owner.

    `members` are some of the study's people, by whom a backup without an id is known to be of this study.
    `frames` are the checksums of some single frames, by which a copy is known in any other file.
    """
    subject = subject or Subject()
    names = redaction.spellings_of(*subject.names)
    facts = [
        *map(_content_fact, contents),
        *map(_frame_fact, frames),
        *map(_code_fact, filter(None, [code, *(alias.code for alias in subject.aliases)])),
        *map(_name_fact, names),
        *(_consent_facts("consent", subject) or [_NO_RECORD]),
        *(fact for member in (subject, *members) for fact in _consent_facts("member", member)),
    ]
    hashes = sorted({_hashed(study_id, fact) for fact in facts})
    return Erasure(study=study_id, hashes=hashes, name_lengths=sorted(redaction.lengths_of(names)))


class Erasures:
    """An index of erasures. Each look-up returns the latest that matches."""

    def __init__(self, erasures: Iterable[Erasure]) -> None:
        self.all = sorted({one.id: one for one in erasures}.values(), key=lambda one: one.at)
        self._salts = {erasure.study for erasure in self.all}
        self._by_hash = {hashed: erasure for erasure in self.all for hashed in erasure.hashes}
        self._name_lengths = {length for erasure in self.all for length in erasure.name_lengths}

    def of_code(self, code: str) -> Erasure | None:
        return self._find(_code_fact(code))

    def of_content(self, checksum: str) -> Erasure | None:
        return self._find(_content_fact(checksum))

    def of_burst(self, burst: Burst) -> Erasure | None:
        """Find the erasure of these frames as a whole, or of any one of them."""
        frames = burst.frame_digests if self.all else []
        facts = (*map(_content_fact, (burst.digest, *frames)), *map(_frame_fact, frames))
        return next(filter(None, map(self._find, facts)), None)

    def of_person(self, code: str, subject: Subject) -> Erasure | None:
        """Find a person's erasure by the time of their consent, since a code can be used again."""
        if erasure := next(filter(None, map(self._find, _consent_facts("consent", subject))), None):
            return erasure
        erasure = self.of_code(code)
        had_no_record = erasure and _hashed(erasure.study, _NO_RECORD) in erasure.hashes
        if erasure and had_no_record and all(one.recorded_at < erasure.at for one in subject.consents[:1]):
            return erasure
        return None

    def studies_of(self, subject: Subject) -> set[str]:
        """Return the ids of the studies that this very enrolment is known to belong to."""
        facts = _consent_facts("member", subject)
        return {salt for salt in self._salts if any(_hashed(salt, fact) in self._by_hash for fact in facts)}

    def redact(self, text: str, other_names: Iterable[str]) -> str:
        """Take erased people's full names out of a text, but where they are or begin one of `other_names`."""
        if not self._name_lengths:
            return text
        spans = redaction.find(text, self._name_lengths, lambda words: bool(self._find(_name_fact(words))))
        if spans:
            others = redaction.spellings_of(*other_names)
            kept = redaction.find_any(text, others)
            spans = [s for s in spans if not any(k.start <= s.start and s.end <= k.end for k in kept)]
        return redaction.replaced(text, spans, lambda _: redaction.ERASED)

    def _find(self, fact: str) -> Erasure | None:
        found = filter(None, (self._by_hash.get(_hashed(salt, fact)) for salt in self._salts))
        return max(found, key=lambda erasure: erasure.at, default=None)


def in_study(root: Path) -> list[Erasure]:
    return _read_all(root / FOLDER)


def on_this_computer() -> list[Erasure]:
    return _read_all(user_folder() / FOLDER)


def record(root: Path, erasure: Erasure) -> None:
    make_private_folder(root / FOLDER)
    write_json(root / FOLDER / f"{erasure.id}.json", erasure)
    copy_to_this_computer(root)


def copy_to_this_computer(root: Path) -> None:
    """Copy a study's erasures to the user's folder, with those that were made on another computer."""
    for path in (root / FOLDER).glob(FILES):
        if not (user_folder() / FOLDER / path.name).exists():
            with suppress(OSError, ThermoguiError):
                write_json(make_user_folder(FOLDER) / path.name, read_json(path, Erasure))


def forget_on_this_computer(erasure: Erasure) -> None:
    remove_file(user_folder() / FOLDER / f"{erasure.id}.json")


def _read_all(folder: Path) -> list[Erasure]:
    return [read_json(path, Erasure) for path in folder.glob(FILES)]


def _hashed(salt: str, fact: str) -> str:
    return hashlib.sha256(f"{salt}\n{fact}".encode()).hexdigest()[:32]


def _content_fact(checksum: str) -> str:
    return f"content {checksum[:32]}"  # a photo's file name holds no more of it


def _frame_fact(checksum: str) -> str:
    return f"frame {checksum}"


def _code_fact(code: str) -> str:
    return f"code {code.casefold()}"


def _name_fact(spelling: str) -> str:
    return f"name {spelling}"


def _consent_facts(kind: str, subject: Subject) -> list[str]:
    return [f"{kind} {consent.recorded_at.timestamp():.6f}" for consent in subject.consents]
