"""Numbers in sentences."""

_PLURALS = {"burst or photo": "bursts or photos"}


def counted(count: int, noun: str) -> str:
    """Return a number with its noun, which is given in the singular: "1 person", "1,200 bursts"."""
    return f"{count:,} {noun if count == 1 else _plural(noun)}"


def _plural(noun: str) -> str:
    return noun.replace("person", "people") if noun.endswith("person") else _PLURALS.get(noun, f"{noun}s")
