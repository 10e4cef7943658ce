"""The manual, in a window of its own."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from thermogui.gui.widgets.builders import STRETCH, button, column, label, row
from thermogui.gui.widgets.dialogs import Dialog
from thermogui.station.app.manual import Page, contents, manual_folder

_PICTURE_WIDTH_PX = 760
# Grey that lets the ground through suits both themes.
_STYLE = """
table { border-collapse: collapse; margin: 6px 0; }
th, td { border: 1px solid #808080; padding: 4px 8px; }
th, pre { background-color: rgba(128, 128, 128, 15%); }
th { text-align: left; }
pre { white-space: pre-wrap; font-size: 12px; }
"""


class PageView(QTextBrowser):
    """Shows the manual's pages and follows their links. A link to the web goes to the user's browser."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName("Page")
        self.document().setDefaultStyleSheet(_STYLE)
        self.document().setDocumentMargin(16)
        self.anchorClicked.connect(self.follow)

    def follow(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if target.isLocalFile():
            self.setSource(target, QTextDocument.ResourceType.HtmlResource)
        else:
            QDesktopServices.openUrl(target)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage | str:
        path = Path(self.source().resolved(QUrl(name)).toLocalFile())
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return Page(path).html
        picture, ratio = QImage(path), self.devicePixelRatio()
        width_px = round(min(picture.width(), _PICTURE_WIDTH_PX) * ratio)
        picture = picture.scaledToWidth(width_px, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(ratio)
        return picture


class ManualWindow(Dialog):
    """The list of pages, which a search narrows, beside the page. The station goes on meanwhile."""

    def __init__(self, parent: QWidget) -> None:
        self._pages = contents()
        super().__init__(parent, "thermogui manual")
        self.search = QLineEdit(placeholderText="Search; Enter for the next", clearButtonEnabled=True)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._find_next)
        self.titles = QListWidget()
        self.titles.setAccessibleName("Pages")
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.titles.addItems([page.title for page in self._pages])
        self.titles.currentRowChanged.connect(self._choose)
        self.nothing = label("No page says that.", "muted")
        self.view = PageView()
        self.view.sourceChanged.connect(self._mark_current)
        self.back = button("&Back", self.view.backward)
        self.back.setEnabled(False)
        self.view.backwardAvailable.connect(self.back.setEnabled)
        for part in (self.search, self.titles):
            part.setFixedWidth(230)
        buttons = row(self.back, STRETCH, button("Close", self.accept))
        side = column(self.search, self.nothing, self.titles, buttons, grow=self.titles)
        self.setLayout(row(side, self.view, margin=12, grow=self.view))
        self.nothing.hide()
        self.resize(1100, 760)

    def present(self, page: str) -> None:
        self.search.clear()
        self.view.follow(QUrl.fromLocalFile(manual_folder() / page))
        self.show()
        self.raise_()
        self.activateWindow()

    def _choose(self, index: int) -> None:
        if index >= 0:
            self.view.follow(QUrl.fromLocalFile(self._pages[index].path))
            self._find_from_top()

    def _mark_current(self, source: QUrl) -> None:
        paths, shown = [page.path for page in self._pages], Path(source.toLocalFile())
        with QSignalBlocker(self.titles):
            self.titles.setCurrentRow(paths.index(shown) if shown in paths else -1)

    def _matching(self) -> list[int]:
        return [index for index, page in enumerate(self._pages) if page.mentions(self.search.text())]

    def _narrow(self) -> None:
        matching = self._matching()
        for index in range(len(self._pages)):
            self.titles.setRowHidden(index, index not in matching)
        self.nothing.setVisible(not matching)
        if matching and self.titles.currentRow() not in matching:
            self.titles.setCurrentRow(matching[0])
        self._find_from_top()

    def _find_from_top(self) -> None:
        if words := self.search.text().strip():
            self.view.moveCursor(QTextCursor.MoveOperation.Start)
            self.view.find(words)

    def _find_next(self) -> None:
        """Go to the next mention, on this page or else on the next that has one."""
        words, matching = self.search.text().strip(), self._matching()
        if words and matching and not self.view.find(words):
            later = (index for index in matching if index > self.titles.currentRow())
            self.titles.setCurrentRow(next(later, matching[0]))
            self._find_from_top()
