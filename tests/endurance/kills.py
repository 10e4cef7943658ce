"""Killing a process at random moments while it captures, imports, relabels and erases."""

import multiprocessing
import random
import sys
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count

import numpy as np

from tests.support import celsius, hand, still
from thermogui.core.frames import Origin
from thermogui.core.jobs import Job
from thermogui.core.unit import Unit
from thermogui.files.read_options import ReadOptions
from thermogui.files.session_file import CaptureConditions
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.importing.importer import ImportPlan, import_folder
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import read_catalogue
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study, open_study

_KINDS = ("capture", "import", "move", "merge", "erase")
_MARKS = np.s_[0, :24]


def _marked(image_c, serial):
    """A burst is known by a serial number in its corner, in binary."""
    marked = image_c.copy()
    marked[_MARKS] = 22 + (serial >> np.arange(24) & 1) / 2
    return marked


def _held(study):
    """Each burst's owner and session, by serial."""
    found = [
        (
            int((celsius(stored.load())[_MARKS] > 22.25) @ (1 << np.arange(24))),
            (stored.subject, stored.session.name),
        )
        for person in read_catalogue(study).people.values()
        for stored in person.bursts()
    ]
    assert len(dict(found)) == len(found), "a burst is filed twice"
    return dict(found)


def _work(root, image_c, round_number, target, pipe):
    """Says what it is about to do, and acknowledges each burst and each change once it is made."""
    rng, serials, study = random.Random(round_number), count(1000 * round_number), Study(root)
    kind = None
    with study.writing():
        while True:
            codes = [code for code in study.codes() if study.sessions(code)]
            # Adding goes on once it is the target, so that the kill meets it on a machine of any speed.
            if not (kind == target and kind in _KINDS[:2]):
                kind = rng.choice(
                    _KINDS[:2] if len(codes) < 3 else _KINDS[2:] * 2 + _KINDS[: 2 * (len(codes) < 6)]
                )
            if kind in _KINDS[:2]:
                code, new = rng.choice([*codes, *[f"P{next(serials)}"] * 6]), [next(serials), next(serials)]
                pipe.send((kind, None))
                for serial, session in (_capture if kind == "capture" else _import)(
                    study, code, image_c, new
                ):
                    pipe.send(("stored", {serial: (code, session)}))
                continue
            code, to = rng.sample(codes, 2)
            session = study.sessions(code)[0].name
            pipe.send((kind, (code, session if kind == "move" else None, None if kind == "erase" else to)))
            if kind == "move":
                study.move_session(code, session, to)
            elif kind == "merge":
                study.merge(code, to)
            else:
                study.erase(code)
            pipe.send(("changed", _held(study)))


def _capture(study, code, image_c, serials):
    with closing(Enrolment(study, Recogniser(study), Intake(code, "signed"))) as enrolment:
        for serial in serials:
            enrolment.save(still(_marked(image_c, serial)), CaptureConditions())
            yield serial, enrolment.session.name


def _import(study, code, image_c, serials):
    folder = study.root.with_name("inbox") / str(serials[0])
    (folder / code / f"s{serials[0]}").mkdir(parents=True)
    for serial in serials:
        np.save(folder / code / f"s{serials[0]}" / f"{serial}.npy", _marked(image_c, serial))
    plan = ImportPlan(folder, "{subject}/{session}/*.npy", "signed", ReadOptions(Unit.CELSIUS))
    return ((int(one.path.stem), one.session) for one in import_folder(study, plan, Job(), print))


def _owners(places, change=None):
    """After that change, if there is one."""
    code, session, to = change or (None, None, None)
    after = {
        s: to if place[0] == code and session in (None, place[1]) else place[0] for s, place in places.items()
    }
    return {serial: owner for serial, owner in after.items() if owner}


def survive(folder, kills):
    """Returns how many kills fell in each kind of work."""
    root, image_c = folder / "study", celsius(hand())[::2, ::2]
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload([__name__])
    rng, during = random.Random(0), Counter()
    places = _held(Study.create(root, Origin.REAL))
    for round_number in range(1, kills + 1):
        target = _KINDS[round_number % len(_KINDS)]
        reader, writer = context.Pipe(duplex=False)
        (worker := context.Process(target=_work, args=(root, image_c, round_number, target, writer))).start()
        writer.close()
        # Changes take milliseconds, so a kill at an evenly random time would seldom meet one.
        said = [reader.recv()]
        while said[-1][0] != target:
            said.append(reader.recv())
        time.sleep(rng.uniform(0, 0.1 if target in _KINDS[:2] else 0.006))
        worker.kill()
        worker.join()
        with reader, suppress(EOFError, OSError):
            while True:
                said.append(reader.recv())
        change, doing = None, None
        for kind, detail in said:
            if kind == "stored":
                places |= detail
            elif kind == "changed":
                assert _owners(detail) == _owners(places, change), "a change lost a burst"
                places, change, doing = detail, None, "between"
            else:
                change, doing = detail, kind
        during[doing] += 1

        study = open_study(root)
        assert not verify(study).damaged
        with study.writing():
            held = _held(study)
        owners = {serial: owner for serial, owner in _owners(held).items() if serial in places}
        assert owners in (_owners(places), _owners(places, change)), (
            f"round {round_number}: {doing} lost a burst"
        )
        assert not verify(study).damaged
        assert not list(root.glob("subjects/**/*.partial"))
        places = held
    return during
