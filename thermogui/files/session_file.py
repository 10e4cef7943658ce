"""Our own format: bursts in HDF5, laid out as docs/file-format.md describes."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import h5py
from pydantic import AwareDatetime, BaseModel, Field

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Burst, Origin, Side, Source, Surface, Trait, now
from thermogui.core.planck import UNCLIPPED_K, ObjectParameters, PlanckCalibration, Radiometry, Response
from thermogui.core.polarisation import Layout, Polarimetry
from thermogui.core.radiometry import ZERO_CELSIUS_K, LinearRadiometry
from thermogui.core.rejection import Rejection
from thermogui.files import blackbody_file, hdf5

_FORMAT = "thermogui"
_MEMBERS = {"counts", "timestamps_s", "frame_ids", "camera_settings", "polarimetry"}
_USUAL_CLIP_K = (ZERO_CELSIUS_K - 40, UNCLIPPED_K[1])  # for bursts that were stored without their own


class CaptureConditions(BaseModel, frozen=True):
    """What the operator knows of a burst, and the camera does not."""

    trait: Trait = Trait.PALM
    side: Side | None = None
    surface: Surface = Surface.PALM
    """Of a hand. It means nothing for a face."""
    operator: str = ""
    room_temperature_c: float | None = None
    range_m: float | None = None
    """From the camera to the face."""
    expression: str = ""
    """Empty or `neutral`, or else what the face was doing."""

    def require_surface(self, surface: Surface) -> None:
        """Refuse a hand of the other surface: it would read as the other hand, and match neither."""
        if self.trait.has_sides and self.surface is not surface:
            raise ThermoguiError(
                f"holds {self.surface.plural}, and the study's protocol is for {surface.plural}."
            )


class BurstHeader(CaptureConditions, frozen=True):
    """A burst's attributes: everything but its arrays and the camera's settings."""

    camera: str
    origin: Origin
    frames: int
    started_at: AwareDatetime | None = None
    saved_at: AwareDatetime
    accepted: bool
    rejection: Rejection | None = None
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    first_frame_sha256: str = ""
    """Tells a shorter or longer cut of the same recording. Format 1 lacks it."""


def describe(burst: Burst, conditions: CaptureConditions, rejection: Rejection | None) -> BurstHeader:
    left_out = set() if conditions.trait.has_sides else {"side", "surface"}
    return BurstHeader(
        **conditions.model_dump(include=set(CaptureConditions.model_fields), exclude=left_out),
        camera=burst.source.camera,
        origin=burst.source.origin,
        frames=len(burst),
        started_at=burst.started_at,
        saved_at=now(),
        accepted=rejection is None,
        rejection=rejection,
        sha256=burst.digest,
        first_frame_sha256=next(iter(burst.frame_digests), ""),
    )


def write_burst(path: Path, number: int, burst: Burst, header: BurstHeader) -> None:
    """Write a file of one burst."""
    with hdf5.creating(path, _FORMAT) as file:
        _write_group(file, number, burst, header)


def write_without_operator(path: Path, bursts: Mapping[int, Path]) -> None:
    """Copy bursts, each from its file, without decoding them.

    Their attributes are written afresh, since HDF5 keeps the bytes of one that is changed.
    """
    with hdf5.creating(path, _FORMAT) as file:
        for part, numbers in groupby(bursts, key=bursts.__getitem__):
            with hdf5.reading(part, _FORMAT) as source:
                for number in numbers:
                    _copy_without_operator(source[f"bursts/{number:04d}"], file)


def _copy_without_operator(group: h5py.Group, file: h5py.File) -> None:
    copy = file.create_group(group.name)
    write_facts(copy, _header(group).model_copy(update={"operator": ""}))
    for member in _MEMBERS & group.keys():  # and nothing that was added by hand
        group.copy(member, copy)
    calibration = group["polarimetry"].attrs.get("blackbodies") if "polarimetry" in group else None
    if calibration and calibration not in file:
        group.copy(calibration, file, calibration)


def _write_group(file: h5py.File, number: int, burst: Burst, header: BurstHeader) -> None:
    group = file.create_group(f"bursts/{number:04d}")
    write_facts(group, header)
    hdf5.write_images(group, "counts", burst.counts, "counts")
    group.create_dataset("timestamps_s", data=burst.timestamps_s).attrs["units"] = "s"
    group.create_dataset("frame_ids", data=burst.frame_ids)
    write_source(group, burst.source)
    if burst.source.polarimetry:
        group["polarimetry"].attrs["rate_hz"] = 1 / burst.interval_s if burst.interval_s else math.nan
        if burst.exposures_s is not None:
            group.create_dataset("polarimetry/exposures_s", data=burst.exposures_s).attrs["units"] = "s"


def write_facts(group: h5py.Group, facts: CaptureConditions) -> None:
    # HDF5 has no null: NaN stands for an unknown number, and empty text for the rest.
    for name, value in facts.model_dump(mode="json").items():
        unknown = math.nan if name.endswith(("_c", "_m")) else ""
        group.attrs[name] = unknown if value is None else value
    if not facts.trait.has_sides:
        group.attrs["surface"] = ""


def read_facts(group: h5py.Group) -> dict[str, object]:
    # NaN, which differs from itself, and empty text stand for unknown values.
    return {name: value for name, value in hdf5.plain(group.attrs).items() if value == value and value != ""}


def write_source(group: h5py.Group, source: Source) -> None:
    """Write what the group's counts mean."""
    _write_scale(group["counts"], source.calibration)
    group.create_group("camera_settings").attrs.update(source.settings)
    if source.polarimetry:
        _write_polarimetry(group.create_group("polarimetry"), source.polarimetry)


