"""The columns of a metadata table, each with a choice of what it is taken for."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QTreeWidget, QTreeWidgetItem

from thermogui.gui.widgets.builders import choice
from thermogui.station.importing.columns import Role


class ColumnRoles(QTreeWidget):
    """Shows the role of each column, and keeps those that the user chose."""

    def __init__(self) -> None:
        super().__init__()
        self.setHeaderLabels(["Column", "Taken as"])
        self.setRootIsDecorated(False)
        self.setFixedWidth(340)
        self.setColumnWidth(0, 150)
        self.chosen: dict[str, Role] = {}
        self.choices: dict[str, QComboBox] = {}
        self.hide()

    def forget(self) -> None:
        self.chosen = {}
        self.show_roles({})

    def show_roles(self, roles: dict[str, Role | None]) -> None:
        if list(roles) != list(self.choices):  # otherwise they stay, and keep the focus
            self.clear()
            self.choices = {heading: self._add(heading) for heading in roles}
        for heading, role in roles.items():
            self.choices[heading].setCurrentIndex(list(Role).index(role) if role else -1)
        self.setVisible(bool(roles))

    def _add(self, heading: str) -> QComboBox:
        roles = choice(f"{heading} is taken as", Role)
        roles.setPlaceholderText("Choose…")
        roles.activated.connect(partial(self._choose, heading))
        self.setItemWidget(QTreeWidgetItem(self, [heading]), 1, roles)
        return roles

    def _choose(self, heading: str, index: int) -> None:
        self.chosen[heading] = list(Role)[index]
