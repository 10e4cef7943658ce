import pytest

from thermogui.core.errors import CancelledError, ThermoguiError
from thermogui.core.frames import Origin
from thermogui.core.jobs import Job
from thermogui.station.app.practice import PracticePlan, make_practice_study
from thermogui.study.folder import Study, is_study


@pytest.mark.parametrize("was_there", [False, True])
def test_cancelling_leaves_the_folder_as_it_was(tmp_path, was_there):
    root = tmp_path / "practice"
    if was_there:
        root.mkdir()
    reports = []

    def cancel_at_the_first_burst(job):
        assert not is_study(root)  # so a kill would leave no half of one either
        reports.append(job.progress.done)
        if len(reports) == 2:
            job.cancel()

    job = Job(cancel_at_the_first_burst)
    with pytest.raises(CancelledError):
        make_practice_study(PracticePlan(root), job)
    assert reports == [0, 0]  # without finishing even one person
    assert list(tmp_path.rglob("*")) == ([root] if was_there else [])


def test_neither_a_study_nor_anyones_files_are_taken_over(tmp_path):
    real = Study.create(tmp_path / "real", Origin.REAL).root
    with pytest.raises(ThermoguiError, match="is a study already"):
        make_practice_study(PracticePlan(real), Job())
    with pytest.raises(ThermoguiError, match="exists and is not a study"):
        make_practice_study(PracticePlan(tmp_path), Job())
    assert Study(real).origin is Origin.REAL
