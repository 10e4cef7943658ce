"""Our own format: bursts in HDF5, laid out as docs/file-format.md describes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from thermogui import __version__
from thermogui.core.errors import ThermoguiError, explain
from thermogui.core.frames import MAX_FRAMES, MAX_SIDE_PX, Burst, Origin, Side, Source, Trait, now
from thermogui.core.radiometry import Calibration
from thermogui.core.rejection import Rejection
from thermogui.files.atomic import replacing

FORMAT_VERSION = 1
_FORMAT = "thermogui"


class Circumstances(BaseModel):
    """What the operator knows of a burst, and the camera does not."""

    model_config = ConfigDict(frozen=True)

    trait: Trait = Trait.PALM
    side: Side | None = None
    operator: str = ""
    room_temperature_c: float | None = None


class BurstHeader(Circumstances):
    """A burst's attributes: everything but its arrays and the camera's settings."""

    camera: str
    origin: Origin
    frames: int
    started_at: AwareDatetime | None = None
    saved_at: AwareDatetime
    accepted: bool
    rejection: Rejection | None = None
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


def describe(burst: Burst, circumstances: Circumstances, rejection: Rejection | None) -> BurstHeader:
    return BurstHeader(
        **circumstances.model_dump(include=set(Circumstances.model_fields)),
        camera=burst.source.camera,
        origin=burst.source.origin,
        frames=len(burst),
        started_at=burst.started_at,
        saved_at=now(),
        accepted=rejection is None,
        rejection=rejection,
        sha256=burst.digest,
    )


def write_burst(path: Path, number: int, burst: Burst, header: BurstHeader) -> None:
    """Write a file of one burst."""
    with _creating(path) as bursts:
        group = bursts.create_group(f"{number:04d}")
        # HDF5 has no null: NaN stands for an unknown number, and empty text for the rest.
        for name, value in header.model_dump(mode="json").items():
            group.attrs[name] = value if value is not None else math.nan if name.endswith("_c") else ""
        counts = group.create_dataset(
            "counts",
            burst.counts.shape,
            burst.counts.dtype,
            chunks=(1, *burst.counts.shape[1:]),
            compression="gzip",
            compression_opts=1,
            shuffle=True,
        )
        for index, frame in enumerate(burst.counts):  # one at a time, as h5py holds the GIL meanwhile
            counts[index] = frame
        counts.attrs["units"] = "counts"
        if calibration := burst.source.calibration:
            counts.attrs["kelvin_per_count"] = calibration.kelvin_per_count
            counts.attrs["offset_k"] = calibration.offset_k
            counts.attrs["calibration"] = "kelvin = counts * kelvin_per_count + offset_k"
        group.create_dataset("timestamps_s", data=burst.timestamps_s).attrs["units"] = "s"
        group.create_dataset("frame_ids", data=burst.frame_ids)
        group.create_group("camera_settings").attrs.update(burst.source.settings)


def pack(path: Path, parts: Sequence[Path]) -> None:
    """Write one file that holds the bursts of several, without decoding them."""
    with _creating(path) as bursts:
        for part in parts:
            with _reading(part) as source:
                for name in source:
                    source.copy(name, bursts)


def read_headers(path: Path) -> dict[int, BurstHeader]:
    """By burst number, in order."""
    with _reading(path) as bursts:
        return {int(name): _header(bursts[name]) for name in sorted(bursts, key=int)}


def read_burst(path: Path, number: int) -> Burst:
    with _reading(path) as bursts:
        group = bursts[f"{number:04d}"]
        header, counts = _header(group), group["counts"]
        if counts.ndim != 3 or len(counts) > MAX_FRAMES or max(counts.shape[1:]) > MAX_SIDE_PX:
            raise ValueError(f"a burst holds up to {MAX_FRAMES} frames, of up to {MAX_SIDE_PX} pixels a side")
        if {group[name].shape for name in ("timestamps_s", "frame_ids")} != {(len(counts),)}:
            raise ValueError("its timestamps do not match its frames")
        scale = counts.attrs.get("kelvin_per_count")
        calibration = None if scale is None else Calibration(float(scale), float(counts.attrs["offset_k"]))
        source = Source(header.camera, header.origin, calibration, _plain(group["camera_settings"].attrs))
        frames = np.stack([counts[index] for index in range(len(counts))])
        burst = Burst(frames, source, group["timestamps_s"][()], group["frame_ids"][()], header.started_at)
        if burst.digest != header.sha256:
            raise ValueError(f"burst {number} does not match its checksum")
        return burst


@contextmanager
def _creating(path: Path) -> Iterator[h5py.Group]:
    # Through a Python file, so that a full disk is an ordinary OSError and not a half-closed HDF5 handle.
    with replacing(path) as partial, partial.open("r+b") as stream, h5py.File(stream, "w") as file:
        file.attrs.update(format=_FORMAT, format_version=FORMAT_VERSION, software_version=__version__)
        yield file.create_group("bursts")


@contextmanager
def _reading(path: Path) -> Iterator[h5py.Group]:
    with path.open("rb") as stream:
        try:
            with h5py.File(stream, "r") as file:
                if str(file.attrs.get("format")) != _FORMAT:
                    raise ThermoguiError(f"{path}: this HDF5 file was not written by thermogui.")
                if (version := int(file.attrs["format_version"])) > FORMAT_VERSION:
                    raise ThermoguiError(f"{path}: format version {version} needs a newer thermogui.")
                _require_self_contained(file)
                yield file["bursts"]
        # h5py reports damage as any of these, depending on where it meets it.
        except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError, SystemError) as error:
            if isinstance(error, OSError) and error.errno and error.filename:
                raise
            raise ThermoguiError(f"{path}: damaged or not a session file ({explain(error)}).") from error


def _require_self_contained(file: h5py.File) -> None:
    names: list[str] = []
    file.visit_links(names.append)  # h5py cannot pass an error out of its callback
    for name in names:
        item = file[name] if isinstance(file.get(name, getlink=True), h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
            raise ValueError(f"{name} links to data elsewhere")


def _header(group: h5py.Group) -> BurstHeader:
    known = {name: value for name, value in _plain(group.attrs).items() if value == value and value != ""}
    return BurstHeader.model_validate(known)


def _plain(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value.item() if isinstance(value, np.generic) else value for name, value in attributes.items()
    }
