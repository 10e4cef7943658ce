"""A file, or a folder of them, played as if it were live."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from thermogui.cameras.camera import CameraInfo
from thermogui.cameras.pacing import Pacer
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_FRAMES, Burst, Clip, Frame, Origin
from thermogui.core.ordering import natural
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import is_readable, open_recording
from thermogui.files.sequence import PART_FRAMES, FrameSequence

_SHOWN_FOR_S = 4.0  # long enough to see a presentation, and for the desk to decide on it
_SLOWEST_INTERVAL_S = 1.0


class ReplayCamera:
    """Shows each recorded burst in turn, looped for a few seconds, with its own timestamps and origin."""

    def __init__(self, path: Path, read_options: ReadOptions, fps: float) -> None:
        files = sorted(filter(is_readable, path.glob("[!.]*")), key=natural) if path.is_dir() else [path]
        if not files:
            raise ThermoguiError(f"{path}: holds no file to replay.")
        recordings = [open_recording(file, read_options) for file in files]
        origins = {recording.origin for recording in recordings}
        if len(origins) > 1:
            raise ThermoguiError(f"{path}: mixes real and simulated frames.")
        self.origin: Origin = origins.pop()
        self.presentations = sum(len(recording.sequences) for recording in recordings)
        self.recorded = tuple(s.conditions for r in recordings for s in r.sequences if s.conditions)
        self.notes = tuple(dict.fromkeys(f"{path}: {note}." for r in recordings for note in r.notes))
        self._files, self._read_options = files, read_options
        self._interval_s = self._still_interval_s = 1 / fps
        self._pacer = Pacer()

    def open(self, previous: CameraInfo | None) -> CameraInfo:
        self._frames = self._play()
        return CameraInfo(next(self._sequences(self._files)).read(0, 1).source, _SLOWEST_INTERVAL_S)

    def read(self, timeout_s: float) -> Frame | None:
        return next(self._frames) if self._pacer.tick(self._interval_s, timeout_s) else None

    def adjust(self, control: str, value: object) -> CameraInfo:
        raise ThermoguiError("A replay has no settings.")

    def close(self) -> None:
        pass

    def recorded_bursts(self) -> Iterator[Burst]:
        """Yield all that it would play, once."""
        for sequence in self._sequences(self._files):
            yield from sequence.parts()

    def _sequences(self, files: Iterable[Path]) -> Iterator[FrameSequence]:
        for file in files:
            yield from open_recording(file, self._read_options).sequences

    def _play(self) -> Iterator[Frame]:
        for turn, sequence in enumerate(self._sequences(cycle(self._files))):
            for burst in self._bursts(sequence):
                for index in range(len(burst)):
                    clip = Clip(
                        turn % self.presentations, index, len(burst), burst.started_at, self._interval_s
                    )
                    yield replace(burst.frame(index), clip=clip)

    def _bursts(self, sequence: FrameSequence) -> Iterator[Burst]:
        """Yield a burst in a loop, or a long recording once, a burst's worth at a time."""
        is_long = not sequence.is_burst and (sequence.frames > PART_FRAMES or bool(sequence.changes))
        for burst in sequence.parts(DEFAULT_FRAMES if is_long else PART_FRAMES):
            self._interval_s = min(max(burst.interval_s or self._still_interval_s, 0.01), _SLOWEST_INTERVAL_S)
            loops = max(2, round(_SHOWN_FOR_S / (len(burst) * self._interval_s)))
            yield from [burst] * (1 if is_long else loops)
