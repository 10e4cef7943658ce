"""Telling a sync program's conflict copies from people and sessions. Every program names them differently."""

import re
from collections.abc import Callable, Collection

_SEPARATOR = re.compile(r"[\W_]")
_CONFLICT_MARK = re.compile(r"conflicted copy|sync-conflict|sfconflict", re.IGNORECASE)


def originals_of(name: str, names: Collection[str]) -> list[str]:
    """Return those of `names` that this one adds an ending to, as `P1 (1)` and `P1-LAPTOP` do to `P1`."""
    beginnings = (name[: match.start()] for match in _SEPARATOR.finditer(name))
    return [beginning for beginning in beginnings if beginning in names]


def is_named_as_a_copy(name: str) -> bool:
    return bool(_CONFLICT_MARK.search(name))


def conflict_copies(names: Collection[str], is_listed: Callable[[str], bool]) -> set[str]:
    """Return the names that thermogui did not write, and that look like a copy's."""
    copies = set()
    for name in names:
        originals, is_marked = originals_of(name, names), is_named_as_a_copy(name)
        if (originals or is_marked) and not is_listed(name) and (is_marked or any(map(is_listed, originals))):
            copies.add(name)
    return copies
