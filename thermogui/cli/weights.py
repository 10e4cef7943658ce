"""Loading what a trait needs before a command's work starts."""

from thermogui.cli.progress import job_with_progress
from thermogui.core.frames import Trait
from thermogui.station.samples.traits import TRAITS


def load_weights_for(trait: Trait) -> None:
    """Load a trait's weights, so that a first download shows its progress."""
    with job_with_progress() as job:
        TRAITS[trait].prepare(job)