def read_source(group: h5py.Group, camera: str, origin: Origin) -> Source:
    """Read what the group's counts mean, and require that the rest of it fits them."""
    counts = group["counts"]
    polarimetry = _read_polarimetry(group["polarimetry"]) if "polarimetry" in group else None
    if counts.ndim != (4 if polarimetry and polarimetry.layout is not Layout.MOSAIC else 3):
        raise ValueError("its counts have the wrong shape")
    if {group[name].shape for name in ("timestamps_s", "frame_ids")} != {(len(counts),)}:
        raise ValueError("its timestamps do not match its frames")
    exposures = group.get("polarimetry/exposures_s")
    if exposures is not None and exposures.shape != counts.shape[:2]:
        raise ValueError("its exposures do not match its frames")
    return Source(
        camera, origin, _read_scale(counts), hdf5.plain(group["camera_settings"].attrs), polarimetry
    )


def pack(path: Path, parts: Sequence[Path], *, without: Collection[int] = ()) -> None:
    """Write one file that holds the bursts of several, without decoding them, and each calibration once.

    Of two bursts with one number, the first counts.
    """
    left_out = {f"{number:04d}" for number in without}
    with hdf5.creating(path, _FORMAT) as packed:
        for part in parts:
            with hdf5.reading(part, _FORMAT) as source:
                for name, group in source.items():
                    target = packed.require_group(name)
                    for member in group.keys() - target.keys() - left_out:
                        group.copy(member, target)


def read_headers(path: Path) -> dict[int, BurstHeader]:
    """Return the headers by burst number, in order."""
    with hdf5.reading(path, _FORMAT) as file:
        return {int(name): _header(file["bursts"][name]) for name in sorted(file["bursts"], key=int)}


def read_burst(path: Path, number: int) -> Burst:
    with hdf5.reading(path, _FORMAT) as file:
        group = file[f"bursts/{number:04d}"]
        header = _header(group)
        counts = hdf5.read_images(group["counts"])
        source = read_source(group, header.camera, header.origin)
        exposures = group.get("polarimetry/exposures_s")
        exposures_s = None if exposures is None else exposures[()]
        timestamps_s, frame_ids = group["timestamps_s"][()], group["frame_ids"][()]
        burst = Burst(counts, source, timestamps_s, frame_ids, header.started_at, exposures_s)
        if burst.digest != header.sha256:
            raise ValueError(f"burst {number} does not match its checksum")
        return burst


def _header(group: h5py.Group) -> BurstHeader:
    return BurstHeader.model_validate(read_facts(group))


def _write_scale(item: h5py.HLObject, scale: Radiometry | None) -> None:
    if isinstance(scale, PlanckCalibration):
        assert scale.linear is None, "a later correction is never part of the record"
        item.attrs.update({f"planck_{name}": value for name, value in vars(scale.response).items()})
        item.attrs.update(vars(scale.objects), calibration="FLIR's formula, from raw counts")
        item.attrs["clip_k"] = scale.clip_k
    elif scale:
        item.attrs.update(kelvin_per_count=scale.kelvin_per_count, offset_k=scale.offset_k)
        item.attrs["calibration"] = "kelvin = counts * kelvin_per_count + offset_k"


def _read_scale(item: h5py.HLObject) -> Radiometry | None:
    attrs = hdf5.plain(item.attrs)
    if "planck_b" in attrs:
        response = Response(**{name: attrs[f"planck_{name}"] for name in vars(Response())})
        objects = ObjectParameters(**{name: attrs[name] for name in vars(ObjectParameters())})
        lowest_k, highest_k = map(float, attrs.get("clip_k", _USUAL_CLIP_K))
        return PlanckCalibration(response, objects, clip_k=(lowest_k, highest_k))
    if "kelvin_per_count" in attrs:
        return LinearRadiometry(attrs["kelvin_per_count"], attrs["offset_k"])
    return None


def _write_polarimetry(group: h5py.Group, polarimetry: Polarimetry) -> None:
    _write_scale(group, polarimetry.camera_scale)
    group.attrs.update(
        layout=str(polarimetry.layout),
        angles_deg=polarimetry.angles_deg,
        zero_count=polarimetry.zero_count,
        calibrated=polarimetry.blackbodies is not None,
    )
    if blackbodies := polarimetry.blackbodies:
        group.attrs["blackbodies"] = name = f"/blackbodies/{blackbodies.made_at.isoformat()}"
        if name not in group.file:
            blackbody_file.write_group(group.create_group(name), blackbodies)


def _read_polarimetry(group: h5py.Group) -> Polarimetry:
    attrs = hdf5.plain(group.attrs)
    blackbodies = blackbody_file.read_group(group[attrs["blackbodies"]]) if attrs["calibrated"] else None
    angles_deg = tuple(attrs["angles_deg"].tolist())
    layout = Layout(attrs["layout"])
    return Polarimetry(layout, angles_deg, _read_scale(group), blackbodies, attrs["zero_count"])
