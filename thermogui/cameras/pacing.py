"""A frame clock for cameras that have none of their own."""

import time


class Pacer:
    """Spaces frames at an interval, on the monotonic clock."""

    def __init__(self) -> None:
        self._due_s = 0.0

    def tick(self, interval_s: float, timeout_s: float) -> bool:
        """Wait for the next frame's turn; False if the time is up first. It never hurries to catch up."""
        wait_s = self._due_s - time.monotonic()
        time.sleep(max(0.0, min(wait_s, timeout_s)))
        if wait_s > timeout_s:
            return False
        self._due_s = (self._due_s if wait_s > -interval_s else time.monotonic()) + interval_s
        return True
