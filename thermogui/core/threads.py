"""Keeping the numerical libraries from sharing small jobs between threads.

Their threads spin while they wait for each other. Where other programs have the cores, each of hundreds of
small products then waits for a thread that is not running. Work that is worth sharing has threads of our own.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any

_BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS")


def limit_library_threads() -> None:
    """Set up thermogui's own process, and its children. Call it before numpy is imported.

    Whatever the user has set stands.
    """
    if not _is_blas_set():
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # training keeps all its threads, but they sleep


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS while a block or a decorated function runs, and then give a user's program its own back."""
    if _is_blas_set():
        yield
        return
    _LIMIT.acquire()
    try:
        yield
    finally:
        _LIMIT.release()


class _SharedLimit:
    """The limit is the whole process's, so the first thread in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self._lock, self._holders, self._undo = Lock(), 0, ExitStack()

    def acquire(self) -> None:
        with self._lock:
            if not self._holders:
                self._undo.enter_context(_blas(len(sys.modules)).limit(limits=1))
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._undo.close()


_LIMIT = _SharedLimit()


def _is_blas_set() -> bool:
    return any(os.environ.get(name) for name in _BLAS_VARIABLES)


@lru_cache(maxsize=1)
def _blas(modules_loaded: int) -> Any:
    """Find each OpenBLAS that has threads of its own. That is slow, and only an import adds one."""
    from threadpoolctl import ThreadpoolController  # thermogui's own process never needs it

    return ThreadpoolController().select(threading_layer="pthreads")
