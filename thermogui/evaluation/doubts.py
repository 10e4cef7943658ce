"""Signs that a user's scores are not what they meant, which would otherwise pass for a weak method."""

from dataclasses import replace

from thermogui.evaluation.results import Result

_REVERSED = "impostors score higher than genuine pairs, so negate it if it is a distance"
_TIED = "most probes tie with an impostor; scores are kept as float32, so give tiny ones as logarithms"


def with_doubts(result: Result) -> Result:
    first = result.trials[0].scratch_copy()
    doubts = {
        _REVERSED: result.figures["eer"].low > 0.5,
        _TIED: (first.genuine == first.others.max(axis=1)).mean() > 0.5,
    }
    remarks = [result.run_notes, *(doubt for doubt, applies in doubts.items() if applies)]
    return replace(result, run_notes="; ".join(filter(None, remarks)))
