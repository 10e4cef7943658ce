"""The last turn: how its evidence added up, cue by cue, and who else came near."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from thermogui.core.frames import Surface
from thermogui.gui.widgets.builders import column, table
from thermogui.recognition.decision import Decision
from thermogui.station.desk.reasons import evidence_rows


class EvidenceView(QWidget):
    """Two tables, each as tall as its rows, with the pictures between them."""

    def __init__(self, pictures: QWidget) -> None:
        super().__init__()
        self.evidence = _fitted_table("Shown", "Evidence", "Total", stretched=0)
        self.candidates = _fitted_table("", "Candidate", "Score", stretched=1)
        self.setLayout(column(self.evidence, pictures, self.candidates, spacing=6))
        self.display(None, Surface.PALM, str)

    def display(self, decision: Decision | None, surface: Surface, label: Callable[[str], str]) -> None:
        evidence = []
        for row in evidence_rows(decision, surface) if decision else ():
            evidence.append([row.shown, row.weight, row.together])
            evidence += [[f"    {cue}", deviation, ""] for cue, deviation in row.cues]
        _fill(self.evidence, evidence)

        candidates = []
        for rank, candidate in enumerate(decision.candidates if decision else (), 1):
            code, name = candidate.subject, label(candidate.subject)
            who = name if name == code else f"{name}  ({code})"
            if decision and decision.is_by_photo(code):
                who += ", by photo"
            candidates.append([str(rank), who, f"{candidate.score:#.3g}"])
        _fill(self.candidates, candidates)


def _fitted_table(*titles: str, stretched: int) -> QTreeWidget:
    made = table(*titles)
    made.setObjectName("fitted")
    made.setSelectionMode(made.SelectionMode.NoSelection)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setSizeAdjustPolicy(made.SizeAdjustPolicy.AdjustToContents)
    made.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.header().setStretchLastSection(False)
    made.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    made.header().setSectionResizeMode(stretched, QHeaderView.ResizeMode.Stretch)
    return made


def _fill(tree: QTreeWidget, rows: list[list[str]]) -> None:
    tree.clear()
    tree.addTopLevelItems([QTreeWidgetItem(cells) for cells in rows])
    tree.setFixedHeight(tree.header().sizeHint().height() + len(rows) * tree.sizeHintForRow(0) + 6)
    tree.setVisible(bool(rows))
