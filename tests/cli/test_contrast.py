"""Files from a camera without a calibration."""

import numpy as np
import pytest
import tifffile

from tests.support import celsius, hand, save_csv
from thermogui.api import ThermoguiError, open_file, open_study


def raw_counts(person="a", number=0):
    """At a gain and an offset that no usual scale turns into temperatures."""
    return np.rint(celsius(hand(person, number=number)) * 37 + 21000).astype(np.uint16)


@pytest.fixture
def raw(tmp_path):
    tifffile.imwrite(tmp_path / "raw.tif", raw_counts(number=1))
    return tmp_path / "raw.tif"


def test_counts_are_refused_until_they_are_called_contrast(thermogui, raw):
    refused = thermogui("inspect", raw)
    assert refused.failed_with("Give --scale")
    assert refused.failed_with("--contrast")
    [seen] = thermogui.ok("inspect", raw, "--contrast", "--json").records
    assert (seen["accepted"], seen["side"], seen["max_c"]) == (True, "left", None)


def test_convert_does_not_offer_contrast(thermogui, raw, tmp_path):
    refused = thermogui("convert", raw, tmp_path / "out.npy")
    assert refused.failed_with("Give --scale")
    assert "--contrast" not in refused.err


@pytest.mark.parametrize("other", [("--unit", "K"), ("--scale", "0.01")])
def test_contrast_has_no_unit_or_scale(thermogui, raw, other):
    assert thermogui("inspect", raw, "--contrast", *other).failed_with("cannot go with a unit or a scale")


def test_only_a_file_that_states_its_unit_keeps_temperatures(tmp_path):
    assert not open_file(save_csv(tmp_path / "raw.csv", raw_counts()), contrast=True).is_calibrated
    stated = save_csv(tmp_path / "stated.csv", celsius(hand()))
    stated.write_text("Units = C\n" + stated.read_text())
    assert open_file(stated, contrast=True).is_calibrated


def test_contrast_is_enrolled_and_searched_and_never_in_degrees(thermogui, raw, tmp_path):
    study, folder = tmp_path / "study", tmp_path / "in"
    folder.mkdir()
    for person in "abc":
        tifffile.imwrite(folder / f"{person}.tif", raw_counts(person))
    thermogui.ok("import", study, folder, "--pattern", "{subject}.tif", "--consent", "y", "--contrast")
    [found] = thermogui.ok("identify", study, raw, "--contrast", "--json").records
    assert [one["subject"] for one in found["candidates"]][:1] == ["a"]
    with pytest.raises(ThermoguiError, match="uncalibrated"):
        next(open_study(study).bursts()).open().celsius()


def test_a_replay_takes_contrast(thermogui, raw, tmp_path):
    thermogui.ok("record", tmp_path / "out.h5", "--camera", f"replay:{raw}", "--contrast")
    assert not open_file(tmp_path / "out.h5").is_calibrated
