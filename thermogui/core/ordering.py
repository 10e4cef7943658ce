"""The order in which people expect names."""

import re


def natural(name: object) -> list[str | int]:
    """Return a sort key that puts visit2 before visit10."""
    parts = re.split(r"(\d+)", str(name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
