"""Enrolling a person from frames that are at hand, rather than from a camera or a folder."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from numbers import Real

from thermogui.core.errors import ThermoguiError
from thermogui.files.sequence import FrameSequence
from thermogui.files.session_file import CaptureConditions
from thermogui.station.enrolment.enrolment import Enrolment, Intake
from thermogui.station.enrolment.gate import Gate, require_not_erased
from thermogui.station.matching.recogniser import Recogniser
from thermogui.study.catalogue import read_catalogue
from thermogui.study.folder import Study
from thermogui.study.protocol import Answer
from thermogui.study.sessions import StoredBurst


def enrol_sequences(
    study: Study, intake: Intake, sequences: Sequence[FrameSequence], asked: CaptureConditions
) -> list[StoredBurst]:
    """Store each as a burst, inside `study.writing()`. If the gate refuses one, none is stored."""
    if not sequences:
        raise ThermoguiError("Give at least one file or recording.")
    intake = replace(intake, answers=_checked(study, intake.answers))
    gate, admitted = Gate(read_catalogue(study).people.values()), []
    with closing(Enrolment(study, Recogniser(study), intake, gate)) as enrolment:
        for sequence in sequences:
            burst = sequence.load()
            study.require_origin(burst.source.origin)
            require_not_erased(study, [burst])
            if sequence.conditions:
                sequence.conditions.require_surface(study.surface)
            own = sequence.conditions or asked
            admitted.append(enrolment.admit(burst, own.model_copy(update={"side": asked.side or own.side})))
            gate.record(intake.code, admitted[-1].header)  # so that the same frames are not taken twice
        return [enrolment.store(one) for one in admitted]


def is_no_answer(answer: object) -> bool:
    return answer is None or (isinstance(answer, Real) and not math.isfinite(answer))


def _checked(study: Study, given: Mapping[str, object]) -> dict[str, Answer]:
    """Hold answers to the protocol's questions. Any other is a number or a text, and None or NaN is none."""
    questions = {question.key: question for question in study.manifest.protocol.questions}
    answers: dict[str, Answer | None] = {}
    for key, answer in given.items():
        if is_no_answer(answer):
            continue
        if question := questions.get(key):
            answers[key] = question.parse(str(answer))
        else:
            answers[key] = float(answer) if isinstance(answer, Real) else str(answer)
    return {key: answer for key, answer in answers.items() if answer is not None}
