"""The table of recognition methods."""

from collections.abc import Callable

from thermogui.palm.default import DefaultMatcher
from thermogui.palm.sample import PalmSample
from thermogui.recognition.matcher import Matcher

DEFAULT_METHOD = "default"
PALM_METHODS: dict[str, Callable[[], Matcher[PalmSample]]] = {DEFAULT_METHOD: DefaultMatcher}
