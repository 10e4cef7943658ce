"""Work on the next few items, on both cores, while the caller deals with the last."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
THREADS = 2
_MAX_AHEAD = 6


def map_ahead(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Generator[_Result, None, None]:
    """Yield each item's result in order, with only a few in memory. Close it to end its threads early."""
    pool, waiting = ThreadPoolExecutor(THREADS, "ahead"), iter(items)
    ahead: deque[Future[_Result]] = deque()
    try:
        while True:
            ahead.extend(pool.submit(work, item) for item in islice(waiting, _MAX_AHEAD - len(ahead)))
            if not ahead:
                return
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
