"""The matrices of one file as a series of frames, which all have one size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.words import counted
from thermogui.files.arrays.axes import is_sensor_shaped
from thermogui.files.header_text import names_no_temperature
from thermogui.files.limits import SMALLEST_MATRIX_PX
from thermogui.files.text.repeats import frames_in

_STATED_SIDE = re.compile(r"\W*image ?(width|height)\W+(\d{1,9})\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Matrix:
    """One block of pixels."""

    values: Image
    place: str
    """Its first line, for an error."""
    follows_gap: bool
    """Nothing but empty lines part it from the frame before."""
    titles: tuple[str, ...]
    """Its sheet's name, the line above it and its first label."""

    @property
    def other_quantity(self) -> str:
        """The title that calls it something other than temperatures, if any does."""
        return next(filter(names_no_temperature, self.titles), "")


def as_frames(frames: list[Matrix], texts: Sequence[str], cut_row: str) -> tuple[Image, list[str]]:
    """Return frames x rows x columns, and notes. `cut_row` names the row inside which the file ends."""
    notes = []
    if not all(frame.other_quantity for frame in frames):
        others = {frame.other_quantity: frame.place for frame in reversed(frames) if frame.other_quantity}
        notes += [
            f"has {title!r} from {place} left out as no temperatures" for title, place in others.items()
        ]
        frames = [frame for frame in frames if not frame.other_quantity]
    if size := _stated_size(texts):
        frames = [
            replace(frame, values=part, follows_gap=False) for frame in frames for part in _cut(frame, *size)
        ]
    elif len(frames) == 1 and len(parts := frames_in(frames[0].values, frames[0].place)) > 1:
        frames = [replace(frames[0], values=part) for part in parts]
        notes.append(f"repeats one scene without a gap, and was read as {len(frames)} frames")
    if cut_row and len(frames) == 1:
        raise ValueError(f"it is cut off inside {cut_row}")
    if cut_row or _is_cut_off(frames):
        frames = frames if frames[-1].values.shape == frames[0].values.shape else frames[:-1]
        notes.append(f"is cut off; {counted(len(frames), 'whole frame')} could be read")
    _require_frames(frames)
    _require_one_quantity(frames)
    return np.stack([frame.values for frame in frames]), notes


def _stated_size(texts: Sequence[str]) -> tuple[int, int] | None:
    sides = {
        match[1].lower(): int(match[2]) for text in texts if (match := _STATED_SIDE.fullmatch(text[:99]))
    }
    width, height = sides.get("width"), sides.get("height")
    return (width, height) if width and height else None


def _cut(matrix: Matrix, width: int, height: int) -> list[Image]:
    """Return frames of the stated size: one below another, one a row, or side by side."""
    rows, columns = matrix.values.shape
    if columns == width and rows % height == 0:
        return np.split(matrix.values, rows // height)
    if columns == width * height and rows == height:
        advice = "Save them as a stack in .npy or .mat"
        raise ValueError(f"the frames from {matrix.place} may be one a row, or side by side. {advice}")
    if columns == width * height:
        return list(matrix.values.reshape(rows, height, width))
    if rows == height and columns % width == 0:
        return np.hsplit(matrix.values, columns // width)
    raise ValueError(f"it states {width}x{height} pixels, and holds {columns}x{rows} from {matrix.place}")


def _require_one_quantity(frames: Sequence[Matrix]) -> None:
    """Refuse a matrix under other words than the first, whose values all lie outside the first's range."""

    def words(frame: Matrix) -> list[str]:
        return re.findall(r"[^\W\d]+", " ".join(frame.titles))

    first = frames[0].values
    for frame in frames[1:]:
        if words(frame) != words(frames[0]):
            low, high = np.fmin.reduce(frame.values, None), np.fmax.reduce(frame.values, None)
            if high < np.fmin.reduce(first, None) or low > np.fmax.reduce(first, None):
                raise ValueError(
                    f"the matrices from {frames[0].place} and {frame.place} differ in title and in range. "
                    "Delete the one that holds no temperatures, or give them one title"
                )


def _is_cut_off(frames: Sequence[Matrix]) -> bool:
    *whole, (rows, columns) = (frame.values.shape for frame in frames)
    return len(whole) > 1 and len(set(whole)) == 1 and rows < whole[0][0] and columns == whole[0][1]


def _require_frames(frames: Sequence[Matrix]) -> None:
    rows, columns = frames[0].values.shape
    for frame in frames:
        if frame.values.shape != (rows, columns):
            size = f"{frame.values.shape[1]}x{frame.values.shape[0]}"
            first = f"one of {columns}x{rows} from {frames[0].place}"
            advice = "Frames have one size, and no gap inside"
            raise ValueError(f"{frame.place} starts a matrix of {size} after {first}. {advice}")
    if min(rows, columns) < SMALLEST_MATRIX_PX:
        raise ValueError(f"{columns}x{rows} values are too few for a thermal image")
    if len(frames) > 1 and not is_sensor_shaped(rows, columns):
        may_be_parts = frames[1].follows_gap or is_sensor_shaped(len(frames) * rows, columns)
        if may_be_parts and all(_is_one_picture(one.values, other.values) for one, other in pairwise(frames)):
            gap = f"the gap before {frames[1].place} may part two frames, or lie inside one"
            raise ValueError(f"{gap}. Delete it, or save each frame in a file of its own")


def _is_one_picture(upper: Image, lower: Image) -> bool:
    """Detect halves, which join as smoothly as other rows do, and are less alike than frames are."""

    def distance(one: Image, other: Image) -> float:
        known = np.abs(one - other)[np.isfinite(one - other)]
        return float(known.mean()) if known.size else np.nan

    seam = distance(upper[-1], lower[0])
    between_rows = max(distance(*upper[-2:]), distance(*lower[:2]))
    return seam <= 2 * between_rows and distance(upper, lower) > 1.5 * seam
