"""Keeping a library's warnings from the user, who gets our own notes and errors."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

# The filters are the whole process's. Two threads that overlap would leave every warning off for good.
_LOCK = RLock()


@contextmanager
def without_warnings() -> Iterator[None]:
    with _LOCK, warnings.catch_warnings(action="ignore"):
        yield
