"""The codes that one evaluation has made, since its splits and methods keep meeting the same regions."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from thermogui.core.arrays import Image

_MAX_BYTES = 100_000_000


class KnownCodes:
    """A store that starts afresh when it is full. Any thread may use it."""

    def __init__(self) -> None:
        # A region is known by its identity, and is kept so that no other can take that over.
        self._codes: dict[tuple[Hashable, int], tuple[Image, Image]] = {}
        self._bytes = 0

    @classmethod
    def kept_in(cls, memo: dict[Hashable, Any]) -> "KnownCodes":
        known: KnownCodes = memo.setdefault("Known codes", cls())
        return known

    def of(self, kind: Hashable, regions: Sequence[Image], make: Callable[[list[Image]], Image]) -> Image:
        """Return `make(regions)`, calling it only on those that have no codes of this kind yet."""
        found = {id(region): kept for region in regions if (kept := self._codes.get((kind, id(region))))}
        if new := [region for region in regions if id(region) not in found]:
            made = make(new)
            if self._bytes > _MAX_BYTES:
                self._codes, self._bytes = {}, 0
            self._bytes += made.nbytes
            for region, codes in zip(new, made, strict=True):
                found[id(region)] = self._codes[kind, id(region)] = region, codes
        return np.stack([found[id(region)][1] for region in regions])
