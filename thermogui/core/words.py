"""Numbers in sentences."""

_PLURALS = {"person": "people", "burst or photo": "bursts or photos"}


def counted(count: int, noun: str) -> str:
    """Return a number with its noun, which is given in the singular: "1 person", "1,200 bursts"."""
    return f"{count:,} {noun if count == 1 else _PLURALS.get(noun, noun + 's')}"
