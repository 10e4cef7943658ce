"""The desk's log as a table, to search and to export."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from thermogui.files.disk.outputs import require_output
from thermogui.files.tables.table import write_table
from thermogui.study.catalogue import Catalogue
from thermogui.study.desk_log import DeskLog, Entry
from thermogui.study.folder import Study

_COLUMNS = (
    *("time", "event", "trait", "side", "outcome", "subject", "claimed", "best", "best_score", "threshold"),
    *("reason", "operator", "id", "about", "shown", "claimed_score"),
)


def search_log(study: Study, catalogue: Catalogue, words: str) -> Iterator[Entry]:
    """Yield the entries that hold every word, oldest first. A person is found by their name too."""
    wanted = words.casefold().split()
    for entry in DeskLog(study.root).entries():
        people = filter(None, (catalogue.people.get(code or "") for code in (entry.subject, entry.claimed)))
        text = " ".join([*readable_cells(entry), *(person.label for person in people)]).casefold()
        if all(word in text for word in wanted):
            yield entry


def log_row(entry: Entry) -> dict[str, object]:
    best, score = entry.candidates[0] if entry.candidates else (None, None)
    cells = vars(entry) | {
        "time": entry.at.isoformat(" ", "seconds"),
        "best": best,
        "best_score": score,
        "shown": " ".join(entry.shown),
    }
    return {name: "" if cells[name] is None else cells[name] for name in _COLUMNS}


def readable_cells(entry: Entry) -> list[str]:
    return [str(cell) for name, cell in log_row(entry).items() if cell != "" and name not in ("id", "about")]


def export_log(path: Path, entries: Iterable[Entry], *, may_replace: bool = False) -> None:
    require_output(path, may_replace=may_replace)
    write_table(path, _COLUMNS, (list(log_row(entry).values()) for entry in entries))
