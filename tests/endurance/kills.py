"""Killing a process at random moments, and checking that all it acknowledged is there and the study whole."""

import multiprocessing
import random
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from tests.endurance import victim
from tests.support import celsius, hand
from thermogui.core.frames import Origin
from thermogui.files.recording_file import open_recording_file
from thermogui.study.catalogue import read_catalogue
from thermogui.study.checking.integrity import verify
from thermogui.study.desk_log import DeskLog
from thermogui.study.folder import Study, open_study

KINDS = (*victim.ADDING, *victim.LIVE, *victim.CHANGING)
_PATIENCE_S = 120


@dataclass
class _Ledger:
    """What the killed processes have acknowledged."""

    places: dict = field(default_factory=dict)
    """The owner and the session of each burst, by serial, and of each recording, by name."""
    turns: set = field(default_factory=set)
    probes: set = field(default_factory=set)
    frames: dict = field(default_factory=dict)
    """Of each recording of the last process."""
    doing: str = "between"
    change: tuple | None = None
    """The one that was begun, and not acknowledged."""

    def note(self, word, detail):
        if word in KINDS:
            self.doing, self.change = word, detail
            if word == "erase":  # which takes the probes that may have been theirs
                self.probes.clear()
        elif word == "stored":
            self.places |= detail
        elif word == "logged":
            self.turns.add(detail)
            self.probes.add(detail)
        elif word == "recorded":
            code, name, frames = detail
            self.frames[name] = frames
            if code:
                self.places[name] = code, "a recording"
        else:
            self.places = _after(self.change, self.places, new_session=detail)
            self.change, self.doing = None, "between"


def survive(folder, kills, seed=0):
    """Returns how many kills fell in each kind of work."""
    root, image_c = folder / "study", celsius(hand())[::2, ::2].astype(np.float32)
    (folder / "recordings").mkdir(parents=True)
    with Study.create(root, Origin.REAL).changing_manifest() as manifest:
        manifest.desk.keep_probes = True
    rng, ledger, took_s, during = random.Random(seed), _Ledger(), {}, Counter()
    for number in range(kills):
        target = KINDS[number % len(KINDS)]
        for word, detail, _ in _kill(root, image_c, 1 + seed + number, target, took_s, rng):
            ledger.note(word, detail)
        during[ledger.doing] += 1
        _check(root, ledger)
    return during


def _kill(root, image_c, round_number, target, took_s, rng):
    """Kill a process at an evenly random moment of the target, and return all that it said.

    The first of each kind is let finish, to learn in `took_s` how long that kind takes on this computer.
    """
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload([victim.__name__, "scipy.special"])
    reader, writer = context.Pipe(duplex=False)
    worker = context.Process(target=victim.work, args=(root, image_c, round_number, target, writer))
    worker.start()
    writer.close()
    said = []

    def heard_at_s(word):
        while reader.poll(_PATIENCE_S):
            said.append(reader.recv())
            if said[-1][0] == word:
                return said[-1][2]
        raise TimeoutError(f"the process never got to {word}")

    with reader:
        try:
            if target not in took_s:
                began_s = heard_at_s(target)
                took_s[target] = heard_at_s("done") - began_s
            heard_at_s(target)
            time.sleep(rng.uniform(0, took_s[target]))
        finally:
            worker.kill()
            worker.join()
        assert worker.exitcode < 0, "the process failed before it was killed"
        with suppress(EOFError, OSError):
            while True:
                said.append(reader.recv())
    return said


def _check(root, ledger):
    """Check the study as a reader finds it, and again once a writer has finished what was left."""
    study = open_study(root)
    assert not verify(study).damaged
    _check_recordings(root, ledger.frames)
    with study.writing():
        held = _held(study)
    assert not verify(study).damaged
    _check_recordings(root, ledger.frames)
    assert not [*root.glob("subjects/**/*.partial"), *root.glob("subjects/**/*.unfinished")]

    found = _owners({key: place for key, place in held.items() if key in ledger.places})
    expected = _owners(ledger.places), _owners(_after(ledger.change, ledger.places))
    assert found in expected, f"{ledger.doing} lost a burst or a recording"
    log = DeskLog(root)
    turns = Counter(entry.id for entry in log.entries())
    assert ledger.turns <= turns.keys(), f"{ledger.doing} lost a turn"
    assert set(turns.values()) <= {1}, "a turn is logged twice"
    assert ledger.probes <= {path.stem for path in log.probes()} <= turns.keys()
    ledger.places, ledger.frames, ledger.change = held, {}, None


def _check_recordings(root, frames):
    """Each holds at least the frames that were acknowledged, with none missing or wrong."""
    for name, acknowledged in frames.items():
        paths = [*root.glob(f"subjects/*/recordings/{name}.*"), *root.parent.glob(f"recordings/{name}.*")]
        (path,) = (path for path in paths if path.suffix != ".json")
        parts = list(open_recording_file(path).sequence().parts())
        ids = [number for part in parts for number in part.frame_ids]
        assert len(ids) >= acknowledged
        assert ids == list(range(ids[0], ids[-1] + 1))
        assert ids == [victim.serial_in(image_c) for part in parts for image_c in part.counts]


def _held(study):
    found = []
    for code, person in read_catalogue(study).people.items():
        found += [(victim.serial_in(celsius(b.load())), (code, b.session.name)) for b in person.bursts()]
        found += [(recording.name, (code, "a recording")) for recording in person.recordings]
    assert len(dict(found)) == len(found), "something is filed twice"
    return dict(found)


def _after(change, places, new_session=None):
    """Return the places after a move, a merge or an erasure."""
    code, session, to = change or (None, None, None)
    moved = {key for key, place in places.items() if place[0] == code and session in (None, place[1])}
    after = {key: (to, new_session or place[1]) if key in moved else place for key, place in places.items()}
    return {key: place for key, place in after.items() if place[0]}


def _owners(places):
    return {key: owner for key, (owner, _) in places.items()}
