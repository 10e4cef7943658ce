import numpy as np
import pytest

from thermogui.evaluation.cross_spectral import Splitter, Trials
from thermogui.evaluation.scenarios import PHOTO, Item
from thermogui.face.descriptors import HEAT, SLANT
from thermogui.face.paper.cpdcnn import CoupledMatcher
from thermogui.face.sample import without_polarisation
from thermogui.recognition.matcher import Training


def test_one_fit_gives_the_thermal_scores_that_a_fit_without_polarisation_would():
    rng = np.random.default_rng(0)
    items = [Item(f"p{n}", "", session, "s", 1, None, True) for n in range(12) for session in (PHOTO, 1)]
    polar = [
        {plane: rng.normal(size=(100, 100)).astype(np.float16) for plane in [HEAT, SLANT][: 1 + item.session]}
        | {"is_photo": np.array(item.session == PHOTO)}
        for item in items
    ]
    plain = list(map(without_polarisation, polar))
    matcher = CoupledMatcher(width=0.06, steps=1, epochs=1, thermal_epochs=1)

    def scores(templates):
        trials = Trials(matcher, Splitter(items, set(), 10), templates, plain, Training([])).of("", [0])
        return {str(case): trial.scores for case, [trial] in trials.items()}

    both, alone = scores(polar), scores(plain)
    assert list(both) == ["polar-overall", "thermal-overall"]
    assert both["thermal-overall"] == pytest.approx(alone["thermal-overall"], abs=1e-6)
    assert both["polar-overall"] != pytest.approx(both["thermal-overall"], abs=1e-4)
