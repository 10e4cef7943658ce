"""A study's aligned palms or faces as files for other researchers, with a manifest."""

from collections.abc import Collection
from enum import StrEnum
from pathlib import Path

import cv2
import numpy as np

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import Trait
from thermogui.core.jobs import Job
from thermogui.core.ordering import natural
from thermogui.evaluation.paper import write_rows
from thermogui.evaluation.rows import Row, with_answers
from thermogui.files.disk.atomic import make_private_folder, replacing
from thermogui.files.disk.outputs import require_empty_folder
from thermogui.files.disk.staging import staged_folder
from thermogui.station.experiments.visits import numbered_visits
from thermogui.station.matching.aligned import AlignedSample, Aligner
from thermogui.station.matching.template_cache import TemplateCache
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import read_catalogue, short_id
from thermogui.study.copies.exports import Anonymiser, Exported
from thermogui.study.folder import Study
from thermogui.study.records import rest_facts
from thermogui.study.sessions import StoredBurst

MANIFEST = "manifest.csv"


class CropFormat(StrEnum):
    """How a crop is stored."""

    NPY = "npy"
    TIF = "tif"
    PNG = "png"
    """8 bits, with the skin stretched over 1 to 255, and 0 off it."""


def export_crops(
    study: Study,
    out: Path,
    job: Job,
    *,
    trait: Trait | None = None,
    kind: CropFormat = CropFormat.NPY,
    recode: bool = False,
    share: Collection[str] = (),
) -> Exported:
    """Write the bursts that an evaluation would use. As in `export`, photos stay in the study."""
    require_empty_folder(out)
    anonymiser, catalogue = Anonymiser(study, recode=recode, share=share), read_catalogue(study)
    trait = trait or catalogue.usual_trait
    listed = numbered_visits(catalogue, trait)
    visits = [(one, number) for one, number in listed if isinstance(one, StoredBurst) and one.is_accepted]
    visits.sort(key=lambda visit: natural(anonymiser.codes[visit[0].subject]))  # the old order hints at names
    people = dict.fromkeys(stored.subject for stored, _ in visits)
    sessions = {session: name for code in people for session, name in anonymiser.sessions(code).items()}
    TRAITS[trait].prepare(job)
    aligner = Aligner()
    cache, rows = TemplateCache(study, [aligner]), list[Row]()
    with staged_folder(out) as folder:
        for (stored, visit), made in zip(visits, cache.each([one for one, _ in visits], job), strict=True):
            if made is None:
                continue
            sample, code = AlignedSample(made[aligner.template_kind]), anonymiser.codes[stored.subject]
            file = f"{code}/{short_id(stored)}.{kind}"
            make_private_folder(folder / code)
            _write(folder / file, sample.crop, kind)
            row: Row = {
                "file": file,
                "subject": code,
                "session": sessions[stored.session],
                "side": stored.side,
            }
            row |= {"visit": visit, "burst": stored.number, "id": short_id(stored)} | _about(stored)
            row["unit"] = "C" if sample.is_calibrated and kind is not CropFormat.PNG else "contrast"
            answers = anonymiser.answers(catalogue.people[stored.subject].notes[stored.session.name].answers)
            rows.append(with_answers(row, answers))
        if not rows:
            raise ThermoguiError(f"{study.root}: holds no enrolled {trait} of anyone whose consent holds.")
        write_rows(folder / MANIFEST, rows)
    problems = [f"Left out: {problem}" for problem in catalogue.problems + cache.problems]
    return Exported({code: anonymiser.codes[code] for code in people}, anonymiser.withheld, problems)


def _about(stored: StoredBurst) -> Row:
    header = stored.header
    return {
        "trait": header.trait,
        "surface": header.surface if header.trait.has_sides else None,
        "origin": header.origin,
        "camera": header.camera,
        "taken_at": header.started_at.isoformat(timespec="seconds") if header.started_at else None,
        "room_temperature_c": header.room_temperature_c,
        "range_m": header.range_m,
        "expression": header.expression,
        **rest_facts(stored.rest),
    }


def _write(path: Path, crop: Image, kind: CropFormat) -> None:
    if kind is CropFormat.PNG:
        low, high = np.nanpercentile(crop, [0.5, 99.5])
        stretched = ((crop - low) / (high - low + 1e-6)).clip(0, 1)
        crop = np.nan_to_num(1 + 254 * stretched).round().astype(np.uint8)
    with replacing(path) as partial, partial.open("wb") as file:
        if kind is CropFormat.NPY:
            np.save(file, crop)
        else:
            file.write(cv2.imencode(f".{kind}", crop)[1].tobytes())
