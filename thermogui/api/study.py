"""A study, for scripts. Only the methods that say so change it, and they hold it while they write."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from thermogui.api.arguments import (
    AnyMethod,
    AnyPath,
    ask,
    choice_of,
    day_of,
    list_of,
    method_of,
    paths_of,
    read_options_of,
    tell,
)
from thermogui.api.bursts import Dataset, StudyBurst
from thermogui.api.consent import still_consents
from thermogui.api.recordings import Recording
from thermogui.api.results import Identification, Results
from thermogui.api.samples import Shown, sequences_of
from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_FPS, DEFAULT_FRAMES, DEFAULT_TRAIT, Origin, Side, Surface, Trait
from thermogui.core.jobs import Job
from thermogui.core.threads import one_blas_thread
from thermogui.evaluation import rows
from thermogui.evaluation.rows import Row
from thermogui.files.read_options import ReadOptions
from thermogui.files.session_file import CaptureConditions
from thermogui.recognition.decision import Decision
from thermogui.recognition.query import SearchQuery
from thermogui.recognition.trait import DEFAULT_METHOD
from thermogui.station.devices.factory import Acquisition, choose_camera
from thermogui.station.enrolment import corrections, edits, headless
from thermogui.station.enrolment.enrolment import Intake
from thermogui.station.enrolment.sequences import enrol_sequences, is_no_answer
from thermogui.station.experiments import crops
from thermogui.station.experiments.desk_evaluation import evaluate_desk
from thermogui.station.experiments.evaluation import evaluate_study
from thermogui.station.experiments.plan import EvaluationPlan, plan_to_repeat
from thermogui.station.experiments.training import save_method, train_method
from thermogui.station.importing.columns import Role
from thermogui.station.importing.importer import ImportPlan, ImportStatus, import_folder
from thermogui.station.matching.aligned import AlignedSample
from thermogui.station.matching.methods import Method, methods_meant, trait_implied
from thermogui.station.matching.recogniser import Recogniser
from thermogui.station.matching.together import FileTurn, load_for_turns
from thermogui.station.review.sequence import ReviewSequence
from thermogui.study import folder
from thermogui.study.catalogue import Person, read_catalogue
from thermogui.study.protocol import Answer, Protocol, read_protocol
from thermogui.study.sessions import StoredBurst

_Methods = AnyMethod | Mapping[str, AnyMethod]


class Study:
    """A study as it stood when opened or last changed from here.

    It has codes and never names, and leaves out those whose consent has ended, even since. As a sequence it
    is its `dataset()`.
    """

    def __init__(self, root: Path) -> None:
        self._study = folder.Study(root.absolute())  # since a script may change its folder
        self.origin = str(self._study.origin)
        self._read()

    def __len__(self) -> int:
        self._whole.drop_withdrawn()
        return len(self._whole)

    def __getitem__(self, index: int) -> tuple[Any, int]:
        if not still_consents(self._study, self._whole.bursts[index].subject):
            self._whole.drop_withdrawn()
        return self._whole[index]

    def __bool__(self) -> bool:
        return True

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_recogniser": None}  # which has locks, and a DataLoader's workers do not need

    @property
    def subjects(self) -> list[str]:
        return [person.code for person in self._people()]

    def bursts(
        self, *, subject: str | None = None, trait: str | None = None, only_enrolled: bool = True
    ) -> Iterator[StudyBurst]:
        wanted = None if trait is None else choice_of(Trait, trait)
        for person in self._people(subject):
            for stored in person.bursts():
                if wanted in (None, stored.trait) and (stored.is_enrolled or not only_enrolled):
                    yield StudyBurst.of(self._study, stored, person)

    def rows(self) -> list[Row]:
        """Return a row for each burst, enrolled or not, with its session's answers."""
        return rows.flat(burst.row for burst in self.bursts(only_enrolled=False))

    def photos(self, subject: str) -> Iterator[Image]:
        """Yield a person's photos, each as rows x columns x RGB."""
        for person in self._people(subject):
            yield from (photo.load().pixels for photo in person.photos)

    def recordings(self, subject: str, *, corrected: bool = False) -> Iterator[Recording]:
        """Yield a person's recordings and snapshots, oldest first. `corrected` is as for a burst."""
        kept = (one for person in self._people(subject) for one in person.recordings)
        for reviewed in map(ReviewSequence.of_recording, kept):
            yield Recording(reviewed if corrected else replace(reviewed, correction=None))

    def dataset(
        self,
        *,
        trait: str | None = None,
        where: Callable[[StudyBurst], bool] | None = None,
        transform: Callable[[AlignedSample], Any] | None = None,
    ) -> Dataset:
        """Return the enrolled bursts as (array, label), with a label for each hand or face."""
        bursts = self.bursts(trait=self._trait(trait))
        return Dataset(self._study, list(filter(where, bursts)), transform)

    @one_blas_thread()
    def import_folder(
        self,
        source: AnyPath,
        pattern: str,
        *,
        consent: str,
        trait: str = "palm",
        photos: bool = False,
        metadata: AnyPath | None = None,
        columns: Mapping[str, str] | None = None,
        consent_until: date | str | None = None,
        dry_run: bool = False,
        unit: str | None = None,
        scale: float | None = None,
        contrast: bool = False,
        frame_axis: str | None = None,
        taken_with: str | None = None,
    ) -> list[Row]:
        """Add files as `import` does, and return what became of each."""
        read_options = replace(read_options_of(unit, scale, contrast, frame_axis), camera=taken_with)
        plan = ImportPlan(
            Path(source),
            pattern,
            consent,
            read_options,
            trait=choice_of(Trait, trait),
            is_photos=photos,
            metadata=Path(metadata) if metadata else None,
            consent_until=day_of(consent_until),
            is_dry_run=dry_run,
            columns={heading: choice_of(Role, role) for heading, role in (columns or {}).items()},
        )
        with self._changing():
            imported = list(import_folder(self._study.root, plan, Job(), tell))
        for one in imported:
            if one.status is ImportStatus.REFUSED:
                tell(f"{one.path}: {one.detail}")
        return [one.facts for one in imported]

    @one_blas_thread()
    def enrol(
        self,
        subject: str,
        *shown: Shown,
        consent: str,
        trait: str = "palm",
        session: str | None = None,
        name: str = "",
        side: str | None = None,
        answers: Mapping[str, Answer] | None = None,
        consent_until: date | str | None = None,
    ) -> list[Row]:
        """Add files or recordings to a person's session, and enrol those that pass the quality check."""
        sequences = [sequence for one in shown for sequence in sequences_of(one, ReadOptions())]
        intake = Intake(str(subject), consent, name, session, day_of(consent_until), answers=answers or {})
        with self._changing(), self._study.writing():
            saved = enrol_sequences(self._study, intake, sequences, _conditions(trait, side))
            return list(map(_row_of, saved))

    @one_blas_thread()
    def capture(
        self,
        subject: str,
        camera: str,
        *,
        consent: str,
        trait: str = "palm",
        session: str | None = None,
        name: str = "",
        side: str | None = None,
        bursts: int = 3,
        wait_s: float = 15.0,
        rested_min: float | None = None,
        frames: int = DEFAULT_FRAMES,
        fps: float = DEFAULT_FPS,
        producer: AnyPath | None = None,
    ) -> list[Row]:
        """Add a person's presentations from a camera, as `capture` does."""
        acquisition = Acquisition(frames, fps, producer=Path(producer) if producer else None)
        intake, choice = Intake(str(subject), consent, name, session), choose_camera(camera, acquisition)
        saved = headless.capture(
            self._study.root,
            intake,
            _conditions(trait, side),
            choice,
            acquisition,
            bursts=bursts,
            wait_s=wait_s,
            rested_min=rested_min,
            tell=tell,
            ask=ask,
        )
        with self._changing(), closing(saved):
            return list(map(_row_of, saved))

    def correct(
        self,
        subject: str,
        *,
        name: str | None = None,
        answers: Mapping[str, Answer | None] | None = None,
        session: str | None = None,
    ) -> None:
        """Put a person's name or answers right, as `correct` does. An answer of None or NaN is removed."""
        typed = {key: "" if is_no_answer(one) else str(one) for key, one in (answers or {}).items()}
        with self._changing(), self._study.writing():
            corrected = corrections.correct(self._study, str(subject), name, typed, session)
        for line in corrected.mentions:
            tell(f"This may still mention the old name. {line}")

    @one_blas_thread()
    def train(
        self, method: AnyMethod, *, trait: str | None = None, seed: int = 0, use: bool = False
    ) -> list[str]:
        """Fit and calibrate a method and store that, as `train` does. Return what was done, in words."""
        chosen = method_of(method)
        with self._changing(), self._study.writing():
            trained = train_method(
                self._study, self._trait(trait, [chosen]), chosen, Job(), seed=seed, use_at_desk=use
            )
            return save_method(self._study, trained)

    @one_blas_thread()
    def identify(
        self,
        *shown: Shown,
        fpir: float | None = None,
        claim: str | None = None,
        method: AnyMethod | None = None,
        trait: str | None = None,
    ) -> Identification:
        """Take files or recordings of hands and faces as one person's turn, as `identify --together` does."""
        if not shown:
            raise ThermoguiError("Give at least one file or recording.")
        claim = None if claim in (None, "") else str(claim)
        if claim:
            self._study.require_subject(claim)
        recogniser = self._recogniser_for(method, trait)
        turn = FileTurn(recogniser, SearchQuery(self._study.manifest.desk.chosen_fpir(fpir), claim))
        for one in shown:
            turn.add(sequences_of(one, ReadOptions()))
        decision = turn.decide()
        while gone := self._withdrawn_in(decision):
            for code in gone:
                recogniser.forget(code)
            decision = turn.decide()
        return Identification(
            str(decision.outcome),
            decision.subject,
            [(candidate.subject, candidate.score) for candidate in decision.candidates],
            str(decision.next) if decision.next else None,
            decision.odds,
            decision.threshold,
            [str(reason) for reason in decision.reasons],
        )

    @one_blas_thread()
    def evaluate(
        self,
        *methods: _Methods,
        trait: str | None = None,
        splits: int | None = None,
        seed: int = 0,
        subset: str = "",
        by: str | Sequence[str] = (),
        import_scores: AnyPath | Sequence[AnyPath] = (),
        single_frame: bool = False,
        train_people: int | None = None,
    ) -> Results:
        """Measure error rates, as `evaluate` does; of `default` unless told others. A dict names objects."""
        named = _methods_in(methods) or [DEFAULT_METHOD]
        chosen = self._trait(trait, named)
        plan = EvaluationPlan(
            methods_meant(chosen, named, None),
            splits=splits,
            seed=seed,
            single_frame=single_frame,
            trait=chosen,
            training_people=train_people,
            subset=subset or "",
            by=list_of(by),
            imported=paths_of(import_scores),
        )
        return self._evaluated(plan)

    @one_blas_thread()
    def rerun(
        self, report: AnyPath, *own_methods: _Methods, import_scores: AnyPath | Sequence[AnyPath] = ()
    ) -> Results:
        """Evaluate with the settings of a report. Methods that are one's own must be given again."""
        return self._evaluated(
            plan_to_repeat(Path(report), _methods_in(own_methods), paths_of(import_scores))
        )

    @one_blas_thread()
    def evaluate_desk(
        self,
        method: AnyMethod | None = None,
        *,
        trait: str | None = None,
        fpir: float | None = None,
        seed: int = 0,
        by: str | Sequence[str] = (),
    ) -> list[Row]:
        """Play whole turns, as `evaluate --desk` does."""
        chosen = None if method is None else method_of(method)
        only = self._trait(trait, [chosen] if chosen else []) if trait or chosen else None
        rate = self._study.manifest.desk.chosen_fpir(fpir)
        results = evaluate_desk(
            self._study, Job(), rate, trait=only, method=chosen, seed=seed, by=list_of(by)
        )
        return rows.flat(result.facts | {"origin": self.origin} for result in results)

    @one_blas_thread()
    def export_crops(
        self,
        new_folder: AnyPath,
        *,
        trait: str | None = None,
        kind: str = "npy",
        recode: bool = False,
        share: str | Collection[str] = (),
    ) -> dict[str, str]:
        """Write crops and a manifest, as `export-crops` does. Return each person's code there."""
        chosen, as_kind = self._trait(trait), choice_of(crops.CropFormat, kind, "kind")
        exported = crops.export_crops(
            self._study,
            Path(new_folder),
            Job(),
            trait=chosen,
            kind=as_kind,
            recode=recode,
            share=list_of(share),
        )
        for problem in exported.problems:
            tell(problem)
        return exported.codes

    def _read(self) -> None:
        self._study.reload_manifest()
        self._catalogue = read_catalogue(self._study)
        self._recogniser: Recogniser | None = None
        self._dataset: Dataset | None = None
        self.problems = self._catalogue.problems
        """One line for each file that could not be read."""

    def _people(self, code: str | None = None) -> Iterator[Person]:
        """Yield everyone who consents now, or of those only the one with this code."""
        for person in self._catalogue.consenting():
            if (code is None or str(code) == person.code) and still_consents(self._study, person.code):
                yield person

    def _withdrawn_in(self, decision: Decision) -> list[str]:
        codes = {decision.subject, *(candidate.subject for candidate in decision.candidates)}
        return [code for code in codes if code and not still_consents(self._study, code)]

    @property
    def _whole(self) -> Dataset:
        if self._dataset is None:
            self._dataset = self.dataset()
        return self._dataset

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._read()

    def _trait(self, named: str | None, methods: Sequence[Method] = ()) -> Trait:
        if named is not None:
            return choice_of(Trait, named)
        implied = trait_implied(methods)
        return self._catalogue.usual_trait if implied is DEFAULT_TRAIT else implied

    def _recogniser_for(self, method: AnyMethod | None, trait: str | None) -> Recogniser:
        """Return a recogniser. That of the desk's own methods is loaded once."""
        is_the_desks = method is None and trait is None
        if is_the_desks and self._recogniser:
            return self._recogniser
        chosen = None if method is None else method_of(method)
        only = None if is_the_desks else self._trait(trait, [chosen] if chosen else [])
        recogniser, problems = load_for_turns(self._study, self._catalogue, Job(), only, chosen)
        for problem in problems:
            tell(f"Left out of the search: {problem}")
        if is_the_desks:
            self._recogniser = recogniser
        return recogniser

    def _evaluated(self, plan: EvaluationPlan) -> Results:
        *_, evaluation = evaluate_study(self._study, plan, Job())
        for note in evaluation.notes:
            tell(note)
        return Results(self._study, evaluation)


