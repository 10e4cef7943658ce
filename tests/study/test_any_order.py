"""Everything that changes a study, in any order and among stray files, against a simple model."""

import io
import shutil
import tempfile
from contextlib import closing, redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from pathlib import Path

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.study.people import import_command, palm_c, records_of
from tests.support import still
from thermogui.cli.main import run
from thermogui.files.disk.litter import is_litter
from thermogui.files.session_file import CaptureConditions
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import read_catalogue
from thermogui.study.checking.integrity import verify
from thermogui.study.folder import Study

CODES = st.sampled_from(["1", "2", "12", "12-b"])
TABLE_END = date(2998, 12, 12)


@dataclass
class Person:
    """One enrolment. A code that is erased and used again is another person's."""

    identities: set[int]
    bursts: set[str] = field(default_factory=set)
    until: date | None = None


def thermogui(*arguments):
    with redirect_stdout(io.StringIO()), redirect_stderr(complaints := io.StringIO()):
        assert run(list(map(str, arguments))) == 0, complaints.getvalue()


class Lab(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.root = self.home / "study"
        self.serials = count()
        self.people: dict[str, Person] = {}
        self.erased_identities, self.erased_bursts = set(), set()
        self.imports, self.backups, self.copies = [], [], set()

    def teardown(self):
        shutil.rmtree(self.home)

    def new_frame(self):
        image_c = palm_c("anyone")[::8, ::8].copy()
        image_c[0, 0] = 20 + next(self.serials) / 100
        return image_c

    def someone(self, data, but=None):
        return data.draw(st.sampled_from([code for code in sorted(self.people) if code != but]))

    def touching(self, codes, work):
        """Do the work, and require that nobody else's files change by a byte."""

        def others():
            own = tuple(f"subjects/{code}/" for code in codes)
            files = records_of(self.root).items()
            return {n: data for n, data in files if n.startswith("subjects/") and not n.startswith(own)}

        before = others()
        work()
        assert others() == before

    def add(self, code, image_c, until=None):
        person = self.people.setdefault(code, Person({next(self.serials)}, until=until))
        person.bursts.add(still(image_c).digest)

    def write_import(self, codes):
        folder = self.home / f"in{next(self.serials)}"
        frames = {code: self.new_frame() for code in codes}
        for code, image_c in frames.items():
            (folder / code).mkdir(parents=True)
            np.save(folder / code / "a.npy", image_c)
        rows = "".join(f"{code},form 12 signed,{TABLE_END},1 or 2 of 12\n" for code in codes)
        (table := folder.with_suffix(".csv")).write_text("subject,consent,consent until,notes\n" + rows)
        return import_command(self.root, folder, "--metadata", table), frames

    @initialize()
    def start(self):
        command, frames = self.write_import(["1", "2", "12"])
        thermogui(*command)
        self.imports.append((command, frames))
        for code, image_c in frames.items():
            self.add(code, image_c, TABLE_END)

    @precondition(lambda self: any(person.until for person in self.people.values()))
    @rule(data=st.data())
    def import_more(self, data):
        code = data.draw(st.sampled_from([code for code in sorted(self.people) if self.people[code].until]))
        command, frames = self.write_import([code])
        until = self.people[code].until
        self.touching([code], lambda: thermogui(*command))
        self.imports.append((command, frames))
        self.add(code, frames[code])
        # A table may end a consent sooner than was on record, and never later.
        self.people[code].until = Study(self.root).subject(code).consent_until
        assert self.people[code].until in (until, min(until, TABLE_END))

    @rule(data=st.data())
    def import_again(self, data):
        command, _ = data.draw(st.sampled_from(self.imports))
        before = records_of(self.root)
        thermogui(*command)
        assert records_of(self.root) == before

    @rule(code=CODES)
    def capture(self, code):
        image_c, study = self.new_frame(), Study(self.root)

        def take():
            with study.writing(), closing(Enrolment(study, Recogniser(study), Intake(code, "y"))) as visit:
                visit.save(still(image_c), CaptureConditions())

        self.touching([code], take)
        self.add(code, image_c)

    @precondition(lambda self: len(self.people) > 1 and not self.copies)
    @rule(data=st.data(), what=st.sampled_from(["session", "burst", "delete"]))
    def correct(self, data, what):
        code = self.someone(data)
        to = self.someone(data, but=code)
        sessions = [session for session in Study(self.root).sessions(code) if session.bursts()]
        if not sessions:
            return
        session = data.draw(st.sampled_from(sessions))
        bursts = session.bursts() if what == "session" else session.bursts()[:1]
        command = {
            "session": ("move", self.root, code, session.name, "--to", to),
            "burst": ("move", self.root, code, session.name, "--to", to, "--burst", bursts[0].number),
            "delete": ("delete-burst", self.root, code, session.name, bursts[0].number, "--yes"),
        }[what]
        self.touching([code, to], lambda: thermogui(*command))
        checksums = {stored.header.sha256 for stored in bursts}
        self.people[code].bursts -= checksums
        (self.erased_bursts if what == "delete" else self.people[to].bursts).update(checksums)

    @precondition(lambda self: len(self.people) > 1 and not self.copies)
    @rule(data=st.data())
    def merge(self, data):
        code = self.someone(data)
        into = self.someone(data, but=code)
        self.touching([code, into], lambda: thermogui("merge", self.root, code, "--into", into, "--yes"))
        gone, kept = self.people.pop(code), self.people[into]
        kept.bursts |= gone.bursts
        kept.identities |= gone.identities
        kept.until = min(filter(None, [gone.until, kept.until]), default=None)

    @precondition(lambda self: self.people)
    @rule(data=st.data(), year=st.sampled_from([2990, 2999]))
    def consent(self, data, year):
        code, until = self.someone(data), date(year, 1, 1)
        self.touching(
            [code], lambda: thermogui("consent", self.root, code, "--consent", "y", "--until", until)
        )
        self.people[code].until = until

    @precondition(lambda self: self.people)
    @rule(data=st.data())
    def erase(self, data):
        code = self.someone(data)
        self.touching([code], lambda: thermogui("erase", self.root, code, "--yes"))
        person = self.people.pop(code)
        self.erased_identities |= person.identities
        self.erased_bursts |= person.bursts
        self.copies = {path for path in self.copies if path.parent.name != code}

    @precondition(lambda self: not self.copies)
    @rule()
    def back_up(self):
        path = self.home / f"{next(self.serials)}.zip"
        self.touching([], lambda: thermogui("backup", self.root, path))
        self.backups.append((path, deepcopy(self.people), list(self.imports)))

    @precondition(lambda self: self.backups)
    @rule(data=st.data())
    def lose_the_disk_and_restore(self, data):
        path, people, imports = data.draw(st.sampled_from(self.backups))
        shutil.rmtree(self.root)
        thermogui("restore", path, self.root)
        self.people, self.imports, self.copies = {}, list(imports), set()
        for code, person in deepcopy(people).items():
            if not person.identities & self.erased_identities:
                person.bursts -= self.erased_bursts
                self.people[code] = person
            else:
                self.erased_bursts |= person.bursts

    @rule(data=st.data(), name=st.sampled_from(["Thumbs.db", "desktop.ini", ".DS_Store"]))
    def leave_litter(self, data, name):
        names = ["", "subjects", "inventory/subjects", *(f"subjects/{code}" for code in sorted(self.people))]
        if (folder := self.root / data.draw(st.sampled_from(names))).is_dir():
            (folder / name).write_bytes(b"\0\5")

    @precondition(lambda self: self.people)
    @rule(data=st.data())
    def make_or_clear_conflict_copies(self, data):
        for path in self.copies:
            path.unlink()
        files = [] if self.copies else list((self.root / "subjects" / self.someone(data)).glob("*.*"))
        self.copies = {
            shutil.copy(path, path.with_stem(f"{path.stem}-LAPTOP"))
            for path in files
            if not is_litter(path.name)
        }

    @invariant()
    def the_study_is_as_the_model_says(self):
        study = Study(self.root)
        people = read_catalogue(study).people.values()
        found = {
            p.code: (sorted(b.header.sha256 for b in p.bursts()), p.subject.consent_until) for p in people
        }
        assert found == {code: (sorted(p.bursts), p.until) for code, p in self.people.items()}
        report = verify(study)
        assert report.damaged.keys() == self.copies
        assert report.bursts == sum(len(person.bursts) for person in self.people.values())
        everything = b"".join(path.read_bytes() for path in self.root.rglob("*.*") if path.is_file())
        assert not [checksum for checksum in self.erased_bursts if checksum.encode() in everything]


TestLab = Lab.TestCase
TestLab.settings = settings(max_examples=15, stateful_step_count=25, phases=[Phase.generate])
