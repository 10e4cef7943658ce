"""Correcting a burst that an earlier import read with the wrong scale, hand or trait."""

from dataclasses import dataclass

from thermogui.core.frames import Burst
from thermogui.core.planck import Radiometry
from thermogui.core.rejection import Rejection
from thermogui.files.session_file import BurstHeader, CaptureConditions
from thermogui.study.folder import Study
from thermogui.study.sessions import StoredBurst


@dataclass(frozen=True, eq=False)
class Rereading:
    """A stored burst, and the same counts as an import reads them now."""

    stored: StoredBurst
    stored_scale: Radiometry | None
    burst: Burst

    @classmethod
    def of(cls, stored: StoredBurst, burst: Burst) -> "Rereading":
        return cls(stored, _scale_of(stored.load()), burst)

    def differs(self, asked: CaptureConditions) -> bool:
        header = self.stored.header
        is_other_hand = asked.side != header.side and (asked.side or header.rejection is Rejection.WRONG_HAND)
        is_other_scale = _scale_of(self.burst) != self.stored_scale
        return bool(is_other_hand) or is_other_scale or asked.trait != header.trait

    def is_better(self, header: BurstHeader, *, is_stated: bool) -> bool:
        """Say whether to take the new reading unasked. `is_stated` if the user gave a unit or a scale.

        A reading that was corrected before is never taken, or the old import, run again, would undo that.
        """
        superseded = self.stored.session.notes().superseded.get(self.stored.number, [])
        if _reading(header, _scale_of(self.burst)) in superseded:
            return False
        if header.accepted != self.stored.is_accepted:
            return header.accepted
        return is_stated and _scale_of(self.burst) != self.stored_scale

    def apply(self, study: Study, header: BurstHeader) -> None:
        before = _reading(self.stored.header, self.stored_scale)
        study.replace_burst(self.stored, self.burst, header)
        with self.stored.session.changing_notes() as notes:
            notes.superseded.setdefault(self.stored.number, []).append(before)


def _scale_of(burst: Burst) -> Radiometry | None:
    polarimetry = burst.source.polarimetry
    return polarimetry.camera_scale if polarimetry else burst.source.calibration


def _reading(header: BurstHeader, scale: Radiometry | None) -> str:
    return f"{header.side or ''} {header.trait}, {scale!r}".lstrip()
