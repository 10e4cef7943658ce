"""A calibration as a study stores it."""

from pydantic import AwareDatetime, BaseModel

from thermogui.recognition.calibration import Calibration


class SiteCalibration(BaseModel, allow_inf_nan=False):
    """A calibration that was fitted on a study's own people."""

    fitted: Calibration
    people: list[str]
    """Whose data it saw."""
    probing_people: int
    camera: str
    model: str
    """The method's version and model, without which it means nothing."""
    made_at: AwareDatetime

    @property
    def in_words(self) -> str:
        return f"Calibrated here on {self.probing_people} people and {self.camera}, {self.made_at:%Y-%m-%d}."