def open_study(root: AnyPath) -> Study:
    return Study(Path(root))


def create_study(
    root: AnyPath,
    *,
    protocol: AnyPath | None = None,
    surface: str | None = None,
    simulated: bool = False,
    exist_ok: bool = False,
) -> Study:
    """Make a study. `protocol` is as for that command, and `surface="back"` is for the backs of hands."""
    path, origin = Path(root), Origin.SIMULATED if simulated else Origin.REAL
    chosen = read_protocol(str(protocol)) if protocol else Protocol()
    chosen.surface = choice_of(Surface, surface) if surface else chosen.surface
    if not folder.is_study(path):
        study = folder.Study.create(path, origin)
        with study.writing():
            edits.use_protocol(study, chosen)
        return Study(path)
    if not exist_ok:
        raise ThermoguiError(f"{path}: is a study already. Use open_study, or give exist_ok=True.")
    study = folder.Study(path)
    if study.origin is not origin or (surface and study.surface is not chosen.surface):
        raise ThermoguiError(f"{path}: is already a {study.origin} study of {study.surface.plural}.")
    if protocol and study.manifest.protocol != chosen.model_copy(update={"surface": study.surface}):
        tell(f"{path}: is a study already, and keeps its own protocol.")
    return Study(path)


def _methods_in(given: Sequence[_Methods]) -> list[Method]:
    methods = []
    for one in given:
        if isinstance(one, Mapping):
            methods += [method_of(method, label) for label, method in one.items()]
        elif isinstance(one, list | tuple):
            methods += _methods_in(one)
        else:
            methods.append(method_of(one))
    return methods


def _conditions(trait: str, side: str | None) -> CaptureConditions:
    return CaptureConditions(trait=choice_of(Trait, trait), side=choice_of(Side, side) if side else None)


def _row_of(stored: StoredBurst) -> Row:
    rejection = stored.header.rejection
    return {
        "subject": stored.subject,
        "session": stored.session.name,
        "burst": stored.number,
        "accepted": stored.header.accepted,
        "side": str(stored.side) if stored.side else None,
        "advice": rejection.advice if rejection else "",
    }
